//! What real documents do, and what OpenAPI 3.2 adds, as it comes out on the wire.

use serde_json::{Value, json};

use crate::harness::{Api, Client, Reply, Server};

fn connect(fixture: &str) -> (Api, Client) {
    let api = Api::start();
    let client = Server::new(fixture, &api).writing().connect();
    (api, client)
}

fn call(id: &str, params: Value) -> Value {
    json!({"operation_id": id, "params": params})
}

#[test]
fn every_kind_of_path_key_gives_the_request_that_it_means() {
    let (api, mut client) = connect("sloppy");
    #[rustfmt::skip]
    let cases = [
        ("describe_disks", json!({"Action": "DescribeDisks"}), "/", "Action=DescribeDisks"),
        ("versioning", json!({"bucket": "b", "page": 2}), "/buckets/b", "versioning&format=json&page=2"),
        ("weather", json!({"city": "Oslo"}), "/weather", "city=Oslo"),
        ("call", json!({"sid": "a/b"}), "/calls/a%2Fb.json", ""),
        ("keys", json!({"user": "ana"}), "/users/ana/keys", ""),
        ("stats", json!({}), "/reports", "comp=stats"),
        ("twice", json!({"id": "a", "query.id": "7"}), "/things/a", "id=7"),
    ];
    for (id, params, path, query) in cases {
        client.call(call(id, params)).ok();
        let request = api.take();
        assert_eq!((&*request.path, &*request.query), (path, query));
    }
}

#[test]
fn a_path_value_may_span_segments_but_never_climb() {
    let (api, mut client) = connect("sloppy");
    for (id, folder) in [("marked", "files"), ("expanded", "blobs"), ("configured", "trees")] {
        client.call(call(id, json!({id: "a/b c?.md"}))).ok();
        assert_eq!(api.take().path, format!("/{folder}/a/b%20c%3F.md"));
        for value in ["a/../b", "a//b", "/a"] {
            client.call(call(id, json!({id: value}))).refused("is part of the path");
        }
    }
    assert!(api.requests().is_empty());
}

#[test]
fn a_patch_is_a_merge_patch_unless_the_call_chooses_another() {
    let (api, mut client) = connect("sloppy");
    let operations = json!([{"op": "remove", "path": "/a"}]);
    for (chosen, body) in [
        (None, json!({"a": null})),
        (Some("application/json-patch+json"), operations),
        (Some("application/apply-patch+yaml"), json!({"a": 1})),
    ] {
        let params = json!({"id": "a", "Content-Type": chosen});
        client.call(json!({"operation_id": "patch", "params": params, "body": body})).ok();
        let request = api.take();
        assert_eq!(request.header("content-type"), chosen.or(Some("application/merge-patch+json")));
        assert_eq!(request.json(), body);
    }
}

#[test]
fn config_pins_an_id_and_switches_off_a_wrong_schema() {
    let (api, mut client) = connect("sloppy");
    let body = json!({"count": 3, "undeclared": true});
    client.call(json!({"operation_id": "thing_replace", "params": {"id": "a"}, "body": body})).ok();
    assert_eq!(api.take().json(), body);
}

#[test]
fn html_is_shown_as_text() {
    let (_api, mut client) = connect("sloppy");
    let contract = client.tool("describe_operation", json!({"operation_id": "keys"})).json();
    assert_eq!(contract["summary"], "Lists a user's keys & tokens, as `<key>`.");
}

#[test]
fn a_failure_that_answers_200_is_an_error_and_is_not_remembered() {
    let api = Api::answering(|_| Reply::json(200, r#"{"ok":false,"error":"not_in_channel"}"#));
    let mut client = Server::new("sloppy", &api).writing().token("the-key").connect();
    for _ in 0..2 {
        let post = json!({"operation_id": "post", "body": {"text": "hi"}});
        client.call(post).refused("not_in_channel");
        assert_eq!(api.take().text(), "token=the-key&text=hi");
    }
}

#[test]
fn query_reads_and_an_additional_operation_writes() {
    let api = Api::start();
    let server = Server::new("openapi32", &api);
    let mut reader = server.connect();
    reader.call(json!({"operation_id": "query", "body": {"year": 1999}})).ok();
    let request = api.take();
    assert_eq!((&*request.method, request.json()), ("QUERY", json!({"year": 1999})));

    reader.call(call("copy", json!({}))).refused("Unknown operation");
    server.writing().connect().call(call("copy", json!({}))).ok();
    assert_eq!(api.take().method, "COPY");
}

#[test]
fn a_querystring_parameter_is_the_whole_query() {
    let (api, mut client) = connect("openapi32");
    let filter = json!({"filter": {"title": "A&B", "year": 1999}});
    client.call(call("form", filter)).ok();
    assert_eq!(api.take().query, "title=A%26B&year=1999");
    client.call(call("json", json!({"filter": {"year": 1}}))).ok();
    assert_eq!(api.take().query, "%7B%22year%22%3A1%7D");
}

#[test]
fn a_tag_passes_its_operations_up_and_its_markers_down() {
    let (_api, mut client) = connect("openapi32");
    let found = client.tool("search_operations", json!({"tag": "Shelves"})).json();
    assert_eq!(found["operations"][0]["operation_id"], "query");
    client.call(call("wages", json!({}))).refused("Unknown operation");
}
