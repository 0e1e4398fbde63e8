//! A script's writes beside their twins, earlier calls and other scripts.

use super::*;

const TWO: &str = "await call('create', {body: {n: 1}}); await call('create', {body: {n: 2}});";

#[test]
fn twins_are_separate_writes_unless_the_outcome_is_unknown() {
    let api = counting(|n, _| Reply::json(if n == 3 { 504 } else { 201 }, n));
    let code = "return Promise.all(Array.from({length: 6}, () => call('create').catch((error) => error.status)))";
    let answer = run(&mut scripted(&api).on_any_database().connect(), code);
    assert_eq!(answer.notice["writes"][3]["outcome"], "unknown");
    assert_eq!((answer.json(), api.requests().len()), (json!([0, 1, 2, 504, 504, 504]), 4));
}

#[test]
fn an_edited_script_cannot_double_what_the_failed_one_made() {
    let api = numbering();
    let mut client = scripted(&api).on_any_database().connect();
    run(&mut client, &format!("{TWO} oops()")).refused("oops");
    run(&mut client, TWO).refused("The first call answered 201");
    client.tool("run_script", json!({"code": TWO, "idempotency_key": "k"})).refused("The first call answered 201");
    let stubborn = "for (let n = 0; n < 3; n++) await call('create', {body: {n: 1}}).catch(() => {})";
    run(&mut client, stubborn).ok();
    assert_eq!(api.requests().len(), 2);
}

#[test]
fn a_script_and_a_plain_call_repeat_each_other() {
    let api = numbering();
    let mut client = scripted(&api).on_any_database().connect();
    client.call(create("a")).ok();
    let answer = run(
        &mut client,
        "return [await call('create', {body: {text: 'a'}}), await call('create', {body: {text: 'b'}})]",
    );
    assert_eq!(answer.notice["writes"][0]["replayed"], true);
    assert_eq!(answer.json(), json!([{"id": 0}, {"id": 1}]));
    assert_eq!(client.call(create("b")).json()["id"], 1);
}

#[test]
fn a_finished_script_repeats_as_a_write_that_is_no_setter() {
    let api = numbering();
    let server = scripted(&api).on_any_database();
    let mut client = server.connect();
    run(&mut client, TWO).ok();
    assert!(run(&mut client, TWO).ok().notice["replay"].is_object());
    client.call(create("later")).ok();
    run(&mut client, TWO).refused("may have undone it");
    assert_eq!(api.requests().len(), 3);

    for _ in 0..2 {
        client.tool("run_script", json!({"code": TWO, "idempotency_key": "again"})).ok();
    }
    client.tool("run_script", json!({"code": "return 1", "idempotency_key": "again"})).refused("different call");
    assert_eq!(api.requests().len(), 5);
    server.let_minutes_pass(11);
    run(&mut client, TWO).ok();
    assert_eq!(api.requests().len(), 7);
}

#[test]
fn one_that_only_reads_runs_anew() {
    let mut client = scripted(&numbering()).connect();
    client.call(create("opens the store")).ok();
    assert_eq!([(); 2].map(|()| run(&mut client, "return (await call('list')).id").json()), [1, 2]);
}
