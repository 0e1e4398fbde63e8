//! What one caller can take of a server's memory, disk and connections, and that others are still served.

use std::io::{Read, Write};
use std::sync::{Arc, RwLock};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use wholeapi::store::query_as;

use super::*;
use crate::harness::{Answer, Hosted, block_on};

const MIB: usize = 1 << 20;

fn hosted(server: Server) -> Hosted {
    server.args(&["--auth", "key", "--timeout", "120", "--read-timeout", "120"]).host()
}

fn page(number: usize) -> Value {
    json!({"operation_id": "list", "params": {"page": number}})
}

/// An API that answers the key `greedy` only while its gate is not locked.
fn gated() -> (Api, Arc<RwLock<()>>) {
    let gate = Arc::new(RwLock::new(()));
    let own = gate.clone();
    let api = Api::answering(move |request| {
        let _open = request.query.contains("greedy").then(|| own.read());
        Reply::json(201, "{}")
    });
    (api, gate)
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(120), "it never happened");
        sleep(Duration::from_millis(20));
    }
}

/// Only Linux tells the most memory that a process has had.
#[track_caller]
fn assert_peak_below(mib: usize, process: &std::process::Child) {
    if cfg!(target_os = "linux") {
        let status = std::fs::read_to_string(format!("/proc/{}/status", process.id())).unwrap();
        let kib: usize = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap();
        assert!(kib < mib << 10, "{} MiB", kib >> 10);
    }
}

fn number(server: &Server, sql: &'static str) -> usize {
    block_on(server.store().one(query_as::<(i64,)>(sql))).unwrap().unwrap().0 as usize
}

#[test]
fn long_reads_are_whole_or_told_to_retry() {
    const SIZE: usize = 15_000_000;
    let gate = Arc::new(RwLock::new(()));
    let own = gate.clone();
    let api = Api::answering(move |request| {
        let gate = request.query.contains("greedy").then(|| own.clone());
        Reply::raw(move |stream| {
            write!(stream, "HTTP/1.1 200 \r\ncontent-length: {SIZE}\r\nconnection: close\r\n\r\n")?;
            (0..SIZE / 50_000 - 1).try_for_each(|_| stream.write_all(&[b'x'; 50_000]))?;
            let _open = gate.as_ref().map(|gate| gate.read());
            stream.write_all(&[b'y'; 50_000])
        })
    });
    let hosted = &hosted(ledger(&api));
    let answers: Vec<Answer> = scope(|scope| {
        let closed = gate.write();
        let reads = Vec::from_iter((0..100).map(|n| scope.spawn(move || hosted.call("greedy", page(n)))));
        wait_until(|| reads.iter().filter(|read| read.is_finished()).count() >= 96);
        assert!(hosted.call("other", page(0)).ok().notice["cursor"].is_string());
        drop(closed);
        reads.into_iter().map(|read| read.join().unwrap()).collect()
    });
    let (refused, whole): (Vec<_>, Vec<_>) = answers.into_iter().partition(|answer| answer.is_error);
    assert_eq!(whole.len(), 4);
    refused.into_iter().for_each(|answer| _ = answer.refused("Try again in a moment"));
    for answer in whole {
        let (id, _) = answer.notice["cursor"].as_str().unwrap().split_once('-').unwrap();
        let end = hosted.call("greedy", json!({"operation_id": "list", "cursor": format!("{id}-{}", SIZE - 1)}));
        assert_eq!(end.ok().text, "y");
    }
    assert_peak_below(250, &hosted.process);
}

#[test]
fn too_many_values_are_refused_before_they_are_built() {
    let api = Api::start();
    let server = ledger(&api).args(&["--scripts"]);
    let lists = |count| format!(r#"{{"a":[{}0]}}"#, "[0],".repeat(count));
    let call = |body: String| format!(r#"{{"operation_id":"create","body":{body}}}"#);

    let hosted = hosted(server.clone());
    let response = hosted.tool("greedy", "call_operation", call(lists(1_000_000)), "");
    assert!(response.status == 413 && response.body.contains("500000 JSON values"), "{response:?}");
    hosted.call("greedy", call(json!(lists(300_000)).to_string())).refused("500000 JSON values");
    assert_peak_below(120, &hosted.process);

    let mut client = server.connect();
    client.call(call(lists(2_000_000))).refused("500000 JSON values");
    let code = "const a = Array(3e5).fill([0]); await call('create', {body: {a}})";
    client.tool("run_script", json!({"code": code})).refused("500000 JSON values");
    assert_peak_below(120, &client.process);
    assert!(api.requests().is_empty());
    client.call(create(",".repeat(600_000))).ok();
}

/// Sends the bodies at once to an API that holds them, and says how many were let in.
fn let_in(count: usize, body: &str) -> usize {
    let (api, gate) = gated();
    let hosted = &hosted(ledger(&api));
    let write = |key, n| {
        let call = format!(r#"{{"operation_id":"replace","params":{{"id":{n}}},"body":{{"a":{body}}}}}"#);
        hosted.tool(key, "call_operation", call, "")
    };
    let (write, closed) = (&write, gate.write());
    scope(|scope| {
        let writes = Vec::from_iter((0..count).map(|n| scope.spawn(move || write("greedy", n))));
        wait_until(|| writes.iter().filter(|write| write.is_finished()).count() + api.count() == count);
        write("other", 0).answer().ok();
        drop(closed);
        let responses = writes.into_iter().map(|write| write.join().unwrap());
        let (done, refused): (Vec<_>, Vec<_>) = responses.partition(|response| response.status == 200);
        assert!(refused.iter().all(|response| response.status == 503 && response.header("retry-after").is_some()));
        assert_peak_below(400, &hosted.process);
        done.len()
    })
}

#[test]
fn large_bodies_leave_room_for_another_callers() {
    assert!((8..=16).contains(&let_in(20, &format!(r#""{}""#, "x".repeat(2 * MIB)))));
    assert_eq!(let_in(7, &format!("[{}0]", "[0],".repeat(120_000))), 1);
}

#[test]
fn long_responses_keep_to_a_quota_and_are_never_sent_twice() {
    let api = counting(|n, _| Reply::new(201, format!("{n} {} end", "é".repeat(3 * MIB))));
    let server = ledger(&api).on_any_database().args(&["--answer-limit", "10000000"]);
    let write = |n: usize| keyed(create(n), &n.to_string());
    let (mut greedy, mut other) =
        (server.clone().token("greedy-key").connect(), server.clone().token("other-key").connect());
    let others = other.call(write(0)).ok();
    (1..7).for_each(|n| _ = greedy.call(write(n)).ok());
    let latest = greedy.call(write(7)).ok();
    let largest = "SELECT CAST(SUM(size) AS BIGINT) FROM responses GROUP BY caller ORDER BY 1 DESC LIMIT 1";
    assert!((24 * MIB..=32 * MIB).contains(&number(&server, largest)));

    assert!(greedy.call(write(7)).text == latest.text && other.call(write(0)).text == others.text);
    let oldest = greedy.call(write(1)).ok();
    assert!(oldest.text.starts_with("1 éé") && oldest.notice["incomplete"].is_string());
    assert!(oldest.notice["replay"].is_object());
    assert_eq!(api.count(), 8);
}

#[test]
fn a_write_is_served_beside_many_slow_ones_which_keep_their_leases() {
    const SLOW: usize = 300;
    let (api, gate) = gated();
    let server = ledger(&api).on_any_database();
    let hosted = &hosted(server.clone());
    scope(|scope| {
        let closed = gate.write();
        let writes = Vec::from_iter((0..SLOW).map(|n| scope.spawn(move || hosted.call("greedy", create(n)))));
        wait_until(|| api.count() == SLOW);
        // One statement renews them all, so their leases end together.
        let renewals = "SELECT COUNT(DISTINCT lease_ends_at) FROM writes";
        wait_until(|| number(&server, renewals) == 1);
        assert_eq!(hosted.call("other", create(0)).ok().notice, Value::Null);
        drop(closed);
        writes.into_iter().for_each(|write| assert_eq!(write.join().unwrap().ok().notice, Value::Null));
    });
}

#[cfg(unix)]
#[test]
fn a_low_limit_on_open_files_fails_no_call() {
    const READS: usize = 100;
    // A soft limit is raised. Under a hard one, connections take turns.
    for (limit, at_once) in [("-Sn 128", READS), ("-n 128", 32)] {
        let (api, gate) = gated();
        let hosted = &hosted(ledger(&api).limited(limit));
        scope(|scope| {
            let closed = gate.write();
            let reads = Vec::from_iter((0..READS).map(|n| scope.spawn(move || hosted.call("greedy", page(n)))));
            wait_until(|| api.count() >= at_once);
            drop(closed);
            reads.into_iter().for_each(|read| _ = read.join().unwrap().ok());
        });
    }
}

#[test]
fn a_write_avoids_a_connection_that_the_api_is_about_to_close() {
    let api = Api::answering(|_| {
        Reply::raw(|stream| {
            stream.write_all(b"HTTP/1.1 201 \r\ncontent-length: 2\r\nKeep-Alive: max=9, timeout=1\r\n\r\n{}")?;
            // It closes just as the next request arrives.
            stream.read(&mut [0]).map(drop)
        })
    });
    let mut client = ledger(&api).connect();
    for n in 0..3 {
        client.call(create(n)).ok();
        sleep(Duration::from_millis(900));
    }
}
