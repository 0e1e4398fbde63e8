//! One attempt at a script: its turns, what is recorded of them, and how it ends.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::calls::{Answered, Calls};
use super::child::{Child, Gone};
use super::limits::Limit;
use super::protocol::{Said, Start};
use super::report::Report;
use super::step::{Outcome, Step};
use crate::call::{Answer, Service};
use crate::guard::approval::longest_hold;
use crate::guard::replay::{Record, Unrecorded};
use crate::request::InScript;
use crate::upstream::Caller;

/// How long a script that has returned goes on sleeping. A longer sleep is mostly the timer that lost a race.
const GRACE: Duration = Duration::from_secs(3);

/// What becomes of a script's writes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Writes {
    Sent,
    /// A dry run.
    Listed,
    Refused,
}

/// Why a script ends without a value.
#[derive(Debug, thiserror::Error)]
enum Halt {
    #[error("{}{message}", .line.map(|line| format!("Line {line}: ")).unwrap_or_default())]
    Threw { message: String, line: Option<u32> },
    #[error("{0}")]
    Held(String),
    #[error("The script awaits something that can never happen.")]
    Stuck,
    #[error(transparent)]
    Limit(#[from] Limit),
    #[error(transparent)]
    Gone(#[from] Gone),
    #[error("The script was stopped, since {0}.")]
    Unrecorded(#[from] Unrecorded),
}

pub(super) struct Run<'a> {
    service: &'a Service,
    writes: Writes,
    record: Record<'a>,
    calls: Calls<'a>,
    report: Report,
}

impl<'a> Run<'a> {
    pub fn new(
        service: &'a Arc<Service>,
        caller: &'a Arc<Caller>,
        writes: Writes,
        record: Record<'a>,
        steps: &[String],
    ) -> Result<Self, Answer> {
        let steps = steps.iter().map(|step| service.store.parse(step)).collect::<Result<Vec<Step>, _>>();
        let steps = steps.map_err(|fault| Answer::error(format!("Nothing was run, since {fault}.")))?;
        let script = InScript { id: record.id[..12].into(), may_repeat: !record.is_asked_again };
        let report = Report::new(&script.id, writes == Writes::Listed);
        Ok(Run { service, writes, record, calls: Calls::new(service, caller, writes, script, steps), report })
    }

    /// The answer, unless another attempt has taken over.
    pub async fn run(mut self, code: &str, deadline: Instant) -> Option<Answer> {
        let end = timeout_at(deadline, self.converse(code)).await.unwrap_or(Err(Limit::Time.into()));
        // What was asked for is finished, so that a `Promise.all` is whole and its holds come together.
        if matches!(end, Err(Halt::Threw { .. } | Halt::Held(_))) {
            timeout_at(deadline, self.finish_calls(Calls::has_calls)).await.ok();
        }
        self.calls.drop_queue();
        self.finish_calls(Calls::is_writing).await;

        self.report.calls = self.calls.count;
        let Run { service, record, report, .. } = self;
        let may_have_written = report.may_have_written() || record.is_resumed;
        // Should the record not be closed, a repeat resumes it, which is safe.
        match end {
            Err(Halt::Unrecorded(Unrecorded::TakenOver)) => None,
            Ok(value) => {
                let answer = report.success(value, service.longest_answer);
                match may_have_written {
                    true => record.finish(&super::report::kept(&answer)).await.ok(),
                    false => record.forget().await.ok(),
                };
                Some(answer)
            }
            Err(halt) => {
                let hold = if matches!(halt, Halt::Held(_)) { longest_hold(service.api) } else { Duration::ZERO };
                match may_have_written {
                    true => record.pause(hold).await.ok(),
                    false => record.forget().await.ok(),
                };
                Some(report.failure(halt.to_string(), service.longest_answer))
            }
        }
    }

    /// Takes turns with the script until it has a value, and no call of its is left.
    async fn converse(&mut self, code: &str) -> Result<String, Halt> {
        let mut child = Child::start()?;
        child.tell(&Start { seed: &self.record.id, now: self.record.began_at }, code).await;
        let (mut value, mut unrecorded, mut returned_at) = (None, None, None);
        loop {
            let count = self.calls.count;
            let turn = self.hear_out(&mut child, &mut value).await;
            // An answer that only made the script fail is left out, so that the next attempt asks anew.
            if let Some(step) = unrecorded.take().filter(|_| turn.is_ok() || self.calls.count > count) {
                self.note(&step);
            }
            if self.calls.will_write() && matches!(turn, Ok(()) | Err(Halt::Threw { .. })) {
                self.record.save().await?;
            }
            turn?;
            let last_wake = value.as_ref().map(|_| *returned_at.get_or_insert_with(Instant::now) + GRACE);
            let sleeps_on = self.calls.next_wake().is_some_and(|wake| Some(wake) <= last_wake);
            if let Some(value) = value.take_if(|_| !self.calls.has_calls() && !sleeps_on) {
                if self.calls.next_wake().is_some() {
                    self.report.log("A sleep was not awaited, and any code after it did not run.".into());
                }
                return Ok(value);
            }
            let Answered { wait, step, is_recorded } = self.calls.next().await.ok_or(Halt::Stuck)?;
            let id = wait.id;
            self.report.add(wait, &step, is_recorded);
            if let Outcome::Held(_) = step.outcome {
                return Err(Halt::Held(step.error.unwrap_or_default()));
            }
            let (head, body) = step.told(id);
            child.tell(&head, body).await;
            unrecorded = (!is_recorded).then_some(step);
        }
    }

    /// Takes in all that the script says until it is idle.
    async fn hear_out(&mut self, child: &mut Child, value: &mut Option<String>) -> Result<(), Halt> {
        loop {
            match child.hear().await? {
                Said::Call(asked) => self.calls.ask(asked)?,
                Said::Sleep { id, ms } => self.calls.sleep(id, Duration::from_millis(ms))?,
                Said::Writes(operation_id) => child.tell(&self.calls.is_write(&operation_id), "").await,
                Said::Log(line) => self.report.log(line),
                Said::Returned(json) => *value = Some(json),
                // With no memory left for an error, QuickJS throws null.
                Said::Threw { message, .. } if ["InternalError: out of memory", "null"].contains(&&*message) => {
                    return Err(Limit::Memory.into());
                }
                Said::Threw { message, line } => return Err(Halt::Threw { message, line }),
                Said::Idle => return Ok(()),
            }
        }
    }

    /// Waits for calls that the script will not hear of, and keeps what the next attempt must not do again.
    async fn finish_calls(&mut self, goes_on: fn(&Calls<'a>) -> bool) {
        while goes_on(&self.calls)
            && let Some(Answered { wait, step, is_recorded }) = self.calls.next().await
        {
            if !is_recorded && wait.write.is_some() && matches!(step.outcome, Outcome::Done | Outcome::Replayed) {
                self.note(&step);
            }
            self.report.add(wait, &step, is_recorded);
        }
    }

    fn note(&mut self, step: &Step) {
        if self.writes == Writes::Sent {
            self.record.note(serde_json::to_string(step).expect("every key is a string"));
        }
    }
}
