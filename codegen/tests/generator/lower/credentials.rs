//! Where the credential goes.

use serde_json::{Value, json};
use wholeapi_codegen::ir::Operation;
use wholeapi_codegen::ir::Placement::{self, Basic, Bearer, Query};

use super::{document, lower};

fn secured(operation: Value, config: &str) -> Operation {
    let mut api = document([("GET /pets", operation)]);
    api["components"]["securitySchemes"] = json!({
        "query": {"type": "apiKey", "in": "query", "name": "key"},
        "basic": {"type": "http", "scheme": "basic"},
        "header": {"type": "apiKey", "in": "header", "name": "X-Key"},
        "bare": {"type": "apiKey", "in": "header", "name": "authorization"},
        "oauth": {"type": "oauth2"},
    });
    lower(api, config).operations.remove(0)
}

/// The credential's places, then those of other secrets.
fn all_places(operation: Operation) -> Vec<Placement> {
    [operation.credential, operation.companions].concat()
}

fn header(name: &str, prefix: &str) -> Placement {
    Placement::Header { name: name.into(), prefix: prefix.into() }
}

#[test]
fn the_safest_requirement_is_chosen_and_all_of_it_is_used() {
    let key = || Query("key".into());
    for (security, places) in [
        (json!([{"query": []}, {"basic": []}, {"header": []}, {"oauth": []}]), vec![Bearer]),
        (json!([{"query": []}, {"basic": []}, {"header": []}]), vec![header("X-Key", "")]),
        (json!([{}, {"query": []}, {"basic": []}]), vec![Basic]),
        (json!([{"bare": []}]), vec![Bearer]),
        (json!([{"query": [], "header": []}]), vec![header("X-Key", ""), key()]),
        (json!([{"basic": [], "oauth": []}]), vec![Bearer]),
    ] {
        assert_eq!(all_places(secured(json!({"security": security}), "")), places, "{security}");
    }
}

#[test]
fn config_overrules_the_document() {
    for (config, places) in [
        ("scheme = 'basic'", vec![Basic]),
        ("scheme = ['header', 'oauth']", vec![header("X-Key", ""), Bearer]),
        ("prefix = 'Bot'", vec![header("Authorization", "Bot ")]),
        ("header = 'X-Mine'\nprefix = 'key='", vec![header("X-Mine", "key=")]),
        ("query = 'mine'", vec![Query("mine".into())]),
    ] {
        let operation = json!({"security": [{"oauth": []}]});
        assert_eq!(all_places(secured(operation, &format!("[credential]\n{config}"))), places, "{config}");
    }
}

#[test]
fn a_parameter_that_is_the_credential_takes_no_argument() {
    let parameters = json!([
        {"name": "token", "in": "query", "required": true, "description": "Authentication token."},
        {"name": "key", "in": "query"},
        {"name": "Authorization", "in": "header", "required": true},
    ]);
    let operation = secured(json!({"parameters": parameters}), "");
    assert!(operation.parameters.is_empty());
    assert_eq!(operation.credential, [Bearer, Query("token".into())]);
}

#[test]
fn another_kind_of_token_stays_a_parameter() {
    let token = json!({"name": "token", "in": "query", "description": "The invitation's token."});
    let operation = secured(json!({"parameters": [token]}), "");
    assert_eq!(operation.parameters[0].key, "token");
    assert_eq!(operation.credential, [Bearer]);
}

#[test]
fn a_public_operation_on_another_host_gets_no_credential() {
    let upload = json!({"security": [], "servers": [{"url": "https://uploads.example"}]});
    assert_eq!(secured(upload, "").credential, []);
}

#[test]
fn beside_a_scheme_a_common_token_must_be_described_as_authentication() {
    for (description, is_credential) in [("The invitation code", false), ("Your auth token", true), ("", true)] {
        let token = json!({"name": "token", "in": "query", "required": true, "description": description});
        let mut api = document(["GET /a", "GET /b"].map(|route| (route, json!({"parameters": [token]}))));
        api["components"]["securitySchemes"] = json!({"bearer": {"type": "http", "scheme": "bearer"}});
        let operation = lower(api, "").operations.remove(0);
        assert_eq!(operation.credential.contains(&Query("token".into())), is_credential, "{description}");
        assert_eq!(operation.parameters.is_empty(), is_credential, "{description}");
    }
}
