//! What an answer says of a write: done, refused, or unknown.

use super::*;

fn chatter(api: &Api) -> Server {
    Server::new("chatter", api).writing()
}

fn call_of(operation: &str) -> Value {
    json!({"operation_id": operation})
}

/// An API whose first answer is `first`, and which then does as it is asked.
fn faulty_once(first: impl Fn() -> Reply + Send + Sync + 'static) -> Api {
    counting(move |n, _| if n == 0 { first() } else { Reply::json(200, json!({"ok": true, "id": n})) })
}

#[test]
fn a_redirect_to_a_sign_in_page_is_an_error_and_is_not_replayed() {
    for (operation, status) in [("post", 303), ("post", 302), ("history", 302)] {
        let api = faulty_once(move || Reply::new(status, "").header("location", "/user/login?next=/chat"));
        let mut client = chatter(&api).connect();
        let answer = client.call(call_of(operation)).refused(&format!("answered {status}"));
        assert!(answer.notice["problem"].as_str().unwrap().contains("sign-in page"));
        assert_eq!(client.call(call_of(operation)).json()["id"], 1);
    }
}

#[test]
fn a_web_page_in_place_of_json_is_an_error_and_leaves_a_write_unknown() {
    let api = Api::answering(|_| Reply::new(200, "<html>Sign in</html>").header("content-type", "text/html"));
    let mut client = chatter(&api).connect();
    assert!(client.call(call_of("history")).refused("Sign in").notice["problem"].is_string());
    api.take();
    for _ in 0..2 {
        assert!(client.call(call_of("post")).refused("Sign in").notice["outcome"].is_string());
    }
    api.take();
}

#[test]
fn a_302_leaves_the_outcome_unknown() {
    let api = Api::answering(|_| Reply::new(302, "").header("location", "/notes/7"));
    let mut client = ledger(&api).connect();
    for _ in 0..2 {
        assert!(client.call(create("a")).refused("answered 302").notice["outcome"].is_string());
    }
    api.take();
}

#[test]
fn ok_false_is_a_failure_that_may_have_happened_unless_config_lists_it() {
    let failing = |error: &'static str| faulty_once(move || Reply::json(200, json!({"ok": false, "error": error})));
    let api = failing("fatal_error");
    let mut client = chatter(&api).connect();
    for _ in 0..2 {
        assert!(client.call(keyed(call_of("post"), "k")).refused("fatal_error").notice["outcome"].is_string());
    }
    api.take();

    let api = failing("channel_not_found");
    let mut client = chatter(&api).connect();
    client.call(call_of("post")).refused("channel_not_found");
    assert_eq!(client.call(call_of("post")).json()["id"], 1);
}

#[test]
fn a_busy_api_did_nothing_and_a_late_one_may_have() {
    for (status, retry_after, is_sent_again) in
        [(429, false, true), (503, true, true), (503, false, false), (408, false, false), (499, false, false)]
    {
        let header = if retry_after { "retry-after" } else { "x-other" };
        let api = faulty_once(move || Reply::json(status, "{}").header(header, "1"));
        let mut client = ledger(&api).connect();
        client.call(create("a")).refused(&format!("answered {status}"));
        assert_eq!(!client.call(create("a")).is_error, is_sent_again, "{status}");
        assert_eq!(api.requests().len(), 1 + usize::from(is_sent_again));
    }
}

#[test]
fn after_a_504_neither_a_patch_nor_a_put_that_creates_goes_again() {
    for call in [with(about(1, "update"), "body", json!({"increment": 1})), about(1, "copy")] {
        let api = faulty_once(|| Reply::json(504, "{}"));
        let mut client = ledger(&api).connect();
        client.call(&call).refused("answered 504");
        client.call(about(2, "close")).ok();
        assert!(client.call(&call).refused("answered 504").notice["outcome"].is_string());
        assert_eq!(api.requests().len(), 2);

        // Once it has succeeded under a new key, the doubt is over.
        let made = client.call(keyed(call.clone(), "again")).json();
        assert_eq!(client.call(&call).json(), made);
    }
}
