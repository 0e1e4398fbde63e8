//! Schemas that are put together from others: what they take, and how they are described.

use serde_json::json;

use crate::harness::{Api, Server};

#[test]
fn describe_gives_the_value_that_names_each_branch_and_subtype() {
    let mut client = Server::new("kinds", &Api::start()).writing().connect();
    let mut values = |id: &str, keyword: &str| {
        let page = client.tool("describe_operation", json!({"operation_id": id})).json();
        let choices = page["body"]["schema"][keyword].as_array().unwrap().iter();
        json!(Vec::from_iter(choices.map(|choice| &choice["discriminator_values"])))
    };
    assert_eq!(values("branches_create", "anyOf"), json!([["feline"], ["Dog"], null]));
    assert_eq!(values("subtypes_create", "subtypes"), json!([["Oak"]]));
}

#[test]
fn a_shared_part_is_loosened_only_for_the_whole_that_needs_it() {
    let mut client = Server::new("kinds", &Api::start()).writing().connect();
    for (id, body, passes) in [
        ("drafts_create", json!({}), true),
        ("records_create", json!({}), false),
        ("notes_create", json!({"id": "1", "text": "a"}), true),
        ("notes_create", json!({"id": 1, "text": "a"}), false),
        ("records_create", json!({"id": "1", "text": "a"}), false),
        ("filters_create", json!({"all": [{"all": []}]}), true),
        ("filters_create", json!({"all": [{"all": 5}]}), false),
    ] {
        let answer = client.call(json!({"operation_id": id, "body": body}));
        assert_eq!(!answer.is_error, passes, "{id} {body}: {answer:?}");
    }
}

#[test]
fn the_corners_of_json_schema_have_their_meaning() {
    let mut client = Server::new("keywords", &Api::start()).writing().connect();
    for (route, valid, invalid) in [
        ("POST /conditions", json!(["first"]), json!(["other"])),
        ("POST /numbers", json!([0, 1]), json!([0, "a"])),
        ("POST /words", json!([0, "a"]), json!([0, "a", "b"])),
        ("POST /urns", json!(["a"]), json!([1])),
        ("POST /dialects", json!([1]), json!([1, 2])),
        ("POST /names", json!(["é_1", "é".repeat(200)]), json!(["é".repeat(201)])),
    ] {
        client.call(json!({"operation_id": route, "body": valid})).ok();
        client.call(json!({"operation_id": route, "body": invalid})).refused("body[");
    }
}

/// Trying each branch afresh would take 3^100 steps, far past the bound on them.
#[test]
fn a_recursive_union_is_checked_within_the_bound_on_steps() {
    let mut client = Server::new("keywords", &Api::start()).writing().connect();
    let mut call = |core| {
        let body = (0..100).fold(core, |inner, _| json!({"not": true, "of": inner}));
        client.call(json!({"operation_id": "POST /terms", "body": body}))
    };
    call(json!(1)).ok();
    call(json!("a")).refused(&format!("body{}: must be an integer or an object", ".of".repeat(100)));
}
