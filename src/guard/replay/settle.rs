//! The step after sending: the store learns what came of a write.

use serde_json::json;

use super::changes::{self, Change};
use super::claim::{Claim, lifetime};
use super::earlier::State;
use super::{DAY, Write};
use crate::guard::activity::Entry;
use crate::guard::approval;
use crate::store::{self, Store, query};
use crate::upstream::{Failure, Reply};

/// What came of one attempt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    /// The API did it.
    Done(Change),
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
            Ok(reply) => match reply.status {
                // "See other" is how a form says that it is done. "Found" may say that too, or lead to
                // a login. Other redirects ask for the write elsewhere.
                303 => Fate::Done(Change::Other),
                302 | 500.. => Fate::Unknown,
                300.. => Fate::Refused,
                _ if reply.failed => Fate::Refused,
                201 => Fate::Done(Change::Creation),
                _ => Fate::Done(Change::Other),
            },
        }
    }

    /// Whether the write may or may not have happened. A retry that fails says nothing of the
    /// attempt before it: a second DELETE gets 404 just because the first one worked.
    pub fn leaves_doubt(self, claim: &Claim) -> bool {
        match self {
            Fate::Done(_) => false,
            Fate::Refused | Fate::NotSent => claim.is_retry,
            Fate::Unknown => true,
        }
    }
}

pub(super) async fn settle(
    store: &Store,
    write: &Write<'_>,
    claim: &Claim,
    result: &Result<Reply, Failure>,
    entry: &mut Entry,
) -> store::Result<()> {
    let fate = Fate::of(result);
    // Nobody is listening when a server sends an approved call by itself.
    let unheard = write.call.approval.is_some();
    let kept = match fate {
        _ if fate.leaves_doubt(claim) => Some((State::Unknown, DAY)),
        Fate::Done(_) if unheard => Some((State::Unread, DAY)),
        Fate::Done(_) => Some((State::Answered, lifetime(&claim.slot, write))),
        Fate::Refused if unheard => Some((State::Refused, DAY)),
        _ => None,
    };
    let statement = match kept {
        Some(_) => query(
            "UPDATE writes SET state = $4, expires_at = $5, response = $6 WHERE caller = $1 AND slot = $2 AND attempt = $3",
        ),
        None => query("DELETE FROM writes WHERE caller = $1 AND slot = $2 AND attempt = $3"),
    };
    let mut statement = statement.bind(&write.caller.key).bind(&claim.slot).bind(&write.attempt);
    if let Some((state, lifetime)) = kept {
        let response = result.as_ref().ok().map(|reply| json!(reply).to_string());
        statement = statement.bind(state.name()).bind(store::after(lifetime)).bind(response);
    }
    let change = match fate {
        // Some APIs answer 201 to everything.
        Fate::Done(_) if write.ends_something() => Change::Other,
        Fate::Done(change) => change,
        Fate::Unknown => write.presumed_change(),
        Fate::Refused | Fate::NotSent => Change::Nothing,
    };

    let mut transaction = store.begin(&write.caller.key).await?;
    transaction.add(statement);
    changes::settle(&mut transaction, write, claim.turn, change);
    match &claim.approval {
        Some(id) if fate == Fate::NotSent => approval::give_back(&mut transaction, id),
        Some(id) => approval::use_up(&mut transaction, id),
        None if matches!(fate, Fate::Refused | Fate::NotSent) => approval::refund(&mut transaction, write),
        None => {}
    }
    entry.commit_with(transaction).await
}
