//! Why a rule holds a call.

use crate::table::ApprovalRule;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The rule lets nothing go by itself.
    Always,
    /// The call lacks the value that the rule counts.
    Uncounted,
    OverLimit,
}

impl Cause {
    /// As the assistant is told, and the store keeps it.
    pub(super) fn reason(self, rule: &ApprovalRule) -> String {
        let (subject, free, path) = (rule.subject, rule.free, rule.distinct.join("."));
        let window = humantime::format_duration(rule.window);
        match self {
            Cause::Always => format!("every write to {subject} needs approval"),
            Cause::Uncounted => format!("writes to {subject} are counted by {path}, which this call lacks"),
            Cause::OverLimit if path.is_empty() => format!("more than {free} writes to {subject} in {window}"),
            Cause::OverLimit => {
                format!("more than {free} different values of {path} in writes to {subject} in {window}")
            }
        }
    }

    /// The cause for which `rule` gives this reason.
    #[cfg(feature = "host")]
    pub fn of(rule: &ApprovalRule, reason: &str) -> Option<Cause> {
        [Cause::Always, Cause::Uncounted, Cause::OverLimit].into_iter().find(|cause| cause.reason(rule) == reason)
    }
}
