//! Credentials beyond one token: several at once, extra headers, OAuth clients and proxies.

use std::sync::atomic::{AtomicUsize, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::harness::{Api, Reply, Server};

const SECRET: &str = "s3cret/of+the client";

fn call(id: &str) -> Value {
    json!({"operation_id": id})
}

/// What a server says when it refuses to start.
fn start_up_error(server: &Server) -> String {
    let output = server.run(&["call", "list_notes"]);
    assert_eq!(output.status.code(), Some(2));
    String::from_utf8(output.stderr).unwrap()
}

/// A provider whose tokens are numbered.
fn provider(expires_in: Value) -> Api {
    let issued = AtomicUsize::new(1);
    Api::answering(move |_| {
        let token = format!("access-token-{}", issued.fetch_add(1, Ordering::SeqCst));
        Reply::json(200, json!({"access_token": token, "expires_in": expires_in}))
    })
}

fn oauth_client(api: &Api, provider: &Api) -> Server {
    Server::new("vault", api).token(SECRET).args(&["--client-id", "my:app", "--token-url", &provider.url])
}

fn tokens_seen(api: &Api) -> Vec<String> {
    let requests = api.requests().into_iter();
    requests.map(|request| request.headers["authorization"].replace("Bearer access-token-", "")).collect()
}

#[test]
fn schemes_that_are_required_together_each_get_their_own_secret() {
    let api = Api::start();
    let mut client = Server::new("vault", &api)
        .token("main")
        .env("WHOLEAPI_VAULT_SECRET_X_APP_KEY", "app")
        .env("WHOLEAPI_VAULT_SECRET_TENANT_KEY", "a&b")
        .env("WHOLEAPI_VAULT_SECRET_SESSION", "cookie")
        .connect();
    client.call(call("read_audit")).ok();
    let request = api.take();
    assert_eq!(request.header("authorization"), Some("Bearer main"));
    assert_eq!(request.header("x-app-key"), Some("app"));
    assert_eq!(request.header("cookie"), Some("session=cookie"));
    assert_eq!(request.query, "tenant_key=a%26b");

    for needs_only_the_token in ["list_notes", "read_usage"] {
        client.call(call(needs_only_the_token)).ok();
        assert_eq!(api.take().header("x-app-key"), None);
    }
}

#[test]
fn the_token_never_stands_in_for_a_missing_secret_and_doctor_names_it() {
    let api = Api::start();
    let server = Server::new("vault", &api).token("main");
    server.connect().call(call("read_audit")).ok();
    let request = api.take();
    assert_eq!((request.header("x-app-key"), &*request.query), (None, ""));

    let findings = String::from_utf8(server.run(&["doctor"]).stdout).unwrap();
    assert!(findings.contains("WHOLEAPI_VAULT_SECRET_X_APP_KEY is not set"), "{findings}");
}

#[test]
fn a_secret_for_no_place_stops_start_up() {
    let server = Server::new("vault", &Api::start()).env("WHOLEAPI_VAULT_SECRET_APP_KEY", "app");
    assert!(start_up_error(&server).contains("WHOLEAPI_VAULT_SECRET_X_APP_KEY"));
}

#[test]
fn extra_headers_are_sent_and_only_secret_ones_are_kept_out_of_answers() {
    let api = Api::answering(|request| {
        let echoed = ["api-version", "x-gate"].map(|name| request.header(name));
        Reply::json(200, json!(echoed))
    });
    let answer = Server::new("vault", &api)
        .env("GATE", "gate-secret")
        .args(&["--header-env", "X-Gate=GATE", "--header", "Api-Version=2026-01-01"])
        .connect()
        .call(call("list_notes"));
    assert_eq!(api.take().header("x-gate"), Some("gate-secret"));
    assert_eq!(answer.json(), json!(["2026-01-01", "[credential]"]));
}

#[test]
fn a_secret_given_in_place_of_a_variables_name_is_not_repeated() {
    let server = Server::new("vault", &Api::start()).args(&["--header-env", "X-Gate=gate-secret"]);
    let error = start_up_error(&server);
    assert!(error.contains("not set") && !error.contains("gate-secret"), "{error}");
}

#[test]
fn an_oauth_client_gets_one_token_for_all_calls_in_its_life() {
    let (api, provider) = (Api::start(), provider(json!(3600)));
    let mut client =
        oauth_client(&api, &provider).args(&["--scopes", "a,b", "--token-param", "audience=vault"]).connect();
    for _ in 0..3 {
        client.send_tool("call_operation", call("list_notes"));
    }
    for _ in 0..3 {
        client.answer().ok();
    }
    assert_eq!(tokens_seen(&api), ["1", "1", "1"]);
    let request = provider.take();
    assert_eq!(request.text(), "grant_type=client_credentials&audience=vault&scope=a+b");
    let basic = BASE64_STANDARD.encode("my%3Aapp:s3cret%2Fof%2Bthe%20client");
    assert_eq!(request.headers["authorization"], format!("Basic {basic}"));
}

#[test]
fn an_oauth_client_can_show_its_secret_in_the_body() {
    let (api, provider) = (Api::start(), provider(Value::Null));
    let server = oauth_client(&api, &provider).args(&["--client-auth", "body"]);
    server.connect().call(call("list_notes")).ok();
    let request = provider.take();
    assert_eq!(request.header("authorization"), None);
    assert!(request.text().ends_with("&client_id=my%3Aapp&client_secret=s3cret%2Fof%2Bthe+client"));
}

#[test]
fn an_expired_token_is_renewed_before_use() {
    let (api, provider) = (Api::start(), provider(json!("0")));
    let mut client = oauth_client(&api, &provider).connect();
    client.call(call("list_notes")).ok();
    client.call(call("list_notes")).ok();
    assert_eq!(tokens_seen(&api), ["1", "2"]);
}

#[test]
fn a_refused_token_is_renewed_once_for_each_call() {
    let api = Api::answering(|request| match request.header("authorization") {
        Some("Bearer access-token-2") if request.method == "POST" => Reply::json(201, "{}"),
        _ => Reply::json(401, "{}"),
    });
    let provider = provider(json!(3600));
    let mut client = oauth_client(&api, &provider).writing().connect();
    client.call(call("add_note")).ok();
    client.call(call("list_notes")).refused("answered 401");
    assert_eq!(tokens_seen(&api), ["1", "2", "2", "3"]);
}

#[test]
fn a_providers_refusal_is_shown_without_the_secret_and_nothing_is_sent() {
    let api = Api::start();
    let provider =
        Api::answering(|_| Reply::json(401, json!({"error": "invalid_client", "error_description": SECRET})));
    let answer = oauth_client(&api, &provider).connect().call(call("list_notes"));
    answer.refused("401 Unauthorized invalid_client [credential]");
    assert!(api.requests().is_empty());
}

#[test]
fn proxy_variables_are_followed_in_either_case() {
    let (api, proxy) = (Api::start(), Api::start());
    let with_password = proxy.url.replace("//", "//me:word@");
    for variable in ["http_proxy", "HTTP_PROXY", "ALL_PROXY"] {
        let server = Server::new("vault", &api).env(variable, &with_password);
        server.connect().call(call("list_notes")).ok();
        let request = proxy.take();
        assert_eq!(request.path, format!("{}/notes", api.url));
        assert_eq!(request.header("proxy-authorization"), Some("Basic bWU6d29yZA=="));

        let exempt = server.env("NO_PROXY", "example.invalid,127.0.0.1");
        exempt.connect().call(call("list_notes")).ok();
        assert_eq!(api.take().path, "/notes");
    }
}
