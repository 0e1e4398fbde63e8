//! Each fault of a tool, an endpoint or a resource, with its exact message.

use crate::folder::Folder;

const DOCUMENT: &str = include_str!("../../../tests/servers/fixtures/notes/openapi.yaml");

fn pin(name: &str, config: &str) {
    let run = Folder::with(&[("api.yaml", DOCUMENT), ("wholeapi.toml", config)]).check("api.yaml");
    assert_eq!(run.code, Some(1), "{run:?}");
    insta::with_settings!({snapshot_path => "../../../snapshots/surface", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, run.stderr);
    });
}

#[test]
fn faults_of_tools() {
    pin(
        "tools",
        r#"builtin_tools = ["whoami"]
tool = [
    { name = "missing", operation = "note_list" },
    { name = "hidden", operation = "GET /notes/export" },
    { name = "call_operation", operation = "notes_list" },
    { name = "note_get", operation = "note_get" },
    { name = "two words", operation = "notes_list" },
    { name = "neither" },
    { name = "fixed", operation = "notes_list", fixed = { state = "shut", stat = "open", cursor = 5 } },
    { name = "renamed", operation = "notes_list", rename = { more = "state" } },
    { name = "mixed", actions = [{ name = "list", operation = "notes_list" }, { name = "add", operation = "notes_create" }] },
    { name = "types", actions = [{ name = "list", operation = "notes_list", rename = { more = "id" } }, { name = "get", operation = "note_get" }] },
]
"#,
    );
}

#[test]
fn faults_of_endpoints() {
    pin(
        "endpoints",
        r##"endpoint = [
    { name = "plain", description = "", method = "GET", url = "http://carrier.example/x" },
    { name = "password", description = "", method = "GET", url = "https://a:b@carrier.example" },
    { name = "anywhere", description = "", method = "GET", url = "https://{host}/x" },
    { name = "unlisted", description = "", method = "GET", url = "https://carrier.example/{id}" },
    { name = "notes_list", description = "", method = "GET", url = "https://carrier.example" },
    { name = "both", description = "", method = "DELETE", url = "https://carrier.example", read_only = true, destructive = true },
    { name = "refers", description = "", method = "GET", url = "https://carrier.example", schema = { "$ref" = "#/x" } },
]
"##,
    );
}

#[test]
fn faults_of_resources() {
    pin(
        "resources",
        r#"resource = [
    { name = "", uri = "no uri", operation = "notes_list" },
    { name = "", uri = "a://writes", operation = "notes_create" },
    { name = "", uri = "a://lacks", operation = "note_get" },
    { name = "", uri = "a://lacks", file = "none.md" },
    { name = "", uri = "a://joined", join = ["a://joined"] },
    { name = "", uri = "a://empty" },
]
"#,
    );
}
