//! Which operations read, write or destroy.

use serde_json::{Value, json};
use wholeapi_codegen::ir::Effect::{Destroy, Read, Write};

use super::{document, lower, operation};

#[test]
fn the_method_and_the_operations_own_words_decide() {
    #[rustfmt::skip]
    let cases = [
        ("GET /pets", "", "", Read),
        ("HEAD /pets", "", "", Read),
        ("OPTIONS /pets", "", "", Write),
        ("DELETE /pets/{id}", "", "", Destroy),
        ("POST /charges/{id}/refund", "", "", Destroy),
        ("POST /cache", "purgeCache", "", Destroy),
        ("POST /facturas/{id}", "", "Cancelar una factura", Destroy),
        ("POST /refunds", "", "Create a refund", Destroy),
        ("POST /pets:batchDelete", "", "", Destroy),
        ("POST /comments/{id}", "issueDeleteComment", "", Destroy),
        ("POST /refund-policies", "createRefundPolicy", "", Write),
        ("POST /refund-policies", "createRefundPolicy", "Refund policy", Write),
        ("POST /refund-policies", "refundPolicyCreate", "Create a refund policy", Write),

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
        ("GET /billing", "", "Runs the nightly billing", Write),
        ("GET /hooks/{key}", "", "Triggers builds", Write),
        ("GET /labels/{id}", "getLabel", "Print a label", Write),
        ("GET /tokens/{id}", "", "Revokes a token", Destroy),
        ("GET /pods/{name}/proxy", "connectGetPodProxy", "connect GET requests to proxy of Pod", Write),

        ("GET /#Action=DescribeVolumes", "", "", Read),
        ("GET /rest?method=photos.getInfo", "", "", Read),
        ("GET /issues/open", "", "List open issues", Read),
        ("GET /transfers/{id}", "", "Transfer details", Read),
        ("GET /send-volume", "sendVolume", "Send volume by day", Read),
        ("GET /triggers", "", "Triggers in an app", Read),
        ("GET /runs/{id}", "", "Get this run", Read),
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

#[test]
fn a_get_acts_if_its_description_says_so_of_the_request_itself() {
    for (summary, description, effect) in [
        ("Nightly job address", "A GET here runs the nightly billing for every customer.", Write),
        ("Nightly job address", "Runs the nightly billing.", Write),
        ("Get messages", "Oldest first. Calling this endpoint also marks the messages as seen.", Write),
        ("Nightly job", "A scheduler runs the nightly billing. Shows when.", Read),
        ("Get messages", "This endpoint accepts a filter. Use this parameter to set the order.", Read),
        ("Batches", "This endpoint enables the user to page through batches.", Read),
    ] {
        let given = json!({"operationId": "getCron", "summary": summary, "description": description});
        assert_eq!(operation("GET /cron/{key}", given).effect, effect, "{description}");
    }
}

#[test]
fn a_post_reads_when_two_signs_agree_and_nothing_objects() {
    let (reads, in_doubt, writes) = ((Read, false), (Write, true), (Write, false));
    let says = |summary: &str| json!({"summary": summary});
    let search_with = |key: &str, value: Value| json!({"summary": "Search pets", key: value});
    for (path, given, expected) in [
        ("/pets/search", says("Search pets"), reads),
        ("/flow_runs/filter", says("Read Flow Runs"), reads),
        ("/pets/count", json!({"operationId": "countPets"}), reads),
        ("/pets:batchGet", json!({"description": "Returns pets."}), reads),
        ("/pets.list.json", says("This method lists pets"), reads),
        ("/pets/search", search_with("security", json!([{"o": ["pets:write"]}, {"o": ["pets:read"]}])), reads),
        // One sign, or a word that never suffices.
        ("/pets/search", json!({}), in_doubt),
        ("/queues/{id}/get_runs", says("Read runs"), in_doubt),
        ("/messages/{id}/read", says("Read a message"), in_doubt),
        ("/search/{id}", says("Search pets"), in_doubt),
        ("/pets/search", says("Query pets"), in_doubt),
        ("/query", says("Get rows"), in_doubt),
        ("/graphql", json!({}), in_doubt),
        ("/sql", json!({}), in_doubt),
        ("/jobs/execute", json!({}), in_doubt),
        ("/jobs/{id}/status", json!({}), in_doubt),
        // Objections.
        ("/pets/search", search_with("responses", json!({"202": {}})), in_doubt),
        ("/pets/search", search_with("responses", json!({"200": {}, "201": {}})), in_doubt),
        ("/pets/search", search_with("security", json!([{"o": ["Pets.ReadWrite"]}])), in_doubt),
        ("/pets/search", search_with("operationId", json!("saveSearch")), in_doubt),
        ("/pets/search", search_with("description", json!("Slow. It creates a new report.")), in_doubt),
        ("/pets/list", says("Lists pets. Can also update the owner."), in_doubt),
        ("/pets/find", says("Find or create a pet"), in_doubt),
        // What creates, or is marked, is in no doubt.
        ("/pets/search", search_with("responses", json!({"201": {}})), writes),
        ("/pets/filter", says("Create a filter"), writes),
        ("/pets/search", search_with("x-read-only", json!(false)), writes),
        ("/lists", json!({}), writes),
    ] {
        let lowered = operation(&format!("POST {path}"), given.clone());
        assert_eq!((lowered.effect, lowered.may_only_read), expected, "{path} {given}");
    }
}

#[test]
fn a_put_creates_where_the_document_says_so() {
    for (path, given, creates) in [
        ("/tasks", json!({"responses": {"201": {}, "400": {}}}), true),
        ("/lists/{id}", json!({"summary": "Create a task", "responses": {"200": {}}}), true),
        ("/tasks", json!({"operationId": "task_create"}), true),
        ("/tasks/{id}/labels", json!({"summary": "Add a label"}), true),
        ("/tasks/{id}/labels/{label}", json!({"summary": "Add a label"}), false),
        ("/tasks/{id}", json!({"responses": {"200": {}, "201": {}}}), false),
        ("/tasks/{id}", json!({"summary": "Create or update a task"}), false),
        ("/tasks/{id}", json!({"operationId": "Tasks_CreateOrUpdate", "summary": "Creates a task"}), false),
    ] {
        assert_eq!(operation(&format!("PUT {path}"), given.clone()).creates, creates, "{path} {given}");
    }
}

#[test]
fn json_is_promised_unless_a_success_may_be_a_page_or_a_file() {
    for (content, promised) in [
        (json!({"application/json": {}}), true),
        (json!({"application/vnd.api+json": {}, "text/csv": {}}), true),
        (json!({"application/json": {}, "text/html": {}}), false),
        (json!({"application/json": {}, "application/octet-stream": {}}), false),
        (json!({"application/json": {"schema": {"type": "string", "format": "binary"}}}), false),
        (json!({"*/*": {}}), false),
        (json!({}), false),
    ] {
        let responses = json!({"200": {"content": content}, "404": {"content": {"text/html": {}}}});
        assert_eq!(operation("GET /pets", json!({"responses": responses})).promises_json, promised, "{content}");
    }
}

#[test]
fn ok_marks_a_failure_where_the_successes_declare_it() {
    let answering = |kind| {
        let schema = json!({"allOf": [{"properties": {"ok": {"type": kind}}}]});
        json!({"responses": {"200": {"content": {"application/json": {"schema": schema}}}}})
    };
    let failure = |second, config| {
        lower(document([("GET /a", answering("boolean")), ("POST /b", answering(second))]), config).failure
    };
    let guessed = failure("boolean", "failure.refusals = ['no_room']").unwrap();
    assert_eq!((&*guessed.pointer, guessed.equals, guessed.guessed), ("/ok", Some(false.into()), true));
    assert_eq!(guessed.refusals, ["no_room"]);
    assert_eq!(failure("string", ""), None);
    assert_eq!(failure("boolean", "failure.guess = false"), None);
    let stated =
        failure("boolean", "failure = {field = 'meta.fault', error = 'meta.code', unknown = ['slow']}").unwrap();
    assert_eq!((&*stated.pointer, &*stated.error, stated.guessed), ("/meta/fault", "/meta/code", false));
    assert_eq!(stated.unknown, ["slow"]);
}
