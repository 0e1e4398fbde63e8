//! Signing in: `login` with OAuth, and `[login]` with a password.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use crate::harness::{Api, Reply, Request, Server};

fn call(id: &str) -> Value {
    json!({"operation_id": id})
}

fn fields(text: &[u8]) -> BTreeMap<String, String> {
    form_urlencoded::parse(text).into_owned().collect()
}

fn sent_to(api: &Api, path: &str) -> Vec<Request> {
    api.requests().into_iter().filter(|request| request.path == path).collect()
}

/// An API that hands out numbered tokens, and takes only the latest. Raising the number revokes that.
fn club() -> (Api, Arc<AtomicUsize>) {
    let latest = Arc::new(AtomicUsize::new(0));
    let (number, polls) = (latest.clone(), AtomicUsize::new(0));
    let api = Api::answering(move |request| {
        let token = || format!("access-{:04}", number.fetch_add(1, Ordering::SeqCst) + 1);
        let valid = format!("Bearer access-{:04}", number.load(Ordering::SeqCst));
        let answer = match request.path.as_str() {
            "/oauth/device" => json!({
                "device_code": "d", "user_code": "WXYZ", "verification_uri": "https://club.test/code",
                "expires_in": 600, "interval": 0,
            }),
            "/oauth/token" if request.text().contains("device_code") && polls.fetch_add(1, Ordering::SeqCst) == 0 => {
                json!({"error": "authorization_pending"})
            }
            "/oauth/token" => {
                let token = token();
                json!({"access_token": token, "refresh_token": format!("after-{token}"), "expires_in": "3600"})
            }
            "/sessions" if request.json()["password"] == "right:password" => json!({"data": {"token": token()}}),
            _ if request.header("authorization") == Some(valid.as_str()) => json!({"seen": valid}),
            _ => return Reply::json(401, "{}"),
        };
        Reply::json(200, answer)
    });
    (api, latest)
}

fn sign_in_on_a_device(server: &Server) {
    let output = server.run(&["login", "--device", "--client-id", "app"]);
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && said.contains("WXYZ") && !said.contains("access-"), "{said}");
}

/// What a browser is shown at `url`.
fn visit(url: &str) -> String {
    let url = Url::parse(url).unwrap();
    let mut stream = TcpStream::connect(url.authority()).unwrap();
    write!(stream, "GET {}?{} HTTP/1.1\r\nhost: x\r\n\r\n", url.path(), url.query().unwrap()).unwrap();
    std::io::read_to_string(stream).unwrap()
}

#[test]
fn the_browser_flow_uses_pkce_and_takes_only_its_own_state() {
    let (api, _) = club();
    let server = Server::new("club", &api);
    let mut login = server.command().args(["login", "--client-id", "app"]).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(login.stderr.take().unwrap()).lines().map(Result::unwrap);
    let link = Url::parse(&lines.nth(1).unwrap()).unwrap();
    let asked = fields(link.query().unwrap().as_bytes());
    assert_eq!((link.path(), &*asked["scope"]), ("/oauth/authorize", "boats:read"));

    assert!(visit(&format!("{}?code=stray&state=other", asked["redirect_uri"])).contains("404"));
    assert!(visit(&format!("{}?code=good&state={}", asked["redirect_uri"], asked["state"])).contains("200"));
    assert!(login.wait().unwrap().success());
    let redeemed = fields(&api.take().body);
    let challenge = BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, redeemed["code_verifier"].as_bytes()));
    assert_eq!((&*redeemed["code"], &challenge), ("good", &asked["code_challenge"]));
    assert_eq!(server.connect().call(call("list_boats")).json()["seen"], "Bearer [credential]");
}

#[test]
fn a_running_server_follows_login_and_logout() {
    let (api, _) = club();
    let server = Server::new("club", &api).writing();
    let mut client = server.connect();
    assert!(client.call(call("list_boats")).refused("401").notice["problem"].to_string().contains("`login`"));
    sign_in_on_a_device(&server);
    assert_eq!(fields(&sent_to(&api, "/oauth/device")[0].body)["scope"], "boats:read boats:write");
    client.call(call("list_boats")).ok();
    #[cfg(unix)]
    for file in server.folder().join("state").read_dir().unwrap() {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.unwrap().metadata().unwrap()) & 0o077, 0);
    }

    let elsewhere = Api::start();
    let state = server.variable("WHOLEAPI_STATE_DIR").unwrap();
    Server::new("club", &elsewhere).env("WHOLEAPI_STATE_DIR", state).connect().call(call("list_boats")).ok();
    assert_eq!(elsewhere.take().header("authorization"), None);

    assert!(server.run(&["logout"]).status.success());
    client.call(call("list_boats")).refused("401");
}

#[test]
fn processes_share_one_refresh_and_stay_the_same_caller() {
    let (api, latest) = club();
    let server = Server::new("club", &api).writing();
    sign_in_on_a_device(&server);
    let mut clients = [server.connect(), server.connect(), server.connect()];
    clients[0].call(call("add_boat")).ok();
    latest.fetch_add(1, Ordering::SeqCst);
    clients.iter_mut().for_each(|client| _ = client.send_tool("call_operation", call("list_boats")));
    clients.iter_mut().for_each(|client| _ = client.answer().ok());

    let forms = sent_to(&api, "/oauth/token").into_iter().map(|request| fields(&request.body));
    assert_eq!(Vec::from_iter(forms.filter_map(|mut form| form.remove("refresh_token"))), ["after-access-0001"]);
    assert!(clients[1].call(call("add_boat")).ok().notice["replay"].is_object());
}

#[test]
fn a_password_is_traded_for_a_token_and_again_after_a_401() {
    let (api, latest) = club();
    let mut client = Server::new("club_password", &api).token("ana@club.test:right:password").writing().connect();
    client.call(call("sign_in")).refused("Unknown operation");
    assert_eq!(client.call(call("list_boats")).json()["seen"], "Bearer [credential]");
    latest.fetch_add(1, Ordering::SeqCst);
    client.call(call("add_boat")).ok();
    assert!(client.call(call("add_boat")).ok().notice["replay"].is_object());

    let sign_ins = Vec::from_iter(sent_to(&api, "/sessions").iter().map(Request::json));
    assert_eq!(sign_ins, vec![json!({"realm": "club", "email": "ana@club.test", "password": "right:password"}); 2]);
}

#[test]
fn a_wrong_password_is_tried_once() {
    let (api, _) = club();
    let mut client = Server::new("club_password", &api).token("ana:wrong").connect();
    for _ in 0..3 {
        client.call(call("list_boats")).refused("POST /sessions: it answered 401");
    }
    assert_eq!(api.take().path, "/sessions");
}
