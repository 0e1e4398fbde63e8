//! From an address to an assistant's settings: `--origin`, `doctor` and `config`.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::harness::{Api, Reply, Server};

fn said(server: &Server, arguments: &[&str]) -> (bool, String) {
    let output = server.run(arguments);
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn an_origin_keeps_the_documents_prefix() {
    let api = Api::start();
    let server = Server::at("club", "");
    assert!(said(&server, &["call", "list_boats", "--origin", &api.url]).0);
    assert_eq!(api.take().path, "/api/v2/boats");
    let (_, refusal) = said(&server, &["call", "list_boats", "--origin", &format!("{}/v3", api.url)]);
    assert!(refusal.contains("use --base-url"), "{refusal}");
}

#[test]
fn doctor_names_the_prefix_that_a_base_url_lacks() {
    let pages: [fn() -> Reply; 3] = [
        || Reply::new(302, "").header("location", "/user/login"),
        || Reply::new(200, "<!DOCTYPE html><title>Club</title>").header("content-type", "text/html"),
        || Reply::new(404, ""),
    ];
    for page in pages {
        let api =
            Api::answering(move |it| if it.path.starts_with("/api/v2") { Reply::json(200, "{}") } else { page() });
        let (passed, findings) = said(&Server::new("club", &api).token("good"), &["doctor"]);
        assert!(!passed && findings.contains("prefix /api/v2") && findings.contains("--origin"), "{findings}");
        assert!(said(&Server::at("club", "").token("good"), &["doctor", "--origin", &api.url]).0);
    }
}

#[test]
fn doctor_hints_at_the_scheme_that_a_401_names() {
    let api = Api::answering(|_| Reply::json(401, "{}").header("www-authenticate", "Token realm=api"));
    let (passed, findings) = said(&Server::new("club", &api).token("bare"), &["doctor"]);
    assert!(!passed && findings.contains("`Token KEY`"), "{findings}");
}

#[test]
fn doctor_goes_on_past_a_read_that_does_not_end() {
    let api = Api::answering(|request| match (request.path.as_str(), request.header("authorization")) {
        ("/me", _) => Reply::raw(|stream| std::io::copy(stream, &mut std::io::sink()).map(drop)),
        (_, credential) => Reply::json(credential.map_or(403, |_| 200), "{}"),
    });
    let (passed, findings) = said(&Server::new("club", &api).token("good"), &["doctor"]);
    assert!(passed && findings.contains("accepted by GET /boats"), "{findings}");
}

#[test]
fn a_reader_that_has_left_causes_no_panic() {
    for command in ["doctor", "config"] {
        let (server, (_, closed)) = (Server::new("club", &Api::start()), std::io::pipe().unwrap());
        let status = server.command().arg(command).stdout(closed).stderr(Stdio::null()).status().unwrap();
        assert!(status.success(), "{command}: {status}");
    }
}

#[test]
fn config_carries_the_proxy_and_the_certificates_but_no_password() {
    let server = Server::at("shop", "").env("https_proxy", "http://127.0.0.1:1").env("SSL_CERT_FILE", "roots.pem");
    let output = server.clone().env("ALL_PROXY", "socks5://me:hush@127.0.0.1:2").run(&["config", "gemini"]);
    let settings: Value = serde_json::from_slice(&output.stdout).unwrap();
    let variables = &settings["mcpServers"]["cafe-shop"]["env"];
    assert_eq!([&variables["https_proxy"], &variables["ALL_PROXY"]], ["http://127.0.0.1:1", "<secret>"]);
    assert_eq!(variables["SSL_CERT_FILE"], json!(server.folder().canonicalize().unwrap().join("roots.pem")));
}

/// The text of a client's file after two merges, the second of which must change nothing.
fn merged(client: &str, text: &str) -> String {
    let server = Server::at("shop", "").token("hush");
    let file = server.folder().join("settings");
    fs::write(&file, text).unwrap();
    let [once, twice] = [(); 2].map(|()| {
        assert!(server.run(&["config", client, "--merge", "settings"]).status.success());
        fs::read_to_string(&file).unwrap()
    });
    assert!(once == twice && once.contains("fixture-server") && once.contains("WHOLEAPI_STATE_DIR"), "{twice}");
    once
}

#[test]
fn merging_keeps_all_else_in_a_json_file() {
    let start =
        "// mine, \"é\"\n{\"size\": 1.10, \"home\": \"http://a/*\", /* servers */ \"mcpServers\": {\"other\": {}";
    let text = merged("gemini", &format!("{start},}},}}"));
    assert!(text.starts_with(start) && text.ends_with(",},}"), "{text}");

    let old = json!({"mcpServers": {"cafe-shop": {"command": "old", "trust": true, "env": {"TOKEN": "filled in"}}}});
    let new: Value = serde_json::from_str(&merged("cursor", &old.to_string())).unwrap();
    let entry = &new["mcpServers"]["cafe-shop"];
    assert_eq!((&entry["trust"], &entry["env"]["TOKEN"]), (&json!(true), &json!("filled in")));
}

#[test]
fn merging_keeps_all_else_in_a_toml_file() {
    let old = "# mine\nmodel = 'x'\n\n[mcp_servers.other]\ncommand = 'y' # theirs\n";
    let text = merged("codex", old);
    assert!(text.starts_with(old) && text.contains("[mcp_servers.cafe-shop]"), "{text}");
}

#[test]
fn a_file_that_cannot_be_understood_is_left_alone() {
    let server = Server::at("shop", "");
    for (client, text) in [("claude", "{\"a\": "), ("claude", "{\"mcpServers\": []}"), ("codex", "a = ")] {
        fs::write(server.folder().join("settings"), text).unwrap();
        let (passed, refusal) = said(&server, &["config", client, "--merge", "settings"]);
        assert!(!passed && refusal.contains("left as it was"), "{refusal}");
        assert_eq!(fs::read_to_string(server.folder().join("settings")).unwrap(), text);
    }
}

#[test]
fn a_tools_name_fits_beside_its_servers() {
    let api = Api::start();
    let server = Server::new("club", &api).args(&["--tools", "each"]);
    let settings: Value = serde_json::from_slice(&server.run(&["config", "cursor"]).stdout).unwrap();
    let own = settings["mcpServers"].as_object().unwrap().keys().next().unwrap();
    let mut client = server.connect();
    let tools = client.request("tools/list", "{}");
    let name = tools["result"]["tools"][1]["name"].as_str().unwrap();
    assert_eq!(format!("mcp__{own}__{name}").len(), 64);
    client.tool(name, "{}").ok();
    assert_eq!(api.take().path, "/me");
}

#[test]
fn doctor_says_when_the_published_document_has_changed() {
    const BUILT: &str = include_str!("../../fixtures/club_password/openapi.yaml");
    for (published, words) in [(BUILT.replace('\n', "\r\n"), "is the one"), (format!("{BUILT}tags: []"), "has changed")]
    {
        let api = Api::answering(|_| Reply::json(200, r#"{"data":{"token":"a-secret"}}"#));
        // The proxy stands in for the document's host.
        let proxy = Api::answering(move |_| Reply::new(200, published.clone()));
        let server = Server::new("club_password", &api).token("ana:word").env("HTTP_PROXY", &proxy.url);
        let (passed, findings) = said(&server.env("NO_PROXY", "127.0.0.1"), &["doctor"]);
        assert!(passed && findings.contains(words), "{findings}");
        assert_eq!(proxy.take().header("authorization"), None);
    }
}
