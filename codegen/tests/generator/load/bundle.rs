//! Documents that are split over files.

use serde_json::json;

use super::load;

#[test]
fn operations_and_text_are_copied_in_with_the_fields_beside_the_reference() {
    let root = load(&[
        (
            "api.yaml",
            "openapi: 3.0.0\npaths: {$ref: paths/index.yaml}\ncomponents: {responses: {Ok: {description: Fine}}}",
        ),
        ("paths/index.yaml", "/pets: {get: {$ref: 'list pets.json', x-sensitive: true}}"),
        (
            "paths/list pets.json",
            r#"{"x-sensitive": false, "summary": {"$ref": "../text.yaml#/a~1b"}, "description": {"$ref": "../about.md"},
            "responses": {"default": {"$ref": "../api.yaml#/components/responses/Ok"}}}"#,
        ),
        ("text.yaml", "a/b: Lists pets"),
        ("about.md", "# Pets: all\n"),
    ]);
    let expected = json!({
        "x-sensitive": true, "summary": "Lists pets", "description": "# Pets: all\n",
        "responses": {"default": {"$ref": "#/components/responses/Ok"}},
    });
    assert_eq!(root["paths"]["/pets"]["get"], expected);
}

#[test]
fn each_schema_gets_one_home_under_the_name_that_its_author_gave() {
    let root = load(&[
        (
            "api.yaml",
            "openapi: 3.0.0
paths: {/pets: {parameters: [{schema: {$ref: ./pet.yaml}}]}}
components: {schemas: {Pet: {$ref: pet.yaml}, Cat: {type: string}}}",
        ),
        (
            "pet.yaml",
            "properties: {mother: {$ref: '#'}}\ndiscriminator: {mapping: {cat: 'kinds.yaml#/Cat', dog: com.example.Dog}}",
        ),
        ("kinds.yaml", "Cat: {allOf: [{$ref: pet.yaml}, {$ref: '#/Fur'}]}\nFur: {type: object}"),
    ]);
    let to = |name: &str| format!("#/components/schemas/{name}");
    assert_eq!(root["paths"]["/pets"]["parameters"][0]["schema"]["$ref"], to("Pet"));
    let expected = json!({
        "Pet": {
            "properties": {"mother": {"$ref": to("Pet")}},
            "discriminator": {"mapping": {"cat": to("Cat_2"), "dog": "com.example.Dog"}},
        },
        "Cat": {"type": "string"},
        "Cat_2": {"allOf": [{"$ref": to("Pet")}, {"$ref": to("Fur")}], "x-written-name": "Cat"},
        "Fur": {"type": "object"},
    });
    assert_eq!(root["components"]["schemas"], expected);
}

#[test]
fn references_in_data_are_data() {
    let data = json!({"$ref": "other.yaml"});
    let schema = json!({"properties": {"$ref": {"type": "string"}}, "example": data, "examples": [data], "default": data, "enum": [data], "const": data});
    let document =
        json!({"openapi": "3.1.0", "components": {"schemas": {"A": schema}, "examples": {"B": {"value": data}}}});
    assert_eq!(load(&[("api.json", &document.to_string()), ("other.yaml", "a: b")]), document);
}

#[test]
fn a_property_may_be_named_like_a_keyword() {
    let root = load(&[
        ("api.yaml", "swagger: '2.0'\ndefinitions: {A: {properties: {example: {$ref: b.yaml}, $ref: {$ref: b.yaml}}}}"),
        ("b.yaml", "type: string"),
    ]);
    let b = json!({"$ref": "#/definitions/b"});
    assert_eq!(root["definitions"], json!({"A": {"properties": {"example": b, "$ref": b}}, "b": {"type": "string"}}));
}

#[test]
fn what_the_server_does_not_use_may_be_missing() {
    let text =
        "openapi: 3.0.0\nx-samples: [{$ref: gone.yaml}]\ncomponents: {examples: {A: {$ref: 'https://api.invalid/a'}}}";
    assert_eq!(load(&[("api.yaml", text)])["x-samples"][0]["$ref"], "gone.yaml");
}

#[test]
fn ids_and_anchors_become_pointers() {
    let root = load(&[(
        "api.yaml",
        "openapi: 3.1.0
components:
  schemas:
    Name: {$anchor: name}
    Tag: {$id: 'https://api.invalid/tag', items: {$ref: '#/components/schemas/Name'}}
    Pet:
      $id: https://api.invalid/pet
      $defs: {age: {$anchor: age}}
      allOf: [{$ref: tag}, {$ref: '#/$defs/age'}, {$ref: '#age'}]
    List: {allOf: [{$ref: '#name'}, {$ref: 'https://api.invalid/pet#age'}]}",
    )]);
    let schemas = &root["components"]["schemas"];
    let to = |name: &str| json!({"$ref": format!("#/components/schemas/{name}")});
    assert_eq!(schemas["Tag"]["items"], to("Name"));
    assert_eq!(schemas["Pet"]["allOf"], json!([to("Tag"), to("Pet/$defs/age"), to("Pet/$defs/age")]));
    assert_eq!(schemas["List"]["allOf"], json!([to("Name"), to("Pet/$defs/age")]));
}

#[test]
fn a_project_reaches_above_the_documents_folder() {
    for marker in [".git/HEAD", "Cargo.toml", "wholeapi.toml"] {
        let root = load(&[
            ("v1/api.yaml", "openapi: 3.0.0\ninfo: {$ref: ../info.yaml}"),
            ("info.yaml", "title: Pets"),
            (marker, ""),
        ]);
        assert_eq!(root["info"]["title"], "Pets");
    }
}
