//! The record of calls, and what never gets into it.

use super::*;
use crate::harness::Client;

/// Closes the server's input, and waits for it to end.
pub(super) fn leave(mut client: Client) {
    drop(client.process.stdin.take());
    assert!(client.process.wait().unwrap().success());
}

fn column(records: Vec<Value>, name: &str) -> Vec<Value> {
    records.into_iter().rev().map(|mut record| record[name].take()).collect()
}

#[test]
fn every_call_is_on_record_without_its_payload() {
    let api = counting(|n, _| Reply::json([200, 201, 404][n], r#"{"from":"the API"}"#));
    let server = ledger(&api).token("some-secret").on_any_database();
    let mut client = server.connect();
    let list = json!({"operation_id": "list"});
    let misfit = with(list.clone(), "params", json!({"private": 1}));
    for call in [list.clone(), create("private"), create("private"), about(1, "refund"), list, misfit] {
        client.call(call);
    }
    leave(client);

    let found = |filter: &[&str], name| column(listed(&server, &[&["activity"], filter].concat()), name);
    assert_eq!(found(&[], "outcome"), ["ok", "ok", "replayed", "held", "error", "refused"]);
    assert_eq!(found(&["--writes"], "operation"), ["create", "create", "refund"]);
    assert_eq!(found(&["--operation", "POST /notes"], "replayed"), [false, true]);
    assert_eq!(found(&["--outcome", "error"], "status"), [404]);
    assert_eq!(found(&["--outcome", "ok", "--since", "1h"], "request_bytes"), [0, 18]);
    assert_eq!(found(&["--outcome", "ok", "--credential", "TOKEN"], "response_bytes"), [18, 18]);
    let latest = found(&["--limit", "1"], "id");
    assert_eq!(found(&["--limit", "1", "--before", latest[0].as_str().unwrap()], "outcome"), ["error"]);
    assert!(found(&["--since", "2999-01-01"], "id").is_empty());
    let everything = printed(&server, &["activity", "--payloads", "--json"]);
    assert!(!everything.contains("private") && !everything.contains("the API"));

    server.let_minutes_pass(30 * 24 * 60);
    assert!(found(&[], "id").is_empty());
}

#[test]
fn a_write_is_on_record_before_it_is_sent() {
    let (api, arrivals, _release) = hesitant();
    let server = ledger(&api).on_any_database();
    let mut client = server.connect();
    client.send_tool("call_operation", create("soon"));
    arrivals.recv().unwrap();
    assert_eq!(column(listed(&server, &["activity"]), "outcome"), ["unknown"]);
}

#[test]
fn a_running_server_saves_its_reads_in_batches() {
    let api = Api::start();
    let server = ledger(&api).on_any_database();
    let mut client = server.connect();
    for _ in 0..50 {
        client.call(json!({"operation_id": "list"})).ok();
    }
    let is_saved = |_| {
        std::thread::sleep(std::time::Duration::from_millis(250));
        listed(&server, &["activity"]).len() == 50
    };
    assert!((0..240).any(is_saved));
}

#[test]
fn a_server_that_calls_nothing_makes_no_store() {
    let server = Server::new("ledger", &Api::start());
    let mut client = server.connect();
    client.tool("search_operations", "{}").ok();
    leave(client);
    assert!(!server.store_file().exists());
}

#[test]
fn text_from_outside_cannot_steer_a_terminal() {
    let nasty = "\u{1b}]0;title\u{7}\u{9b}2J\u{202e}\r\0";
    let api = Api::answering(move |_| Reply::new(200, nasty).header("content-type", "text/plain"));
    let server = ledger(&api).args(&["--log-payloads"]).on_any_database();
    let mut client = server.connect();
    client.call(create(nasty)).ok();
    client.call(json!({"operation_id": nasty})).refused("Unknown operation");
    leave(client);
    for format in [&["activity", "--payloads"][..], &["activity", "--payloads", "--json"]] {
        let text = printed(&server, format);
        assert_eq!(text.matches("]0;title").count(), 3, "{text}");
        assert!(!text.contains(|c: char| nasty.contains(c) && !c.is_ascii_graphic()), "{text:?}");
    }
}

#[test]
fn a_credential_in_the_query_is_in_no_answer_log_or_file() {
    const SECRET: &str = "k3y/0f+the=api&s0-secret";
    let api = counting(|n, request| {
        let echo = json!({"url": format!("{}?{}", request.path, request.query), "key": SECRET});
        let elsewhere = format!("ftp://127.0.0.1/?{}", request.query);
        match n {
            0 | 1 => Reply::json(200, echo).header("link", &format!("</notes?{}>; rel=next", request.query)),
            2 => Reply::json(401, echo),
            3 => Reply::json(500, echo),
            4 => Reply::json(307, echo).header("location", &elsewhere),
            _ => hang_up(),
        }
    });
    let server = ledger(&api).token(SECRET).args(&["--log-payloads"]);
    let mut said = String::new();
    let mut run = |arguments: &[&str]| {
        let output = server.run(arguments);
        said.extend([output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap()));
        said += &server.stored_text();
    };
    run(&["call", "list"]);
    for key in ["done", "done", "refused", "failed", "failed", "moved", "lost", "lost"] {
        run(&["call", "create", "--idempotency-key", key]);
    }
    run(&["call", "list"]);
    run(&["call", SECRET]);
    run(&["call", "refund", "--param", "id=1"]);
    run(&["approvals", "list"]);
    run(&["activity", "--payloads"]);

    assert!(api.requests().iter().all(|request| request.query.contains("s0-secret")));
    assert!(said.contains("/notes?api_key=[credential]"));
    assert!(!said.contains("s0-secret"));
}

#[test]
fn a_refusal_is_on_record_with_its_real_reason_and_no_value() {
    let server = Server::new("desk", &Api::start()).args(&["--allow-write", "Messages"]).token("some-secret");
    let mut client = server.connect();
    let send = |body| json!({"operation_id": "send_message", "body": body});
    client.call(about(1, "delete_contact")).refused("Unknown operation `delete_contact`.");
    client.call(about(1, "nothing")).refused("Unknown operation");
    client.call(send(json!({"contact_id": "hush", "labels": {"hush@example.com": []}}))).refused("Fix these");
    client.call(with(send(json!({})), "params", "hush")).refused("Fix these");
    client.call(json!({"hush": 1})).refused("Fix these");
    client.tool("delete_contact", "{}").refused("Unknown tool");
    leave(client);

    let records = listed(&server, &["activity"]).into_iter().rev();
    let found = Vec::from_iter(records.map(|record| json!([record["operation"], record["writes"], record["error"]])));
    let expected = json!([
        ["delete_contact", true, "not granted"],
        ["nothing", false, "unknown operation"],
        ["send_message", true, "invalid arguments: body.contact_id, body.labels.(undeclared).(undeclared)"],
        ["send_message", true, "invalid arguments: params"],
        ["call_operation", false, "invalid arguments: operation_id, (undeclared)"],
        ["delete_contact", true, "not granted"],
    ]);
    assert_eq!(json!(found), expected);
    assert_eq!(listed(&server, &["activity", "--credential", "tok", "--operation", "SEND_"]).len(), 2);
    assert!(listed(&server, &["activity", "--operation", "s%"]).is_empty());
}

#[test]
fn a_scripts_malformed_call_is_on_record() {
    let server = ledger(&Api::start()).args(&["--scripts"]);
    let mut client = server.connect();
    client.tool("run_script", json!({"code": r#"await call("list", {params: 1})"#})).refused("params");
    leave(client);
    assert_eq!(column(listed(&server, &["activity"]), "error"), ["invalid arguments"]);
}
