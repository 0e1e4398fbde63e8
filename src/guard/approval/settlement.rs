//! What the outcome of a write means for its approval, or for the counts that let it go without one.

use crate::guard::Write;
use crate::store::{Transaction, query};

pub(crate) enum Settlement {
    /// The call with this approval never left, so it may still go.
    Reopen(String),
    /// The call with this approval has gone, so its payload is forgotten.
    UseUp(String),
    /// This attempt did nothing, so it is taken off every count.
    Refund(String),
    Nothing,
}

impl Settlement {
    pub fn not_sent(approval: Option<String>, write: &Write<'_>) -> Self {
        approval.map_or_else(|| Self::Refund(write.attempt.clone()), Self::Reopen)
    }

    pub fn refused(approval: Option<String>, write: &Write<'_>) -> Self {
        approval.map_or_else(|| Self::Refund(write.attempt.clone()), Self::UseUp)
    }

    pub fn sent(approval: Option<String>) -> Self {
        approval.map_or(Self::Nothing, Self::UseUp)
    }

    pub fn record(&self, transaction: &mut Transaction<'_>) {
        let (sql, id) = match self {
            Self::Reopen(id) => ("UPDATE approvals SET state = 'approved' WHERE id = $1", id),
            Self::UseUp(id) => ("UPDATE approvals SET arguments = NULL, request = NULL WHERE id = $1", id),
            Self::Refund(attempt) => ("DELETE FROM tallies WHERE attempt = $1", attempt),
            Self::Nothing => return,
        };
        transaction.add(query(sql).bind(id));
    }
}
