//! Markers: their spellings, and which level wins.

use serde_json::json;

use super::{document, lower, operation, served};

#[test]
fn a_vendors_name_may_stand_inside_a_marker() {
    for (key, hides) in [
        ("x-sensitive", true),
        ("x-acme-sensitive", true),
        ("x-acme-crm-internal", true),
        ("x-isInternal", true),
        ("x-case-sensitive", false),
        ("x-price-sensitive", false),
        ("x-internal-id", false),
    ] {
        let api = lower(document([("GET /pets", json!({key: true}))]), "");
        assert_eq!(api.operations.is_empty(), hides, "{key}");
        assert_eq!(api.markers.contains_key(key), hides, "{key}");
    }
}

#[test]
fn hiding_at_any_level_wins() {
    let open = json!({"x-sensitive": false, "x-internal": false, "tags": ["Pets", "staff"]});
    let api = json!({
        "tags": [{"name": "Staff", "x-internal": true}],
        "paths": {
            "/by-tag": {"get": open},
            "/by-item": {"x-sensitive": true, "get": {"x-sensitive": false}},
            "/by-reference": {"$ref": "#/components/pathItems/Secret"},
            "/by-rule": {"get": {"x-sensitive": false}},
            "/open": {"get": {}},
        },
        "components": {"pathItems": {"Secret": {"x-sensitive": true, "get": {}}}},
    });
    let config = "rule = [{match.path = '/by-rule', sensitive = true}, {match = {}, sensitive = false}]";
    assert_eq!(served(&lower(api, config)), ["open_list"]);
}

#[test]
fn otherwise_the_nearest_level_does() {
    let api = json!({
        "tags": [{"name": "Pets", "x-tier": "tag", "x-keywords": ["animal"]}],
        "paths": {
            "/a": {"get": {"tags": ["Pets"]}},
            "/b": {"x-tier": "item", "get": {"tags": ["Pets"]}, "put": {"x-tier": "own"}, "post": {"x-tier": "own"}},
        },
    });
    let config = "rule = [{match.method = 'POST', tier = 'first'}, {match.method = 'POST', tier = 'last'}]";
    let operations = lower(api, config).operations;
    let tiers: Vec<_> = operations.iter().flat_map(|o| &o.tier).collect();
    assert_eq!(tiers, ["tag", "item", "own", "last"]);
    assert_eq!(operations[1].keywords, ["animal"]);
}

#[test]
fn the_area_is_the_marker_else_the_first_tag_else_the_paths_topic() {
    for (given, area) in [
        (json!({"x-area": "Sales", "tags": ["Leads"]}), "Sales"),
        (json!({"tags": ["Leads", "People"]}), "Leads"),
        (json!({}), "leads"),
    ] {
        assert_eq!(operation("POST /v2beta1/{tenant}/leads", given).area, area);
    }
}

#[test]
fn an_internal_parameter_is_left_out_unless_it_is_required() {
    let parameters = json!([
        {"name": "debug", "in": "query", "x-internal": true},
        {"name": "shard", "in": "query", "x-internal": true, "required": true},
    ]);
    let parameters = operation("GET /pets", json!({"parameters": parameters})).parameters;
    assert_eq!(Vec::from_iter(parameters.iter().map(|p| &p.key)), ["shard"]);
}

#[test]
fn scopes_come_from_security_and_else_from_the_marker() {
    let either = json!([{"oauth": ["a", "b"]}, {"oauth": ["c"]}]);
    for (security, scopes) in [(either, json!([["a", "b"], ["c"]])), (json!([{"key": []}]), json!([["marked"]]))] {
        let given = json!({"security": security, "x-scopes": ["marked"]});
        assert_eq!(json!(operation("GET /pets", given).scopes), scopes);
    }
}
