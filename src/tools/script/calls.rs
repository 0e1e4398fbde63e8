//! The calls and sleeps that a script has asked for, until each has its answer.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::task::JoinSet;
use tokio::time::Instant;

use super::limits::{self, Limit};
use super::protocol::Asked;
use super::report::WriteLine;
use super::run::Writes;
use super::step::{Outcome, Step};
use crate::call::Service;
use crate::guard::activity::reason;
use crate::guard::{Stop, fingerprint};
use crate::json::size;
use crate::request::{Call, InScript};
use crate::table::Operation;
use crate::tools::{self, Input};
use crate::upstream::Caller;

const SLEEP: &str = "sleep";

/// What a script waits for.
pub(super) struct Wait {
    pub id: u32,
    fingerprint: String,
    /// How many JSON values its arguments may hold.
    values: usize,
    pub write: Option<WriteLine>,
}

pub(super) struct Answered {
    pub wait: Wait,
    pub step: Step,
    /// Whether the step is that of an earlier attempt.
    pub is_recorded: bool,
}

/// A run's identical calls.
#[derive(Default)]
struct Twins {
    count: u32,
    /// Identical writes go one at a time, since each depends on what came of the one before.
    is_in_flight: bool,
    /// Whether one has been made. Until then, each may repeat a write from before the run.
    is_settled: bool,
    /// Whether the latest has an unknown outcome, which makes the next its repeat.
    is_in_doubt: bool,
}

struct Queued {
    wait: Wait,
    name: String,
    /// Still as text, which takes far less memory.
    asked: Asked,
}

pub(super) struct Calls<'a> {
    service: &'a Arc<Service>,
    caller: &'a Arc<Caller>,
    writes: Writes,
    script: InScript,
    /// The steps of earlier attempts by their names, each with its position.
    recorded: HashMap<String, (usize, Step)>,
    due: BTreeMap<usize, Answered>,
    twins: HashMap<String, Twins>,
    queue: VecDeque<Queued>,
    flying: JoinSet<(Wait, Step)>,
    sleeping: JoinSet<(Wait, Step)>,
    /// When each sleep ends, by its id.
    wakes: HashMap<u32, Instant>,
    pub count: usize,
    argument_bytes: usize,
    /// The sum of [`Wait::values`] over the calls in flight.
    values: usize,
}

impl<'a> Calls<'a> {
    pub fn new(
        service: &'a Arc<Service>,
        caller: &'a Arc<Caller>,
        writes: Writes,
        script: InScript,
        steps: Vec<Step>,
    ) -> Self {
        let recorded = steps.into_iter().enumerate().map(|(at, step)| (step.name.clone(), (at, step))).collect();
        let (due, twins, queue, flying, sleeping, wakes, count, argument_bytes, values) = Default::default();
        Calls {
            service,
            caller,
            writes,
            script,
            recorded,
            due,
            twins,
            queue,
            flying,
            sleeping,
            wakes,
            count,
            argument_bytes,
            values,
        }
    }

    pub fn is_write(&self, operation_id: &str) -> bool {
        self.caller.catalogue.get(operation_id).is_some_and(Operation::writes)
    }

    pub fn ask(&mut self, asked: Asked) -> Result<(), Limit> {
        let Asked { id, operation_id, arguments } = &asked;
        self.argument_bytes += operation_id.len() + arguments.len();
        if self.count == limits::CALLS {
            return Err(Limit::Calls);
        } else if self.argument_bytes > limits::ARGUMENT_BYTES {
            return Err(Limit::Arguments);
        }
        self.count += 1;
        let operation = self.caller.catalogue.get(operation_id);
        let writing = operation.filter(|operation| operation.writes());
        let call = writing.and_then(|_| read(&asked).ok());
        let write = writing.map(|operation| WriteLine::new(operation, call.as_ref()));
        // As the guard has it, so that both take the same calls for twins.
        let fingerprint = match writing.zip(call) {
            Some((operation, mut call)) => {
                self.service.rehearse(self.caller, &mut call).ok();
                fingerprint::of(operation.id, &call.params, call.body.as_ref()).by_value
            }
            // An operation that is no longer granted has no id here, so its recorded answers are not found.
            None => crate::digest::sha256([operation.map_or("", |operation| operation.id), arguments]),
        };
        let values = size::at_most(arguments.as_bytes());
        if let Some((wait, name)) = self.unless_recorded(Wait { id: *id, fingerprint, values, write }) {
            self.queue.push_back(Queued { wait, name, asked });
        }
        Ok(())
    }

    pub fn sleep(&mut self, id: u32, time: Duration) -> Result<(), Limit> {
        if self.twins.get(SLEEP).is_some_and(|sleeps| sleeps.count as usize == limits::SLEEPS) {
            return Err(Limit::Sleeps);
        }
        if let Some((wait, name)) = self.unless_recorded(Wait { id, fingerprint: SLEEP.into(), values: 0, write: None })
        {
            self.wakes.insert(id, Instant::now() + time);
            self.sleeping.spawn(async move {
                tokio::time::sleep(time).await;
                (wait, Step::woken().named(name))
            });
        }
        Ok(())
    }

    /// Whether a write waits to be sent.
    pub fn will_write(&self) -> bool {
        self.writes == Writes::Sent && self.queue.iter().any(|queued| queued.wait.write.is_some())
    }

    pub fn has_calls(&self) -> bool {
        !(self.due.is_empty() && self.queue.is_empty() && self.flying.is_empty())
    }

    /// When the first of its sleeps ends.
    pub fn next_wake(&self) -> Option<Instant> {
        self.wakes.values().min().copied()
    }

    pub fn is_writing(&self) -> bool {
        self.twins.values().any(|twins| twins.is_in_flight)
    }

    pub fn drop_queue(&mut self) {
        self.queue.clear();
    }

    /// The next answer, unless nothing is awaited. Recorded ones come first, in their order. It can be cancelled.
    pub async fn next(&mut self) -> Option<Answered> {
        if let Some((_, answered)) = self.due.pop_first() {
            return Some(answered);
        }
        self.start_more();
        let finished = tokio::select! {
            Some(finished) = self.flying.join_next() => finished,
            Some(finished) = self.sleeping.join_next() => finished,
            else => return None,
        };
        let (wait, step) = finished.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()));
        let twins = self.twins.entry(wait.fingerprint.clone()).or_default();
        self.values -= wait.values;
        twins.is_in_flight = false;
        self.wakes.remove(&wait.id);
        twins.note(&step.outcome);
        Some(Answered { wait, step, is_recorded: false })
    }

    /// Counts a wait among its twins, and gives it back with its name unless an earlier attempt has its answer.
    fn unless_recorded(&mut self, wait: Wait) -> Option<(Wait, String)> {
        let twins = self.twins.entry(wait.fingerprint.clone()).or_default();
        twins.count += 1;
        let name = format!("{}/{}", wait.fingerprint, twins.count);
        let Some((position, step)) = self.recorded.remove(&name) else { return Some((wait, name)) };
        twins.note(&step.outcome);
        self.due.insert(position, Answered { wait, step, is_recorded: true });
        None
    }

    fn start_more(&mut self) {
        while self.flying.len() < limits::AT_ONCE
            && let Some(at) = self.queue.iter().position(|queued| !self.twins[&queued.wait.fingerprint].is_in_flight)
            && (self.flying.is_empty() || self.values + self.queue[at].wait.values <= size::MOST_VALUES)
            && let Some(Queued { wait, name, asked }) = self.queue.remove(at)
        {
            self.values += wait.values;
            let twins = self.twins.entry(wait.fingerprint.clone()).or_default();
            twins.is_in_flight = wait.write.is_some();
            let may_repeat = self.script.may_repeat && !twins.is_settled || twins.is_in_doubt;
            let script = InScript { id: self.script.id.clone(), may_repeat };
            let call = read(&asked).map(|call| script.adopt(call, &name));
            let (service, caller, writes) = (self.service.clone(), self.caller.clone(), self.writes);
            // A dry run that saved a file would take its name from the real run.
            let is_dry_save = writes == Writes::Listed && call.as_ref().is_ok_and(|call| call.save_to.is_some());
            self.flying.spawn(async move {
                let step = make(&service, &caller, call, (wait.write.is_some() || is_dry_save).then_some(writes)).await;
                (wait, step.named(name))
            });
        }
    }
}

impl Twins {
    fn note(&mut self, outcome: &Outcome) {
        match outcome {
            Outcome::Done | Outcome::Replayed | Outcome::Held(_) => (self.is_settled, self.is_in_doubt) = (true, false),
            Outcome::Unknown => self.is_in_doubt = true,
            Outcome::Listed | Outcome::Failed => {}
        }
    }
}

fn read(Asked { operation_id, arguments, .. }: &Asked) -> Result<Call, Stop> {
    let invalid = |fault: String| Stop::Invalid { subject: "call".into(), faults: vec![fault] };
    let Value::Object(mut arguments) = crate::json::parse(arguments).map_err(|error| invalid(error.to_string()))?
    else {
        return Err(invalid("they must be an object".into()));
    };
    arguments.insert("operation_id".into(), operation_id.as_str().into());
    let call = tools::call::arguments("call", Input::new(arguments)).map_err(|refusal| Stop::Refused(refusal.text))?;
    Ok(Call { whole: true, ..call })
}

/// `write` says what becomes of the call, if it is a write.
async fn make(service: &Arc<Service>, caller: &Arc<Caller>, call: Result<Call, Stop>, write: Option<Writes>) -> Step {
    match (call, write) {
        (Err(stop), _) => {
            service.log.turned_away(caller, "call", reason::INVALID);
            Step::stopped(stop)
        }
        (Ok(call), Some(Writes::Refused)) => {
            Step::stopped(Stop::Refused(format!("Nothing was sent: {} writes. Use run_script.", call.operation_id)))
        }
        (Ok(mut call), Some(Writes::Listed)) => {
            service.rehearse(caller, &mut call).map_or_else(Step::stopped, |()| Step::listed())
        }
        (Ok(call), _) => Step::of(service.call(caller, call).await, write.is_some()),
    }
}
