//! What a query may say: nothing that is dropped, undeclared, or another operation's.

use serde_json::{Value, json};

use crate::harness::{Api, Server};

fn call(id: &str, params: Value) -> Value {
    json!({"operation_id": id, "params": params})
}

#[test]
fn no_query_selects_a_hidden_operation_or_turns_a_read_into_a_write() {
    let api = Api::start();
    let mut client = Server::new("queries", &api).writing().connect();
    for op in ["admin", "ADMIN", "wipe"] {
        client.call(call("run", json!({"op": op}))).refused("lead to another route");
    }
    assert!(api.requests().is_empty());
    client.call(call("run", json!({"op": "list"}))).ok();
    client.call(call("wipe", json!({"op": "wipe"}))).ok();
}

#[test]
fn members_are_declared_and_a_write_loses_no_list() {
    let api = Api::start();
    let mut client = Server::new("queries", &api).writing().connect();
    client
        .call(call("run", json!({"filter": {"stat": "open"}})))
        .refused("params.filter.stat: is not declared. Did you mean `state`?");
    client.call(call("run", json!({"more": {"ids": "x"}}))).refused("a parameter of its own");
    client.call(call("remove", json!({"ids": []}))).refused("params.ids: is empty");
    client.call(call("run", json!({"ids": null, "grid": [[1, 2], [3]]}))).ok();
    assert_eq!(api.take().query, "grid=1%2C2%7C3");
}

#[test]
fn a_filter_that_says_nothing_is_refused() {
    let api = Api::start();
    let mut client = Server::new("queries", &api).writing().connect();
    for (id, params, words) in [
        ("remove", json!({"ids": null}), "params.ids: has no value"),
        ("remove", json!({"more": {"owner": null, "state": "lost"}}), "params.more: holds a null"),
        ("remove", json!({"more": {"owners": [], "state": "lost"}}), "params.more: holds an empty list"),
        ("run", json!({"ids": []}), "params.ids: is empty"),
        ("run", json!({"ids": "[]"}), "params.ids: is empty"),
        ("run", json!({"grid": []}), "params.grid: is empty"),
        ("run", json!({"more": {"owners": []}}), "params.more: holds an empty list"),
    ] {
        client.call(call(id, params)).refused(words).refused("leave it out if that is meant");
    }
    let mut typed = Server::new("queries", &api).writing().args(&["--tools", "each"]).connect();
    for nothing in [json!(null), json!("")] {
        typed.tool("remove", json!({"ids": nothing})).refused("ids: has no value");
    }
    assert!(api.requests().is_empty());
    client.call(call("remove", json!({}))).ok();
}

#[test]
fn a_text_body_is_written_in_its_charset() {
    let api = Api::start();
    let mut client = Server::new("queries", &api).writing().connect();
    client.call(json!({"operation_id": "put", "body": "漢"})).refused("charset");
    client.call(json!({"operation_id": "put", "body": "é"})).ok();
    assert_eq!(api.take().body, [0xe9]);
}
