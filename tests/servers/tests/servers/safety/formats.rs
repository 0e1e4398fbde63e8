//! Every release opens the stores of the releases before it.
//!
//! A released `fixtures/store-format-*.sqlite` is never edited. The `ledger` server wrote the first, and
//! its rows were then made to expire in 2200 and given to the caller below. The others have the same rows.

use std::fs;

use wholeapi::store::query_as;

use super::*;
use crate::harness::block_on;

const STORES: [&[u8]; 3] = [
    include_bytes!("../../../fixtures/store-format-1.sqlite"),
    include_bytes!("../../../fixtures/store-format-2.sqlite"),
    include_bytes!("../../../fixtures/store-format-3.sqlite"),
];

/// The server has no address, so whatever it answers comes from the store.
fn with_store(bytes: &[u8]) -> Server {
    let server = Server::at("ledger", "").writing().token("format-1-secret");
    fs::create_dir(server.folder().join("state")).unwrap();
    fs::write(server.store_file(), bytes).unwrap();
    server
}

fn texts(server: &Server, sql: &'static str) -> Vec<String> {
    let rows: Vec<(String,)> = block_on(server.store().all(query_as(sql))).unwrap();
    rows.into_iter().map(|(text,)| text).collect()
}

#[test]
fn every_format_opens_whole() {
    STORES.map(with_store).into_iter().for_each(opens_whole);
}

fn opens_whole(server: Server) {
    let records = listed(&server, &["activity", "--payloads"]);
    assert_eq!(records.len(), 8);
    assert_eq!(records[7]["input"]["body"]["text"], "undone");
    let holds = listed(&server, &["approvals", "list", "--all"]);
    assert_eq!([&holds[0]["state"], &holds[1]["state"]], ["pending", "denied"]);
    assert_eq!(holds[0]["request"]["method"], "POST");
    let hosted = "SELECT terms FROM grants UNION ALL SELECT viewer FROM sessions";
    assert_eq!(texts(&server, hosted).len(), 2);
    let cursor = format!("{}-100", texts(&server, "SELECT id FROM answers")[0]);

    let mut client = server.connect();
    let letter = |to| json!({"operation_id": "send_letter", "body": {"to": to}});
    client.call(create("undone")).refused("may have undone it");
    assert_eq!(client.call(keyed(about(1, "close"), "a key")).json()["id"], 1);
    client.call(create("lost")).refused("outcome is unknown");
    assert_eq!(client.call(letter(["a", "b"])).json()["id"], 3);
    client.call(letter(["a", "c"])).refused("pending_approval");
    client.call(about(1, "refund")).refused(holds[0]["id"].as_str().unwrap());
    client.call(about(2, "refund")).refused("A person denied");
    let rest = client.call(json!({"operation_id": "list", "cursor": cursor}));
    assert!(rest.ok().text.ends_with("the end\"]"));
}

/// A change of the tables needs a new format: one made in an old format's SQL fails here.
#[test]
fn an_upgraded_store_has_the_tables_of_a_new_one() {
    let layout = |server| texts(&server, "SELECT sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY name");
    for store in STORES {
        assert_eq!(layout(with_store(store)), layout(Server::at("ledger", "")));
    }
    assert_eq!(texts(&Server::at("ledger", ""), "SELECT 'a format' FROM formats").len(), STORES.len());
}
