//! Secrets that no marker names. Every value that must not be seen says `hush`.

use super::*;
use crate::harness::Answer;

const ALLOW: &[&str] = &["--allow-secrets"];
const CARD: &str = r#"{"number":"hush 4242","cvc":"hush","holder":"Ana","wallet_token":"w","last4":"4242"}"#;

fn answering(status: u16, body: &str) -> Server {
    let body = body.to_owned();
    Server::new("secrets", &Api::answering(move |_| Reply::json(status, &body))).writing()
}

fn call(server: &Server, operation: &str, params: Value) -> Answer {
    server.connect().call(json!({"operation_id": operation, "params": params}))
}

fn alerts(status: u16, body: &str) -> Answer {
    call(&answering(status, body), "list_alerts", json!({}))
}

#[test]
fn a_field_that_is_named_as_a_secret_is_cut_and_the_notice_names_the_option() {
    for key in ["secret", "SECRET", r"s\u0065cret"] {
        let answer = alerts(200, &format!(r#"[{{"number": 1.0, "{key}" : "hush", "secret_type": "pat"}}]"#)).ok();
        assert_eq!(answer.text, r#"[{"number": 1.0, "secret_type": "pat"}]"#);
        assert!(answer.notice["cut"]["note"].as_str().unwrap().contains("--allow-secrets"));
    }
}

#[test]
fn the_option_lifts_guesses_and_no_marker() {
    let card = |options| call(&answering(200, CARD).args(options), "create_card", json!({})).ok().text;
    assert_eq!(card(&[]), r#"{"wallet_token":"w","last4":"4242"}"#);
    assert_eq!(card(ALLOW), CARD.replace(r#""holder":"Ana","#, ""));
    call(&answering(200, "{}").args(ALLOW), "root_password", json!({})).refused("Unknown operation");
}

#[test]
fn an_answer_with_nothing_to_cut_stays_as_it_is() {
    for body in
        [r#"[ {"secret": null}, {"secret":""} ]"#, r#"[{"note":"secret: none"}"#, "No secret was found.", "<alerts/>"]
    {
        let answer = alerts(200, body).ok();
        assert_eq!((&*answer.text, &answer.notice["cut"]), (body, &Value::Null));
    }
    alerts(500, "secret: the scanner is down").refused("answered 500: secret: the scanner is down");
}

#[test]
fn a_secret_that_cannot_be_cut_withholds_its_answer() {
    for body in
        [r#"[{"secret":"hush""#, "<secret>hush</secret>", "- secret: hush", "n=1&secret=hush", "n,secret\n1,hush"]
    {
        let answer = alerts(200, body);
        assert!(answer.is_error && !answer.text.contains("hush"), "{answer:?}");
        assert!(answer.notice["withheld"].as_str().unwrap().contains("--allow-secrets"));
    }
}

#[test]
fn an_operation_that_hands_out_a_secret_is_on_no_surface() {
    let api = Api::start();
    for (options, is_offered) in [(&[][..], false), (ALLOW, true)] {
        let server = || Server::new("secrets", &api).writing().args(options);
        let mut client = server().connect();
        let found = client.tool("search_operations", json!({"query": "database password"})).text;
        assert_eq!(found.contains("read_secret"), is_offered, "{found}");
        let tools = server().args(&["--tools", "each"]).connect().request("tools/list", json!({})).to_string();
        assert!(tools.contains("patch_secret"));
        for id in ["read_secret", "list_secrets", "create_key"] {
            assert_eq!(client.tool("describe_operation", json!({"operation_id": id})).is_error, !is_offered, "{id}");
            assert_eq!(tools.contains(id), is_offered, "{id}");
        }
    }
    let server = Server::new("secrets", &api).args(&["--allow-write", "create_key"]);
    call(&server, "create_key", json!({})).refused("Unknown operation");
    call(&server, "list_anything", json!({"namespace": "shop", "kind": "secrets"})).refused("Unknown operation");
    assert!(api.requests().is_empty());
}

#[test]
fn what_a_withheld_operation_returns_is_cut_from_other_answers() {
    let applied = r#""applied":"{\"stringData\":{\"password\":\"hush\"}}""#;
    let secret = format!(r#"{{"metadata":{{"annotations":{{{applied},"team":"a"}}}},"data":{{"password":"hush"}}}}"#);
    let cut = r#"{"metadata":{"annotations":{"team":"a"}}}"#;
    let patched = call(&answering(200, &secret), "patch_secret", json!({"namespace": "shop", "name": "db"}));
    assert_eq!(patched.ok().text, cut);
    // Its document promises only a status.
    let deleted =
        call(&answering(200, &format!(r#"{{"items":[{secret}]}}"#)), "delete_secrets", json!({"namespace": "shop"}));
    assert_eq!(deleted.ok().text, format!(r#"{{"items":[{cut}]}}"#));
}

#[test]
fn an_operation_that_is_marked_as_not_sensitive_shows_its_secret() {
    let key = r#"{"id":"1","api_key":"sandbox"}"#;
    assert_eq!(call(&answering(201, key), "create_sandbox_key", json!({})).ok().text, key);
}

#[test]
fn what_was_stored_with_secrets_is_not_served_without_the_option() {
    let server = answering(200, CARD).args(&["--log-payloads"]).env("WHOLEAPI_SECRETS_ALLOW_SECRETS", true);
    let create = keyed(json!({"operation_id": "create_card", "body": {"password": "typed"}}), "one");
    assert!(server.connect().call(&create).ok().text.contains("hush"));
    let server = server.env("WHOLEAPI_SECRETS_ALLOW_SECRETS", false);
    let replayed = server.connect().call(&create).ok();
    assert!(replayed.notice["replay"].is_object() && !replayed.text.contains("hush"), "{replayed:?}");
    assert!(!server.stored_text().contains("typed"));

    let long = format!(r#"[{{"note":"{}","secret":"hush"}}]"#, "x".repeat(150));
    let server = answering(200, &long).args(&["--answer-limit", "100"]).env("WHOLEAPI_SECRETS_ALLOW_SECRETS", true);
    let first = call(&server, "list_alerts", json!({})).ok();
    let read_on = json!({"operation_id": "list_alerts", "cursor": first.notice["cursor"]});
    assert!(server.connect().call(&read_on).ok().text.contains("hush"));
    server.env("WHOLEAPI_SECRETS_ALLOW_SECRETS", false).connect().call(&read_on).refused("cursor");
}

#[test]
fn doctor_says_what_is_withheld() {
    let said = String::from_utf8(answering(200, "[]").run(&["doctor"]).stdout).unwrap();
    assert!(said.contains("withheld without --allow-secrets: list_secrets, read_secret, create_key"), "{said}");
    assert!(said.contains("cut without --allow-secrets: api_key, cvc, data, number"), "{said}");
}
