//! The rules that hold writes for a person.

use std::time::Duration;

use super::Operation;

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
}

impl ApprovalRule {
    /// Whether it counts the operation's calls.
    pub fn covers(&self, operation: &Operation) -> bool {
        self.operations.binary_search(&operation.position).is_ok()
    }
}
