//! The batches of revision 2025-03-26.

use serde_json::{Value, json};

use crate::harness::{Answer, Api, Server};

const NOTIFICATION: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;

fn batch() -> String {
    let call = r#"{"name":"call_operation","arguments":{"operation_id":"create","body":{"n":1.50}}}"#;
    let call = format!(r#"{{"jsonrpc":"2.0","id":"call","method":"tools/call","params":{call}}}"#);
    format!(r#"[{call}, {NOTIFICATION}, {{"jsonrpc":"2.0","id":"ping","method":"ping"}}, 7]"#)
}

#[track_caller]
fn assert_answered(responses: &Value, api: &Api) {
    let responses = responses.as_array().unwrap();
    let with_id = |id: Value| responses.iter().find(|response| response["id"] == id).unwrap();
    assert_eq!(responses.len(), 3);
    assert_eq!(Answer::of(with_id("call".into())).ok().text, r#"{"ok":true}"#);
    assert_eq!(with_id("ping".into())["result"], json!({}));
    assert_eq!(with_id(Value::Null)["error"]["code"], -32600);
    assert_eq!(api.take().text(), r#"{"n":1.50}"#);
}

#[test]
fn on_stdio() {
    let api = Api::start();
    let server = Server::new("ledger", &api).writing();
    let mut client = server.connect_in("2025-03-26");
    client.write_line(format!("[{NOTIFICATION}]"));
    client.write_line(batch());
    assert_answered(&client.receive(), &api);
    for (line, words) in [("[]".into(), "Not a JSON-RPC"), (format!("[{}0]", "0,".repeat(100)), "100 messages")] {
        client.write_line(line);
        client.answer().refused(words);
    }

    let mut later = server.connect();
    later.write_line(batch());
    later.answer().refused("Not a JSON-RPC");
}

#[test]
fn on_http() {
    let api = Api::start();
    let hosted = Server::new("ledger", &api).writing().host();
    let post = |revision: &[(&str, &str)], body: &str| {
        let headers = [("content-type", "application/json"), ("accept", "application/json, text/event-stream")];
        hosted.send("POST /mcp", &[&headers, revision].concat(), body)
    };
    assert_answered(&post(&[], &batch()).json(), &api);
    assert_eq!(post(&[("mcp-protocol-version", "2025-03-26")], &format!("[{NOTIFICATION}]")).status, 202);
    assert_eq!(post(&[("mcp-protocol-version", "2025-06-18")], &batch()).status, 400);
    assert_eq!(post(&[], "[]").status, 400);
}
