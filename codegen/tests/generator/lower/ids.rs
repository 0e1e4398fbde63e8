//! Ids and aliases.

use serde_json::json;

use super::{document, lower, operation, served};

#[test]
fn an_id_comes_from_the_route_where_none_is_given() {
    for (route, id) in [
        ("GET /locations", "locations_list"),
        ("GET /locations/{id}", "location_get"),
        ("POST /leads", "leads_create"),
        ("PATCH /leads/{id}", "lead_update"),
        ("PUT /addresses/{id}", "address_replace"),
        ("DELETE /companies/{id}", "company_delete"),
        ("GET /webhooks/{id}/deliveries", "webhook_deliveries_list"),
        ("GET /vehicles/export", "vehicles_export_list"),
        ("GET /statuses/{id}", "status_get"),
        ("GET /vehículos", "vehiculos_list"),
        ("GET /", "root_list"),
    ] {
        assert_eq!(operation(route, json!({})).id, id);
    }
}

#[test]
fn a_given_id_is_put_in_snake_case_and_stays_an_alias() {
    for (given, id) in
        [("listHTTPRoutes", "list_http_routes"), ("repos/get-content", "repos_get_content"), ("列出", "pets_list")]
    {
        let operation = operation("GET /pets", json!({"operationId": given}));
        assert_eq!(operation.id, id);
        assert_eq!(operation.aliases, ["GET /pets", given]);
    }
}

#[test]
fn in_a_clash_no_operation_keeps_the_id_and_none_takes_anothers() {
    let ids = |routes: &[&str]| {
        let named = routes.iter().map(|route| (*route, json!({"operationId": "list"})));
        let api = lower(document(named), "");
        assert!(api.operations.iter().all(|operation| operation.aliases.len() == 1));
        served(&api).into_iter().map(String::from).collect::<Vec<_>>()
    };
    let (two, three) = (ids(&["GET /a", "GET /b"]), ids(&["GET /new", "GET /a", "GET /b"]));
    assert!(two[0] != two[1] && two.iter().all(|id| id.starts_with("list_")));
    assert_eq!(two, three[1..]);
}

#[test]
fn path_keys_that_share_a_route_keep_their_whole_key_as_an_alias() {
    let routes = ["POST /#Action=Start", "POST /#Action=Stop"];
    let api = lower(document(routes.map(|route| (route, json!({})))), "");
    let aliases: Vec<_> = api.operations.iter().map(|o| &o.aliases[0]).collect();
    assert_eq!(aliases, routes);
}
