//! Images, the granted folder, and base64 fields.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::harness::{Api, Reply, Server};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff";

fn serving(content_type: &'static str, bytes: impl Into<Vec<u8>>) -> Api {
    let bytes = bytes.into();
    Api::answering(move |_| Reply::new(200, bytes.clone()).header("content-type", content_type))
}

/// A server, its granted folder, and a folder beside that with the file `secret`.
fn granted(api: &Api) -> (Server, PathBuf, PathBuf) {
    let server = Server::new("files", api).writing().args(&["--files", "granted"]);
    let [inside, outside] = ["granted", "outside"].map(|name| server.folder().canonicalize().unwrap().join(name));
    [&inside, &outside].into_iter().for_each(|folder| fs::create_dir(folder).unwrap());
    fs::write(outside.join("secret"), "outside").unwrap();
    (server, inside, outside)
}

fn save(name: impl Into<Value>) -> Value {
    json!({"operation_id": "download", "save_to": name.into()})
}

fn send(id: &str, body: Value) -> Value {
    json!({"operation_id": id, "body": body})
}

fn viewed(api: &Api) -> Value {
    let call = json!({"name": "call_operation", "arguments": {"operation_id": "download", "view": true}});
    Server::new("files", api).connect().request("tools/call", call)["result"]["content"].take()
}

#[test]
fn view_shows_an_image_by_its_bytes_and_nothing_else() {
    let shown = viewed(&serving("application/octet-stream", PNG));
    assert_eq!(shown[0], json!({"type": "image", "data": BASE64_STANDARD.encode(PNG), "mimeType": "image/png"}));

    let large = [PNG, &vec![0; 7 << 19]].concat();
    for (api, words) in [(serving("image/png", large), "3.5 MiB"), (serving("image/png", "<svg/>"), "only PNG")] {
        let blocks = viewed(&api);
        assert!(blocks[0]["text"].as_str().unwrap().contains(words) && blocks[1].is_null(), "{blocks}");
    }
    assert_eq!(viewed(&serving("text/plain", "words"))[0]["text"], "words");
    let unasked = Server::new("files", &serving("image/png", PNG)).connect().call(json!({"operation_id": "download"}));
    assert_eq!(unasked.json()["size_bytes"], PNG.len());
}

#[test]
fn an_answer_is_saved_and_never_over_a_file() {
    let api = serving("image/png", PNG);
    let (server, inside, _) = granted(&api);
    let mut client = server.connect();
    client.call(save("shots/a.png")).ok();
    assert_eq!(fs::read(inside.join("shots/a.png")).unwrap(), PNG);

    fs::write(inside.join("mine"), "mine").unwrap();
    client.call(save(inside.join("mine").to_str())).refused("exists already");
    assert_eq!((fs::read_to_string(inside.join("mine")).unwrap().as_str(), api.requests().len()), ("mine", 1));
}

#[test]
fn a_call_that_fails_leaves_no_file() {
    let cut_off = |_: &_| {
        Reply::raw(|stream| {
            std::io::Write::write_all(
                stream,
                b"HTTP/1.1 200 \r\ncontent-type: image/png\r\ncontent-length: 9\r\n\r\nhalf",
            )
        })
    };
    for api in [Api::answering(|_| Reply::json(404, "{}")), Api::answering(cut_off)] {
        let (server, inside, _) = granted(&api);
        server.connect().call(save("a")).refused("GET /file");
        assert_eq!(fs::read_dir(inside).unwrap().count(), 0);
    }
}

#[test]
fn what_is_saved_has_no_sensitive_field() {
    let saved = |body: &str| {
        let (server, inside, _) = granted(&serving("application/octet-stream", body));
        server.connect().call(json!({"operation_id": "account", "save_to": "a"}));
        fs::read_to_string(inside.join("a")).ok()
    };
    assert_eq!(saved(r#"{"name":"ana","pin":"1234"}"#).unwrap(), r#"{"name":"ana"}"#);
    assert_eq!(saved("name,pin\nana,1234"), None);
}

#[test]
fn without_the_option_no_file_is_named_and_http_refuses_it() {
    let api = Api::start();
    let mut client = Server::new("files", &api).writing().connect();
    assert!(!client.request("tools/list", "{}").to_string().contains("save_to"));
    client.call(save("a")).refused("--files");
    client.call(send("upload", json!({"file": {"path": "a"}}))).refused("--files");
    assert!(api.requests().is_empty());

    let (server, ..) = granted(&api);
    assert!(server.connect().request("tools/list", "{}").to_string().contains("save_to"));
    let hosted = server.run(&["--http", "127.0.0.1:0"]);
    assert!(String::from_utf8_lossy(&hosted.stderr).contains("--files is for a server on stdio"));
}

#[test]
fn no_path_or_link_leads_out() {
    let api = Api::start();
    let (server, inside, outside) = granted(&api);
    for (target, name) in [("../outside", "up"), ("../outside/secret", "leak"), ("../outside/new", "dangling")] {
        symlink(target, inside.join(name)).unwrap();
    }
    symlink(&outside, inside.join("absolute")).unwrap();
    fs::hard_link(outside.join("secret"), inside.join("hard")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(inside.join("pipe")).status().unwrap().success());

    let mut client = server.connect();
    let through = format!("{}/../outside", inside.display());
    for folder in ["../outside", "up", "absolute", "a/../../outside", outside.to_str().unwrap(), &through] {
        client.call(send("put", json!({"path": format!("{folder}/secret")}))).refused("body.path");
        client.call(save(format!("{folder}/new"))).refused("save_to");
        client.call(save(format!("{folder}/deeper/new"))).refused("save_to");
    }
    for name in ["leak", "dangling", "hard", "pipe", ".", "a\0b"] {
        client.call(send("put", json!({"path": name}))).refused("body.path");
        client.call(save(name)).refused("save_to");
    }
    assert!(api.requests().is_empty());
    assert_eq!(
        (fs::read_dir(&outside).unwrap().count(), fs::read(outside.join("secret")).unwrap()),
        (1, "outside".into())
    );
}

#[test]
fn a_link_that_is_swapped_in_during_calls_leads_nowhere() {
    let api = Api::start();
    let (server, inside, outside) = granted(&api);
    fs::create_dir(inside.join("real")).unwrap();
    fs::write(inside.join("real/secret"), "inside").unwrap();
    let (mut client, is_over) = (server.args(&["--rate-limit", "off"]).connect(), AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for target in ["real", "../outside"].iter().cycle().take_while(|_| !is_over.load(Ordering::Relaxed)) {
                symlink(target, inside.join("next")).unwrap();
                fs::rename(inside.join("next"), inside.join("door")).unwrap();
            }
        });
        for round in 0..100 {
            client.call(json!({"operation_id": "put", "body": {"path": "door/secret"}, "idempotency_key": round}));
            client.call(save(format!("door/{round}")));
        }
        is_over.store(true, Ordering::Relaxed);
    });
    let uploads = Vec::from_iter(api.requests().into_iter().filter(|request| request.method == "PUT"));
    assert!(!uploads.is_empty() && uploads.iter().all(|request| request.text() == "inside"));
    assert_eq!(fs::read_dir(outside).unwrap().count(), 1);
}

#[test]
fn an_upload_is_known_by_its_content() {
    let api = Api::start();
    let (server, inside, _) = granted(&api);
    let (mut client, call) = (server.connect(), send("upload", json!({"file": {"path": "a.png"}})));
    fs::write(inside.join("a.png"), PNG).unwrap();
    client.call(&call).ok();
    assert!(client.call(&call).ok().notice.get("replay").is_some());
    let request = api.take();
    assert!(request.text().contains("filename=\"a.png\"\r\nContent-Type: image/png"));
    assert!(request.body.windows(PNG.len()).any(|bytes| bytes == PNG));

    fs::write(inside.join("a.png"), "another").unwrap();
    client.call(send("upload", call["body"].to_string().into())).ok();
    assert!(api.take().text().contains("another"));
}

#[test]
fn a_held_upload_sends_what_was_approved() {
    let api = Api::start();
    let (server, inside, _) = granted(&api);
    let (mut client, call) = (server.connect(), send("release", json!({"path": "a"})));
    let mut hold = |content: &str| {
        fs::write(inside.join("a"), content).unwrap();
        let answer = client.call(&call).refused("pending_approval");
        serde_json::from_str::<Value>(&answer.text).unwrap()["approval_id"].as_str().unwrap().to_owned()
    };
    let (approved, swapped) = (hold("approved"), hold("swapped"));
    assert!(approved != swapped && server.run(&["approvals", "approve", &approved]).status.success());
    let pause = |_| std::thread::sleep(std::time::Duration::from_millis(50));
    (0..2000).take_while(|_| api.requests().is_empty()).for_each(pause);
    assert_eq!(api.take().text(), "approved");
}

#[test]
fn a_file_that_is_too_large_or_holds_the_credential_stays_home() {
    let api = Api::start();
    let (server, inside, _) = granted(&api);
    fs::File::create(inside.join("large")).unwrap().set_len((64 << 20) + 1).unwrap();
    fs::write(inside.join("token"), "TOKEN=the-long-secret\n").unwrap();
    let mut client = server.token("the-long-secret").connect();
    client.call(send("put", json!({"path": "large"}))).refused("64 MiB");
    client.call(send("put", json!({"path": "token"}))).refused("holds the credential");
    assert!(api.requests().is_empty());
}

#[test]
fn base64_fields_take_text_and_paths() {
    let api = Api::start();
    let (server, inside, _) = granted(&api);
    fs::write(inside.join("a"), [0xfb, 0xff]).unwrap();
    let mut client = server.connect();
    let files = json!([{"content": {"text": "año"}}, {"content": "/9j/4A=="}]);
    client.call(send("commit", json!({"files": files, "data": {"key": {"path": "a"}}, "raw": {"path": "a"}}))).ok();
    let sent =
        json!({"files": [{"content": "YcOxbw=="}, {"content": "/9j/4A=="}], "data": {"key": "+/8="}, "raw": "-_8="});
    assert_eq!(api.take().json(), sent);

    client.call(send("commit", json!({"message": {"text": "a"}}))).refused("body.message");
    client.call(send("commit", json!({"raw": "./a.png"}))).refused("looks like a path");
    let described = client.tool("describe_operation", json!({"operation_id": "commit"})).json();
    assert!(described["body"]["base64"].as_str().unwrap().ends_with("raw, data.*, files.*.content"));
}

#[test]
fn a_path_is_not_uploaded_as_content() {
    let api = Api::start();
    let mut client = Server::new("files", &api).writing().connect();
    for path in ["/tmp/shot.png", "shot.png", "./build/app", r"C:\My Files\a.pdf", "~/a b.jpg", "file:///tmp/a"] {
        client.call(send("upload", json!({"file": path}))).refused(r#"{"path": …}"#);
    }
    assert!(api.requests().is_empty());
    for text in ["See report.pdf", "/* a.css */", "1.2.3", "ana@example.org", "/tmp/a.png\n/tmp/b.png"] {
        client.call(send("put", text.into())).ok();
        assert_eq!(api.take().text(), text);
    }
}

#[test]
fn a_route_of_the_config_is_beside_the_api_and_has_its_credential() {
    let api = Api::start();
    let mut client = Server::at("files", &format!("{}/git/api/v1", api.url)).token("the-secret").connect();
    let call = |uuid| json!({"operation_id": "attachment", "params": {"uuid": uuid}});
    client.call(call("../api/v1/account")).refused("params.uuid");
    client.call(call("7")).ok();
    let request = api.take();
    assert_eq!((&*request.path, request.header("authorization")), ("/git/attachments/7", Some("Bearer the-secret")));
}
