//! One thing that a script is told: the answer to a call, or that a sleep is over.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::protocol::Told;
use crate::call::Answer;
use crate::guard::Stop;
use crate::store;
use crate::text::start_of;

/// The most characters of an API's error that a message repeats. The script has all of it as `body`.
const MESSAGE_LENGTH: usize = 2_000;

/// The notices that say that a body is not all that the API has, or not what was asked for.
const SHORTFALLS: [&str; 2] = ["incomplete", "withheld"];

/// The notices that the script's own caller must see.
const PASSED_ON: [&str; 3] = ["cut", "scrubbed", "malformed"];

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Step {
    /// Its call's fingerprint and occurrence, by which a later attempt finds it.
    pub name: String,
    now: i64,
    pub outcome: Outcome,
    pub status: Option<u16>,
    pub error: Option<String>,
    body: String,
    list: Option<Vec<String>>,
    next: Option<String>,
    pub notice: Map<String, Value>,
}

/// What came of a call.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Outcome {
    #[default]
    Done,
    /// An earlier call did it.
    Replayed,
    /// A dry run left it out.
    Listed,
    /// It was not done.
    Failed,
    Unknown,
    Held(String),
}

impl Step {
    pub fn woken() -> Step {
        Step { now: store::now(), ..Step::default() }
    }

    pub fn named(self, name: String) -> Step {
        Step { name, ..self }
    }

    /// A write of a dry run. An empty object lets a script that reads its fields go on.
    pub fn listed() -> Step {
        Step { outcome: Outcome::Listed, body: "{}".into(), ..Step::woken() }
    }

    pub fn of(result: Result<Answer, Stop>, writes: bool) -> Step {
        let Answer { text, mut notice, is_error, status, list, .. } = match result {
            Ok(answer) => answer.delivered(),
            Err(stop) => return Step::stopped(stop),
        };
        let remark = |name: &str| notice.get(name)?.as_str();
        let outcome = match is_error {
            true if remark("outcome").is_some() => Outcome::Unknown,
            true => Outcome::Failed,
            false if notice.contains_key("replay") => Outcome::Replayed,
            false => Outcome::Done,
        };
        // A write that worked must not throw, or it would be made again.
        let shortfall = SHORTFALLS.into_iter().find_map(remark).filter(|_| !writes);
        let message = start_of(&text, MESSAGE_LENGTH);
        let lines = [is_error.then_some(&*message), remark("problem"), remark("outcome"), shortfall];
        let error = Some(Vec::from_iter(lines.into_iter().flatten()).join("\n")).filter(|error| !error.is_empty());
        let body =
            match status.filter(|_| is_error).and_then(|status| text.split_once(&format!(" answered {status}: "))) {
                Some((_, body)) => body.into(),
                None => text,
            };
        let next = notice.get_mut("next_page").and_then(Value::as_object_mut).map(|next| {
            next.shift_remove("note");
            Value::Object(std::mem::take(next)).to_string()
        });
        // It stops `items`, and not `call`, which wants only this page.
        let next = notice.get("page_error").map(|error| json!({"page_error": error}).to_string()).or(next);
        notice.retain(|name, _| PASSED_ON.contains(&name.as_str()));
        Step { outcome, status, error, body, list, next, notice, ..Step::woken() }
    }

    pub fn stopped(stop: Stop) -> Step {
        let outcome = match &stop {
            Stop::Held { approval_id, .. } => Outcome::Held(approval_id.clone()),
            Stop::Unknown(_) => Outcome::Unknown,
            Stop::Invalid { .. } | Stop::Refused(_) | Stop::Failed(_) => Outcome::Failed,
        };
        let mut error = stop.to_string();
        if outcome == Outcome::Failed && error.contains("a new `idempotency_key`") {
            error += "\nIn a script, leave out what is done, or give that key to this call(), not to the script.";
        }
        Step { outcome, error: Some(error), ..Step::woken() }
    }

    /// The head and the body that tell it as the answer to `id`.
    pub fn told(&self, id: u32) -> (Told<'_>, &str) {
        let Step { now, status, error, body, list, next, .. } = self;
        (
            Told {
                id,
                now: *now,
                status: *status,
                error: error.as_deref(),
                list: list.as_deref(),
                next: next.as_deref(),
            },
            body,
        )
    }
}
