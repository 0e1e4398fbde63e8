//! What `check` says that it guessed, and that config overrules each guess.

use serde_json::{Value, json};

use crate::folder::Folder;

const DOCUMENT: &str = "
openapi: 3.1.0
info: {title: Pets}
x-ok: &ok {'200': {content: {application/json: {schema: {properties: {ok: {type: boolean}}}}}}}
paths:
  /pets/search: {post: {operationId: searchPets, responses: *ok}}
  /pets/query: {post: {operationId: queryPets, responses: *ok}}
  /pets: {put: {operationId: createPet, responses: *ok}}
  /logout: {get: {operationId: logout, responses: *ok}}
";
const OVERRULING: &str = "
failure.guess = false
rule = [
    {match.id = 'search_pets', read_only = false},
    {match.id = 'query_pets', read_only = false},
    {match.id = 'create_pet', creates = false},
    {match.id = 'logout', read_only = true},
]";

fn guesses(folder: &Folder) -> Value {
    serde_json::from_str::<Value>(&folder.run(&["check", "api.yaml", "--json"]).stdout).unwrap()["guesses"].take()
}

#[test]
fn each_guess_is_shown_until_config_overrules_it() {
    let folder = Folder::with(&[("api.yaml", DOCUMENT)]);
    let said = folder.run(&["check", "api.yaml"]).stdout;
    for words in ["need no grant: search_pets", "need a grant: logout", "twice: create_pet", "marks a failure"] {
        assert!(said.contains(words), "{said}");
    }
    assert_eq!(guesses(&folder)["reading_posts"][0]["operation"], "POST /pets/search");

    folder.write("wholeapi.toml", OVERRULING);
    assert_eq!(folder.run(&["check", "api.yaml"]).stdout, "Pets: 4 operations served, 0 hidden, 0 skipped\n");
}

#[test]
fn the_rule_that_is_printed_can_be_pasted() {
    let folder = Folder::with(&[("api.yaml", DOCUMENT)]);
    assert_eq!(guesses(&folder)["may_only_read"][0]["id"], "query_pets");
    let said = folder.run(&["check", "api.yaml"]).stdout;
    folder.write("wholeapi.toml", said.split_once("\n\n").unwrap().1);
    assert_eq!(guesses(&folder)["may_only_read"], json!([]));
}

#[test]
fn the_rule_leaves_out_what_hands_out_a_secret() {
    let minting = "  /registration-token: {post: {operationId: mint, summary: Get a registration token}}\n";
    let said = Folder::with(&[("api.yaml", &format!("{DOCUMENT}{minting}"))]).run(&["check", "api.yaml"]).stdout;
    assert!(said.contains("POST /registration-token") && said.contains(r#"match.id = ["query_pets"]"#), "{said}");
}

const LIST: &str = "
openapi: 3.1.0
info: {title: Pets}
paths:
  /pets: {get: {operationId: listPets, parameters: [{name: page, in: query}, {name: from, in: query}]}}
";

#[test]
fn paging_is_shown_and_a_rule_states_or_forbids_it() {
    let folder = Folder::with(&[("api.yaml", LIST)]);
    assert!(folder.run(&["check", "api.yaml"]).stdout.contains("lists that page: 1 by page"));
    let rule = |paging| folder.write("wholeapi.toml", format!("[[rule]]\nmatch.id = 'list_pets'\npaging = {paging}"));

    rule("{kind = 'offset', param = 'from'}");
    let stated = json!({"id": "list_pets", "operation": "GET /pets", "kind": "offset", "param": "params.from"});
    assert_eq!(guesses(&folder)["paging"], json!([stated]));
    rule("false");
    assert_eq!(guesses(&folder)["paging"], json!([]));
    for (paging, fault) in [("{param = 'form'}", "names `form`"), ("{kind = 'token'}", "has no parameter")] {
        rule(paging);
        assert!(folder.run(&["check", "api.yaml"]).stderr.contains(fault), "{paging}");
    }
}

#[test]
fn a_route_cannot_name_a_host_or_start_with_a_variable() {
    let folder = Folder::with(&[("api.yaml", LIST)]);
    for path in ["https://example.test/a", "../{any}/a", "/a", "a/../b"] {
        folder.write("wholeapi.toml", format!("[[route]]\nname = 'a'\ndescription = 'A'\npath = '{path}'"));
        assert!(folder.run(&["check", "api.yaml"]).stderr.contains("is not a route's path"), "{path}");
    }
}
