//! `search_operations`, and the context that the tools cost.

use serde_json::{Value, json};

use crate::harness::{Api, Client, Server};

fn shop() -> Client {
    Server::new("storefront", &Api::start()).writing().connect()
}

fn search(client: &mut Client, arguments: Value) -> Value {
    client.tool("search_operations", arguments).json()
}

fn ids(page: &Value) -> Vec<&str> {
    let operations = page["operations"].as_array().unwrap().iter();
    operations.map(|it| it["operation_id"].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_first(client: &mut Client, cases: &[(&str, &str)]) {
    for (query, wanted) in cases {
        let page = search(client, json!({"query": query}));
        assert_eq!(ids(&page).first(), Some(wanted), "{query}: {:?}", ids(&page));
    }
}

#[test]
fn the_verb_and_the_number_choose_among_a_resource_s_operations() {
    let cases = [
        ("locations", "locations_list"),
        ("show the locations", "locations_list"),
        ("get location", "location_get"),
        ("add a new location", "locations_create"),
        ("get rid of a location", "location_delete"),
        ("location hours", "hours_list"),
        ("close a ticket", "ticket_update"),
        ("escalate a ticket", "ticket_update"),
        ("turn the alerts off", "alerts_disable"),
        ("turn on alerts", "alerts_enable"),
    ];
    assert_first(&mut shop(), &cases);
}

#[test]
fn typos_synonyms_and_spanish_are_understood() {
    let cases = [
        ("craete custmer", "customers_create"),
        ("Delete Loaction", "location_delete"),
        ("list clients", "customers_list"),
        ("sucursales", "locations_list"),
        ("ELIMINAR UNA UBICACIÓN", "location_delete"),
        ("dar de alta un cliente", "customers_create"),
    ];
    assert_first(&mut shop(), &cases);
}

#[test]
fn everyday_wording_and_cues_lead_to_the_document_s_words() {
    let cases = [
        ("who do we sell to", "customers_list"),
        ("nuke a location", "location_delete"),
        ("what was she paid", "payroll_get"),
        ("show the opinions", "comments_list"),
    ];
    assert_first(&mut shop(), &cases);
}

#[test]
fn a_sentence_s_details_yield_to_its_verb_and_subject() {
    let cases = [
        ("The lease on our Leeds location ended on Friday, so get rid of it.", "location_delete"),
        ("Ana called about her ticket again; mark it as closed.", "ticket_update"),
        (r#"Delete the location that we call "Customer Comments"."#, "location_delete"),
    ];
    assert_first(&mut shop(), &cases);
}

#[test]
fn other_languages_are_read_by_the_words_that_sound_alike() {
    let cases = [
        ("Welche Kommentare gibt es zu dem Ticket?", "comments_list"),
        ("Désactive les alertes pour la nuit", "alerts_disable"),
        ("Quais são os comentários do bilhete?", "comments_list"),
    ];
    assert_first(&mut shop(), &cases);
}

#[test]
fn a_post_that_reads_is_found_as_a_list() {
    let mut client = Server::new("harbour", &Api::start()).writing().connect();
    assert_first(&mut client, &[("list berths", "read_berths")]);
}

#[test]
fn a_word_s_ending_does_not_hide_its_meaning() {
    let cases = [
        // The vocabulary lists `responding` for a server's health, and `respond` for a comment.
        ("responding", "comments_list"),
        // A typo, though its stem is the `tick` of "tick off".
        ("update ticke", "ticket_update"),
        // `place` is also a verb that asks to create.
        ("places", "locations_list"),
    ];
    assert_first(&mut shop(), &cases);
}

#[test]
fn keywords_and_configured_synonyms_count() {
    let cases =
        [("stammkunden", "customers_list"), ("顧客の一覧", "customers_list"), ("remove an outpost", "location_delete")];
    assert_first(&mut shop(), &cases);
}

#[test]
fn a_spanish_document_is_searched_in_either_language() {
    let mut client = Server::new("tienda", &Api::start()).writing().connect();
    let cases =
        [("devoluciones", "c"), ("camion", "d"), ("crear factura", "b"), ("list invoices", "a"), ("warehouse", "d")];
    assert_first(&mut client, &cases);
}

#[test]
fn an_exact_id_alias_or_path_comes_first() {
    let cases = [
        ("old_locations", "old_locations"),
        ("nearestLocation", "nearest_location"),
        ("post /locations", "locations_create"),
        ("/v0/locations", "old_locations"),
        ("/locations/nearest", "nearest_location"),
        ("/tickets/{ticket}/comments", "comments_list"),
        ("PATCH /tickets/42?notify=1", "ticket_update"),
    ];
    assert_first(&mut shop(), &cases);
}

#[test]
fn total_counts_real_matches_and_pages_cover_them() {
    let mut client = shop();
    let all = search(&mut client, json!({"query": "get a list of the tickets"}));
    assert_eq!(all["total"], 3, "{all}");
    let second = search(&mut client, json!({"query": "get a list of the tickets", "limit": "1", "offset": 1}));
    assert_eq!((&second["total"], ids(&second)), (&all["total"], ids(&all)[1..2].to_vec()));
}

#[test]
fn filters_apply_before_weak_matches_are_dropped() {
    let mut client = shop();
    let query = "list the opening hours of a location";
    let page = search(&mut client, json!({"query": query, "method": "delete", "tag": " LOCATIONS"}));
    assert_eq!(ids(&page), ["location_delete"]);
    let browsed = search(&mut client, json!({"query": " ", "tag": "customers"}));
    assert_eq!(ids(&browsed), ["customers_list", "customers_create"]);
}

#[test]
fn no_match_says_what_to_try() {
    let mut client = shop();
    for (arguments, words) in [
        (json!({"query": "qwxz"}), "another word"),
        (json!({"query": "?!… \u{0}\u{301}/"}), "another word"),
        (json!({"query": "of the"}), "another word"),
        (json!({"query": "é".repeat(500_000)}), "another word"),
        (json!({"query": "ticket", "method": "FETCH"}), "without `tag` and `method`"),
        (json!({"tag": "suport"}), "Did you mean `Support`?"),
        (json!({"tag": "x".repeat(100_000)}), "Use one of `tags`"),
        (json!({"query": "ticket", "offset": 1e30}), "past the last"),
    ] {
        let page = search(&mut client, arguments);
        assert!(page["hint"].as_str().unwrap().contains(words), "{page}");
        assert!(ids(&page).is_empty() && page.to_string().len() < 500, "{page}");
    }
    let faulty = json!({"query": ["a"], "limit": -1});
    client.tool("search_operations", faulty).refused("query: must be a string").refused("limit: must be");
}

#[test]
fn a_word_of_a_withheld_operation_finds_nothing() {
    let queries = ["zyzzyva", "zyzzyav", "payroll_get", "/payroll"];
    assert_first(&mut shop(), &queries.map(|query| (query, "payroll_get")));

    let mut client = Server::new("storefront", &Api::start()).args(&["--scopes", "other"]).connect();
    let nothing = search(&mut client, json!({"query": "qwxz"}));
    assert!(!nothing.to_string().contains("Staff"));
    for query in ["zyzzyva", "zyzzyav", "/payroll"] {
        assert_eq!(search(&mut client, json!({"query": query})), nothing, "{query}");
    }
}

#[test]
fn the_tool_list_is_small_and_names_the_api() {
    for (fixture, name) in [("storefront", "Shop"), ("answers", "𝄞𝄞𝄞")] {
        let mut client = Server::new(fixture, &Api::start()).writing().connect();
        let list = client.request("tools/list", "{}").to_string();
        assert!(list.len() <= 2600 && list.contains(name), "{}: {list}", list.len());
    }
}
