//! The cases of replay that need several callers or processes. `model` has the sequences.

use super::*;

#[test]
fn two_hundred_identical_writes_from_four_processes_arrive_once() {
    let (api, arrivals, release) = hesitant();
    let server = ledger(&api).on_any_database();
    let mut clients = [(); 4].map(|()| server.connect());
    for turn in 0..200 {
        clients[turn % 4].send_tool("call_operation", create("once"));
    }
    arrivals.recv().unwrap();
    drop(release);

    let answers: Vec<_> = (0..200).map(|turn| clients[turn % 4].answer().ok()).collect();
    assert_eq!(api.requests().len(), 1);
    assert!(answers.iter().all(|answer| answer.text == r#"{"id":0}"#));
    let replays = answers.iter().filter(|answer| answer.notice["replay"].is_object());
    assert_eq!(replays.count(), 199);
}

#[test]
fn key_order_and_spelling_make_no_new_write() {
    let api = numbering();
    let mut client = ledger(&api).on_any_database().connect();
    client.call(r#"{"operation_id":"update","params":{"id":1},"body":{"a":1,"b":{"c":2,"d":3}}}"#).ok();
    let again = json!({"operation_id": "PATCH /notes/{id}", "params": {"id": "1"}, "body": r#"{"b":{"d":3,"c":2},"a":1}"#, "fields": ["id"]});
    assert!(client.call(again).ok().notice["replay"].is_object());
    api.take();

    client.call(with(about(1, "update"), "body", json!({"a": 1, "b": {"c": 2, "d": 3}, "e": null}))).ok();
    api.take();
}

#[test]
fn each_credential_has_replays_of_its_own() {
    let api = numbering();
    let server = ledger(&api).on_any_database();
    let ids = ["first-secret", "second-secret", "first-secret"]
        .map(|token| server.clone().token(token).connect().call(keyed(create("mine"), "k")).json()["id"].clone());
    assert_eq!(ids, [0, 1, 0]);
}

#[test]
fn a_write_that_never_left_is_not_remembered() {
    // Its address is ours for as long as the test runs, and nothing listens there.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let server = Server::at("ledger", &format!("http://{}", socket.local_addr().unwrap()));
    let mut client = server.writing().on_any_database().connect();
    let first = client.call(create("early")).refused("was not sent: cannot connect");
    assert_eq!(client.call(create("early")), first);
}

#[test]
fn a_cancelled_write_finishes_and_is_replayed() {
    let (api, arrivals, release) = hesitant();
    let server = ledger(&api).on_any_database();
    let mut client = server.connect();
    let id = client.send_tool("call_operation", create("cancelled"));
    arrivals.recv().unwrap();
    client.cancel(id);
    drop((client.process.stdin.take(), release));
    assert!(client.process.wait().unwrap().success());

    assert_eq!(server.connect().call(create("cancelled")).json()["id"], 0);
    api.take();
}

#[test]
fn a_duplicate_waits_for_a_write_that_outlasts_its_lease() {
    let (api, arrivals, release) = hesitant();
    let server = ledger(&api).on_any_database();
    let mut clients = [server.connect(), server.connect()];
    clients[0].send_tool("call_operation", create("slow"));
    arrivals.recv().unwrap();
    clients[1].send_tool("call_operation", create("slow"));
    std::thread::sleep(std::time::Duration::from_secs(6));
    drop(release);
    assert_eq!(clients.map(|mut client| client.answer().json()["id"].clone()), [0, 0]);
}

#[test]
fn an_expired_response_is_erased() {
    let api = Api::answering(|_| Reply::json(201, r#"{"text":"a private matter"}"#));
    let server = ledger(&api);
    printed(&server, &["call", "create"]);
    assert!(server.stored_text().contains("a private matter"));
    server.let_minutes_pass(11);
    assert!(!server.stored_text().contains("a private matter"));
}

#[test]
fn numbers_are_compared_by_value() {
    let api = numbering();
    let mut client = ledger(&api).connect();
    let mut made =
        |sum| client.call(format!(r#"{{"operation_id":"create","body":{{"sum":{sum}}}}}"#)).json()["id"].take();
    assert_eq!(["5", "5.0", "0.5e1", "5.000000000000000000001"].map(&mut made), [0, 0, 0, 1]);
}

#[test]
fn a_setter_is_sent_again_after_a_read_in_another_process() {
    let api = numbering();
    let server = ledger(&api).on_any_database();
    let turn_on = with(about(1, "replace"), "body", json!({"on": true}));
    let mut client = server.connect();
    assert_eq!([(); 2].map(|()| client.call(&turn_on).json()["id"].take()), [0, 0]);
    printed(&server, &["call", "list"]);
    assert_eq!(client.call(&turn_on).json()["id"], 2);
}

#[test]
fn a_post_that_may_only_read_never_gets_its_old_answer_as_a_success() {
    let api = numbering();
    let mut client = ledger(&api).connect();
    let query = json!({"operation_id": "query_notes", "body": {}});
    client.call(&query).ok();
    client.call(&query).refused(r#"The first call answered 201: {"id":0}"#);
    assert_eq!(client.call(keyed(query, "now")).json()["id"], 1);
}
