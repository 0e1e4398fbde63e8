//! A script that is run again goes on where it stopped.

use std::collections::BTreeSet;
use std::time::Duration;

use super::*;

/// Each write holds the clock, chance and a read, none of which may differ on the way back to it.
const WRITE: &str = "const write = async (n) => {
    const body = {n, at: Date.now(), luck: Math.random(), seen: n % 10 || await call('list')};
    await call('create', {body}).catch((error) => { if (!/unknown/.test(error.message)) throw error });
};";
const IN_TURN: &str = "for (let n = 0; n < 200; n++) await write(n)";
const TOGETHER: &str = "await Promise.all(Array.from({length: 200}, (_, n) => write(n)))";

/// The `n` of each write that has arrived. None may have twice.
fn arrived(api: &Api) -> BTreeSet<u64> {
    let writes = api.requests().into_iter().filter(|request| request.method == "POST");
    let all = Vec::from_iter(writes.map(|request| request.json()["n"].as_u64().unwrap()));
    assert_eq!(all.len(), BTreeSet::from_iter(&all).len(), "a write arrived twice: {all:?}");
    all.into_iter().collect()
}

fn killed_fifty_times(body: &str) {
    let (arrive, arrivals) = channel();
    let api = counting(move |n, _| {
        arrive.send(()).ok();
        Reply::json(201, n)
    });
    let server = scripted(&api).on_any_database();
    let (code, mut random) = (format!("{WRITE} {body}"), fastrand::Rng::with_seed(5));
    for _ in 0..50 {
        let mut victim = server.connect();
        arrivals.try_iter().count();
        victim.send_tool("run_script", json!({"code": code}));
        // One that has finished is replayed, and nothing arrives.
        (0..random.u8(..3)).all(|_| arrivals.recv_timeout(Duration::from_secs(5)).is_ok());
        std::thread::sleep(Duration::from_micros(random.u64(..3_000)));
        drop(victim);
        server.sql("UPDATE writes SET lease_ends_at = 0");
    }
    let answer = run(&mut server.connect(), &code).ok();

    let (arrived, writes) = (arrived(&api), answer.notice["writes"].as_array().unwrap());
    let unknown = writes.iter().filter(|write| write["outcome"] == "unknown");
    let unknown = BTreeSet::from_iter(unknown.map(|write| write["body"]["n"].as_u64().unwrap()));
    assert!(!unknown.is_empty() && (0..200).all(|n| arrived.contains(&n) || unknown.contains(&n)), "{answer:?}");
}

#[test]
fn no_kill_doubles_a_write_made_in_turn() {
    killed_fifty_times(IN_TURN);
}

#[test]
fn no_kill_doubles_a_write_made_with_others() {
    killed_fifty_times(TOGETHER);
}

#[test]
fn two_servers_with_the_same_script_make_each_write_once() {
    for body in [IN_TURN, TOGETHER] {
        let api = counting(|n, _| Reply::json(201, n));
        let server = scripted(&api).on_any_database();
        let mut clients = [server.connect(), server.connect()];
        clients
            .iter_mut()
            .for_each(|client| _ = client.send_tool("run_script", json!({"code": format!("{WRITE} {body}")})));
        let answers = clients.map(|mut client| client.answer().ok());
        assert_eq!((arrived(&api).len(), &answers[0].notice["script"]), (200, &answers[1].notice["script"]));
    }
}

#[test]
fn it_goes_on_after_its_holds_are_approved() {
    let api = echoing();
    let server = scripted(&api).on_any_database();
    let code = "const before = await call('create', {body: {n: 0, at: Date.now(), luck: Math.random()}});
        await Promise.all([1, 2].map((n) => call('refund', {params: {id: n}, body: {n, before}})));
        return (await call('create', {body: {n: 3}})).n";
    let held = run(&mut server.connect(), code).refused("pending_approval");
    assert_eq!(run(&mut server.connect(), code).refused("pending_approval").notice["writes"], held.notice["writes"]);
    for write in &held.notice["writes"].as_array().unwrap()[1..] {
        printed(&server, &["approvals", "approve", write["approval_id"].as_str().unwrap()]);
    }
    server.let_minutes_pass(30);
    assert_eq!(run(&mut server.connect(), code).json(), 3);
    assert_eq!(arrived(&api).len(), 4);
}

#[test]
fn the_call_that_made_it_fail_is_made_anew() {
    let api = counting(|n, _| Reply::json(if n == 2 { 500 } else { 200 }, n));
    let mut client = scripted(&api).on_any_database().connect();
    let code = "return [await call('list'), await call('create'), await call('list')]";
    assert!(run(&mut client, code).refused("answered 500").notice["unfinished"].is_string());
    assert_eq!(run(&mut client, code).json(), json!([0, 1, 3]));
}

#[test]
fn it_goes_on_once_a_write_of_unknown_outcome_has_been_made_under_a_new_key() {
    let api = counting(|n, _| Reply::json(if n == 1 { 500 } else { 201 }, n));
    let mut client = scripted(&api).on_any_database().connect();
    let code =
        "const made = []; for (const text of 'abc') made.push(await call('create', {body: {text}})); return made";
    for _ in 0..2 {
        let advice = run(&mut client, code).refused("answered 500").notice["unfinished"].to_string();
        assert!(advice.contains("outside the script"));
    }
    client.call(keyed(create("b"), "again")).ok();
    assert_eq!(run(&mut client, code).json(), json!([0, 2, 3]));
}
