//! What the config selects, and its published schema.

use std::path::Path;

use serde_json::json;
use wholeapi_codegen::config::Config;
use wholeapi_codegen::diagnostics::Diagnostics;

use super::{document, lower, served};

#[test]
fn include_and_exclude_select_by_tag_path_method_or_id() {
    let api = document([
        ("GET /pets", json!({"operationId": "listPets", "tags": ["Pets"]})),
        ("POST /pets", json!({"operationId": "addPet", "tags": ["Pets"]})),
        ("GET /admin/users", json!({"operationId": "users"})),
    ]);
    for (config, ids) in [
        ("include = [{tag = 'pets'}]", &["list_pets", "add_pet"][..]),
        ("include = [{tag = 'Pets', method = 'get'}, {id = 'users'}]", &["list_pets", "users"]),
        ("exclude = [{path = '/admin/*'}]", &["list_pets", "add_pet"]),
        ("exclude = [{method = ['POST', 'DELETE']}]", &["list_pets", "users"]),
        ("exclude = [{id = ['listPets', 'POST /pets']}]", &["users"]),
        ("include = [{path = '/pets'}]\nexclude = [{id = 'add_*'}]", &["list_pets"]),
    ] {
        assert_eq!(served(&lower(api.clone(), config)), ids, "{config}");
    }
}

#[test]
fn a_field_rule_marks_one_field_and_not_the_schema_that_it_shares() {
    let text = json!({"$ref": "#/components/schemas/Text"});
    let content = json!({"application/json": {"schema": {"$ref": "#/components/schemas/User"}}});
    let mut api = document([("GET /user", json!({"responses": {"200": {"content": content}}}))]);
    api["components"]["schemas"] =
        json!({"Text": {"type": "string"}, "User": {"properties": {"name": text, "pin": text}}});
    let api = lower(api, "field = [{schema = 'User', name = 'pin', sensitive = true}]");
    let user = &api.schemas[api.operations[0].responses[0].content[0].1.unwrap()];
    let marked = ["name", "pin"].map(|name| api.schemas[user.properties[name]].sensitive);
    assert_eq!(marked, [false, true]);
}

#[test]
fn a_field_rule_still_stands_when_its_operations_are_excluded() {
    let answering = |schema| json!({"responses": {"200": {"content": {"application/json": {"schema": schema}}}}});
    let mut api = document([
        ("GET /user", answering(json!({"$ref": "#/components/schemas/User"}))),
        ("GET /map", answering(json!({"properties": {"pin": {}}}))),
    ]);
    api["components"]["schemas"] = json!({"User": {"properties": {"pin": {"type": "string"}}}});
    let config = "exclude = [{path = '/user'}]\nfield = [{schema = 'User', name = 'pin', sensitive = true}]";
    assert_eq!(served(&lower(api, config)), ["map_list"]);
}

#[test]
fn every_example_is_a_valid_config() {
    for example in std::fs::read_dir("../examples").unwrap() {
        if let Ok(text) = std::fs::read_to_string(example.unwrap().path().join("wholeapi.toml")) {
            let mut diagnostics = Diagnostics::default();
            Config::parse(&text, &mut diagnostics);
            assert!(diagnostics.0.is_empty(), "{diagnostics:?}");
        }
    }
}

#[test]
fn the_published_schema_is_fresh() {
    let path = Path::new("../docs/wholeapi.schema.json");
    let fresh = format!("{:#}\n", Config::json_schema());
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(path, &fresh).unwrap();
    }
    let is_fresh = std::fs::read_to_string(path).unwrap() == fresh;
    assert!(is_fresh, "refresh it: INSTA_UPDATE=always cargo test --workspace --test generator published");
}
