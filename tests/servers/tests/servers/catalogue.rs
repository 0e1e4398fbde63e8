//! What a credential has, and that what it lacks is like what never was.

use serde_json::{Value, json};

use crate::harness::{Api, Client, Reply, Server};

fn offered(client: &mut Client) -> Vec<String> {
    let found = client.tool("search_operations", json!({"limit": 100})).json();
    let id = |row: &Value| row["operation_id"].as_str().unwrap().into();
    found["operations"].as_array().unwrap().iter().map(id).collect()
}

#[test]
fn options_decide_what_is_offered() {
    let probes = ["leads_list", "leads_create", "lead_delete", "faqs_create", "locations_list", "vehicles_list"];
    let cases: [(&[&str], &[&str]); 7] = [
        (&[], &["leads_list", "locations_list"]),
        (&["--allow-write", "LEADS"], &["leads_list", "leads_create", "lead_delete", "locations_list"]),
        (&["--allow-write", "leads", "--no-destructive"], &["leads_list", "leads_create", "locations_list"]),
        (&["--allow-write", "faqs_create"], &["leads_list", "faqs_create", "locations_list"]),
        (&["--allow-write", "*", "--scopes", "crm:read"], &["leads_list"]),
        (&["--scopes", "tenant:read,crm:write"], &["locations_list"]),
        (&["--vertical", "dealership"], &["leads_list", "locations_list", "vehicles_list"]),
    ];
    for (options, expected) in cases {
        let mut client = Server::new("crm", &Api::start()).args(options).connect();
        let found = offered(&mut client);
        assert_eq!(
            probes.into_iter().filter(|id| found.contains(&id.to_string())).collect::<Vec<_>>(),
            expected,
            "{options:?}"
        );
        for id in probes {
            let described = client.tool("describe_operation", json!({"operation_id": id}));
            assert_eq!(described.is_error, !expected.contains(&id), "{id} with {options:?}");
        }
    }
}

#[test]
fn an_unknown_area_stops_start_up_and_lists_the_real_ones() {
    let output = Server::new("crm", &Api::start()).run(&["--allow-write", "Laeds"]);
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(message.contains("Did you mean `Leads`?") && message.contains("Messages, Orders"), "{message}");
}

#[test]
fn what_is_withheld_answers_like_what_never_was() {
    let api = Api::start();
    let mut client = Server::new("shop", &api).args(&["--scopes", "none"]).connect();
    for name in ["items_create", "POST /items", "GET /items/secrets", "items_audit_list", "PUT /never"] {
        for tool in ["call_operation", "describe_operation"] {
            let answer =
                client.tool(tool, json!({"operation_id": name})).refused(&format!("Unknown operation `{name}`."));
            let suggestions = answer.text.replacen(name, "", 1);
            assert!(["create", "secrets", "audit"].iter().all(|word| !suggestions.contains(word)), "{suggestions}");
        }
    }
    assert_eq!(client.tool("search_operations", json!({"query": "zebra"})).json()["total"], 0);
    assert!(api.requests().is_empty());
}

#[test]
fn a_sensitive_operation_is_not_in_the_binary() {
    let program = std::fs::read(env!("CARGO_BIN_EXE_fixture-server")).unwrap();
    let holds = |text: &[u8]| program.windows(text.len()).any(|window| window == text);
    assert!(holds(b"fetch_item") && !holds(b"Zebra codes"));
}

#[test]
fn no_path_value_or_redirect_leads_to_a_withheld_route() {
    let api = Api::answering(|_| Reply::new(302, "").header("location", "/items/%53ecrets"));
    let mut client = Server::new("shop", &api).args(&["--scopes", "none"]).connect();
    let get = |client: &mut Client, id: &str| client.call(json!({"operation_id": "fetchItem", "params": {"id": id}}));
    for id in
        ["secrets", "SECRETS", "%73ecrets", "secrets/", "secrets;x", "secrets.json", "audit", "x/../secrets", "..", ""]
    {
        assert!(get(&mut client, id).is_error, "{id}");
        assert!(api.requests().is_empty(), "{id}");
    }
    get(&mut client, "secrets2").refused("answered 302");
    assert_eq!(api.take().path, "/items/secrets2");
}

#[test]
fn annotations_and_instructions_are_true_for_the_credential() {
    for (options, read_only) in [(&[][..], true), (&["--allow-write", "items"][..], false)] {
        let mut client = Server::new("shop", &Api::start()).args(options).connect();
        let tools = client.request("tools/list", "{}")["result"]["tools"].take();
        assert_eq!(tools.as_array().unwrap().len(), 3);
        assert_eq!(tools[2]["annotations"], json!({"readOnlyHint": read_only, "destructiveHint": !read_only}));
        assert_eq!(client.hello["instructions"].as_str().unwrap().contains("read-only"), read_only);
    }
}

#[test]
fn instructions_name_the_callers_own_areas_and_limits() {
    let told = |options: &[&str]| {
        let client = Server::new("shop", &Api::start()).args(options).connect();
        client.hello["instructions"].as_str().unwrap().to_owned()
    };
    let granted = told(&["--allow-write", "items=true", "--answer-limit", "900", "--rate-limit", "7"]);
    for fact in ["`tag`: items", "writes in: items.", "`next_page`", "over 900 bytes", "7 a second"] {
        assert!(granted.to_lowercase().contains(fact), "{granted}");
    }
    let unticked = told(&["--allow-write", "items=false", "--rate-limit", "off"]);
    assert!(unticked.contains("read-only") && !unticked.contains("a second"), "{unticked}");
}

#[test]
fn no_path_value_leads_round_another_operations_guard() {
    let api = Api::start();
    let mut client = Server::new("notes", &api).writing().connect();
    // These lead to an approval rule, to a write, and to a field that is cut.
    for (operation, params) in [
        ("POST /{box}", json!({"box": "mail"})),
        ("note_get", json!({"id": "logout"})),
        ("note_get", json!({"id": "mine"})),
    ] {
        client.call(json!({"operation_id": operation, "params": params})).refused("lead to another route");
    }
    client.call(json!({"operation_id": "note_get", "params": {"id": "latest"}})).ok();
    assert_eq!(api.take().path, "/notes/latest");
    for operation in ["GET /notes/logout", "GET /notes/mine"] {
        client.call(json!({"operation_id": operation})).ok();
    }
}
