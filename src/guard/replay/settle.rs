//! The step after sending: the store learns what came of a write, and whether its caller heard.

use std::time::Duration;

use super::claim::Row;
use super::earlier::State;
use super::response::{self, Kept};
use super::{Claim, DAY, WINDOW, changes, messages};
use crate::guard::Write;
use crate::guard::approval::longest_hold;
use crate::store::{self, Store, Transaction, query};
use crate::upstream::{Failure, Reply};

/// What came of one attempt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    /// The API did it.
    Done,
    /// The API said no.
    Refused,
    /// It never left.
    NotSent,
    /// It may have happened.
    Unknown,
}

impl Fate {
    pub fn of(result: &Result<Reply, Failure>) -> Self {
        match result {
            Err(failure) if failure.may_have_been_sent => Fate::Unknown,
            Err(_) => Fate::NotSent,
            Ok(reply) if !reply.failed => Fate::Done,
            Ok(reply) if reply.may_have_acted => Fate::Unknown,
            Ok(_) => Fate::Refused,
        }
    }
}

/// What the store must learn of an attempt. It borrows nothing, as it may have to outlive its call.
pub(crate) struct Settlement {
    claim: Claim,
    /// What its row becomes, and for how long. A write that did nothing is forgotten.
    kept: Option<(State, Duration)>,
    response: Option<Kept>,
    may_have_changed: bool,
}

impl Claim {
    pub fn settle(self, write: &Write<'_>, fate: Fate, reply: Option<&Reply>) -> Settlement {
        // Nobody is listening when a server sends an approved call by itself.
        let is_unheard = write.call.approval.is_some();
        // A script may go on only when the last of its holds has been decided.
        let wait = write.call.script.as_ref().map(|_| longest_hold(write.caller.catalogue.api));
        let unheard_for = DAY + wait.unwrap_or_default();
        let kept = match fate {
            Fate::Done if is_unheard => Some((State::Unread, unheard_for)),
            Fate::Done => Some((State::Answered, lifetime(&self.row, write))),
            // A retry that fails says nothing of the attempt before it: a second DELETE gets 404 just
            // because the first one worked.
            _ if fate == Fate::Unknown || self.is_retry => Some((State::Unknown, unheard_for)),
            Fate::Refused if is_unheard => Some((State::Refused, unheard_for)),
            _ => None,
        };
        let response = kept.and(reply).map(Kept::of);
        Settlement { claim: self, kept, response, may_have_changed: matches!(fate, Fate::Done | Fate::Unknown) }
    }
}

impl Settlement {
    /// What to tell the caller, if the write may or may not have happened.
    pub fn doubt(&self, write: &Write<'_>) -> Option<String> {
        matches!(self.kept, Some((State::Unknown, _))).then(|| messages::doubt(write))
    }

    /// The success that it records as told to its caller.
    pub fn told(&self) -> Option<Recorded> {
        let is_answered = matches!(self.kept, Some((State::Answered, _)));
        is_answered.then(|| Recorded { row: self.claim.row.clone(), untold: State::Lost })
    }

    /// Stores the bulk of a very long reply ahead of its outcome. Should that fail, a repeat gets only its start.
    pub async fn prepare(&self, store: &Store, reply: Option<&Reply>) {
        if let Some(reply) = reply.filter(|_| self.response.is_some()) {
            response::keep_first_parts(store, &self.claim.row, reply).await.ok();
        }
    }

    /// It is harmless to record it twice.
    pub fn record(&self, transaction: &mut Transaction<'_>) {
        let Row { caller, slot, attempt } = &self.claim.row;
        let on_row = |sql| query(sql).bind(caller).bind(slot).bind(attempt);
        transaction.add(match self.kept {
            Some((state, lifetime)) => on_row(
                "UPDATE writes SET state = $4, expires_at = $5, response = $6, whole_size = $7
                 WHERE caller = $1 AND slot = $2 AND attempt = $3",
            )
            .bind(state.name())
            .bind(store::after(lifetime))
            .bind(self.response.as_ref().map(|kept| &kept.json))
            .bind(self.response.as_ref().and_then(|kept| kept.whole_size)),
            None => on_row("DELETE FROM writes WHERE caller = $1 AND slot = $2 AND attempt = $3"),
        });
        if let Some(kept) = &self.response {
            kept.record(transaction, &self.claim.row);
        }
        match self.may_have_changed {
            true => changes::confirm(transaction, caller, self.claim.turn),
            false => changes::withdraw(transaction, caller, self.claim.turn),
        }
    }
}

/// A success that the store takes as told to its caller, which it is unless the answer gets lost.
#[derive(Debug)]
pub(crate) struct Recorded {
    row: Row,
    untold: State,
}

impl Recorded {
    /// The answer never reached its caller, so their repeat will be a retry.
    pub async fn mark_lost(self, store: &Store) -> store::Result<()> {
        let mut transaction = store.begin(&self.row.caller).await?;
        set_state(&mut transaction, &self.row, self.untold, store::after(DAY));
        transaction.commit().await
    }
}

/// Notes that the caller now hears an outcome that was in `state`, so that it is kept no longer than any other.
pub(super) fn tell(transaction: &mut Transaction<'_>, write: &Write<'_>, row: Row, state: State) -> Option<Recorded> {
    match state {
        State::Lost | State::Unread => {
            set_state(transaction, &row, State::Answered, store::after(lifetime(&row, write)));
            Some(Recorded { row, untold: state })
        }
        State::Refused => {
            set_state(transaction, &row, State::Answered, 0);
            None
        }
        _ => None,
    }
}

fn set_state(transaction: &mut Transaction<'_>, Row { caller, slot, attempt }: &Row, state: State, expires_at: i64) {
    let update = query(
        "UPDATE writes SET state = $4, expires_at = $5 WHERE caller = $1 AND slot = $2 AND attempt = $3 AND state <> 'sending'",
    );
    transaction.add(update.bind(caller).bind(slot).bind(attempt).bind(state.name()).bind(expires_at));
}

/// How long a response is replayed: for the window, or for a day under a key.
fn lifetime(row: &Row, write: &Write) -> Duration {
    if row.slot == write.fingerprint { WINDOW } else { DAY }
}
