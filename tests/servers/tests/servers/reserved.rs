//! The names that serde_json keeps for itself are names like any other.

use serde_json::json;

use crate::harness::{Api, Reply, Server};

const BODIES: [&str; 4] = [
    r#"{"$serde_json::private::Number":"12"}"#,
    r#"{"$serde_json::private::RawValue":"{\"a\":1}"}"#,
    r#"{"to":[{"$serde_json::private::Number":"x"}],"b":{"$serde_json::private::RawValue":"2"}}"#,
    r#"{"$$serde_json::private::Number":{"$serde_json::private::Number":"1","b":2}}"#,
];

#[test]
fn a_body_is_sent_as_written_on_every_surface() {
    let api = Api::start();
    for body in BODIES {
        // Each call has a store of its own, or it would be replayed.
        let server = || Server::new("ledger", &api).writing();
        let assert_sent = |surface: &str| assert_eq!(api.take().text(), body, "{surface}");
        for given in [body.into(), json!(body).to_string()] {
            let call = format!(r#"{{"operation_id":"create","body":{given}}}"#);
            server().connect().call(&call).ok();
            assert_sent("stdio");
            server().args(&["--tools", "each"]).connect().tool("create", format!(r#"{{"body":{given}}}"#)).ok();
            assert_sent("a typed tool");
            server().host().call("any", &call).ok();
            assert_sent("HTTP");

            let more = r#","more":1"#;
            server().host().tool("any", "call_operation", &call, more).answer().ok();
            assert_sent("HTTP, through rmcp");
            let mut client = server().connect();
            let params = format!(r#"{{"name":"call_operation","arguments":{call}}}"#);
            client.write_line(format!(r#"{{"jsonrpc":"2.0","id":9,"method":"tools/call","params":{params}{more}}}"#));
            client.answer().ok();
            assert_sent("stdio, through rmcp");
        }
        assert!(server().run(&["call", "create", "--body", body]).status.success());
        assert_sent("the subcommand");
    }
}

#[test]
fn an_object_does_not_pass_for_a_number() {
    let mut client = Server::new("ledger", &Api::start()).writing().connect();
    let params = format!(r#"{{"id":{}}}"#, BODIES[0]);
    for given in [json!(params).to_string(), json!({"id": BODIES[0]}).to_string(), params] {
        client.call(format!(r#"{{"operation_id":"close","params":{given}}}"#)).refused("params.id");
    }
}

#[test]
fn a_held_call_is_shown_sent_and_logged_as_written() {
    let api = Api::start();
    let server = Server::new("ledger", &api).writing().args(&["--log-payloads"]);
    let printed = |arguments: &[&str]| String::from_utf8(server.run(arguments).stdout).unwrap();
    let call = format!(r#"{{"operation_id":"refund","params":{{"id":1}},"body":{}}}"#, BODIES[0]);
    let held = server.connect().call(&call).refused("pending_approval");
    let held: serde_json::Value = serde_json::from_str(&held.text).unwrap();
    assert!(printed(&["approvals", "list"]).contains(BODIES[0]));
    printed(&["approvals", "approve", held["approval_id"].as_str().unwrap()]);
    server.connect().call(&call).ok();
    assert_eq!(api.take().text(), BODIES[0]);

    printed(&["call", "create", "--body", BODIES[1]]);
    let logged = printed(&["activity", "--json", "--payloads", "--operation", "create"]);
    assert!(logged.contains("$serde_json::private::RawValue"), "{logged}");
}

#[test]
fn fields_keep_an_answer_as_written() {
    for body in BODIES {
        let api = Api::answering(move |_| Reply::json(200, format!(r#"{{"kept":{body},"other":1}}"#)));
        let answer = Server::new("ledger", &api).connect().call(json!({"operation_id": "list", "fields": ["kept"]}));
        assert_eq!(answer.ok().text, format!(r#"{{"kept":{body}}}"#));
    }
}
