//! OpenAPI Overlay files.

use serde_json::json;

use super::load;

#[test]
fn actions_update_copy_and_remove_in_order() {
    let root = load(&[
        ("api.yaml", "openapi: 3.0.0\npaths: {/a: {$ref: a.yaml}, /b: {get: {summary: B}}}"),
        ("a.yaml", "get: {summary: A, tags: [one], parameters: [{name: x}, {name: y}, {name: x}, {name: z}]}"),
        (
            "overlay.yaml",
            r#"overlay: 1.1.0
actions:
  - {target: "$.paths['/a'].get", update: {summary: New, tags: [two], x-tier: beta}}
  - {target: "$..parameters[?@.name == 'x']", remove: true}
  - {target: "$..parameters", update: {name: last}}"#,
        ),
        (
            "overlay-2.yaml",
            r#"overlay: 1.1.0
actions:
  - {target: "$.paths['/b'].get.summary", copy: "$.paths['/a'].get.summary"}
  - {target: "$.paths.*[?match(@['x-tier'], 'b.*')]", update: {x-internal: true}}"#,
        ),
    ]);
    let a = json!({
        "summary": "New", "tags": ["one", "two"], "x-tier": "beta", "x-internal": true,
        "parameters": [{"name": "y"}, {"name": "z"}, {"name": "last"}],
    });
    assert_eq!(root["paths"], json!({"/a": {"get": a}, "/b": {"get": {"summary": "New"}}}));
}

#[test]
fn an_overlay_sees_a_swagger_document_as_it_was_written() {
    let root = load(&[
        ("api.yaml", "swagger: 2.0\nhost: old.invalid"),
        ("overlay.yaml", "actions: [{target: $.host, update: new.invalid}]"),
    ]);
    assert_eq!(root["servers"][0]["url"], "https://new.invalid");
}
