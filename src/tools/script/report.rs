//! A script's answer: its value, and a notice of what it did.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::calls::Wait;
use super::limits::LOG_BYTES;
use super::step::{Outcome, Step};
use crate::call::Answer;
use crate::request::Call;
use crate::store::timestamp;
use crate::table::Operation;
use crate::text::start_of;

/// The most characters that a write's line shows of its parameters, its body or its error.
const DETAIL_LENGTH: usize = 300;
/// The most characters of an earlier answer that an error repeats.
const QUOTE_LENGTH: usize = 8_000;

const IN_DOUBT: &str = "A write's outcome is unknown, so check it with a read. If it happened, write a script for what is left. If not, make that one call outside the script, under a new key. ";
const GO_ON: &str = "Run the same code again to go on from here. A new `idempotency_key` for the script would make all its writes again.";
const RUN_AGAIN: &str = "give a new `idempotency_key`";

/// What tells a write from the others.
pub(super) struct WriteLine {
    operation_id: &'static str,
    arguments: Map<String, Value>,
}

#[derive(Default)]
pub(super) struct Report {
    pub calls: usize,
    script: String,
    is_dry: bool,
    recorded: usize,
    /// In the order in which the script asked for them.
    writes: BTreeMap<u32, (Outcome, Value)>,
    logs: Vec<String>,
    log_bytes: usize,
    passed_on: Map<String, Value>,
}

impl WriteLine {
    pub fn new(operation: &'static Operation, call: Option<&Call>) -> Self {
        let brief = |value: Value| {
            let text = value.to_string();
            if text.len() <= DETAIL_LENGTH { value } else { start_of(&text, DETAIL_LENGTH).into() }
        };
        let params = call.map(|call| &call.params).filter(|params| !params.is_empty()).map(|it| it.clone().into());
        let given = [("params", params), ("body", call.and_then(|call| call.body.clone()))];
        let arguments = given.into_iter().filter_map(|(name, value)| Some((name.into(), brief(value?)))).collect();
        WriteLine { operation_id: operation.id, arguments }
    }

    fn with(self, step: &Step) -> Value {
        let word = match &step.outcome {
            Outcome::Unknown => "unknown",
            Outcome::Held(_) => "held",
            _ => "not sent",
        };
        let mut line =
            json!({"operation_id": self.operation_id, "status": step.status.map_or(word.into(), Value::from)});
        match &step.outcome {
            Outcome::Done => return line,
            Outcome::Listed => {}
            Outcome::Replayed => line["replayed"] = true.into(),
            Outcome::Unknown => line["outcome"] = "unknown".into(),
            Outcome::Held(id) => line["approval_id"] = id.as_str().into(),
            Outcome::Failed => line["error"] = step.error.as_deref().map(|error| start_of(error, DETAIL_LENGTH)).into(),
        }
        self.arguments.into_iter().for_each(|(name, value)| line[name] = value);
        line
    }
}

impl Report {
    pub fn new(script: &str, is_dry: bool) -> Self {
        Report { script: script.into(), is_dry, ..Report::default() }
    }

    pub fn add(&mut self, wait: Wait, step: &Step, is_recorded: bool) {
        self.recorded += usize::from(is_recorded);
        self.passed_on.extend(step.notice.clone());
        self.writes.extend(wait.write.map(|write| (wait.id, (step.outcome.clone(), write.with(step)))));
    }

    pub fn log(&mut self, line: String) {
        if self.log_bytes <= LOG_BYTES {
            self.log_bytes += line.len() + 3;
            let is_last = self.log_bytes > LOG_BYTES;
            self.logs.push(if is_last {
                format!("(The limit of {LOG_BYTES} bytes of logs was reached.)")
            } else {
                line
            });
        }
    }

    /// Whether any write has happened, may have, or waits to.
    pub fn may_have_written(&self) -> bool {
        self.writes.values().any(|(outcome, _)| !matches!(outcome, Outcome::Failed | Outcome::Listed))
    }

    /// `value` is JSON text. `room` is for the whole answer.
    pub fn success(self, value: String, room: usize) -> Answer {
        let notice = self.notice(room);
        let room = room.saturating_sub(Value::Object(notice.clone()).to_string().len());
        let answer = match value.len() <= room {
            true => Answer::success(value),
            false => Answer::error(format!(
                "The script finished, but its value has {} bytes and the limit is {room}. Return less. It begins: {}",
                value.len(),
                start_of(&value, (room / 8).min(DETAIL_LENGTH * 4)),
            )),
        };
        Answer { notice, ..answer }
    }

    pub fn failure(self, message: String, room: usize) -> Answer {
        let can_resume = self.may_have_written();
        let is_in_doubt = self.writes.values().any(|(outcome, _)| *outcome == Outcome::Unknown);
        let mut notice = self.notice(room);
        if can_resume {
            let first = if is_in_doubt { IN_DOUBT } else { "" };
            let note = format!("{first}{GO_ON}");
            notice.insert("unfinished".into(), note.into());
        }
        Answer { notice, ..Answer::error(message) }
    }

    fn notice(self, room: usize) -> Map<String, Value> {
        let (writes, more_writes) = fit(self.writes, room / 2);
        let mut notice = Map::from_iter([
            ("calls".into(), self.calls.into()),
            ("writes".into(), writes.into()),
            ("logs".into(), self.logs.into()),
        ]);
        let dry_run = "No write was sent. In the script, each gave {}.";
        let others = [
            ("more_writes", (!more_writes.is_empty()).then(|| json!(more_writes))),
            ("script", Some(self.script.into())),
            ("dry_run", self.is_dry.then(|| dry_run.into())),
            ("resumed", (self.recorded > 0).then(|| json!({"recorded_answers": self.recorded}))),
        ];
        notice.extend(others.into_iter().filter_map(|(name, value)| Some((name.into(), value?))));
        notice.extend(self.passed_on);
        notice
    }
}

/// The lines that fit in `room`, and a count of the others. Those that need attention have the first claim.
fn fit(mut writes: BTreeMap<u32, (Outcome, Value)>, mut room: usize) -> (Vec<Value>, BTreeMap<String, usize>) {
    let mut by_need = Vec::from_iter(writes.iter().map(|(id, (outcome, _))| {
        ((*outcome != Outcome::Unknown, matches!(outcome, Outcome::Done | Outcome::Replayed)), *id)
    }));
    by_need.sort();
    let mut counts = BTreeMap::new();
    for (_, id) in by_need {
        let line = &writes[&id].1;
        match room.checked_sub(line.to_string().len() + 1) {
            Some(left) => room = left,
            None => {
                let kind = format!("{} {}", line["operation_id"], line["status"]).replace('"', "");
                *counts.entry(kind).or_default() += 1;
                writes.remove(&id);
            }
        }
    }
    (writes.into_values().map(|(_, line)| line).collect(), counts)
}

/// An answer as the record keeps it.
pub(super) fn kept(answer: &Answer) -> String {
    json!([answer.text, answer.is_error, answer.notice]).to_string()
}

/// What the repeat of a finished script gets.
pub(super) fn repeat(kept: &str, finished_at: i64, is_stale: bool) -> Answer {
    let kept = crate::json::parse(kept).unwrap_or_default();
    let (text, time) = (kept[0].as_str().unwrap_or_default(), timestamp(finished_at));
    if is_stale {
        return Answer::error(format!(
            "Nothing was run. The same script finished at {time}, and other writes since then may have undone it. \
             To run it again, {RUN_AGAIN}. It answered: {}",
            start_of(text, QUOTE_LENGTH)
        ));
    }
    let mut notice = kept[2].as_object().cloned().unwrap_or_default();
    let note = format!(
        "This is the answer of the same script, run earlier. Nothing was run now. To run it again, {RUN_AGAIN}."
    );
    notice.insert("replay".into(), json!({"finished_at": time, "note": note}));
    Answer { notice, is_error: kept[1] != false, ..Answer::success(text) }
}

pub(super) fn other_account() -> Answer {
    Answer::error(format!(
        "Nothing was run. The same script has already written with an earlier credential, which may be another account's. To run it afresh, {RUN_AGAIN}."
    ))
}

pub(super) fn other_grant() -> Answer {
    Answer::error(format!(
        "Nothing was run. The same script has already written, on a connection that sees other fields. To run it afresh, {RUN_AGAIN}."
    ))
}
