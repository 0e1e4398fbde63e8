//! Every kind of paging, through `next_page`, `pages` and a script's `items`.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::harness::{Answer, Api, Client, Reply, Request, Server};

const ROWS: usize = 5;
/// Each operation, with the place of its list and the kind that its document shows.
const KINDS: [(&str, &str, Option<&str>); 12] = [
    ("github", "", Some("link")),
    ("stripe", "data", Some("last_id")),
    ("stripe_search", "data", Some("token")),
    ("slack", "members", Some("token")),
    ("kubernetes", "items", Some("token")),
    ("digitalocean", "droplets", Some("address")),
    ("google", "files", Some("token")),
    ("odata", "value", None),
    ("drf", "results", Some("address")),
    ("prefect", "", Some("offset")),
    ("numbered", "rows", Some("page")),
    ("stated", "rows", Some("token")),
];

fn query(request: &Request) -> HashMap<String, String> {
    let decoded = |text: &str| text.replace("%24", "$").replace("%2F", "/").replace("%3D", "=");
    let pairs = request.query.split('&').filter_map(|pair| pair.split_once('='));
    pairs.map(|(name, value)| (decoded(name), decoded(value))).collect()
}

fn rows(range: std::ops::Range<usize>) -> Value {
    range.map(|at| json!({"id": format!("r{at}"), "kind": "row"})).collect()
}

/// Five rows, two to a page.
fn paging(request: &Request) -> Reply {
    let (query, host) = (query(request), &request.headers["host"]);
    let after =
        |name: &str, prefix| query.get(name).map(|it| it.strip_prefix(prefix).unwrap().parse::<usize>().unwrap());
    let tokens = ["cursor", "continue", "pageToken", "$skiptoken", "from"];
    let start = match &*request.path {
        "/stripe" => after("starting_after", "r").map(|last| last + 1),
        "/stripe/search" => after("page", "/t="),
        "/prefect/filter" => request.json()["offset"].as_u64().map(|offset| offset as usize),
        _ => tokens.iter().find_map(|name| after(name, "/t=")).or(after("page", "").map(|page| (page - 1) * 2)),
    };
    let start = start.unwrap_or(0);
    let (rows, more) = (rows(start..ROWS.min(start + 2)), start + 2 < ROWS);
    let (token, page) = (more.then(|| format!("/t={}", start + 2)), more.then_some(start / 2 + 2));
    let mut body = match &*request.path {
        "/repos/app/github" => {
            let link =
                page.map(|page| format!("<http://{host}/repositories/7/github?page={page}&after=x>; rel=\"next\""));
            return Reply::json(200, rows).header("link", &link.unwrap_or("<?page=1>; rel=\"first\"".into()));
        }
        "/stripe" => json!({"data": rows, "has_more": more, "url": "/stripe"}),
        "/stripe/search" => json!({"data": rows, "has_more": more, "next_page": token}),
        "/slack" => json!({"members": rows, "response_metadata": {"next_cursor": token.unwrap_or_default()}}),
        "/kubernetes" => json!({"metadata": {"continue": token.unwrap_or_default()}, "items": rows}),
        "/digitalocean" => {
            let next =
                page.map(|page| json!({"pages": {"next": format!("https://lists.test/digitalocean?page={page}")}}));
            json!({"droplets": rows, "links": next.unwrap_or(json!({})), "meta": {"total": ROWS}})
        }
        "/google" => json!({"unreachable": ["moon"], "files": rows, "nextPageToken": token}),
        "/odata" => {
            json!({"value": rows, "@odata.nextLink": token.map(|it| format!("http://{host}/odata?$skiptoken={it}"))})
        }
        "/drf/" => {
            json!({"count": ROWS, "next": page.map(|it| format!("http://{host}/drf/?page={it}")), "results": rows})
        }
        "/numbered" => json!({"rows": rows, "total_count": ROWS}),
        "/stated" => json!({"data": [{}], "rows": rows, "meta": {"resume": token, "next_token": "other"}}),
        _ => rows,
    };
    if matches!(&*request.path, "/google" | "/odata") {
        body.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    }
    Reply::json(200, body)
}

fn first_call(id: &str) -> Value {
    match id {
        "github" => json!({"operation_id": id, "params": {"name": "app"}}),
        "prefect" => json!({"operation_id": id, "body": {"sort": "name", "limit": 2}}),
        _ => json!({"operation_id": id}),
    }
}

fn with(mut call: Value, more: &Value) -> Value {
    call.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    call.as_object_mut().unwrap().shift_remove("note");
    call
}

fn id_field(list: &str) -> Value {
    json!({"fields": [format!("{list}.id").trim_start_matches('.')]})
}

fn ids(answer: &Answer, list: &str) -> Vec<Value> {
    let body = answer.clone().json();
    let rows = if list.is_empty() { &body } else { &body[list] };
    rows.as_array().unwrap().iter().map(|row| row["id"].clone()).collect()
}

fn all_ids() -> Vec<Value> {
    (0..ROWS).map(|at| format!("r{at}").into()).collect()
}

fn pages(client: &mut Client, id: &str, pages: usize) -> Answer {
    client.call(with(first_call(id), &json!({"pages": pages})))
}

fn always(body: &'static str) -> Api {
    Api::answering(move |_| Reply::json(200, body))
}

#[test]
fn next_page_leads_through_every_kind_whatever_fields_keeps() {
    let api = Api::answering(paging);
    let mut client = Server::new("lists", &api).connect();
    for (id, list, _) in KINDS {
        let (first, mut next, mut found) = (with(first_call(id), &id_field(list)), json!({}), Vec::new());
        for _ in 0..3 {
            assert!(next.is_object(), "{id} ended early");
            let answer = client.call(with(first.clone(), &next));
            found.extend(ids(&answer, list));
            assert!(answer.notice["page_error"].is_null(), "{id}: {answer:?}");
            next = answer.notice["next_page"].clone();
        }
        assert_eq!((found, next), (all_ids(), Value::Null), "{id}");
    }
}

#[test]
fn pages_reads_every_kind_as_one_and_says_what_remains() {
    let api = Api::answering(paging);
    let mut client = Server::new("lists", &api).connect();
    for (id, list, _) in KINDS {
        let whole = pages(&mut client, id, 100);
        assert_eq!((ids(&whole, list), &whole.notice["pages"]), (all_ids(), &json!(3)), "{id}");
        assert!(whole.notice["next_page"].is_null(), "{id}");

        let start = client.call(with(with(first_call(id), &id_field(list)), &json!({"pages": 2})));
        let rest = client.call(with(first_call(id), &start.notice["next_page"]));
        assert_eq!([ids(&start, list), ids(&rest, list)].concat(), all_ids(), "{id}");
        assert!(!start.text.contains("kind"));
    }
}

#[test]
fn a_script_gets_the_items_of_every_kind() {
    let api = Api::answering(paging);
    let mut client = Server::new("lists", &api).args(&["--scripts"]).connect();
    let mut items = |id: &str, more: Value| {
        let given = with(first_call(id), &more);
        let code =
            format!("const ids = []; for await (const row of items({id:?}, {given})) ids.push(row.id); return ids");
        client.tool("run_script", json!({"code": code}))
    };
    for (id, list, _) in KINDS {
        assert_eq!(items(id, json!({})).json(), json!(all_ids()), "{id}");
        assert_eq!(items(id, id_field(list)).json(), json!(all_ids()), "{id}");
    }
    items("drf", json!({"fields": ["id"]})).refused("`results.id`");
}

#[test]
fn describe_says_how_an_operation_pages() {
    let mut client = Server::new("lists", &Api::start()).connect();
    let mut paging = |id: &str| client.tool("describe_operation", json!({"operation_id": id})).json()["paging"].take();
    for (id, _, kind) in KINDS {
        assert_eq!(paging(id)["kind"], json!(kind), "{id}");
    }
    let facts = json!({"kind": "token", "param": "params.continue", "size": "params.limit", "items": "items", "next": "metadata.continue"});
    assert_eq!([paging("kubernetes"), paging("forbidden"), paging("thing")], [facts, Value::Null, Value::Null]);
}

#[test]
fn joined_pages_keep_their_bytes_past_empty_ones() {
    let api = Api::answering(|request| {
        let page = match query(request).get("pageToken").map(String::as_str) {
            None => r#"{"nextPageToken":"a"}"#,
            Some("a") => r#"{ "files": [ {"n":1.50} ], "nextPageToken": "b" }"#,
            Some("b") => r#"{"files":[],"nextPageToken":"c"}"#,
            _ => r#"{"files":[{"n":9007199254740993}, "\u00e9"]}"#,
        };
        Reply::json(200, page)
    });
    let answer = pages(&mut Server::new("lists", &api).connect(), "google", 9).ok();
    assert_eq!(answer.text, r#"{ "files": [ {"n":1.50},{"n":9007199254740993}, "\u00e9" ], "nextPageToken": "b" }"#);
    assert_eq!(answer.notice, json!({"pages": 4}));
}

#[test]
fn only_the_undeclared_parameters_that_the_api_gave_this_caller_pass() {
    let api = Api::answering(paging);
    let server = Server::new("lists", &api);
    let next = server.clone().token("the-first-one").connect().call(first_call("odata")).notice["next_page"].take();
    assert_eq!(next, json!({"params": {"$skiptoken": "/t=2"}}));

    server.clone().token("another-one").connect().call(with(first_call("odata"), &next)).refused("is not declared");
    let mut client = server.token("the-first-one").connect();
    client.call(with(first_call("slack"), &next)).refused("is not declared");
    for params in [json!({"$skiptoken": "/t=3"}), json!({"$skiptoken": "/t=2", "sudo": "ana"})] {
        client.call(json!({"operation_id": "odata", "params": params})).refused("is not declared");
    }
    assert_eq!(api.requests().len(), 1);
    assert_eq!(ids(&client.call(with(first_call("odata"), &next)), "value"), ["r2", "r3"]);
}

#[test]
fn an_address_that_leaves_the_origin_or_the_route_is_not_followed() {
    let other = Api::start();
    for next in [format!("{}/drf/?page=2", other.url), "/admin/?page=2".into(), "/admin/drf/?page=2".into()] {
        let api = Api::answering(move |_| Reply::json(200, json!({"results": [1], "next": next})));
        let mut client = Server::new("lists", &api).connect();
        let notice = client.call(first_call("drf")).ok().notice;
        assert!(notice["next_page"].is_null() && notice["page_error"].is_string(), "{notice}");
        pages(&mut client, "drf", 5).refused("leaves this operation's origin or route");
        assert_eq!((api.requests().len(), other.requests().len()), (2, 0));
    }
}

#[test]
fn loops_and_dead_ends_are_errors() {
    let circle = Api::answering(|request| {
        let next = if request.query == "cursor=a" { "b" } else { "a" };
        Reply::json(200, json!({"members": [request.query], "next_cursor": next}))
    });
    let cases = [
        (circle, "slack", "loop"),
        (always(r#"{"results":[1],"next":"/drf/"}"#), "drf", "loop"),
        (always("[1,2]"), "numbered", "same"),
        (always(r#"{"value":[1],"has_more":true}"#), "odata", "there is more"),
        (always(r#"{"cats":[{}],"dogs":[{}],"next_cursor":"a"}"#), "slack", "no one list"),
    ];
    for (api, id, words) in cases {
        let mut client = Server::new("lists", &api).args(&["--scripts"]).connect();
        pages(&mut client, id, 100).refused(words);
        let code = format!("await call({id:?}); for await (const row of items({id:?}));");
        let script = client.tool("run_script", json!({"code": code}));
        script.refused(words.trim_start_matches("no "));
        assert!(api.requests().len() <= 8);
    }
}

#[test]
fn a_page_that_fails_says_how_far_it_got() {
    let api =
        Api::answering(|request| if request.query == "page=3" { Reply::json(500, "boom") } else { paging(request) });
    let answer = pages(&mut Server::new("lists", &api).connect(), "drf", 5);
    let answer = answer.refused("Page 3 failed, after 2 pages with 4 items").refused("answered 500: boom");
    assert_eq!(answer.notice, json!({"pages": 2, "next_page": {"params": {"page": 3}}}));
}

#[test]
fn a_cap_or_an_unknown_size_loses_no_item() {
    let api = Api::answering(|request| {
        let body = request.json();
        let start = body["offset"].as_u64().unwrap_or(0) as usize;
        Reply::json(200, rows(start..120.min(start + 50)))
    });
    let mut client = Server::new("lists", &api).connect();
    for body in [json!({"limit": 80}), json!({})] {
        assert_eq!(client.call(json!({"operation_id": "prefect", "body": body, "pages": 9})).json(), rows(0..120));
    }
}

#[test]
fn a_total_that_counts_only_its_page_loses_no_item() {
    let api = Api::answering(|request| {
        let start = query(request).get("page").map_or(0, |page| page.parse::<usize>().unwrap() * 2 - 2);
        let end = ROWS.min(start + 2);
        Reply::json(200, rows(start..end)).header("x-total-count", &(end - start).to_string())
    });
    assert_eq!(pages(&mut Server::new("lists", &api).connect(), "numbered", 9).json(), rows(0..ROWS));
}

#[test]
fn a_list_that_is_read_backwards_goes_on_backwards() {
    let api = always(r#"{"data":[{"id":"r2"},{"id":"r3"}],"has_more":true}"#);
    let answer =
        Server::new("lists", &api).connect().call(json!({"operation_id": "stripe", "params": {"ending_before": "r4"}}));
    assert_eq!(answer.notice["next_page"], json!({"params": {"ending_before": "r2"}}));
}

#[test]
fn what_is_no_list_has_no_pages() {
    let api = always(r#"{"id":"a","parts":[1,2],"next":"/thing?page=2","has_more":true}"#);
    let mut client = Server::new("lists", &api).writing().connect();
    for id in ["thing", "forbidden"] {
        assert_eq!(client.call(first_call(id)).ok().notice, Value::Null);
        assert_eq!(pages(&mut client, id, 3).ok().notice, json!({"pages": 1}));
    }
    pages(&mut client, "create", 2).refused("is for reads");
    pages(&mut client, "drf", 101).refused("from 1 to 100");
    assert_eq!(api.requests().len(), 4);
}

#[test]
fn ids_are_followed_where_the_api_never_says_that_there_is_more() {
    let api = Api::answering(|request| {
        let start = query(request).get("starting_after").map_or(0, |last| last[1..].parse::<usize>().unwrap() + 1);
        Reply::json(200, rows(start..ROWS.min(start + 2)))
    });
    let mut client = Server::new("lists", &api).connect();
    let first = client.call(json!({"operation_id": "jobs", "params": {"limit": 2}})).ok();
    assert_eq!(first.notice["next_page"]["params"]["starting_after"], "r1");
    assert_eq!(client.call(json!({"operation_id": "jobs", "pages": 10})).json(), rows(0..ROWS));
}

#[test]
fn all_pages_are_read_whatever_the_apis_cap() {
    let api = Api::answering(|request| {
        let start = query(request).get("page").map_or(0, |page| (page.parse::<usize>().unwrap() - 1) * 15);
        Reply::json(200, json!({"rows": rows(start..40.min(start + 15))}))
    });
    let call = json!({"operation_id": "numbered", "params": {"per_page": 100}, "pages": 9});
    assert_eq!(Server::new("lists", &api).connect().call(call).json()["rows"], rows(0..40));
}
