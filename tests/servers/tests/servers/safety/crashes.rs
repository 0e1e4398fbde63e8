//! `kill -9` in the middle of a write, then a restart and a retry.

use std::collections::{BTreeMap, VecDeque};
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::*;
use crate::harness::Answer;

/// How many kills must fall between a claim and the record of its answer.
const POINTS: usize = 200;
/// How many retries wait out a dead server's lease side by side.
const WAITING: usize = 64;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Killed {
    BeforeTheClaim,
    BeforeTheApiGotIt,
    AfterTheApiGotIt,
    AfterTheAnswerWasStored,
}

#[test]
fn no_kill_makes_a_write_twice_or_a_false_success() {
    let api = Api::answering(|request| {
        sleep(Duration::from_millis(5));
        Reply::json(201, request.text())
    });
    let server = ledger(&api).on_any_database();
    let mut random = fastrand::Rng::with_seed(3);
    let (mut retries, mut kills) = (VecDeque::new(), BTreeMap::new());
    let mut between = 0;
    for point in 0.. {
        assert!(point < 10 * POINTS, "too few kills fall within a write: {kills:?}");
        if between < POINTS {
            // The first write opens the store, and the second shows how long one takes just now.
            let mut victim = server.connect();
            victim.call(create(format!("{point} opens"))).ok();
            let began = Instant::now();
            victim.call(create(format!("{point} measures"))).ok();
            let pause = began.elapsed().mul_f64(random.f64());
            victim.send_tool("call_operation", create(point));
            sleep(pause);
            drop(victim);

            let mut successor = server.connect();
            successor.send_tool("call_operation", create(point));
            retries.push_back((point, successor));
            if retries.len() < WAITING {
                continue;
            }
        }
        let Some((point, mut successor)) = retries.pop_front() else {
            break;
        };
        let killed = judge(&api, point, successor.answer());
        between += usize::from(matches!(killed, Killed::BeforeTheApiGotIt | Killed::AfterTheApiGotIt));
        *kills.entry(killed).or_insert(0) += 1;
    }
    println!("{kills:?}");
}

fn judge(api: &Api, point: usize, retry: Answer) -> Killed {
    let body = create(point)["body"].to_string();
    let arrived = api.requests().iter().filter(|request| request.text() == body).count();
    assert!(arrived <= 1, "write {point} arrived {arrived} times");
    // The next victim's writes may come before the retry.
    if retry.is_error && retry.text.ends_with(&format!("The first call answered 201: {body}")) {
        assert_eq!(arrived, 1);
        return Killed::AfterTheAnswerWasStored;
    }
    if retry.is_error {
        retry.refused("The outcome is unknown");
        return if arrived == 0 { Killed::BeforeTheApiGotIt } else { Killed::AfterTheApiGotIt };
    }
    assert_eq!((arrived, &retry.text), (1, &body));
    match retry.notice["replay"].is_object() {
        true => Killed::AfterTheAnswerWasStored,
        false => Killed::BeforeTheClaim,
    }
}

#[test]
fn after_a_kill_a_safe_write_goes_again_under_the_same_header() {
    let (api, arrivals, release) = hesitant();
    let server = ledger(&api).on_any_database();
    let pay = json!({"operation_id": "pay", "body": {"cents": 5}});
    let mut victim = server.connect();
    victim.send_tool("call_operation", &pay);
    arrivals.recv().unwrap();
    drop((victim, release));
    assert_eq!(listed(&server, &["activity"])[0]["outcome"], "unknown");

    server.let_minutes_pass(1);
    server.connect().call(&pay).ok();
    let requests = api.requests();
    assert_eq!(requests.len(), 2);
    assert_eq!(requests[0].headers["idempotency-key"], requests[1].headers["idempotency-key"]);
}
