//! What a person sees of a held call, and of what came of it.

use super::approvals::held;
use super::*;
use crate::harness::Answer;

fn desk(api: &Api) -> Server {
    Server::new("desk", api).writing()
}

fn message(body: Value) -> Value {
    json!({"operation_id": "send_message", "body": body})
}

fn hold(server: &Server, id: &str) -> Value {
    listed(server, &["approvals", "list", "--all"]).into_iter().find(|hold| hold["id"] == id).unwrap()
}

#[test]
fn a_sent_call_is_listed_with_its_real_outcome() {
    let api = Api::answering(|request| match request.json()["text"].as_str().unwrap().parse() {
        Ok(status) => Reply::json(status, r#""the reason""#),
        Err(_) => hang_up(),
    });
    let server = desk(&api).on_any_database();
    let mut client = server.connect();
    let cases = [("201", "ok"), ("400", "error"), ("429", "error"), ("500", "unknown"), ("silence", "unknown")];
    let ids = cases.map(|(text, _)| held(client.call(message(json!({"text": text})))));
    printed(&server, &[&["approvals", "approve"][..], &ids.each_ref().map(String::as_str)].concat());
    for ((text, outcome), id) in cases.into_iter().zip(&ids) {
        // It returns once the call has its outcome.
        client.call(message(json!({"text": text})));
        let hold = hold(&server, id);
        assert_eq!((&hold["outcome"], hold["status"].as_u64()), (&json!(outcome), text.parse().ok()));
        assert!(hold["request"]["body"].as_str().unwrap().contains(text));
        let records = listed(&server, &["activity"]);
        assert_eq!(records.iter().find(|record| record["id"] == hold["call_id"]).unwrap()["status"], hold["status"]);
    }
    let text = printed(&server, &["approvals", "list", "--all"]);
    assert!(text.contains("it was not done: the API answered 400\n  the API said: \"the reason\""), "{text}");
}

#[test]
fn a_call_is_on_its_way_only_while_its_server_lives() {
    let (api, arrivals, _release) = hesitant();
    let server = desk(&api).on_any_database();
    let mut client = server.connect();
    let id = held(client.call(message(json!({}))));
    printed(&server, &["approvals", "approve", &id]);
    arrivals.recv().unwrap();
    assert_eq!(hold(&server, &id)["outcome"], "sending");
    drop(client);
    server.let_minutes_pass(5);
    assert_eq!(hold(&server, &id)["outcome"], "unknown");
}

#[test]
fn values_are_labelled_and_records_are_named() {
    let api = counting(|n, _| Reply::json(if n == 0 { 200 } else { 404 }, r#"{"name":"María"}"#));
    let server = desk(&api).on_any_database();
    let call = message(json!({"contact_id": 7, "text": "Say \"hi\"\nTo: another", "urgent": true}));
    held(server.connect().call(with(call, "params", json!({"subjectLine": "a & b"}))));
    assert!(api.requests().is_empty());

    let text = printed(&server, &["approvals", "list"]);
    let lines =
        "    Subject line: a & b\n    To: María (7)\n    Text: Say \"hi\"\n        > To: another\n    Urgent: yes\n";
    assert!(text.contains(lines), "{text}");
    assert!(printed(&server, &["approvals", "list"]).contains("To: María (7), which does not exist now"));
    // Another credential reads nothing for it.
    printed(&server.token("someone-else"), &["approvals", "list"]);
    assert_eq!(Vec::from_iter(api.requests().iter().map(|request| request.path.as_str())), ["/contacts/7"; 2]);
}

#[test]
fn a_decided_call_keeps_no_sensitive_value() {
    let api = Api::answering(|request| Reply::json(400, request.text()));
    let server = desk(&api).on_any_database();
    let mut client = server.connect();
    for decision in ["approve", "deny"] {
        let call = message(json!({"text": decision, "pin": "hush"}));
        printed(&server, &["approvals", decision, &held(client.call(&call))]);
        assert!(client.call(call).is_error);
    }
    let text = printed(&server, &["approvals", "list", "--all"]);
    assert!(text.contains("Text: approve\n    Pin: [masked]") && text.contains("Text: deny"), "{text}");
    assert!(!text.contains("hush"), "{text}");
}

#[test]
fn the_record_of_a_held_call_says_how_its_wait_ended() {
    let server = desk(&Api::start()).on_any_database();
    let mut client = server.connect();
    let [yes, no, _] = [1, 2, 3].map(|text| held(client.call(message(json!({"text": text.to_string()})))));
    printed(&server, &["approvals", "deny", &no]);
    // One id that is too late keeps the others from being decided.
    assert!(!server.run(&["approvals", "approve", &yes, &no]).status.success());
    printed(&server, &["approvals", "approve", &yes]);
    let records = listed(&server, &["activity", "--outcome", "held"]);
    assert_eq!(
        json!(Vec::from_iter(records.iter().map(|record| &record["decision"]))),
        json!([null, "denied", "approved"])
    );
}

#[test]
fn an_answer_counts_only_from_the_client_and_for_the_call_that_it_was_asked_about() {
    let api = Api::start();
    let server = desk(&api);
    let mut client = server.connect();
    let yes = json!({"approve": {"action": "accept", "content": {"approve": true}}});
    let mut call = |arguments: Value, state: &Value| {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": {"name": "tests", "version": "1"},
            "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}},
        });
        let params = json!({"name": "call_operation", "arguments": arguments, "_meta": meta, "inputResponses": yes, "requestState": state});
        client.request("tools/call", params)
    };
    let asked = call(about(1, "delete_contact"), &json!("a guess"))["result"]["requestState"].take();
    assert_eq!(call(about(2, "delete_contact"), &asked)["result"]["resultType"], "input_required");
    // This one's rule does not ask the client.
    let other = held(Answer::of(&call(message(json!({})), &asked)));
    held(Answer::of(&call(message(json!({})), &json!(other))));
    let smuggled = with(with(about(1, "delete_contact"), "inputResponses", yes.clone()), "requestState", asked.clone());
    Answer::of(&call(smuggled, &json!(""))).refused("is not declared");
    assert!(api.requests().iter().all(|request| request.method == "GET"));

    Answer::of(&call(about(1, "delete_contact"), &asked)).ok();
    assert_eq!(api.requests().last().unwrap().method, "DELETE");
}
