//! Which operations read, write or destroy.

use serde_json::json;
use wholeapi_codegen::ir::Effect::{Destroy, Read, Write};

use super::{document, lower, operation};

#[test]
fn the_method_and_the_operations_own_words_decide() {
    #[rustfmt::skip]
    let cases = [
        ("GET /pets", "", "", Read),
        ("HEAD /pets", "", "", Read),
        ("OPTIONS /pets", "", "", Write),
        ("POST /pets/search", "", "Search pets", Write),
        ("DELETE /pets/{id}", "", "", Destroy),
        ("POST /charges/{id}/refund", "", "", Destroy),
        ("POST /cache", "purgeCache", "", Destroy),
        ("POST /facturas/{id}", "", "Cancelar una factura", Destroy),

        ("GET /auth.revoke", "", "", Destroy),
        ("GET /deleteList", "", "", Destroy),
        ("GET /items/{id}", "items_delete", "", Destroy),
        ("GET /pods/{name}/exec", "", "connect GET requests to exec of Pod", Write),
        ("GET /user/logout", "", "", Write),
        ("GET /setText", "", "", Write),
        ("GET /orders/{id}/state", "", "Update the status of an order", Write),
        ("GET /hook", "", "Use this method to send a message.", Write),
        ("GET /#Action=AssociateAddress", "", "", Write),
        ("GET /#Action=UploadRevocationList", "", "", Write),
        ("GET /tx/{id}/refund", "", "", Destroy),
        ("GET /images/prune", "", "Prune images", Destroy),
        ("GET /vm/{id}/stop", "", "", Write),
        ("GET /cache/flush", "", "", Write),
        ("GET /reasons/{id}", "", "Delete reason", Destroy),

        ("GET /#Action=DescribeVolumes", "", "", Read),
        ("GET /rest?method=photos.getInfo", "", "", Read),
        ("GET /issues/open", "", "List open issues", Read),
        ("GET /transfers/{id}", "", "Transfer details", Read),
        ("GET /refunds", "", "", Read),
        ("GET /orders/{id}/refund", "", "Get the refund", Read),
        ("GET /orders/{id}/refund", "getRefund", "", Read),
        ("GET /lines/stop/{id}", "", "", Read),
        ("GET /add-ons", "", "Add-ons for an app", Read),
        ("GET /cancel-reasons", "", "Cancel reasons", Read),
        ("GET /sends", "", "Sends for a campaign", Read),
        ("GET /review", "", "Submits for approval", Write),
        ("GET /exec/{id}/json", "", "Inspect an exec instance", Read),
        ("GET /users/{id}", "requestUser", "Request a user", Read),
        ("GET /payroll/run", "", "Runs the net pay report", Read),
        ("GET /items/{id}/deletable", "canDelete", "Check whether an item can be deleted", Read),
    ];
    for (route, id, summary, effect) in cases {
        let lowered = operation(route, json!({"operationId": id, "summary": summary}));
        assert_eq!(lowered.effect, effect, "{route}");
    }
}

#[test]
fn a_marker_overrules_them() {
    for (route, marked, effect) in [
        ("POST /search", json!({"x-read-only": true}), Read),
        ("GET /ping", json!({"x-read-only": false}), Write),
        ("GET /logout", json!({"x-read-only": true}), Read),
        ("DELETE /stars/{id}", json!({"x-destructive": false}), Write),
        ("GET /expire", json!({"x-destructive": true}), Destroy),
    ] {
        assert_eq!(operation(route, marked).effect, effect, "{route}");
    }
}

#[test]
fn only_a_rule_that_names_it_makes_a_delete_a_read() {
    let api = document([("POST /saved/search", json!({})), ("DELETE /saved/search", json!({}))]);
    for (selector, effects) in [("path = '*/search'", [Read, Destroy]), ("method = 'DELETE'", [Write, Read])] {
        let api = lower(api.clone(), &format!("rule = [{{match.{selector}, read_only = true}}]"));
        assert_eq!(Vec::from_iter(api.operations.iter().map(|operation| operation.effect)), effects);
    }
}
