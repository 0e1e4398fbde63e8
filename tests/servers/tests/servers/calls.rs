//! Refusals, credentials, redirects, and an API that misbehaves.

use std::io::Write;
use std::net::TcpListener;
use std::sync::{Arc, Barrier};
use std::time::Duration;

use serde_json::json;

use crate::harness::{Api, Reply, Server};

const LIST: &str = r#"{"operation_id":"items_list"}"#;
const TOKEN: &str = "sec/ret+key-123";

#[test]
fn a_refusal_names_every_fault_and_sends_nothing() {
    let api = Api::start();
    let mut client = Server::new("shop", &api).writing().connect();
    let list = client.call(json!({"operation_id": "items_list", "params": {"limit": 51, "status": "old", "limt": 1}}));
    let create = client.call(json!({"operation_id": "items_create", "body": {"nmae": "a", "price": -1}}));
    let misplaced = client.call(json!({"operation_id": "items_list", "limit": 5}));
    assert!(list.is_error && create.is_error && misplaced.is_error && api.requests().is_empty());
    crate::snapshot("refusals", &[list.text, create.text, misplaced.text].join("\n\n"));
}

#[test]
fn the_credential_goes_where_the_document_says_and_never_comes_back() {
    let api =
        Api::answering(|request| Reply::json(400, format!("{} {:?}", request.query, request.header("x-shop-key"))));
    let mut client = Server::new("shop", &api).env("WHOLEAPI_CAFE_SHOP_TOKEN", TOKEN).connect();
    assert_eq!(client.call(LIST).text, r#"GET /items answered 400:  Some("[credential]")"#);
    let request = api.take();
    assert_eq!((request.header("x-shop-key"), request.header("authorization")), (Some(TOKEN), None));
    assert!(request.header("user-agent").unwrap().starts_with("wholeapi/"));

    assert_eq!(client.call(json!({"operation_id": "feed_list"})).text, "GET /feed answered 400: key=[credential] None");
    assert_eq!(api.take().query, "key=sec%2Fret%2Bkey-123");
}

#[test]
fn a_token_file_is_read_however_it_was_saved() {
    let utf16: Vec<u8> = format!("\u{feff}{TOKEN}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [format!("{TOKEN}\n").into_bytes(), format!("\u{feff} {TOKEN}\r\n").into_bytes(), utf16] {
        let api = Api::start();
        let server = Server::new("shop", &api).args(&["--token-file", "token"]);
        std::fs::write(server.folder().join("token"), content).unwrap();
        server.connect().call(LIST).ok();
        assert_eq!(api.take().header("x-shop-key"), Some(TOKEN));
    }
}

#[test]
fn a_read_follows_redirects_only_within_the_origin() {
    let elsewhere = Api::start();
    let away = elsewhere.url.clone();
    let api = Api::answering(move |request| match request.path.as_str() {
        "/items/moved" => Reply::new(301, "").header("location", "/items/here"),
        "/items/away" => Reply::new(302, "").header("location", &away),
        "/items/loop" => Reply::new(307, "").header("location", "loop"),
        _ => Reply::json(200, "1"),
    });
    let mut client = Server::new("shop", &api).token(TOKEN).writing().connect();
    let mut call = |operation: &str, id: &str| client.call(json!({"operation_id": operation, "params": {"id": id}}));
    assert_eq!(call("fetch_item", "moved").ok().text, "1");
    assert_eq!(call("fetch_item", "away").refused("302").notice["headers"]["location"], elsewhere.url);
    call("fetch_item", "loop").refused("307");
    call("item_delete", "moved").refused("301");
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn an_api_that_is_down_slow_or_cut_off_gives_a_clear_error() {
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let down = Server::at("shop", &format!("http://{closed}"))
        .token(TOKEN)
        .connect()
        .call(json!({"operation_id": "feed_list"}));
    assert!(!down.refused("was not sent: cannot connect").text.contains("key-123"));

    let slow = Api::answering(|_| {
        std::thread::sleep(Duration::from_secs(60));
        Reply::new(200, "")
    });
    Server::new("shop", &slow).args(&["--timeout", "0.2"]).connect().call(LIST).refused("timed out");

    let cut =
        Api::answering(|_| Reply::raw(|stream| stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n[1,")));
    Server::new("shop", &cut).connect().call(LIST).refused("got no whole answer");
}

#[test]
fn calls_past_the_rate_limit_are_refused() {
    let api = Api::start();
    let mut client = Server::new("shop", &api).args(&["--rate-limit", "1"]).connect();
    for _ in 0..20 {
        client.send_tool("call_operation", LIST);
    }
    let refused = (0..20).filter(|_| client.answer().text.contains("rate limit is 1")).count();
    assert!(refused > 0);
    assert_eq!(api.requests().len(), 20 - refused);
}

#[test]
fn a_malformed_message_does_not_end_the_server() {
    let mut client = Server::new("shop", &Api::start()).connect();
    let call =
        |params: &str| format!(r#"{{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{params}}}"#).into_bytes();
    let deep =
        format!(r#"{{"name":"call_operation","arguments":{{"body":{}{}}}}}"#, "[".repeat(9_999), "]".repeat(9_999));
    let cases = [
        (b"{not json".to_vec(), None),
        (b"\xff\xfe".to_vec(), None),
        (b"[]".to_vec(), None),
        (br#"{"jsonrpc":"2.0","id":7,"method":"no/such"}"#.to_vec(), Some(7)),
        (call(r#"{"name":5}"#), Some(7)),
        (call(&deep), Some(7)),
        (call(&format!(r#""{}""#, "a".repeat(33 << 20))), Some(7)),
    ];
    for (line, id) in cases {
        client.write_line(line);
        let message = client.receive();
        assert!(message["error"].is_object() && message["id"] == json!(id), "{message}");
        client.call(LIST).ok();
    }
}

#[test]
fn the_shortcut_for_tool_calls_answers_as_rmcp_does() {
    let mut client = Server::new("shop", &Api::answering(|_| Reply::json(200, "1.10"))).connect();
    let current = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    for meta in [json!({}), current] {
        for tool in ["call_operation", "search_operations", "missing"] {
            let params = json!({"name": tool, "arguments": {"operation_id": "items_list"}, "_meta": meta});
            // One more member makes a message too unusual for the shortcut.
            let [short, long] = ["", r#","more":1"#].map(|more| {
                client
                    .write_line(format!(r#"{{"jsonrpc":"2.0","id":9,"method":"tools/call","params":{params}{more}}}"#));
                client.receive()
            });
            assert_eq!(short, long);
        }
    }
}

#[test]
fn a_cancelled_call_gets_no_answer_and_the_others_outlive_the_input() {
    let turn = Arc::new(Barrier::new(3));
    let apis_turn = turn.clone();
    let api = Api::answering(move |request| {
        apis_turn.wait();
        Reply::json(200, &request.query)
    });
    let mut client = Server::new("shop", &api).connect();
    let [cancelled, _] = [1, 2].map(|limit| {
        client.send_tool("call_operation", json!({"operation_id": "items_list", "params": {"limit": limit}}))
    });
    client.write_line(
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": cancelled}}).to_string(),
    );
    client.request("ping", "{}");
    drop(client.process.stdin.take());
    turn.wait();
    assert_eq!(client.answer().text, "limit=2");
    assert!(client.process.wait().unwrap().success() && client.is_silent());
}

#[test]
fn the_credential_is_scrubbed_however_it_is_escaped() {
    let spellings =
        ["sec%252Fret%252Bkey-123", "sec%2fret+key%2D123", r"sec\/ret\u002Bkey-123", "sec&#x2F;ret&plus;key&#45;123"];
    let api = Api::answering(move |_| Reply::new(200, spellings.join(" ")));
    let answer = Server::new("shop", &api).token(TOKEN).connect().call(LIST);
    assert_eq!(answer.text, ["[credential]"; 4].join(" "));
}

#[test]
fn a_body_that_was_not_unpacked_is_not_passed_off_as_text() {
    let api = Api::answering(|_| Reply::json(200, "packed").header("content-encoding", "br"));
    let answer = Server::new("shop", &api).connect().call(LIST);
    assert!(answer.notice["content_encoding"].is_string());
    assert_eq!(answer.json()["size_bytes"], 6);
}

#[test]
fn a_deletion_that_answers_201_is_no_creation() {
    let api = Api::answering(|_| Reply::json(201, "{}"));
    let mut client = Server::new("shop", &api).writing().connect();
    let create = json!({"operation_id": "items_create", "body": {"name": "a"}});
    client.call(&create).ok();
    client.call(json!({"operation_id": "item_delete", "params": {"id": "1"}})).ok();
    client.call(&create).refused("may have undone it");
}

#[test]
fn an_approved_call_has_its_outcome_while_its_twin_with_a_key_waits() {
    let api = Api::start();
    let server = Server::new("notes", &api).writing();
    let mut client = server.connect();
    let plain = json!({"operation_id": "mail_create", "body": {"text": "a"}});
    let held: serde_json::Value = serde_json::from_str(&client.call(&plain).text).unwrap();
    client
        .call(json!({"operation_id": "mail_create", "body": {"text": "a"}, "idempotency_key": "x"}))
        .refused("pending_approval");
    assert!(server.run(&["approvals", "approve", held["approval_id"].as_str().unwrap()]).status.success());
    client.call(&plain).ok();
    client.call(&plain).ok();
    api.take();
}
