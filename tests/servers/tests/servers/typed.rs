//! The parameter structs, as match arms fill them and as `src/handwritten.rs` sends them.

use serde_json::json;

use crate::harness::{Api, Client, Reply, Server};

fn send(client: &mut Client, case: &str) -> String {
    client.tool("send", json!({"case": case})).ok().text
}

#[test]
fn a_struct_makes_the_request_that_call_operation_does() {
    let api = Api::start();
    let mut client = Server::new("typed", &api).connect();
    let query = "harbour=7&type=motor-yacht&sort=-name&sort=name&sign=%3C&length=9.5&self=true";
    assert!(send(&mut client, "every type").starts_with("ok"));
    let request = api.take();
    assert_eq!((request.query.as_str(), request.header("2fa")), (query, Some("123")));

    let params = json!({
        "harbour": "7", "type": "motor-yacht", "sort": ["-name", "name"], "sign": "<", "length": 9.5, "self": true
    });
    client.call(json!({"operation_id": "boats_list", "params": params})).ok();
    assert_eq!(api.take().query, query);
}

#[test]
fn a_number_that_its_field_cannot_hold_keeps_its_digits() {
    let api = Api::start();
    let mut client = Server::new("typed", &api).connect();
    for (harbour, length) in [("1234567890123456789012345678901234567890123", "2"), ("1", "0.100000000000000000010")] {
        let params = format!(r#"{{"harbour":{harbour},"length":{length}}}"#);
        client.call(format!(r#"{{"operation_id":"boats_list","params":{params}}}"#)).ok();
        assert_eq!(api.take().query, format!("harbour={harbour}&length={length}"));
    }
}

#[test]
fn a_missing_parameter_hides_no_other_fault() {
    let api = Api::start();
    let call = json!({"operation_id": "boats_list", "params": {"type": "raft", "2fa": "a\nb"}});
    let answer = Server::new("typed", &api).connect().call(call);
    answer.refused("params.harbour: is required").refused("params.type: ").refused("params.2fa: is a header");
}

#[test]
fn a_sent_write_keeps_its_body_and_is_made_once() {
    let api = Api::start();
    let mut client = Server::new("typed", &api).writing().connect();
    for (first, again) in [("create", "create"), ("create under a key", "create under a key")] {
        assert!(send(&mut client, first).starts_with("ok") && send(&mut client, again).starts_with("ok"));
        let request = api.take();
        assert_eq!((request.query.as_str(), request.text().as_str()), ("body=2", r#"{"name":null,"crew":[]}"#));
    }
}

#[test]
fn a_tool_can_tell_why_a_call_has_no_reply() {
    let api = Api::answering(|request| match request.method.as_str() {
        "GET" => Reply::json(404, r#"{"gone":true}"#),
        _ => Reply::json(504, "{}"),
    });
    let mut reader = Server::new("typed", &api).connect();
    let faults = send(&mut reader, "faults");
    assert!(faults.starts_with("invalid") && faults.contains("params.harbour") && faults.contains("params.length"));
    assert!(send(&mut reader, "of another API").starts_with("invalid"));
    assert!(send(&mut reader, "create").starts_with("refused"));
    let mut writer = Server::new("typed", &api).writing().connect();
    assert!(send(&mut writer, "delete").starts_with("held "));
    assert!(api.requests().is_empty());

    assert!(send(&mut reader, "every type").starts_with("api 404"));
    assert!(send(&mut writer, "create").starts_with("unknown"));
}
