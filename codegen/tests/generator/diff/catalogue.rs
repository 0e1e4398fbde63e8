//! The catalogue snapshot.

use super::{catalogue, versions};

/// The headings of the blocks that an edit changes.
fn changed_blocks(old: &str, new: &str) -> Vec<String> {
    let folder = versions(&[(old, new)]);
    let [old, new] = ["old/openapi.yaml", "new/openapi.yaml"].map(|name| catalogue(&folder.path(name)));
    let changed = new.split("\n\n").filter(|block| !old.split("\n\n").any(|other| other == *block));
    changed.map(|block| block.lines().next().unwrap().into()).collect()
}

#[test]
fn it_shows_operations_tools_and_resources() {
    let folder = versions(&[("# The end", "")]);
    insta::assert_snapshot!(catalogue(&folder.path("old/openapi.yaml")));
}

#[test]
fn an_edit_changes_only_the_block_of_its_operation() {
    assert_eq!(changed_blocks("maximum: 100", "maximum: 99"), ["list_orders  GET /orders"]);
    assert_eq!(changed_blocks("maxLength: 20", "maxLength: 9"), ["create_order  POST /orders"]);
    let added = "    head: {operationId: aProbe}\n    delete: {";
    assert_eq!(changed_blocks("    delete: {", added), ["a_probe  HEAD /orders/{id}"]);
}

#[test]
fn words_change_no_block() {
    assert_eq!(changed_blocks("version: \"1\"", "version: \"2\""), [""; 0]);
    assert_eq!(changed_blocks("total: {", "total: {description: Sum, "), [""; 0]);
}

#[test]
fn a_change_too_deep_to_spell_out_changes_a_digest() {
    let nested = |limit| {
        let levels = 20;
        format!(
            "pin: {}{{maxLength: {limit}}}{}\n        other: {{",
            "{properties: {a: ".repeat(levels),
            "}}".repeat(levels)
        )
    };
    let [one, two] = [1, 2].map(|limit| catalogue(&versions(&[("pin: {", nested(limit))]).path("new/openapi.yaml")));
    assert_ne!(one, two);
    assert!(!one.contains("maxLength 1"));
}
