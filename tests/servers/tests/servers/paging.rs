//! Paging and rate-limit headers, and the `params` of the next page.

use serde_json::{Value, json};

use crate::harness::{Api, Reply, Server};

fn notice(operation_id: &str, params: Value, headers: &[(&'static str, &'static str)]) -> Value {
    let headers = headers.to_vec();
    let api = Api::answering(move |_| {
        let add = |reply: Reply, (name, value): &(&str, &str)| reply.header(name, value);
        headers.iter().fold(Reply::json(200, "[]"), add)
    });
    let mut client = Server::new("answers", &api).token("the-secret").connect();
    let call = json!({"operation_id": operation_id, "params": params});
    client.call(call).ok().notice
}

fn next_page(params: Value, link: &'static str) -> Value {
    notice("items_list", params, &[("link", link)])["next_page"].take()
}

#[test]
fn only_useful_headers_are_shown() {
    let noise = [("etag", "1"), ("server", "a"), ("set-cookie", "page=1"), ("accept-ranges", "bytes")];
    assert_eq!(notice("items_list", json!({}), &noise), Value::Null);

    let useful = [
        ("x-total-count", "7"),
        ("x-next-page", "2"),
        ("content-range", "items 0-1/7"),
        ("x-ms-continuation", "abc"),
        ("x-ratelimit-remaining", "9"),
        ("x-rate-limit-reset", "60"),
        ("ratelimit", "r=9"),
        ("nextpagetoken", "abc"),
        ("cb-after", "abc"),
    ];
    let headers = Value::from_iter(useful);
    let next_page = json!({"params": {"page": 2}});
    assert_eq!(notice("items_list", json!({}), &useful), json!({"headers": headers, "next_page": next_page}));
}

#[test]
fn an_etag_is_shown_where_it_can_be_sent_back() {
    let shown = notice("page_get", json!({"book": "a", "number": 1}), &[("etag", "\"7\"")]);
    assert_eq!(shown["headers"], json!({"etag": "\"7\""}));
}

#[test]
fn the_next_link_becomes_typed_params() {
    let link = r#"</items?page=1>; rel="prev", <http://api.test/items?page=3&state=a%26b+c&label=x,y&label=z&ids=1,2&window%5Boffset%5D=40>; title="more"; rel="next last""#;
    assert_eq!(
        next_page(json!({"page": 2, "X-Tenant": "t"}), link),
        json!({"params": {
            "page": 3, "X-Tenant": "t", "state": "a&b c", "label": ["x,y", "z"], "ids": [1, 2], "window": {"offset": 40},
        }})
    );
}

#[test]
fn the_link_replaces_the_query() {
    let next = next_page(json!({"state": "open"}), "<?page=2>; REL=next");
    assert_eq!(next, json!({"params": {"page": 2}}));
}

#[test]
fn path_values_follow_the_link_only_along_the_same_route() {
    let given = json!({"book": "a b", "number": 1});
    let next = |link| notice("page_get", given.clone(), &[("link", link)])["next_page"].take();
    let same_route = next("</v1/books/a%20b/pages/2>; rel=next");
    assert_eq!(same_route, json!({"params": {"book": "a b", "number": 2}}));
    assert_eq!(next("</volumes/7/pages/2>; rel=next"), Value::Null);
}

#[test]
fn what_params_cannot_say_is_reported() {
    let partly = next_page(json!({}), "<http://proxy.test/items?page=2&after=x>; rel=next");
    assert_eq!(partly["params"], json!({"page": 2}));
    assert!(partly["note"].as_str().unwrap().contains("after"));
    for link in ["<http://proxy.test/items?after=x>; rel=next", "</items?page=two>; rel=next"] {
        let notice = notice("items_list", json!({}), &[("link", link)]);
        assert!(notice["next_page"].is_null() && notice["page_error"].is_string(), "{notice}");
    }
}

#[test]
fn the_last_page_has_no_next() {
    for link in ["</items?page=1>; rel=\"prev\"", "</next>; rel=nextish", "><;rel=next", ""] {
        assert_eq!(next_page(json!({}), link), Value::Null, "{link}");
    }
}

#[test]
fn a_credential_in_the_link_stays_hidden() {
    let link = ("link", "</items?api_key=the-secret&page=2>; rel=next");
    let notice = notice("items_list", json!({}), &[link]);
    assert_eq!(notice["next_page"], json!({"params": {"page": 2}}));
    assert!(!notice.to_string().contains("the-secret"));
}
