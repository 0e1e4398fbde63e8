//! Habits of real documents that show in what is lowered, or in a warning.

use serde_json::{Value, json};
use wholeapi_codegen::Builder;
use wholeapi_codegen::ir::Placement;

use super::{document, lower};
use crate::folder::Folder;

fn warnings(document: &Value, config: &str) -> String {
    Folder::with(&[("api.json", &document.to_string()), ("wholeapi.toml", config)]).check("api.json").stderr
}

fn secured(schemes: Value, security: Value) -> Value {
    let mut api = document([("GET /pets", json!({"security": security}))]);
    api["openapi"] = "3.0.3".into();
    api["components"]["securitySchemes"] = schemes;
    api
}

#[test]
fn a_stated_prefix_is_sent_unless_config_has_another() {
    let place = |name: &str, description: &str, config| {
        let scheme = json!({"type": "apiKey", "in": "header", "name": name, "description": description});
        lower(secured(json!({"key": scheme}), json!([{"key": []}])), config).operations[0].credential[0].clone()
    };
    let header = |name: &str, prefix: &str| Placement::Header { name: name.into(), prefix: prefix.into() };
    for (description, prefix) in [
        (r#"Token-based authentication with required prefix "Token""#, "Token "),
        ("The user's key goes in `Authorization`, prepended with 'Api-Key' and a space.", "Api-Key "),
        ("Send Authorization: SSWS {key}", "SSWS "),
        ("As in `Token token=<key>`.", "Token token="),
        ("Format: ApiKey <key>", "ApiKey "),
        ("The key, prefixed with Token and a space.", "Token "),
        ("For example 'Bot YOUR_KEY'", "Bot "),
    ] {
        assert_eq!(place("Authorization", description, ""), header("Authorization", prefix), "{description}");
    }
    for description in [
        "Use `Bearer <token>`",
        "Keys: see [the guide](https://a.test)",
        "See 'API keys' or 'OAuth 2.0' in your settings",
        "Get it from the \"Account\" page",
    ] {
        assert_eq!(place("Authorization", description, ""), Placement::Bearer, "{description}");
    }
    assert_eq!(place("X-Key", "Keys have the prefix `sk`", ""), header("X-Key", ""));
    assert_eq!(place("Authorization", "`Token <key>`", "credential.prefix = ''"), header("Authorization", ""));
}

#[test]
fn a_scheme_that_cannot_be_met_gets_a_warning() {
    let schemes = json!({
        "digest": {"type": "http", "scheme": "Digest"},
        "aws": {"type": "apiKey", "in": "header", "name": "Authorization", "x-amazon-apigateway-authtype": "awsSigv4"},
        "basic": {"type": "http", "scheme": "basic"},
    });
    for name in ["digest", "aws"] {
        let alone = secured(schemes.clone(), json!([{name: []}]));
        assert!(warnings(&alone, "name = 'a'").contains(&format!("`{name}` is not supported")));
        assert_eq!(warnings(&alone, "credential.header = 'X-Key'"), "");
        assert_eq!(warnings(&secured(schemes.clone(), json!([{name: []}, {"basic": []}])), "name = 'a'"), "");
    }
}

#[test]
fn the_halves_of_a_path_keep_their_own_parameters_and_markers() {
    let twice = |first: &str| {
        let text = format!("openapi: 3.0.3\npaths:\n  /pets: {{{first}, get: {{}}}}\n  /pets: {{post: {{}}}}\n");
        Builder::new(Folder::with(&[("api.yaml", &text)]).path("api.yaml")).lower().map(|lowered| lowered.api)
    };
    let api = twice("parameters: [{name: page, in: query}]").unwrap();
    let counts = api.operations.iter().map(|it| (&*it.route.method, it.parameters.len()));
    assert_eq!(Vec::from_iter(counts), [("GET", 1), ("POST", 0)]);
    assert!(twice("x-read-only: true").is_err());
}

#[test]
fn an_operations_relative_server_is_on_the_documents_host() {
    let mut api = document([("GET /alive", json!({"servers": [{"url": "/"}]}))]);
    api["servers"] = json!([{"url": "https://{zone}.example/api/v2", "variables": {"zone": {"default": "eu"}}}]);
    let server = lower(api, "").operations.remove(0).server.unwrap();
    assert_eq!((&*server.url, server.variables.len()), ("https://{zone}.example", 1));
}

#[test]
fn a_redirect_host_may_be_a_wildcard_under_a_domain() {
    let api = secured(json!({}), json!([]));
    assert_eq!(lower(api.clone(), "redirect_hosts = ['*.Files.example']").redirect_hosts, ["*.files.example"]);
    for host in ["*", "*.com", "a*.files.example", "*.10.0.0.1"] {
        assert!(warnings(&api, &format!("redirect_hosts = ['{host}']")).contains("is not a host"), "{host}");
    }
}

#[test]
fn a_rule_sets_no_header_that_is_the_servers_own() {
    for headers in ["{ Host = 'a' }", "{ Authorization = 'a' }", "{ 'a b' = 'c' }", r#"{ a = "b\nc" }"#] {
        let config = format!("[[rule]]\nmatch = {{}}\nheaders = {headers}");
        assert!(warnings(&secured(json!({}), json!([])), &config).starts_with("error"), "{headers}");
    }
}

/// Unrolled, this pattern is past the size limit of an automaton, and its check would be left out.
#[test]
fn a_long_count_of_a_large_class_is_not_unrolled() {
    let parameter = json!({"name": "a", "in": "query", "schema": {"pattern": r"^(?:[\p{L}\w]-?){1,5000}$"}});
    let api = lower(document([("GET /pets", json!({"parameters": [parameter]}))]), "");
    let pattern = api.schemas[api.operations[0].parameters[0].schema].pattern.as_ref().unwrap();
    let regex = fancy_regex::Regex::new(&pattern.regex).unwrap();
    assert!(regex.is_match(&"é-".repeat(5000)).unwrap() && !regex.is_match(&"é".repeat(5001)).unwrap());
}
