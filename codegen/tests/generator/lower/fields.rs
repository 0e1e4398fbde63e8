//! A marked field is cut however its document leads to it.

use serde_json::json;
use wholeapi_codegen::{Builder, snapshot};

use super::{document, lower};
use crate::folder::Folder;

const RULE: &str = "field = [{schema = 'User', name = 'pin', sensitive = true}]";

/// How many operations of the first file cut `pin` under [`RULE`].
fn cutting(files: &[(&str, &str)]) -> usize {
    let folder = Folder::with(files);
    folder.write("wholeapi.toml", RULE);
    snapshot(&Builder::new(folder.path(files[0].0)).lower().unwrap().api).matches("cuts: pin").count()
}

#[test]
fn in_a_response_that_is_written_wrongly() {
    let (user, page) = (json!({"$ref": "#/components/schemas/User"}), "#/components/schemas/Page");
    let answer = |schema| json!({"content": {"application/json": {"schema": schema}}});
    for response in [
        json!({"content": {"*": {"schema": user}}}),
        json!({"schema": user}),
        answer(json!({"$ref": page, "items": user})),
        answer(json!({"$ref": page, "allOf": [user]})),
    ] {
        let mut api = document([("GET /user", json!({"responses": {"200": response}}))]);
        api["components"]["schemas"] = json!({"Page": {}, "User": {"properties": {"pin": {}}}});
        assert!(snapshot(&lower(api, RULE)).contains("cuts: pin"), "{response}");
    }
}

#[test]
fn in_a_subtype_among_swaggers_definitions() {
    let api = "
swagger: '2.0'
paths: {/a: {get: {responses: {200: {schema: {$ref: '#/definitions/Party'}}}}}}
definitions:
  Party: {discriminator: kind}
  User: {allOf: [$ref: '#/definitions/Party', properties: {pin: {}}]}";
    assert_eq!(cutting(&[("api.yaml", api)]), 1);
}

#[test]
fn in_namesakes_from_several_files_and_in_a_lists_items() {
    let api = "
openapi: 3.0.3
paths:
  /a: {get: {responses: {200: {content: {application/json: {schema: {$ref: 'a.yaml#/User'}}}}}}}
  /b: {get: {responses: {200: {content: {application/json: {schema: {$ref: 'b.yaml#/User'}}}}}}}";
    let (one, list) = ("User: {properties: {pin: {}}}", "User: {items: {properties: {pin: {}}}}");
    assert_eq!(cutting(&[("api.yaml", api), ("a.yaml", one), ("b.yaml", list)]), 2);
}
