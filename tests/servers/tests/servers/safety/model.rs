//! Random sequences of writes, reads, other people's changes, faults, lost answers, pauses and restarts.
//!
//! Each call is held to the table of docs/safety.md. Apart from that table, the [`Witness`] holds that a
//! success was made or is a true retry, and that no write is made twice unasked.

mod table;
mod witness;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use table::{Expected, Outcome, Table};
use witness::Witness;

use super::*;
use crate::harness::Client;

const SEEDS: u64 = 10;
const STEPS: usize = 250;
const WINDOW: u32 = 10;
const DAY: u32 = 24 * 60;
/// In place of a status: the API takes the request and hangs up.
const HANG_UP: u16 = 0;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
enum Kind {
    Create,
    /// The API honours its `Idempotency-Key`.
    Pay,
    Close,
    EditLines,
    /// A PUT that creates.
    Copy,
    Query,
    Update,
    Replace,
    Delete,
}

impl Kind {
    const ALL: [Kind; 9] = {
        use Kind::*;
        [Create, Pay, Close, EditLines, Copy, Query, Update, Replace, Delete]
    };

    fn is_setter(self) -> bool {
        self == Kind::Update || self.is_idempotent()
    }

    fn is_idempotent(self) -> bool {
        matches!(self, Kind::Replace | Kind::Delete)
    }
}

/// A kind of write, and which of two values it is about.
type Write = (Kind, u32);
type Key = Option<&'static str>;

/// The API's side: how it answers next, and the one value that setters set and reads show.
#[derive(Default)]
struct World {
    status: u16,
    value: u32,
}

/// One seed's server, and what is known of it.
struct Run {
    api: Api,
    world: Arc<Mutex<World>>,
    server: Server,
    client: Client,
    table: Table,
    witness: Witness,
    headers: HashSet<String>,
}

#[test]
fn call_sequences_agree_with_the_model() {
    let mut seen = BTreeMap::new();
    (0..SEEDS).for_each(|seed| follow(seed, &mut seen));
    println!("{seen:?}");
    assert_eq!(seen.len(), 8, "every expectation comes up: {seen:?}");
}

fn follow(seed: u64, seen: &mut BTreeMap<&str, usize>) {
    let mut run = Run::start();
    let mut random = fastrand::Rng::with_seed(seed);
    // With few kinds in a run, repeats are common.
    let kinds = random.choose_multiple(Kind::ALL, 3);
    let (mut write, mut key) = ((kinds[0], 0), None);
    for step in 0..STEPS {
        match random.u8(..60) {
            0 => run.restart(),
            // No sum of these comes near ten minutes, so the test's own pace does not matter.
            pause @ 1..=4 => run.let_minutes_pass([4, 4, 12, DAY][usize::from(pause) - 1]),
            5..=12 => run.world.lock().unwrap().value = random.u32(..2),
            _ => {}
        }
        if random.u8(..5) == 0 {
            run.read();
        }
        // One call in three repeats the one before.
        if random.u8(..3) > 0 {
            write = (kinds[random.usize(..3)], random.u32(..2));
            key = ["a", "b", "c"].get(random.usize(..12)).copied();
        }
        let status = [HANG_UP, 400, 429, 504].get(random.usize(..24)).copied().unwrap_or(200);
        let is_lost = status == 200 && random.u8(..8) == 0;
        let name =
            run.write(write, key, status, is_lost).unwrap_or_else(|fault| panic!("seed {seed}, step {step}: {fault}"));
        *seen.entry(name).or_default() += 1;
    }
}

impl Run {
    fn start() -> Run {
        let world = Arc::new(Mutex::new(World::default()));
        let shared = world.clone();
        let api = counting(move |n, request| {
            let world = shared.lock().unwrap();
            match world.status {
                _ if request.method == "GET" => Reply::json(200, world.value),
                HANG_UP => hang_up(),
                status => Reply::json(status, json!({"id": n})),
            }
        });
        let server = ledger(&api).on_any_database();
        let client = server.connect();
        let (table, witness, headers) = Default::default();
        Run { api, world, server, client, table, witness, headers }
    }

    fn restart(&mut self) {
        drop(self.client.process.stdin.take());
        assert!(self.client.process.wait().unwrap().success());
        self.client = self.server.connect();
    }

    fn let_minutes_pass(&mut self, minutes: u32) {
        self.server.let_minutes_pass(minutes);
        self.table.let_minutes_pass(minutes);
        self.witness.now += minutes;
    }

    fn read(&mut self) {
        let shown = self.client.call(json!({"operation_id": "list"})).json();
        self.api.take();
        self.table.read();
        self.witness.read(shown.as_u64().unwrap() as u32);
    }

    /// Makes a call, and names what it turned out to be.
    fn write(&mut self, write: Write, key: Key, status: u16, is_lost: bool) -> Result<&'static str, String> {
        self.world.lock().unwrap().status = status;
        let expected = self.table.expect(write, key);
        let is_lost = is_lost && matches!(expected, Expected::Send | Expected::SendAgain(_));
        let answer = (!is_lost).then(|| self.client.call(arguments(write, key)));
        if is_lost {
            self.cancel(write, key);
        }
        let header = (!self.api.requests().is_empty()).then(|| self.api.take().headers["idempotency-key"].clone());
        let context = format!("{write:?} {key:?} {status} {expected:?} {answer:?}");

        let is_made = header.is_some() && !matches!(status, 400 | 429);
        if is_made && write.0.is_setter() {
            self.world.lock().unwrap().value = write.1;
        }
        let is_success = answer.as_ref().map(|answer| !answer.is_error);
        let is_quoted = answer.as_ref().is_some_and(|answer| answer.text.contains("The first call answered 200"));
        let made_under = header.as_deref().filter(|_| is_made);
        self.witness
            .call(write, key, made_under, is_success == Some(true), is_quoted)
            .map_err(|fault| format!("{fault}: {context}"))?;

        let outcome = match (status, &answer) {
            (400 | 429, _) => None,
            (HANG_UP | 504, _) => Some(Outcome::Unknown),
            (_, Some(answer)) => Some(Outcome::Told(answer.text.clone())),
            (_, None) => Some(Outcome::Lost),
        };
        let is_as_answered = is_success.is_none_or(|is_success| is_success == (status == 200));
        let says = |words: &str| {
            (answer.as_ref()).is_some_and(|it| it.is_error && format!("{} {}", it.text, it.notice).contains(words))
        };
        let replayed = answer.as_ref().filter(|answer| !answer.is_error && answer.notice["replay"].is_object());
        let (name, holds) = match (&expected, &header) {
            (Expected::Send, Some(header)) => {
                (if is_lost { "lost" } else { "send" }, self.headers.insert(header.clone()) && is_as_answered)
            }
            (Expected::SendAgain(earlier), Some(header)) => ("send again", *header == earlier.header && is_as_answered),
            (Expected::Replay(first), None) => ("replay", replayed.is_some_and(|answer| answer.text == *first)),
            (Expected::Retry, None) => ("retry", replayed.is_some()),
            (Expected::Stale, None) => ("stale", is_quoted && says("idempotency_key")),
            (Expected::Unknown, None) => ("unknown", says("outcome is unknown")),
            (Expected::KeyTaken, None) => ("key taken", says("different call")),
            _ => ("", false),
        };
        match header {
            Some(header) => self.table.sent(write, key, &expected, header, outcome),
            None => self.table.heard(write, key, answer.as_ref().map_or("", |answer| &answer.text)),
        }
        holds.then_some(name).ok_or(context)
    }

    /// Cancels a write while the API has it, so that its answer reaches nobody.
    fn cancel(&mut self, write: Write, key: Key) {
        let world = self.world.lock().unwrap();
        let id = self.client.send_tool("call_operation", arguments(write, key));
        let mut pauses = (0..60_000).map(|_| std::thread::sleep(Duration::from_millis(1)));
        while self.api.requests().is_empty() {
            pauses.next().expect("the write is sent");
        }
        self.client.cancel(id);
        drop(world);
        self.restart();
    }
}

fn arguments((kind, value): Write, key: Key) -> Value {
    let with_body = |operation| json!({"operation_id": operation, "body": {"value": value}});
    let set = |operation| with(about(0, operation), "body", json!({"value": value}));
    let call = match kind {
        Kind::Create => with_body("create"),
        Kind::Pay => with_body("pay"),
        Kind::Query => with_body("query_notes"),
        Kind::Close => about(value, "close"),
        Kind::Copy => about(value, "copy"),
        Kind::Delete => about(value, "delete"),
        Kind::EditLines => with(about(value, "edit_lines"), "body", json!([{"op": "add", "path": "/-", "value": 1}])),
        Kind::Update => set("update"),
        Kind::Replace => set("replace"),
    };
    with(call, "idempotency_key", key)
}
