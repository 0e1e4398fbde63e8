//! Files in a call: multipart fields and raw bodies, as text or base64, or from the command line.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::harness::{Api, Request, Server};

fn every_byte() -> Vec<u8> {
    (0..=255).collect()
}

fn call(id: &str, body: Value) -> Value {
    json!({"operation_id": id, "body": body})
}

/// A multipart body as one line of escaped text for each part.
fn parts(request: &Request) -> Vec<String> {
    let (_, boundary) = request.headers["content-type"].split_once("boundary=").unwrap();
    let body = request.body.escape_ascii().to_string().replace(r#"\""#, "'");
    let body = body.strip_suffix(&format!(r"\r\n--{boundary}--\r\n")).unwrap();
    format!(r"\r\n{body}")
        .split(&format!(r"\r\n--{boundary}\r\nContent-Disposition: form-data; "))
        .skip(1)
        .map(|part| part.replace(r"\r\n", "|"))
        .collect()
}

#[test]
fn a_multipart_body_takes_files_as_text_or_base64_beside_other_fields() {
    let api = Api::start();
    let body = json!({
        "pages": ["one", {"base64": "AP8", "filename": "a\"\r\n.bin", "content_type": "image/tiff"}],
        "cover": {"text": "front", "filename": "cover.png"},
        "title": "Deed",
        "meta": {"year": 1999},
    });
    let mut client = Server::new("vault", &api).writing().connect();
    client.call(call("add_scans", body)).ok();
    assert_eq!(
        parts(&api.take()),
        [
            "name='pages'; filename='pages'|Content-Type: application/octet-stream||one",
            r"name='pages'; filename='a%22%0D%0A.bin'|Content-Type: image/tiff||\x00\xff",
            "name='cover'; filename='cover.png'|Content-Type: image/png||front",
            "name='title'||Deed",
            "name='meta'|Content-Type: application/json||{'year':1999}",
        ]
    );
}

#[test]
fn a_raw_body_arrives_byte_for_byte_under_the_chosen_type() {
    let api = Api::start();
    let mut client = Server::new("vault", &api).writing().connect();
    let file = json!({"base64": BASE64_STANDARD.encode(every_byte())});
    for (arguments, content_type) in [
        (call("put_blob", file.clone()), "application/octet-stream"),
        (call("put_avatar", file.clone()), "image/jpeg"),
        (json!({"operation_id": "put_avatar", "params": {"Content-Type": "image/png"}, "body": file}), "image/png"),
    ] {
        client.call(arguments).ok();
        let request = api.take();
        assert_eq!(request.header("content-type"), Some(content_type));
        assert_eq!(request.body, every_byte());
    }
    client.call(call("put_blob", json!(r#"{"base64": "aGk="}"#))).ok();
    assert_eq!(api.take().text(), "hi");
    client.call(call("put_blob", json!(r#"{"text": "hi"}"#))).refused("could be a file's text or the object around it");
    client.call(call("put_blob", json!("{\"a\": 1}\r\n"))).ok();
    assert_eq!(api.take().text(), "{\"a\": 1}\r\n");
}

#[test]
fn a_faulty_file_is_refused() {
    let api = Api::start();
    let mut client = Server::new("vault", &api).writing().connect();
    for (file, fault) in [
        (json!({"base64": "not base64!"}), "is not base64"),
        (json!({"text": "a", "base64": "YQ=="}), "is a file"),
        (json!({"text": "a", "content_type": "a/b\r\nX: y"}), "must be a media type"),
    ] {
        client.call(call("put_blob", file.clone())).refused(fault);
        client.call(call("add_scans", json!({"pages": [file]}))).refused(fault);
    }
    client.call(call("add_scans", json!({"title": "Deed"}))).refused("pages");
    assert!(api.requests().is_empty());
}

#[test]
fn by_default_only_the_command_line_reads_a_local_file() {
    let api = Api::start();
    let server = Server::new("vault", &api).writing();
    std::fs::write(server.folder().join("scan.bin"), every_byte()).unwrap();

    assert!(server.run(&["call", "put_blob", "--body-file", "scan.bin"]).status.success());
    assert_eq!(api.take().body, every_byte());
    assert!(server.run(&["call", "add_scans", "--file", "pages=scan.bin"]).status.success());
    let [part] = &parts(&api.take())[..] else { panic!("one part") };
    assert!(part.starts_with("name='pages'; filename='scan.bin'") && part.ends_with(r"\xfe\xff"));

    let mut client = server.connect();
    client.call(call("put_blob", json!({"path": "scan.bin"}))).refused("--files");
    client.call(call("put_blob", json!({"filename": "scan.bin"}))).refused("is a file");
    client.call(call("put_blob", json!("@scan.bin"))).refused("looks like a path");
    assert!(api.requests().is_empty());
}
