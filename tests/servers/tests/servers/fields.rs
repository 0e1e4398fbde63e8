//! `fields` keeps parts of an answer, untouched.

use serde_json::{Value, json};

use crate::harness::{Answer, Api, Reply, Server};

fn narrowed(status: u16, body: &'static str, fields: Value) -> Answer {
    let api = Api::answering(move |_| Reply::json(status, body));
    let mut client = Server::new("answers", &api).connect();
    client.call(json!({"operation_id": "items_list", "fields": fields}))
}

#[test]
fn values_keep_their_spelling_and_order() {
    let body = r#"{"z": 0, "items": [
        {"id": 9007199254740993123, "price": 1.50, "x": 1, "user": {"name": "Jos\u00e9", "age": 3}},
        {"id": 1E2, "user": null, "tags": [ 1, 2 ]}], "total": 2}"#;
    let fields = json!(["total", "items.user.name", "items.id", "items.price", "items.tags"]);
    let answer = narrowed(200, body, fields).ok();
    assert_eq!(
        answer.text,
        r#"{"items":[{"id":9007199254740993123,"price":1.50,"user":{"name":"Jos\u00e9"}},{"id":1E2,"user":null,"tags":[ 1, 2 ]}],"total":2}"#
    );
    assert_eq!(answer.notice, Value::Null);
}

#[test]
fn paths_are_read_in_every_usual_spelling() {
    for (body, fields, kept) in [
        (r#"[[{"a":1,"b":2}]]"#, json!("a"), r#"[[{"a":1}]]"#),
        (r#"[{"a":1,"b":2}]"#, json!(["[].a", ""]), r#"[{"a":1}]"#),
        (r#"{"l":[{"a":1,"b":2}]}"#, json!(["$.l[*].b"]), r#"{"l":[{"b":2}]}"#),
        (r#"{"@o.next":1,"@o":2}"#, json!(["@o.next"]), r#"{"@o.next":1,"@o":2}"#),
        (r#"{"a.b":{"c":1,"d":2},"ab":3}"#, json!(["a.b.c"]), r#"{"a.b":{"c":1}}"#),
        (r#"{"a[]":1,"b":2}"#, json!(["a[]"]), r#"{"a[]":1}"#),
        (r#"{"\u00f1":1,"n":2}"#, json!(["ñ"]), r#"{"\u00f1":1}"#),
        (r#"{"x":{"a":1,"b":2},"y":{"a":3}}"#, json!(["*.a"]), r#"{"x":{"a":1},"y":{"a":3}}"#),
        (r#"{"a":{"b":1,"c":2},"d":3}"#, json!(["a.b", "a"]), r#"{"a":{"b":1,"c":2}}"#),
        ("{\"a\":1,\"b\":2}\n{\"a\":3}\n", json!(["a"]), "{\"a\":1}\n{\"a\":3}"),
    ] {
        let answer = narrowed(200, body, fields).ok();
        assert_eq!((answer.text.as_str(), answer.notice), (kept, Value::Null));
    }
}

#[test]
fn a_path_that_matches_nothing_is_reported_with_those_that_would() {
    let answer = narrowed(200, r#"{"data":[{"id":10},{"id":20}],"n":2}"#, json!(["id", "n"])).ok();
    assert_eq!(answer.text, r#"{"n":2}"#);
    let unmatched = &answer.notice["unmatched_fields"];
    assert_eq!(unmatched["paths"], json!(["id"]));
    assert_eq!(
        unmatched["outline"],
        json!({"items_by_list": {"data": 2}, "bytes_by_field": {"data": 21, "n": 1, "data.id": 4}})
    );
}

#[test]
fn what_is_not_json_comes_whole_with_a_notice() {
    for body in ["id,name\n1,a", r#"{"id": 1, "name""#, "42", " "] {
        let answer = narrowed(200, body, json!(["id"])).ok();
        assert_eq!(answer.text, body);
        assert!(answer.notice["fields_ignored"].is_string(), "{answer:?}");
    }
}

#[test]
fn an_error_comes_whole() {
    narrowed(422, r#"{"message":"no"}"#, json!(["id"])).refused(r#"answered 422: {"message":"no"}"#);
}

#[test]
fn deep_nesting_is_survived() {
    let body: &str = format!("{}{}", "[".repeat(15_000), "]".repeat(15_000)).leak();
    assert_eq!(narrowed(200, body, json!(["id"])).ok().text, body);
}

#[test]
fn faulty_fields_are_refused_before_sending() {
    let api = Api::start();
    let mut client = Server::new("answers", &api).connect();
    for (fields, words) in
        [(json!([1]), "fields: must be a list of strings"), (json!(vec!["id"; 201]), "200 paths at most")]
    {
        let call = json!({"operation_id": "items_list", "fields": fields});
        client.call(call).refused(words);
    }
    assert!(api.requests().is_empty());
}
