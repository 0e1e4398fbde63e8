//! The guesses at which fields are secrets, and which operations hand one out.

use serde_json::{Value, json};
use wholeapi_codegen::ir::{Api, Secrets};

use super::{document, lower, operation};

fn answers(schema: Value) -> Value {
    json!({"200": {"content": {"application/json": {"schema": schema}}}})
}

fn strings(names: &str) -> Value {
    json!({"properties": Value::from_iter(names.split_whitespace().map(|name| (name, json!({"type": "string"}))))})
}

/// An API with one read, which answers with a schema of this name.
fn with_schema(name: &str, schema: Value, config: &str) -> Api {
    let responses = answers(json!({"$ref": format!("#/components/schemas/{name}")}));
    let mut document = document([("GET /things", json!({"responses": responses}))]);
    document["components"]["schemas"][name] = schema;
    lower(document, config)
}

fn cut(api: &Api) -> Vec<&str> {
    api.secret_fields.iter().map(|(_, name)| name.as_str()).collect()
}

#[test]
fn a_fields_last_words_say_whether_it_is_a_secret() {
    let secrets = "AccessToken apikey authorization_header cardNumber client_secret cvc password privateKeyPem";
    let others =
        "next_page_token continuationToken token_type secret_name api_key_id password_hint public_key key number";
    let api = with_schema("Thing", strings(&format!("{secrets} {others}")), "");
    assert_eq!(cut(&api).join(" "), secrets);
}

#[test]
fn a_plain_name_is_read_with_its_schemas() {
    assert_eq!(cut(&with_schema("issuing.card", strings("number last4"), "")), ["number"]);
    assert_eq!(cut(&with_schema("ApiKeyResponse", strings("name value"), "")), ["value"]);
    assert!(cut(&with_schema("license", strings("key name url"), "")).is_empty());
    assert!(cut(&with_schema("ssh-signing-key", strings("key title"), "")).is_empty());
    assert!(cut(&with_schema("invoice", strings("number value"), "")).is_empty());
}

#[test]
fn only_free_text_can_be_a_secret() {
    let fields = json!({"properties": {
        "phrase": {"type": "string", "format": "password"},
        "has_password": {"type": "boolean"},
        "max_tokens": {"type": "integer"},
        "credential": {"type": "string", "enum": ["basic", "oauth"]},
        "secret": {"type": "string", "description": "The name of the secret to mount."},
        "token": {"type": "string", "description": "Pass this to get the next page."},
    }});
    assert_eq!(cut(&with_schema("Thing", fields, "")), ["phrase"]);
}

#[test]
fn an_operation_is_withheld_if_its_point_is_the_secret() {
    for (route, summary, takes, gives, is_withheld) in [
        ("GET /runners/registration-token", "Get a runner's registration token", "", "", true),
        ("POST /api-keys", "Create an API key", "name", "id name key", true),
        ("POST /login", "Log in", "user password", "access_token expires", true),
        ("POST /keys/{id}/rotate", "Rotate a key", "", "id secret", true),
        ("GET /secrets", "List secrets", "", "name created_at", false),
        ("PUT /secrets/{name}", "Set a secret", "value", "", false),
        ("POST /password", "Change the password", "password", "", false),
        ("DELETE /tokens/{id}", "Revoke a token", "", "", false),
        ("GET /hooks/{id}", "Get a hook", "", "id url events secret", false),
        ("GET /keys", "List public keys", "", "id key title", false),
    ] {
        let mut node = json!({"summary": summary, "responses": answers(strings(gives))});
        if !takes.is_empty() {
            node["requestBody"]["content"]["application/json"]["schema"] = strings(takes);
        }
        assert_eq!(operation(route, node).withheld_for().is_some(), is_withheld, "{route}");
    }
}

#[test]
fn config_overrules_a_guess() {
    let config = "field = [{schema = 'Thing', name = 'token', sensitive = false}]";
    assert_eq!(cut(&with_schema("Thing", strings("id name url token secret"), config)), ["secret"]);

    let mint = json!({"summary": "Create a token", "responses": answers(strings("token"))});
    let hook = json!({"responses": answers(strings("id url secret"))});
    let api =
        lower(document([("POST /tokens", mint), ("GET /hook", hook)]), "rule = [{match = {}, sensitive = false}]");
    assert_eq!(Vec::from_iter(api.operations.iter().map(|it| &it.secrets)), [&Secrets::Shown, &Secrets::Cut]);
}
