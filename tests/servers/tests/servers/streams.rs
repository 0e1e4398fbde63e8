//! Responses that are huge or never end.

use std::io::{Read, Write};

use serde_json::json;

use crate::harness::{Answer, Api, Client, Reply, Server};

/// Sends `head` and `start`, and then `refrain` for as long as anyone listens.
fn endless(head: &'static str, start: &'static [u8], refrain: &'static [u8]) -> Api {
    Api::answering(move |_| {
        Reply::raw(move |stream| {
            write!(stream, "HTTP/1.1 200 OK\r\n{head}\r\n\r\n")?;
            stream.write_all(start)?;
            let chunk = refrain.repeat(4096);
            while !chunk.is_empty() {
                stream.write_all(&chunk)?;
            }
            stream.read(&mut [0]).map(drop)
        })
    })
}

fn call(api: &Api, timeout: &str) -> (Answer, Client) {
    let server = Server::new("answers", api).args(&["--timeout", timeout]);
    let mut client = server.connect();
    (client.call(json!({"operation_id": "items_list"})), client)
}

#[track_caller]
fn assert_little_memory(client: &Client) {
    if cfg!(target_os = "linux") {
        let status = std::fs::read_to_string(format!("/proc/{}/status", client.process.id()));
        let status = status.unwrap();
        let mut words = status.split_whitespace().skip_while(|word| *word != "VmHWM:");
        let peak_kib: usize = words.nth(1).unwrap().parse().unwrap();
        assert!(peak_kib < 160 << 10, "{peak_kib} KiB");
    }
}

#[test]
fn endless_text_is_cut_at_the_size_limit() {
    let api = endless("content-type: application/json", b"[", "\"€\",".as_bytes());
    let (answer, client) = call(&api, "100");
    assert!(answer.notice["incomplete"].as_str().unwrap().contains("size limit"));
    assert!(answer.notice["cursor"].is_string() && answer.notice["malformed"].is_null());
    assert!(answer.ok().text.starts_with("[\"€\",\"€\","));
    assert_little_memory(&client);
}

#[test]
fn an_endlessly_expanding_body_is_cut_too() {
    let api = endless("content-type: text/plain\r\ncontent-encoding: gzip", GZIP_START, GZIP_BLOCK);
    let (answer, client) = call(&api, "100");
    assert!(answer.notice["incomplete"].is_string(), "{:?}", answer.notice);
    assert!(answer.ok().text.starts_with(&"a".repeat(39_000)));
    assert_little_memory(&client);
}

/// A gzip header, and deflate blocks for 10,000 `a`s that do not end the stream.
const GZIP_START: &[u8] = b"\x1f\x8b\x08\0\0\0\0\0\0\x03";
const GZIP_BLOCK: &[u8] =
    b"\xec\xc1\x01\x0d\0\0\0\xc2\xa0\xac\xef\x5f\xc2\x1c\x6e\x40\x01\0\0\0\0\0\0\0\0\xc0\xbf\x01\0\0\xff\xff";

#[test]
fn a_stream_gives_what_came_by_the_time_limit() {
    for (head, start) in [
        ("content-type: text/event-stream", "data: one\n\n"),
        ("content-type: application/json", "{\"type\":\"ADDED\"}\n{\"type\""),
    ] {
        let (answer, _) = call(&endless(head, start.as_bytes(), b""), "2");
        assert!(answer.notice["incomplete"].as_str().unwrap().contains("time limit"));
        assert_eq!(answer.ok().text, start);
    }
}

#[test]
fn half_a_document_is_a_time_out() {
    for head in ["content-type: application/json", "content-length: 100"] {
        call(&endless(head, b"{\"id\":", b""), "0.5").0.refused("timed out");
    }
}

#[test]
fn files_are_measured_and_never_held() {
    let announced = endless("content-type: application/zip\r\ncontent-length: 1000000000", b"", b"\0");
    assert_eq!(call(&announced, "100").0.json()["size_bytes"], 1_000_000_000);

    let (answer, client) = call(&endless("content-type: audio/mpeg", b"", b"\xff\xfb\0\0"), "2");
    assert!(answer.notice["incomplete"].is_string());
    assert!(answer.json()["size_bytes"].as_u64() > Some(0));
    assert_little_memory(&client);
}

#[test]
fn the_call_command_saves_text_that_is_too_long_to_hold() {
    const SIZE: usize = 20 << 20;
    let api = Api::answering(|_| Reply::new(200, "x".repeat(SIZE)).header("content-type", "text/csv"));
    let server = Server::new("answers", &api);
    let output = server.run(&["call", "items_list", "--output", "items.csv"]);
    assert!(output.status.success(), "{output:?}");
    let saved = std::fs::metadata(server.folder().join("items.csv")).unwrap();
    assert_eq!(saved.len(), SIZE as u64);
}
