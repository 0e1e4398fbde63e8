//! Swagger 2.0 in the shape of OpenAPI 3.

use serde_json::{Value, json};

use super::load;

fn swagger(text: &str) -> Value {
    load(&[("api.yaml", &format!("swagger: 2.0\n{text}"))])
}

fn operation(fields: &str) -> Value {
    swagger(&format!("paths: {{/a: {{post: {{{fields}}}}}}}"))["paths"]["/a"]["post"].take()
}

#[test]
fn host_base_path_and_schemes_make_the_server() {
    for (text, url) in [
        ("host: api.invalid\nbasePath: /v1/\nschemes: [http, https]", "https://api.invalid/v1"),
        ("host: api.invalid:81\nbasePath: /\nschemes: [http]", "http://api.invalid:81"),
        ("basePath: /v1", "/v1"),
    ] {
        assert_eq!(swagger(text)["servers"], json!([{"url": url}]));
    }
}

#[test]
fn collection_formats_become_styles() {
    for (fields, style, explode) in [
        ("in: query", "form", false),
        ("in: query, collectionFormat: multi", "form", true),
        ("in: query, collectionFormat: ssv", "spaceDelimited", false),
        ("in: query, collectionFormat: tsv", "tabDelimited", false),
        ("in: query, collectionFormat: pipes", "pipeDelimited", false),
        ("in: header", "simple", false),
    ] {
        let converted = operation(&format!("parameters: [{{name: a, type: array, maxItems: 3, {fields}}}]"));
        let parameter = &converted["parameters"][0];
        assert_eq!((&parameter["style"], &parameter["explode"]), (&json!(style), &json!(explode)));
        assert_eq!(parameter["schema"], json!({"type": "array", "maxItems": 3}));
    }
}

#[test]
fn form_fields_become_a_body() {
    let converted = operation("consumes: [application/json], parameters: [
        {name: ids, in: formData, type: array, required: true}, {name: pin, in: formData, type: string, x-sensitive: true}]");
    let form = json!({
        "schema": {"type": "object", "required": ["ids"], "properties": {"ids": {"type": "array"}, "pin": {"type": "string", "x-sensitive": true}}},
        "encoding": {"ids": {"style": "form", "explode": false}},
    });
    assert_eq!(
        converted["requestBody"],
        json!({"required": true, "content": {"application/x-www-form-urlencoded": form}})
    );
}

#[test]
fn a_file_makes_the_form_multipart() {
    let converted = operation(
        "consumes: [application/x-www-form-urlencoded], parameters: [{name: photo, in: formData, type: file}]",
    );
    let schema = json!({"type": "object", "properties": {"photo": {"type": "string", "format": "binary"}}});
    assert_eq!(converted["requestBody"], json!({"content": {"multipart/form-data": {"schema": schema}}}));
}

#[test]
fn shared_parts_take_the_media_types_of_each_operation() {
    let root = swagger(
        "consumes: [application/xml]
parameters: {Pet: {name: pet, in: body, required: true, schema: {$ref: '#/definitions/Pet'}}}
responses: {Photo: {description: A photo, schema: {type: file}}}
paths:
  /pets:
    parameters: [{$ref: '#/parameters/Pet'}, {name: n, in: query, type: string}]
    put:
      x-tier: beta
      produces: [image/png]
      parameters: [{name: n, in: query, type: integer}]
      responses: {200: {$ref: '#/responses/Photo'}}",
    );
    let expected = json!({"put": {
        "x-tier": "beta",
        "parameters": [{"name": "n", "in": "query", "schema": {"type": "integer"}}],
        "requestBody": {"required": true, "content": {"application/xml": {"schema": {"$ref": "#/definitions/Pet"}}}},
        "responses": {"200": {"description": "A photo", "content": {"image/png": {"schema": {"type": "string", "format": "binary"}}}}},
    }});
    assert_eq!(root["paths"]["/pets"], expected);
}

#[test]
fn references_into_paths_still_lead_to_the_same_schema() {
    let root = swagger(
        "paths: {/a: {get: {responses: {200: {schema: {type: string}}}}}}
definitions: {A: {$ref: '#/paths/~1a/get/responses/200/schema'}}",
    );
    let reference = root["definitions"]["A"]["$ref"].as_str().unwrap();
    assert_eq!(root.pointer(&reference[1..]), Some(&json!({"type": "string"})));
}

#[test]
fn security_definitions_become_schemes() {
    let root = swagger(
        "securityDefinitions:
  a: {type: basic}
  b: {type: apiKey, in: header, name: Key}
  c: {type: oauth2, flow: application, tokenUrl: /token, scopes: {read: Reads}}",
    );
    let expected = json!({
        "a": {"type": "http", "scheme": "basic"},
        "b": {"type": "apiKey", "in": "header", "name": "Key"},
        "c": {"type": "oauth2", "flows": {"clientCredentials": {"tokenUrl": "/token", "scopes": {"read": "Reads"}}}},
    });
    assert_eq!(root["components"]["securitySchemes"], expected);
}

#[test]
fn a_stray_request_body_gives_way_to_the_form_and_azures_paths_need_no_others() {
    let api = "{swagger: '2.0', x-ms-paths: {/a: {post: {requestBody: [], parameters: [{name: a, in: formData}]}}}}";
    let run = crate::folder::Folder::with(&[("api.yaml", api)]).check("api.yaml");
    assert!(run.stdout.contains("1 operation served"), "{run:?}");
}
