//! What a caller has written since an earlier write, which may have undone it.
//!
//! Changes are ordered by turns, which only grow, so replicas need not agree on the time.

use super::DAY;
use crate::guard::Write;
use crate::store::{self, Asked, Transaction, query, query_as};

/// The most that a caller has done since a write.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Since {
    NoCall,
    /// A write that the API refused counts as one.
    OnlyReads,
    /// Other writes that did or may have happened, none of whose answers has reached the caller.
    UnansweredWrites,
    AnsweredWrite,
}

/// The other writes after the turn `seen`, if there are any.
pub(super) async fn since(
    transaction: &mut Transaction<'_>,
    write: &Write<'_>,
    seen: i64,
) -> store::Result<Option<Since>> {
    let select = query_as::<(i64,)>(
        "SELECT CAST(CASE
             WHEN EXISTS (SELECT 1 FROM changes WHERE caller = $1 AND turn > $2 AND fingerprint <> $3 AND kind > 0 AND NOT EXISTS (
                 SELECT 1 FROM writes WHERE writes.caller = $1 AND writes.fingerprint = changes.fingerprint
                 AND writes.attempt = changes.attempt AND state IN ('sending', 'lost', 'unread'))) THEN 2
             WHEN EXISTS (SELECT 1 FROM changes WHERE caller = $1 AND turn > $2 AND fingerprint <> $3 AND kind > 0) THEN 1
             ELSE 0 END AS BIGINT)",
    );
    Ok(match transaction.one(select.bind(&write.caller.key).bind(seen).bind(&write.fingerprint)).await? {
        Some((0,)) => None,
        Some((1,)) => Some(Since::UnansweredWrites),
        _ => Some(Since::AnsweredWrite),
    })
}

/// Asks for the caller's latest turn, which is 0 if they have none.
pub(super) fn ask_latest(transaction: &mut Transaction<'_>, write: &Write<'_>) -> Asked<(i64,)> {
    transaction.ask(query_as("SELECT COALESCE(MAX(turn), 0) FROM changes WHERE caller = $1").bind(&write.caller.key))
}

/// Records a write as it is claimed, in case no answer ever says what it did. Returns its turn. The
/// clock keeps turns growing once old ones are gone.
pub(super) fn foresee(transaction: &mut Transaction<'_>, write: &Write<'_>, latest: i64) -> i64 {
    let turn = store::now().max(latest + 1);
    let insert = query(
        "INSERT INTO changes (caller, turn, fingerprint, attempt, kind, expires_at) VALUES ($1, $2, $3, $4, 1, $5)",
    );
    let insert = insert.bind(&write.caller.key).bind(turn).bind(&write.fingerprint).bind(&write.attempt);
    transaction.add(insert.bind(store::after(DAY)));
    turn
}

/// Moves the write at `turn` behind those claimed meanwhile, as it may have reached the API after them.
pub(super) fn confirm(transaction: &mut Transaction<'_>, caller: &str, turn: i64) {
    let update = query(
        "UPDATE changes SET turn = (SELECT MAX(turn) + 1 FROM changes WHERE caller = $1)
         WHERE caller = $1 AND turn = $2 AND turn < (SELECT MAX(turn) FROM changes WHERE caller = $1)",
    );
    transaction.add(update.bind(caller).bind(turn));
}

/// Says that the write at `turn` changed nothing. Its turn stays taken, since other writes have seen it.
pub(super) fn withdraw(transaction: &mut Transaction<'_>, caller: &str, turn: i64) {
    let update = query("UPDATE changes SET kind = 0 WHERE caller = $1 AND turn = $2");
    transaction.add(update.bind(caller).bind(turn));
}
