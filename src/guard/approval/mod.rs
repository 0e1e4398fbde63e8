//! Writes that wait for a person: which ones are held, how they are shown, and how they are decided.

mod arguments;
mod cause;
mod count;
mod decision;
mod due;
mod gate;
mod holds;
mod quota;
pub(crate) mod readable;
mod settlement;

pub(crate) use arguments::Arguments;
pub(crate) use cause::Cause;
pub(crate) use decision::{Decision, cancel_disconnected, decide};
pub(crate) use due::{Approved, approved, arguments, due};
pub(super) use gate::{Gate, Standing};
pub(crate) use holds::{Hold, Preview, Selection, State, find, keep_records, list};
pub(super) use settlement::Settlement;
pub(crate) use settlement::{Delivery, Progress};

use crate::table::{Api, Operation};

/// The SQL for whether a hold's assistant still has access. A hold is worth nothing without it.
const CONNECTED: &str =
    "(approvals.connection IS NULL OR EXISTS (SELECT 1 FROM grants WHERE grants.id = approvals.connection))";

/// The longest that any call waits for a person.
pub(crate) fn longest_hold(api: &Api) -> std::time::Duration {
    api.approvals.iter().map(|rule| rule.expires).max().unwrap_or_default()
}

/// Whether a held call of `operation` may be decided in its client. One approval answers every rule, so all must agree.
pub(crate) fn asks_client(api: &Api, operation: &Operation) -> bool {
    let mut rules = api.approvals.iter().filter(|rule| rule.covers(operation)).peekable();
    rules.peek().is_some() && rules.all(|rule| rule.ask_client)
}
