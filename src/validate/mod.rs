//! What generated validators call: one small method for each JSON Schema keyword.
//!
//! A method does nothing to a value of a type that its keyword does not speak of.

mod collections;
mod combinators;
mod fault;
mod scalars;

use std::collections::HashMap;

use serde_json::Value;
pub(crate) use wholeapi_model::decimal::Decimal;

use fault::{Fault, Problem, Step};
pub(crate) use scalars::canonical;

use crate::table::Types;

/// A generated function that checks a value against one schema.
pub type Validator = fn(&Value, &mut Check);

/// The validator of a schema that accepts everything.
pub fn any(_: &Value, _: &mut Check) {}

/// The validator of a schema that accepts nothing.
pub fn never(_: &Value, check: &mut Check) {
    check.fail("is not allowed".into());
}

/// More faults than an assistant can use are counted and not kept.
const MOST_FAULTS: usize = 40;
/// Bounds the work on one value, which a schema of many nested unions multiplies.
const MOST_STEPS: usize = 20_000_000;
/// Validators within validators. JSON nests 128 deep at most, and the rest is for `allOf` chains.
const MOST_DEPTH: usize = 1_000;

/// A verdict that took fewer steps is quicker to reach again than to keep.
const WORTH_KEEPING: usize = 32;

/// The state of checking one value.
#[derive(Default)]
pub struct Check {
    faults: Vec<Fault>,
    /// How many faults were found, kept or not.
    found: usize,
    steps: usize,
    /// The steps that no kept verdict stands for.
    unkept_steps: usize,
    /// How many faults a validator has found in an object or a list, by their addresses. Without
    /// it, each branch of a recursive union would check all that is below it again.
    verdicts: HashMap<(usize, usize), usize>,
    /// How many branches and conditions are being tried, of which only the verdict is wanted.
    attempts: usize,
    /// The validators now running, each with the address of its value.
    running: Vec<(usize, usize)>,
    /// Addresses of the members and items looked at, while an `unevaluated…` keyword wants them.
    evaluated: Vec<usize>,
    /// How many `unevaluated…` keywords are waiting.
    tracking: usize,
    /// Why the check stopped short of a verdict. No `not` or union can turn that into a pass.
    gave_up: Option<String>,
}

/// Every fault of `value`, each a line that starts with its place under `root`.
pub(crate) fn faults(value: &Value, validator: Validator, root: &dyn std::fmt::Display) -> Vec<String> {
    let mut check = Check::default();
    check.all(value, validator);
    if let Some(reason) = check.gave_up {
        return vec![format!("{root}: {reason}")];
    }
    let mut lines: Vec<_> = check.faults.iter().map(|fault| format!("{root}{fault}")).collect();
    lines.dedup();
    if check.found > check.faults.len() {
        lines.push(format!("{root}: and {} more faults", check.found - check.faults.len()));
    }
    lines
}

impl Check {
    /// `allOf`, and `$ref`.
    pub fn all(&mut self, value: &Value, validator: Validator) {
        self.steps += 1;
        self.unkept_steps += 1;
        if self.steps > MOST_STEPS || self.running.len() > MOST_DEPTH {
            self.gave_up.get_or_insert_with(|| "is too large or too deeply nested to check".into());
        }
        let frame = (validator as usize, address(value));
        // A parent that lists its subtypes, each of which includes the parent, comes back here.
        let mut same_value = self.running.iter().rev().take_while(|(_, at)| *at == frame.1);
        if self.gave_up.is_some() || same_value.any(|running| *running == frame) {
            return;
        }
        self.running.push(frame);
        validator(value, self);
        self.running.pop();
    }

    /// `type`. The other keywords are worth checking only if this holds.
    pub fn types(&mut self, value: &Value, expected: Types) -> bool {
        let holds = expected.accepts(value);
        if !holds {
            self.record(None, Problem::Type { expected, found: Types::of(value) });
        }
        holds
    }

    /// Checks a member or item, and puts `step` in front of the places of its faults.
    fn descend(&mut self, child: &Value, validator: Validator, step: impl Fn() -> Step) {
        let before = self.faults.len();
        match child {
            Value::Array(_) | Value::Object(_) => self.once(child, validator),
            _ => self.all(child, validator),
        }
        for fault in &mut self.faults[before..] {
            fault.path.push(step());
        }
        self.note_evaluated(child);
    }

    /// Checks an object or a list, unless its verdict is known and none of its faults is wanted.
    fn once(&mut self, child: &Value, validator: Validator) {
        let frame = (validator as usize, address(child));
        let found = match self.verdicts.get(&frame) {
            Some(&found) if found == 0 || !self.wants_faults() => found,
            _ => {
                let (kept, steps, outer) = (self.faults.len(), self.unkept_steps, std::mem::take(&mut self.found));
                self.all(child, validator);
                if self.attempts > 0 {
                    self.faults.truncate(kept);
                }
                if self.unkept_steps - steps > WORTH_KEEPING {
                    self.unkept_steps = steps;
                    self.verdicts.insert(frame, self.found);
                }
                std::mem::replace(&mut self.found, outer)
            }
        };
        self.found = self.found.saturating_add(found);
    }

    fn wants_faults(&self) -> bool {
        self.attempts == 0 && self.faults.len() < MOST_FAULTS
    }

    fn note_evaluated(&mut self, child: &Value) {
        if self.tracking > 0 {
            self.evaluated.push(address(child));
        }
    }

    fn fail(&mut self, message: String) {
        self.record(None, Problem::Other(message));
    }

    fn record(&mut self, step: Option<Step>, problem: Problem) {
        self.found = self.found.saturating_add(1);
        if self.faults.len() < MOST_FAULTS {
            self.faults.push(Fault { path: step.into_iter().collect(), problem });
        }
    }

    /// Checks a length or count, where `unit` is what is counted.
    fn count(&mut self, count: usize, min: u64, max: Option<u64>, unit: &str) {
        if (count as u64) < min {
            self.fail(format!("has {count} {unit}, and needs at least {min}"));
        } else if let Some(max) = max.filter(|max| count as u64 > *max) {
            self.fail(format!("has {count} {unit}, and may have at most {max}"));
        }
    }
}

fn address(value: &Value) -> usize {
    std::ptr::from_ref(value).addr()
}
