//! How much of the store one caller's held calls and refusals can take.

use std::time::Instant;

use super::activity::leave;
use super::approvals::held;
use super::*;

const MIB: i64 = 1 << 20;

fn refund(id: u32, bytes: usize) -> Value {
    with(about(id, "refund"), "body", json!({"why": "x".repeat(bytes)}))
}

#[test]
fn a_callers_held_calls_take_up_32_mib_at_most() {
    let server = ledger(&Api::start()).on_any_database();
    let mut client = server.connect();
    // Each is kept twice: as its arguments, and as its request.
    let ids = [1, 2, 3, 4, 5].map(|id| held(client.call(refund(id, 3 << 20))));
    client.call(refund(6, 3 << 20)).refused("a caller's held calls may take up 32 MiB");
    let select =
        wholeapi::store::query_as("SELECT CAST(SUM(length(arguments) + length(request)) AS BIGINT) FROM approvals");
    let (stored,): (i64,) = crate::harness::block_on(server.store().all(select)).unwrap()[0];
    assert!((30 * MIB..=32 * MIB).contains(&stored), "{stored}");

    held(server.clone().token("another").connect().call(refund(6, 3 << 20)));
    printed(&server, &["approvals", "deny", &ids[0]]);
    held(client.call(refund(6, 3 << 20)));
}

#[test]
fn the_last_of_the_stores_room_is_kept_for_callers_who_have_little() {
    let server = ledger(&Api::start()).on_any_database();
    let first = held(server.clone().token("stands for many").connect().call(refund(1, 0)));
    let fill = |size: i64| server.sql(&format!("UPDATE approvals SET size = {size} WHERE id = '{first}'"));
    let mut client = server.connect();
    fill(224 * MIB);
    client.call(refund(2, 1 << 20)).refused("all callers' held calls may take up 256 MiB");
    held(client.call(refund(3, 1000)));
    fill(256 * MIB);
    client.call(refund(4, 1000)).refused("all callers' held calls may take up 256 MiB");
}

#[test]
fn past_100_a_minute_refusals_are_counted() {
    let api = Api::answering(|_| Reply::json(401, "{}"));
    let server = ledger(&api).on_any_database();
    let (began, mut client) = (Instant::now(), server.connect());
    held(client.call(about(1, "refund")));
    for _ in 0..100 {
        for call in [json!({"operation_id": "nothing"}), json!({"operation_id": "list"}), about(1, "refund"), json!({})]
        {
            assert!(client.call(call).is_error);
        }
    }
    held(client.call(about(2, "refund")));
    leave(client);

    let minutes = began.elapsed().as_secs() as usize / 60 + 1;
    let records = listed(&server, &["activity"]);
    assert!(records.len() <= 2 + 101 * minutes, "{}", records.len());
    assert_eq!(records.iter().map(|record| record["count"].as_i64().unwrap()).sum::<i64>(), 402);
    // A new hold is no refusal.
    assert_eq!(records[0]["outcome"], "held");
}

#[test]
fn made_up_keys_share_one_count() {
    let server = ledger(&Api::start()).args(&["--auth", "key"]);
    let (began, hosted) = (Instant::now(), server.host());
    for key in 0..300 {
        hosted.call(&format!("key-{key}"), json!({"operation_id": "nothing"})).refused("Unknown operation");
    }
    let minutes = began.elapsed().as_secs() as usize / 60 + 1;
    let all_saved = |_| {
        std::thread::sleep(std::time::Duration::from_millis(250));
        let records = listed(&server, &["activity"]);
        (records.iter().map(|record| record["count"].as_i64().unwrap()).sum::<i64>() == 300).then_some(records)
    };
    assert!((0..240).find_map(all_saved).unwrap().len() <= 201 * minutes);
}
