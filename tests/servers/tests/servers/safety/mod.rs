//! Replay, approvals, the activity log, marked fields and the store beneath them.

mod activity;
mod approvals;
mod bounds;
mod crashes;
mod decisions;
mod faults;
mod formats;
mod marked;
mod model;
mod outcomes;
mod quotas;
mod renewal;
mod replay;
mod retries;
mod scripts;
mod secrets;
#[cfg(unix)]
mod signals;

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

use serde_json::{Value, json};

use crate::harness::{Api, Reply, Request, Server};

fn ledger(api: &Api) -> Server {
    Server::new("ledger", api).writing().args(&["--rate-limit", "off"])
}

fn create(text: impl ToString) -> Value {
    json!({"operation_id": "create", "body": {"text": text.to_string()}})
}

/// A call about one note or payment.
fn about(id: u32, operation: &str) -> Value {
    json!({"operation_id": operation, "params": {"id": id}})
}

fn with(mut call: Value, name: &str, value: impl Into<Value>) -> Value {
    call[name] = value.into();
    call
}

fn keyed(call: Value, key: &str) -> Value {
    with(call, "idempotency_key", key)
}

/// An API whose answer depends on how many requests came before.
fn counting(answer: impl Fn(usize, &Request) -> Reply + Send + Sync + 'static) -> Api {
    let count = AtomicUsize::new(0);
    Api::answering(move |request| answer(count.fetch_add(1, Ordering::SeqCst), request))
}

/// An API that gives each request a number of its own, and ignores `Idempotency-Key`.
fn numbering() -> Api {
    counting(|n, _| Reply::json(201, json!({"id": n})))
}

/// An API that tells of each request, and answers it only when told to.
fn hesitant() -> (Api, Receiver<()>, Sender<()>) {
    let ((arrive, arrivals), (release, releases)) = (channel(), channel());
    let releases = Mutex::new(releases);
    let api = counting(move |n, _| {
        arrive.send(()).ok();
        releases.lock().unwrap().recv().ok();
        Reply::json(201, json!({"id": n}))
    });
    (api, arrivals, release)
}

fn hang_up() -> Reply {
    Reply::raw(|_| Ok(()))
}

/// What a subcommand prints, which must succeed.
#[track_caller]
fn printed(server: &Server, arguments: &[&str]) -> String {
    let output = server.run(arguments);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// The array that a subcommand prints with `--json`.
#[track_caller]
fn listed(server: &Server, arguments: &[&str]) -> Vec<Value> {
    serde_json::from_str(&printed(server, &[arguments, &["--json"]].concat())).unwrap()
}
