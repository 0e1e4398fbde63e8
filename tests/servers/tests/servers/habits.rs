//! Requests to APIs whose documents say less than the standard would, or say it otherwise.

use serde_json::{Value, json};

use crate::harness::{Api, Client, Reply, Server};

fn connect() -> (Api, Client) {
    let api = Api::start();
    let client = Server::new("habits", &api).writing().connect();
    (api, client)
}

fn list(params: Value) -> Value {
    json!({"operation_id": "list_people", "params": params})
}

fn write(id: &str, body: Value) -> Value {
    json!({"operation_id": id, "body": body})
}

#[test]
fn a_read_takes_empty_filters_and_json_as_text() {
    let (api, mut client) = connect();
    client.call(list(json!({"criteria": {}}))).ok();
    assert_eq!(api.take().query, "");
    client.call(list(json!({"criteria": {"size": 5.0}, "where": r#"{"a":1}"#}))).ok();
    assert_eq!(api.take().query, "size=5&where=%7B%22a%22%3A1%7D");
}

#[test]
fn a_required_content_type_can_be_sent_without_a_body() {
    let (api, mut client) = connect();
    client.call(list(json!({"criteria": {}, "Content-Type": "application/json"}))).ok();
    assert_eq!(api.take().header("content-type"), Some("application/json"));
}

#[test]
fn the_next_page_keeps_the_members_of_an_object() {
    let api =
        Api::answering(|_| Reply::json(200, "[]").header("link", "<?status=open&sort=id&size=9&page=2>; rel=next"));
    let answer =
        Server::new("habits", &api).connect().call(list(json!({"criteria": {"status": "open", "sort": ["id"]}})));
    let params = json!({"criteria": {"status": "open", "sort": ["id"], "size": 9}, "page": 2});
    assert_eq!(answer.notice["next_page"], json!({"params": params}));
}

#[test]
fn a_form_drops_no_field_and_clears_none_unasked() {
    let (api, mut client) = connect();
    client.call(write("add_person", json!({"tags": []}))).refused("body.tags: is empty");
    client.call(write("add_person", json!({"metadata": {}}))).refused("body.metadata: has an empty object");
    client.call(write("put_profile", json!({"tags": [], "avatar": "a"}))).refused("body.tags: is empty");
    client.call(write("add_person", json!({"metadata": ""}))).ok();
    assert_eq!(api.take().text(), "metadata=");
}

#[test]
fn json_is_preferred_unless_there_is_a_file() {
    let (api, mut client) = connect();
    let body = json!({"name": null, "tags": [], "avatar": null});
    client.call(write("put_profile", body.to_string().into())).ok();
    assert_eq!(api.take().json(), body);
    client.call(write("put_profile", json!({"avatar": {"text": "me"}}))).ok();
    assert!(api.take().text().contains(r#"filename="avatar""#));
}

#[test]
fn a_json_patch_is_a_list_whatever_its_schema() {
    let (api, mut client) = connect();
    let patch = json!([{"op": "remove", "path": "/name"}]);
    client.call(write("patch_profile", patch.clone())).ok();
    assert_eq!(api.take().json(), patch);
}

#[test]
fn a_file_is_a_file_where_the_document_hardly_says_so() {
    let (api, mut client) = connect();
    for (id, field) in
        [("upload", "file"), ("upload", "icon"), ("upload", "more"), ("attach", "file"), ("attach", "doc")]
    {
        client.call(write(id, json!({field: {"base64": "aGk=", "filename": "a.txt"}}))).ok();
        let part = format!("name=\"{field}\"; filename=\"a.txt\"\r\nContent-Type: text/plain\r\n\r\nhi\r\n");
        assert!(api.take().text().contains(&part), "{id} {field}");
    }
    client
        .call(write(
            "upload",
            json!({"files": "https://a.test", "icon": {"text": "a"}, "note": {"text": "a", "filename": "b"}}),
        ))
        .ok();
    assert!(!api.take().text().contains("filename="));
}

#[test]
fn a_value_of_several_segments_reaches_no_sensitive_route() {
    let (api, mut client) = connect();
    let long = "a/".repeat(40_000) + "a";
    let mut get = |key| client.call(json!({"operation_id": "get_value", "params": {"key": key}}));
    for key in ["shelves/1", "private/a", "private/a/b", "Private/a/b/c", "a:reveal", "a/b/c:reveal"] {
        get(key).refused("Unknown operation");
    }
    get(&long).refused("65000 bytes");
    get("shelves/1/top").ok();
    api.take();
    get("privately/a/private/b:c").ok();
    assert_eq!(api.take().path, "/kv/privately/a/private/b%3Ac");
}

#[test]
fn a_header_that_the_server_sets_need_not_fit_the_document() {
    let api = Api::start();
    let mut client = Server::new("habits", &api).args(&["--header", "Api-Version=new"]).connect();
    client.call(json!({"operation_id": "get_version", "params": {"Api-Version": "old"}})).refused("Leave it out");
    client.call(json!({"operation_id": "get_version"})).ok();
    assert_eq!(api.take().header("api-version"), Some("new"));
}

#[test]
fn an_idempotency_key_is_no_longer_than_the_document_allows() {
    let api = Api::start();
    let mut client = Server::new("producers", &api).writing().connect();
    let keys = ["a", "b"].map(|key| {
        client.call(json!({"operation_id": "pay", "idempotency_key": key})).ok();
        api.take().headers["idempotency-key"].clone()
    });
    assert!(keys[0] != keys[1] && keys.iter().all(|key| key.len() == 25), "{keys:?}");
}

#[test]
fn unchecked_names_one_operation_and_grants_nothing() {
    let server = Server::new("producers", &Api::start());
    let mut client = server.clone().args(&["--unchecked", "wrong_delete"]).connect();
    client.call(json!({"operation_id": "wrong_delete", "params": {"id": "a"}})).refused("Unknown operation");
    client.call(json!({"operation_id": "wrong_get", "params": {"id": "a", "version": 2}})).refused("params.version");
    let mut reader = server.clone().args(&["--unchecked", "wrong_get"]).connect();
    let mut notice = |id| reader.tool("describe_operation", json!({"operation_id": id})).ok().notice;
    assert!(notice("wrong_get")["unchecked"].is_string() && notice("file_get").is_null());
    let complaint = server.run(&["--unchecked", "wrong_gte", "search"]).stderr;
    assert!(String::from_utf8_lossy(&complaint).contains("Did you mean `wrong_get`?"));
}
