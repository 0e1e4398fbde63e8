//! Credentials that change while a server runs, and who the caller then is.

use std::fs;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use super::*;

fn jwt(claims: Value) -> String {
    format!("e30.{}.c2lnbmVk", BASE64_URL_SAFE_NO_PAD.encode(claims.to_string()))
}

fn hand_over(server: &Server, token: &str) {
    fs::write(server.folder().join("token"), token).unwrap();
}

fn with_file(api: &Api, token: &str) -> Server {
    let server = ledger(api).args(&["--token-file", "token"]).on_any_database();
    hand_over(&server, token);
    server
}

/// The command prints the file `token`, and counts its runs in `runs`.
fn with_command(api: &Api, token: &str) -> Server {
    let server = ledger(api).args(&["--token-command", "/bin/sh -c 'echo >> runs; /bin/cat token'"]);
    hand_over(&server, token);
    server
}

fn runs(server: &Server) -> usize {
    fs::read(server.folder().join("runs")).unwrap().len()
}

fn tokens_seen(api: &Api) -> Vec<String> {
    api.requests().iter().map(|request| request.query.replace("api_key=", "")).collect()
}

fn list() -> Value {
    json!({"operation_id": "list"})
}

#[test]
fn a_token_file_is_read_again_and_neither_token_is_shown() {
    let api = Api::answering(|_| Reply::json(200, r#"["first-secret","other-secret"]"#));
    let server = with_file(&api, "first-secret\n");
    let mut client = server.connect();
    hand_over(&server, "");
    client.call(list()).ok();
    hand_over(&server, "other-secret\n");
    assert_eq!(client.call(list()).json(), json!(["[credential]", "[credential]"]));
    assert_eq!(tokens_seen(&api), ["first-secret", "other-secret"]);
}

#[test]
fn a_repeat_under_another_token_is_neither_sent_nor_quoted() {
    let api = Api::answering(|_| Reply::json(201, r#"{"owner":"Ana"}"#));
    let server = with_file(&api, "first-secret");
    let mut client = server.connect();
    let calls = [create("plain"), keyed(create("keyed"), "k")];
    calls.iter().for_each(|call| _ = client.call(call).ok());
    hand_over(&server, "other-secret");
    for mut client in [client, server.connect()] {
        for call in &calls {
            assert!(!client.call(call).refused("an earlier credential").text.contains("Ana"));
        }
    }
    server.connect().call(keyed(create("plain"), "again")).ok();
    assert_eq!(tokens_seen(&api), ["first-secret", "first-secret", "other-secret"]);
}

#[test]
fn a_jwt_of_the_same_account_is_the_same_caller() {
    let api = numbering();
    let server = with_file(&api, &jwt(json!({"sub": "ana", "tenant": 1, "jti": 1})));
    let mut client = server.connect();
    client.call(create("once")).ok();
    hand_over(&server, &jwt(json!({"tenant": 1, "sub": "ana", "jti": 2})));
    assert!(client.call(create("once")).ok().notice["replay"].is_object());
    assert!(server.connect().call(create("once")).ok().notice["replay"].is_object());
    for other in [json!({"sub": "ben", "tenant": 1}), json!({"sub": "ana", "tenant": 2})] {
        hand_over(&server, &jwt(other));
        client.call(create("once")).refused("an earlier credential");
    }
    assert_eq!(api.requests().len(), 1);
}

#[test]
fn another_token_sends_no_hold_and_lifts_no_denial_or_count() {
    let api = numbering();
    let server = with_file(&api, "first-secret");
    let mut client = server.connect();
    let letter = |to| json!({"operation_id": "send_letter", "body": {"to": [to]}});
    ["a", "b"].into_iter().for_each(|to| _ = client.call(letter(to)).ok());
    [1, 2].into_iter().for_each(|id| _ = client.call(about(id, "refund")).refused("pending_approval"));
    hand_over(&server, "other-secret");
    let holds = listed(&server, &["approvals", "list"]);
    printed(&server, &["approvals", "approve", holds[0]["id"].as_str().unwrap()]);
    printed(&server, &["approvals", "deny", holds[1]["id"].as_str().unwrap()]);

    client.call(about(1, "refund")).refused("pending_approval");
    client.call(about(2, "refund")).refused("A person denied");
    client.call(letter("c")).refused("pending_approval");
    assert_eq!(api.requests().len(), 2);
}

#[test]
fn a_script_does_not_run_again_under_another_token() {
    let api = numbering();
    let server = with_file(&api, "first-secret").args(&["--scripts"]);
    let mut client = server.connect();
    let script = json!({"code": "return await call('create', {body: {}})"});
    client.tool("run_script", &script).ok();
    hand_over(&server, "other-secret");
    client.tool("run_script", &script).refused("an earlier credential");
    assert_eq!(client.tool("run_script", keyed(script, "again")).json()["id"], 1);
}

#[cfg(unix)]
#[test]
fn a_command_is_run_again_after_a_401_and_the_write_is_made_once() {
    let api = counting(|n, _| Reply::json(if n == 1 { 401 } else { 201 }, json!({"id": n})));
    let server = with_command(&api, "first-secret");
    let mut client = server.connect();
    client.call(list()).ok();
    hand_over(&server, "other-secret");
    assert_eq!(client.call(create("once")).json()["id"], 2);
    assert!(client.call(create("once")).ok().notice["replay"].is_object());
    assert_eq!(tokens_seen(&api), ["first-secret", "first-secret", "other-secret"]);
    assert_eq!(runs(&server), 2);
}

#[cfg(unix)]
#[test]
fn a_write_that_may_have_been_made_is_not_sent_with_a_new_token() {
    let api = counting(|n, _| if n == 0 { hang_up() } else { Reply::json(201, "{}") });
    let server = with_command(&api, "first-secret");
    server.connect().call(create("lost")).refused("outcome is unknown");
    hand_over(&server, "other-secret");
    server.connect().call(create("lost")).refused("an earlier credential");
    assert_eq!(api.requests().len(), 1);
}

#[cfg(unix)]
#[test]
fn a_command_is_run_again_once_its_jwt_has_expired() {
    let api = numbering();
    let server = with_command(&api, &jwt(json!({"sub": "ana", "exp": 1})));
    let mut client = server.connect();
    client.call(list()).ok();
    let lasting = jwt(json!({"sub": "ana", "exp": 7_000_000_000_u64}));
    hand_over(&server, &lasting);
    client.call(list()).ok();
    let before = runs(&server);
    client.call(list()).ok();
    assert_eq!((runs(&server), &tokens_seen(&api)[1]), (before, &lasting));
}

#[cfg(unix)]
#[test]
fn a_command_that_fails_sends_nothing_and_is_not_quoted() {
    let api = numbering();
    let cases = [
        ("/bin/sh -c 'echo hush; echo hush >&2; exit 3'", "exit status: 3"),
        ("/bin/sh -c 'echo hush; echo hush'", "must print one line"),
        ("/no/such/program hush", "cannot be run"),
    ];
    for (command, words) in cases {
        let output = ledger(&api).args(&["--token-command", command]).run(&["call", "list"]);
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(said.contains(words) && !said.contains("hush"), "{said}");
    }
    assert!(api.requests().is_empty());
}
