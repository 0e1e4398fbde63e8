//! A server on HTTP, through each mode of `--auth`.

use std::time::{SystemTime, UNIX_EPOCH};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use ring::digest::{SHA256, digest};
use ring::signature::{Ed25519KeyPair, KeyPair};
use serde_json::{Value, json};

use crate::harness::{Api, Hosted, Reply, Response, Server};

const LIST: &str = r#"{"operation_id":"list"}"#;
const ACCESS_TOKEN: &str = "a-secret-for-callers";

#[track_caller]
fn assert_turned_away(hosted: &Hosted, token: &str) {
    let response = hosted.tool(token, "call_operation", LIST, "");
    assert_eq!(response.status, 401, "{response:?}");
    assert!(response.header("www-authenticate").unwrap().starts_with("Bearer "));
}

#[test]
fn without_a_mode_loopback_is_served_and_logged() {
    let hosted = Server::new("ledger", &Api::start()).host();
    assert_eq!(hosted.call("any", LIST).ok().text, r#"{"ok":true}"#);
    let line = hosted.logged("request");
    let names: Vec<_> = line.as_object().unwrap().keys().collect();
    assert_eq!(names, ["time", "level", "event", "method", "route", "status", "duration_ms", "caller"]);
    assert_eq!((&line["level"], &line["route"], &line["status"]), (&json!("info"), &json!("/mcp"), &json!(200)));
}

#[test]
fn a_token_lends_the_servers_credential() {
    let api = Api::start();
    let server = Server::new("ledger", &api).token("own-key").env("WHOLEAPI_ACCESS_TOKEN", ACCESS_TOKEN);
    let hosted = server.args(&["--auth", "token"]).host();
    assert_turned_away(&hosted, "own-key");
    hosted.call(ACCESS_TOKEN, LIST).ok();
    assert_eq!(api.take().query, "api_key=own-key");
}

#[test]
fn each_callers_key_goes_to_the_api() {
    let api = Api::start();
    let hosted = Server::new("ledger", &api).args(&["--auth", "key"]).host();
    assert_turned_away(&hosted, "");
    for key in ["first-key", "second-key"] {
        hosted.call(key, LIST).ok();
        assert_eq!(api.take().query, format!("api_key={key}"));
    }
}

#[test]
fn a_jwt_must_be_the_issuers_and_for_this_server() {
    let [own, other] = [(); 2].map(|()| Ed25519KeyPair::generate_pkcs8(&ring::rand::SystemRandom::new()).unwrap());
    let public = BASE64_URL_SAFE_NO_PAD.encode(Ed25519KeyPair::from_pkcs8(own.as_ref()).unwrap().public_key());
    let issuer =
        Api::answering(move |_| Reply::json(200, json!({"keys": [{"kty": "OKP", "crv": "Ed25519", "x": public}]})));
    let api = Api::start();
    let options = ["--auth", "jwt", "--jwt-issuer", &issuer.url, "--jwks-url", &issuer.url];
    let hosted = Server::new("ledger", &api).token("own-key").args(&options).host();

    let (audience, now) =
        (format!("{}/mcp", hosted.url), SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs());
    let token = |key: &[u8], audience: &str, expiry: u64| {
        let claims = json!({"iss": issuer.url, "aud": audience, "sub": "ana", "exp": expiry});
        let parts = [json!({"alg": "EdDSA"}), claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()));
        let message = parts.join(".");
        let signature = Ed25519KeyPair::from_pkcs8(key).unwrap().sign(message.as_bytes());
        format!("{message}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature))
    };
    assert_turned_away(&hosted, &token(other.as_ref(), &audience, now + 3600));
    assert_turned_away(&hosted, &token(own.as_ref(), "another", now + 3600));
    assert_turned_away(&hosted, &token(own.as_ref(), &audience, now - 3600));
    hosted.call(&token(own.as_ref(), &audience, now + 3600), LIST).ok();
    assert_eq!(api.take().query, "api_key=own-key");
}

/// What stands in `text` after `start`, up to `end`.
fn between<'a>(text: &'a str, start: &str, end: char) -> &'a str {
    text.split_once(start).expect(text).1.split(end).next().unwrap()
}

#[test]
fn oauth_leads_from_consent_to_a_call_with_the_persons_key() {
    let api = Api::answering(|_| Reply::json(200, json!({"id": "ana", "current": "red", "teams": [{"id": "red"}]})));
    let hosted = Server::new("teams", &api).args(&["--auth", "oauth", "--oauth-client-id", "server"]).host();
    let (redirect, verifier) = ("http://127.0.0.1/back", "v".repeat(43));
    let form = ("content-type", "application/x-www-form-urlencoded");

    let metadata = json!({"redirect_uris": [redirect], "token_endpoint_auth_method": "none"}).to_string();
    let client = hosted.send("POST /oauth/register", &[("content-type", "application/json")], &metadata).json();
    let client = format!("client_id={}&redirect_uri={redirect}", client["client_id"].as_str().unwrap());
    let challenge = BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, verifier.as_bytes()));
    let ask =
        format!("GET /authorize?{client}&response_type=code&code_challenge_method=S256&code_challenge={challenge}");
    let page = hosted.send(&ask, &[], "");
    let (cookie, attributes) = page.header("set-cookie").unwrap().split_once("; ").unwrap();
    assert_eq!(attributes, "HttpOnly; SameSite=Lax; Path=/; Max-Age=31536000");

    let consent = format!("request={}&decision=allow&key=anas-key", between(&page.body, r#""request" value=""#, '"'));
    assert_eq!(hosted.send("POST /authorize", &[form], &consent).header("location"), None, "another browser");
    let back = hosted.send("POST /authorize", &[form, ("cookie", &format!("odd; a=é; {cookie}"))], &consent);
    let code = between(back.header("location").unwrap(), "code=", '&');
    let exchange = format!("{client}&grant_type=authorization_code&code={code}&code_verifier={verifier}");
    let tokens = hosted.send("POST /oauth/token", &[form], &exchange).json();

    assert_turned_away(&hosted, "anas-key");
    hosted.call(tokens["access_token"].as_str().unwrap(), r#"{"operation_id":"me"}"#).ok();
    assert_eq!(api.requests().pop().unwrap().header("authorization"), Some("Bearer anas-key"));

    let allowed = |start| preflight(&hosted, start, "https://any.test").header("access-control-allow-origin").is_some();
    assert_eq!(["OPTIONS /oauth/token", "OPTIONS /authorize", "OPTIONS /mcp"].map(allowed), [true, false, false]);
}

fn preflight(hosted: &Hosted, start: &str, origin: &str) -> Response {
    let asked = [("access-control-request-method", "POST"), ("access-control-request-headers", "authorization")];
    hosted.send(start, &[&asked[..], &[("origin", origin)]].concat(), "")
}

#[test]
fn only_a_named_site_may_call_from_a_browser() {
    let options = ["--auth", "key", "--allow-origin", "https://app.test"];
    let hosted = Server::new("ledger", &Api::start()).args(&options).host();
    let guest = preflight(&hosted, "OPTIONS /mcp", "https://app.test");
    assert_eq!((guest.status, guest.header("access-control-allow-origin")), (200, Some("https://app.test")));
    assert_eq!(guest.header("access-control-allow-headers"), Some("authorization"));
    let challenge = hosted.send("POST /mcp", &[("origin", "https://app.test")], "");
    assert_eq!(challenge.header("access-control-expose-headers"), Some("www-authenticate,retry-after"));
    let stranger = preflight(&hosted, "OPTIONS /mcp", "https://other.test");
    assert_eq!((stranger.status, stranger.header("access-control-allow-origin")), (403, None));
}

#[test]
fn a_plain_call_takes_the_shortcut_on_both_transports() {
    let api = Api::start();
    let server = Server::new("ledger", &api).traced();
    let taken = || server.events("wholeapi::serve::mcp::shortcut").len();
    let hosted = server.host();
    let by_rmcp = hosted.tool("any", "call_operation", LIST, r#","more":1"#).json();
    assert_eq!(taken(), 0);
    assert_eq!(hosted.tool("any", "call_operation", LIST, "").json(), by_rmcp);
    assert_eq!(taken(), 1);
    drop(hosted);

    let mut client = server.connect();
    client.call(LIST).ok();
    assert_eq!(taken(), 1);
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    client.request("tools/call", format!(r#"{{"name":"call_operation","arguments":{LIST},"_meta":{meta}}}"#));
    assert_eq!(taken(), 2);
}

#[test]
fn null_stands_for_no_arguments_on_both_transports() {
    let server = Server::new("ledger", &Api::start());
    let browsed = server.connect().tool("search_operations", "{}").ok();
    assert_eq!(server.connect().tool("search_operations", Value::Null), browsed);
    assert_eq!(server.host().tool("any", "search_operations", Value::Null, "").answer(), browsed);
}
