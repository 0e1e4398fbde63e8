//! Writes that wait for a person.

use super::*;
use crate::harness::Answer;

fn message(contact: u32, text: &str) -> Value {
    let contact_id = format!("00000000-0000-4000-8000-{contact:012}");
    json!({"operation_id": "messages_create", "body": {"contact_id": contact_id, "channel": "email", "text": text}})
}

fn letter(to: Value) -> Value {
    json!({"operation_id": "send_letter", "body": {"to": to}})
}

/// The approval id in an answer that must say `status`.
#[track_caller]
fn stopped(answer: Answer, status: &str) -> String {
    let said: Value = serde_json::from_str(&answer.refused(status).text).unwrap();
    assert_eq!(said["status"], status);
    said["approval_id"].as_str().unwrap().into()
}

#[track_caller]
pub(super) fn held(answer: Answer) -> String {
    stopped(answer, "pending_approval")
}

#[test]
fn the_fourth_contact_waits_even_after_a_restart() {
    let api = numbering();
    let server = Server::new("crm", &api).writing().on_any_database();
    for contact in 1..=3 {
        server.connect().call(message(contact, "Hello")).ok();
    }
    let mut client = server.connect();
    let id = held(client.call(message(4, "Hello")));
    assert_eq!(held(client.call(message(4, "Hello"))), id);
    client.call(message(2, "One more thing")).ok();
    assert_eq!(api.requests().len(), 4);

    server.let_minutes_pass(11);
    client.call(message(5, "Hello")).ok();
    assert_eq!(held(client.call(message(4, "Hello"))), id);
}

#[test]
fn the_count_holds_under_concurrent_calls() {
    let api = numbering();
    let server = Server::new("crm", &api).writing().on_any_database();
    let mut clients = [(); 4].map(|()| server.connect());
    for contact in 0..40 {
        clients[contact as usize % 4].send_tool("call_operation", message(contact, "Hello"));
    }
    let answers = (0..40).map(|turn| clients[turn % 4].answer());
    assert_eq!(answers.filter(|answer| answer.is_error).map(held).count(), 37);
    assert_eq!(api.requests().len(), 3);
}

#[test]
fn each_item_counts_and_a_missing_value_holds() {
    let api = counting(|n, _| Reply::json(if n == 0 { 400 } else { 201 }, "{}"));
    let mut client = ledger(&api).on_any_database().connect();
    for to in [json!(["a", "b", "c"]), json!([]), json!(["a", null]), json!([""])] {
        held(client.call(letter(to)));
    }
    held(client.call(json!({"operation_id": "send_letter", "body": {"text": "to nobody"}})));
    // What the API refuses uses up nothing.
    client.call(letter(json!(["x", "y"]))).refused("answered 400");
    client.call(letter(json!(["a", "b", "a"]))).ok();
    held(client.call(letter(json!(["c"]))));
    assert_eq!(api.requests().len(), 2);
}

#[test]
fn a_running_server_sends_exactly_what_was_shown_and_only_once() {
    let (api, arrivals, _) = hesitant();
    let server = ledger(&api).on_any_database();
    let mut clients = [server.connect(), server.connect()];
    let refund = r#"{"operation_id":"refund","params":{"id":7},"body":{"sum":10.50,"why":"\u001b[2J\u202e"}}"#;
    let id = held(clients[0].call(refund));
    let shown = listed(&server, &["approvals", "list"])[0]["request"].take();
    let text = printed(&server, &["approvals", "list"]);
    assert!(text.contains(r#"{"sum":10.50,"why":"\u001b[2J\u202e"}"#), "{text}");

    printed(&server, &["approvals", "approve", &id]);
    arrivals.recv().unwrap();
    for client in &mut clients {
        assert_eq!(client.call(refund).json()["id"], 0);
    }
    let request = api.take();
    assert_eq!(shown["url"], format!("{}{}", api.url, request.path));
    assert_eq!(shown["body"], request.text());
    assert!(listed(&server, &["approvals", "list"]).is_empty());
    assert!(!server.run(&["approvals", "approve", &id]).status.success());
}

#[test]
fn without_a_server_that_may_send_it_the_callers_repeat_does() {
    let api = numbering();
    let reader = Server::new("ledger", &api).on_any_database();
    let writer = reader.clone().writing();
    let id = held(writer.connect().call(about(7, "refund")));
    let _bystanders = [reader.connect(), writer.clone().token("someone-else").connect()];

    assert!(printed(&reader, &["approvals", "approve", &id]).contains("not sent yet"));
    assert!(api.requests().is_empty());
    reader.connect().call(about(7, "refund")).refused("Unknown operation");
    let mut client = writer.connect();
    assert_eq!(client.call(about(7, "refund")).json(), client.call(about(7, "refund")).json());
    api.take();
    // The approval was for one write.
    assert_ne!(held(client.call(keyed(about(7, "refund"), "again"))), id);
}

#[test]
fn a_denial_stands_for_a_day_whatever_the_key() {
    let api = numbering();
    let server = ledger(&api).on_any_database();
    let mut client = server.connect();
    let id = held(client.call(about(7, "refund")));
    printed(&server, &["approvals", "deny", &id]);
    assert!(!server.run(&["approvals", "approve", &id]).status.success());

    server.let_minutes_pass(23 * 60);
    assert_eq!(stopped(client.call(about(7, "refund")), "denied"), id);
    assert_eq!(stopped(client.call(keyed(about(7, "refund"), "new")), "denied"), id);
    server.let_minutes_pass(60);
    assert_ne!(held(client.call(about(7, "refund"))), id);
    assert!(api.requests().is_empty());
}

#[test]
fn a_hold_expires() {
    let api = numbering();
    let server = ledger(&api).on_any_database();
    let id = held(server.connect().call(about(7, "refund")));
    server.let_minutes_pass(61);
    assert!(listed(&server, &["approvals", "list", "--all"]).is_empty());
    let late = server.run(&["approvals", "approve", &id]);
    assert!(String::from_utf8_lossy(&late.stderr).contains("may have expired"));
}

#[test]
fn a_held_key_cannot_be_moved_to_another_call() {
    let api = numbering();
    let mut client = ledger(&api).on_any_database().connect();
    held(client.call(keyed(about(7, "refund"), "k")));
    client.call(keyed(about(8, "refund"), "k")).refused("different call");
    client.call(keyed(create("other"), "k")).refused("different call");
}

#[test]
fn the_repeat_of_an_approved_deletion_is_not_held_again() {
    let api = Api::start();
    let server = ledger(&api).on_any_database();
    let mut client = server.connect();
    for id in [1, 2] {
        let id = held(client.call(about(id, "discard_letter")));
        assert!(printed(&server, &["approvals", "approve", &id]).contains("answered 200"));
    }
    client.call(about(1, "discard_letter")).ok();
    client.call(create("later")).ok();
    client.call(about(2, "discard_letter")).refused("The first call answered 200");
    assert_eq!(api.requests().len(), 3);
}
