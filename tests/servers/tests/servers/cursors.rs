//! A long answer comes in pieces.

use serde_json::{Value, json};

use crate::harness::{Answer, Api, Client, Reply, Server};

/// About 200 kB, in which most places are within a character.
fn long_body() -> String {
    let items = (0..2000).map(|id| json!({"id": id, "text": "€𝄞".repeat(11)}));
    json!({"items": items.collect::<Vec<_>>()}).to_string()
}

fn long_api(status: u16) -> Api {
    Api::answering(move |_| Reply::json(status, long_body()))
}

fn list(client: &mut Client, cursor: &Value) -> Answer {
    client.call(json!({"operation_id": "items_list", "cursor": cursor}))
}

/// The pieces that follow `answer`.
fn rest(client: &mut Client, mut answer: Answer) -> Vec<String> {
    let mut pieces = Vec::new();
    while answer.notice["cursor"].is_string() {
        answer = list(client, &answer.notice["cursor"]).ok();
        pieces.push(answer.text.clone());
    }
    assert_eq!(answer.notice["last_piece"], true);
    pieces
}

#[test]
fn pieces_join_to_the_body_in_any_process_and_nothing_is_sent_again() {
    let api = long_api(200);
    let server = Server::new("answers", &api);
    let first = list(&mut server.connect(), &Value::Null).ok();
    assert_eq!(first.notice["size_bytes"], long_body().len());
    assert_eq!(first.notice["outline"]["items_by_list"]["items"], 2000);
    assert_eq!(first.notice["outline"]["bytes_by_field"]["items.text"], 79 * 2000);

    let pieces = [vec![first.text.clone()], rest(&mut server.connect(), first)].concat();
    assert_eq!(pieces.concat(), long_body());
    assert_eq!((pieces.len(), api.requests().len()), (5, 1));
}

#[test]
fn an_answer_and_its_notice_fit_in_the_limit_together() {
    let link = format!(r#"</items?state={}>; rel="next""#, "s".repeat(3000));
    for (status, body) in [(200, long_body()), (400, long_body()), (200, json!("x".repeat(39_000)).to_string())] {
        let (link, sent) = (link.clone(), body.clone());
        let api = Api::answering(move |_| Reply::json(status, &sent).header("link", &link));
        let mut client = Server::new("answers", &api).connect();
        let (mut cursor, mut joined) = (Value::Null, String::new());
        while joined.is_empty() || cursor.is_string() {
            let mut answer = list(&mut client, &cursor);
            let size = answer.text.len() + answer.notice.to_string().len();
            cursor = answer.notice["cursor"].take();
            assert!(size <= 40_000 && (size > 39_500 || cursor.is_null()), "{size}");
            joined += &answer.text;
        }
        assert!(joined.ends_with(&body));
    }
}

#[test]
fn an_empty_body_has_no_block() {
    let mut client = Server::new("answers", &Api::answering(|_| Reply::new(204, ""))).connect();
    let answer =
        client.request("tools/call", json!({"name": "call_operation", "arguments": {"operation_id": "items_list"}}));
    assert_eq!(answer["result"]["content"], json!([{"type": "text", "text": r#"{"status":204}"#}]));
}

#[test]
fn pieces_join_whatever_the_limits_of_writer_and_reader() {
    let api = long_api(200);
    for (writer, reader) in [("7001", "7001"), ("100", "90000"), ("90000", "25001")] {
        let server = Server::new("answers", &api).on_any_database().env("WHOLEAPI_ANSWERS_ANSWER_LIMIT", writer);
        let first = list(&mut server.connect(), &Value::Null).ok();
        assert!(first.text.len() <= writer.parse().unwrap());
        let server = server.args(&["--answer-limit", reader]);
        let pieces = rest(&mut server.connect(), first.clone());
        assert!(pieces.iter().all(|piece| piece.len() <= reader.parse().unwrap()));
        assert_eq!(first.text + &pieces.concat(), long_body());
    }
}

#[test]
fn a_long_error_comes_in_pieces_too() {
    let mut client = Server::new("answers", &long_api(400)).connect();
    let first = list(&mut client, &Value::Null).refused("GET /items answered 400: ");
    let text = first.text.clone() + &rest(&mut client, first).concat();
    assert_eq!(text, format!("GET /items answered 400: {}", long_body()));
}

#[test]
fn an_answer_at_the_limit_is_whole() {
    let api = Api::answering(|request| Reply::new(200, "x".repeat(100 + request.query.len() % 2)));
    let server = Server::new("answers", &api).args(&["--answer-limit", "100"]);
    let mut client = server.connect();
    let mut page = |page| client.call(json!({"operation_id": "items_list", "params": {"page": page}}));
    assert_eq!(page(1).ok().notice, Value::Null);
    let longer = page(10).ok();
    assert_eq!(rest(&mut client, longer), ["x"]);
}

#[test]
fn fields_come_before_pieces_and_cannot_change() {
    let server = Server::new("answers", &long_api(200)).args(&["--answer-limit", "20000"]);
    let mut client = server.connect();
    let mut call = |fields, cursor: &Value| {
        client.call(json!({"operation_id": "items_list", "fields": [fields], "cursor": cursor}))
    };
    let first = call("items.id", &Value::Null).ok();
    let second = call("items.id", &first.notice["cursor"]).ok();
    assert!((first.text + &second.text).ends_with(r#"{"id":1998},{"id":1999}]}"#));
    call("items.text", &first.notice["cursor"]).refused("`fields` cannot change");
}

#[test]
fn a_cursor_serves_only_its_caller_and_operation() {
    let api = long_api(200);
    let server = Server::new("answers", &api).writing().token("first-token");
    let mut owner = server.connect();
    let cursor = list(&mut owner, &Value::Null).notice["cursor"].take();
    let (id, _) = cursor.as_str().unwrap().split_once('-').unwrap();

    let unknown = list(&mut owner, &json!("0-0")).refused("unknown or has expired");
    let stranger = server.env("TOKEN", "second-token");
    assert_eq!(list(&mut stranger.connect(), &cursor), unknown);
    let elsewhere = json!({"operation_id": "items_create", "cursor": cursor});
    assert_eq!(owner.call(elsewhere), unknown);
    // The API's own cursor, past the end, too large, negative, in the piece that was shown, within a
    // character, and a NUL.
    let forged = ["-999999", "-99999999999", "--1", "-27", "-60000", "\0-0"].map(|end| format!("{id}{end}"));
    for cursor in forged.into_iter().chain(["eyJwYWdlIjoyfQ==".into()]) {
        assert_eq!(list(&mut owner, &json!(cursor)), unknown, "{cursor}");
    }
    assert_eq!(api.requests().len(), 1);
}

#[test]
fn the_oldest_answer_makes_room() {
    let api = Api::answering(|_| Reply::new(200, "x".repeat(14 << 20)));
    let mut client = Server::new("answers", &api).on_any_database().connect();
    let cursors = [(); 5].map(|()| list(&mut client, &Value::Null).notice["cursor"].take());
    list(&mut client, &cursors[0]).refused("has expired");
    list(&mut client, &cursors[1]).ok();
}

#[test]
fn without_a_store_the_first_piece_says_that_the_rest_is_lost() {
    let server = Server::new("answers", &long_api(200));
    std::fs::write(server.folder().join("state"), "a file, not a folder").unwrap();
    let first = list(&mut server.connect(), &Value::Null).ok();
    assert!(first.notice["note"].as_str().unwrap().contains("the rest is lost"));
    assert_eq!(first.notice["cursor"], Value::Null);
}

#[test]
fn the_call_command_saves_a_long_answer_whole() {
    let server = Server::new("answers", &long_api(200));
    assert!(server.run(&["call", "items_list", "--output", "items.json"]).status.success());
    let saved = std::fs::read_to_string(server.folder().join("items.json")).unwrap();
    assert_eq!(saved, long_body());
}

#[test]
fn a_cursor_is_refused_with_other_arguments() {
    let mut client = Server::new("answers", &long_api(200)).connect();
    let mut call = |params: Value, cursor: &Value| {
        client.call(json!({"operation_id": "items_list", "params": params, "cursor": cursor}))
    };
    let cursor = call(json!({"page": 1}), &Value::Null).ok().notice["cursor"].take();
    call(json!({"page": 2}), &cursor).refused("other `params`");
    assert_eq!(call(json!({"page": "1"}), &cursor).ok(), call(Value::Null, &cursor));
}
