//! What `describe_operation` answers: its size, its parts, and what survives folding.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::harness::{Api, Client, Server};

const LIMIT: usize = 16_000;

fn describe(client: &mut Client, id: &str, part: Option<&str>) -> String {
    client.tool("describe_operation", json!({"operation_id": id, "part": part})).ok().text
}

/// The strings under `key`, at any depth.
fn texts_under(key: &str, value: &Value) -> Vec<String> {
    let members = value.as_object().into_iter().flat_map(|members| members.values());
    let inner = members.chain(value.as_array().into_iter().flatten());
    let own = value[key].as_str().map(String::from);
    own.into_iter().chain(inner.flat_map(|inner| texts_under(key, inner))).collect()
}

/// An operation's own page, and then every part under it that is not yet `seen`.
fn pages(client: &mut Client, id: &str, seen: &mut HashSet<String>) -> Vec<String> {
    let mut pages = Vec::new();
    let mut unread = vec![None];
    while let Some(part) = unread.pop() {
        let text = describe(client, id, part.as_deref());
        let page = serde_json::from_str(&text).unwrap();
        assert!(text.len() <= LIMIT, "{id} {part:?} takes {}", text.len());
        assert_eq!(texts_under("$ref", &page), [""; 0], "{id} {part:?}");
        let parts = texts_under("part", &page).into_iter();
        unread.extend(parts.filter(|part| seen.insert(part.clone())).map(Some));
        pages.push(text);
    }
    pages
}

fn operation_ids(client: &mut Client) -> Vec<String> {
    let mut ids = Vec::new();
    loop {
        let found = client.tool("search_operations", json!({"limit": 100, "offset": ids.len()})).json();
        ids.extend(texts_under("operation_id", &found));
        if found["total"] == ids.len() {
            return ids;
        }
    }
}

/// `scripts/contracts.py` runs this on real documents.
#[test]
fn every_page_is_within_the_limit_and_every_part_opens() {
    let api = Api::start();
    let fixtures = std::env::var("WHOLEAPI_FIXTURES").unwrap_or("fixtures".into());
    let folders = std::fs::read_dir(fixtures).unwrap().map(|entry| entry.unwrap().path());
    for folder in folders.filter(|path| path.is_dir()) {
        let fixture = folder.file_name().unwrap().to_str().unwrap();
        let mut client = Server::new(fixture, &api).writing().args(&["--rate-limit", "off"]).connect();
        let (mut seen, mut sizes, mut largest) = (HashSet::new(), Vec::new(), 0);
        for id in operation_ids(&mut client) {
            let pages = pages(&mut client, &id, &mut seen);
            sizes.push(pages[0].len());
            largest = pages.iter().map(String::len).fold(largest, usize::max);
        }
        sizes.sort();
        let (operations, parts, median) = (sizes.len(), seen.len(), sizes[sizes.len() / 2]);
        println!("{fixture}: {operations} operations, {parts} parts, median {median}, largest {largest}");
    }
}

#[test]
fn a_wide_body_shows_what_is_required_first_and_the_rest_in_parts() {
    let mut client = Server::new("sprawl", &Api::start()).writing().connect();
    let pages = pages(&mut client, "file_survey", &mut HashSet::new());
    let first: Value = serde_json::from_str(&pages[0]).unwrap();
    let schema = &first["body"]["schema"];
    assert_eq!(schema["required"], json!(["verdict"]));
    assert_eq!(schema["properties"]["verdict"]["enum"], json!(["keep", "fell"]));
    for field in (0..60).map(|number| format!("\"f{number}\":")) {
        assert_eq!(pages.concat().matches(&field).count(), 1, "{field}");
    }
    assert!(pages.concat().contains("The answer is free text."));
}

#[test]
fn a_cycle_ends_in_a_part_and_a_response_is_outlined() {
    let mut client = Server::new("sprawl", &Api::start()).writing().connect();
    let mut seen = HashSet::new();
    let pages = ["plant_tree", "list_trees"].map(|id| pages(&mut client, id, &mut seen).join("\n"));
    crate::snapshot("contracts_of_a_cycle", &pages.join("\n\n"));
}

#[test]
fn a_part_opens_only_from_an_operation_that_leads_to_it() {
    let server = Server::new("sprawl", &Api::start());
    let mut seen = HashSet::new();
    pages(&mut server.clone().writing().connect(), "file_survey", &mut seen);
    assert!(!seen.is_empty());
    let mut reader = server.connect();
    for part in seen.into_iter().chain(["x".repeat(100_000)]) {
        let answer = reader.tool("describe_operation", json!({"operation_id": "list_trees", "part": part}));
        assert!(answer.refused("has no part").text.len() < 400);
    }
}

#[test]
fn a_large_body_is_outlined_and_its_optional_objects_stay_folded() {
    let text = describe(&mut Server::new("sprawl", &Api::start()).writing().connect(), "plan_season", None);
    let body = &serde_json::from_str::<Value>(&text).unwrap()["body"];
    assert!(text.len() < 7_000, "{text}");
    assert_eq!(body["schema"]["properties"]["survey"]["part"], "Survey");
    let outline = body["outline"].as_str().unwrap();
    assert!(outline.starts_with("{plan:{trees:[{height:number,") && outline.contains("f59:string"), "{outline}");
}

fn harbour(id: &str, options: &[&str]) -> Value {
    let mut client = Server::new("harbour", &Api::start()).args(options).connect();
    serde_json::from_str(&describe(&mut client, id, None)).unwrap()
}

const WRITING: [&str; 2] = ["--allow-write", "*"];

#[test]
fn each_id_names_the_operation_that_yields_it() {
    for (id, sources) in [
        ("get_boat_note", json!({"id": "list_boats", "note_id": "list_boat_notes"})),
        // A boat's notes are not a berth's.
        ("get_berth_note", json!({"name": "read_berths"})),
        ("moor", json!({"body.berth": "read_berths", "body.towing_boat_id": "list_boats"})),
        // A list comes before a write, and a crew's own boats are not those to add to it.
        ("assign_boat", json!({"id": "list_boat_crews", "body.boat_id": "list_boats"})),
        ("get_tide", json!(null)),
    ] {
        assert_eq!(harbour(id, &WRITING)["ids_from"], sources, "{id}");
    }
}

#[test]
fn no_id_comes_from_an_operation_that_the_caller_lacks() {
    let ids_from = |options: &[&str]| harbour("list_boat_notes", options)["ids_from"].take();
    assert_eq!(ids_from(&["--scopes", "other", "--allow-write", "*"]), json!({"id": "create_boat"}));
    assert_eq!(ids_from(&["--scopes", "other"]), json!(null));
}

#[test]
fn a_body_has_its_example_where_the_schema_says_little() {
    let examples = ["create_boat", "charge", "moor"].map(|id| harbour(id, &WRITING)["body"]["example"].take());
    assert_eq!(examples, [json!({"hull": "H-12"}), json!({"terms": {"months": 12}}), json!(null)]);
}

#[test]
fn xml_names_are_shown_for_xml_alone() {
    let page = harbour("apply_for_permit", &WRITING);
    assert!(!page["body"].to_string().contains("SerialNo"), "{page}");
    let xml = &page["other_bodies"][0];
    assert_eq!(xml["root_element"], "Permit");
    let serial = &xml["schema"]["subtypes"][0]["properties"]["serial"];
    assert_eq!(serial["xml"], json!({"name": "SerialNo", "attribute": true}));
}
