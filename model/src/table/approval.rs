//! The rules that hold writes for a person.

use std::time::Duration;

use super::{Operation, Wording};

/// One `[[approval]]` of the config.
pub struct ApprovalRule {
    /// The area or operation, as messages name it.
    pub subject: &'static str,
    /// The positions of the writes that share its count, sorted.
    pub operations: &'static [usize],
    /// The path of the values that are counted in place of calls, from `params` or `body` on.
    pub distinct: &'static [&'static str],
    /// How many go straight out in a window.
    pub free: u32,
    /// How far back the count goes.
    pub window: Duration,
    /// How long a held call waits.
    pub expires: Duration,
    /// Whether the person may decide in their assistant's client.
    pub ask_client: bool,
    /// What pages say of why a call is held.
    pub reason: Option<Wording>,
    /// The reads that name the records behind a call's ids.
    pub lookups: &'static [Lookup],
}

/// A read that names the record behind an id.
pub struct Lookup {
    /// The path of the id in a held call, from `params` or `body` on.
    pub field: &'static [&'static str],
    /// What pages call that field.
    pub label: Option<Wording>,
    /// The read's position.
    pub operation: usize,
    /// The key of its parameter that takes the id.
    pub parameter: &'static str,
    /// The JSON pointers of the fields of its answer that name the record.
    pub show: &'static [&'static str],
}

impl ApprovalRule {
    /// Whether it counts the operation's calls.
    pub fn covers(&self, operation: &Operation) -> bool {
        self.operations.binary_search(&operation.position).is_ok()
    }
}
