//! What a caller's other writes did in between, which tells a retry from a new wish.
//!
//! Changes are ordered by turns, which only grow, so replicas need not agree on the time.

use super::{DAY, Write};
use crate::store::{self, Asked, Transaction, query, query_as};

/// What one write did, or the most that several did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    Nothing = 0,
    /// It made something new, or nothing says otherwise, so earlier writes stand.
    Creation = 1,
    /// It may have undone an earlier write.
    Other = 2,
}

/// What writes other than this one have done after the turn `seen`.
pub(super) async fn since(transaction: &mut Transaction<'_>, write: &Write<'_>, seen: i64) -> store::Result<Change> {
    let select = query_as::<_, (i64,)>(
        "SELECT CAST(CASE
             WHEN EXISTS (SELECT 1 FROM changes WHERE caller = $1 AND turn > $2 AND fingerprint <> $3 AND kind = 2) THEN 2
             WHEN EXISTS (SELECT 1 FROM changes WHERE caller = $1 AND turn > $2 AND fingerprint <> $3 AND kind = 1) THEN 1
             ELSE 0 END AS BIGINT)",
    );
    let select = select.bind(&write.caller.key).bind(seen).bind(&write.fingerprint);
    Ok(match transaction.one(select).await? {
        Some((0,)) => Change::Nothing,
        Some((1,)) => Change::Creation,
        _ => Change::Other,
    })
}

/// Asks for the caller's latest turn, which is 0 if they have none.
pub(super) fn ask_latest(transaction: &mut Transaction<'_>, write: &Write<'_>) -> Asked<(i64,)> {
    transaction.ask(query_as("SELECT COALESCE(MAX(turn), 0) FROM changes WHERE caller = $1").bind(&write.caller.key))
}

/// Records a write as it is claimed, in case no answer ever says what it did. Returns its turn. The
/// clock keeps turns growing once old ones have expired.
pub(super) fn foresee(transaction: &mut Transaction<'_>, write: &Write<'_>, latest: i64) -> i64 {
    let turn = store::now().max(latest + 1);
    let insert = query("INSERT INTO changes (caller, turn, fingerprint, kind, expires_at) VALUES ($1, $2, $3, $4, $5)");
    let insert = insert.bind(&write.caller.key).bind(turn).bind(&write.fingerprint);
    transaction.add(insert.bind(write.presumed_change() as i64).bind(store::after(DAY)));
    turn
}

/// Says what the write at `turn` did. It moves behind those claimed meanwhile, as it may have
/// reached the API after them.
pub(super) fn settle(transaction: &mut Transaction<'_>, write: &Write<'_>, turn: i64, change: Change) {
    let update = query(
        "UPDATE changes SET kind = $3, turn = (SELECT MAX(turn) + 1 FROM changes WHERE caller = $1)
         WHERE caller = $1 AND turn = $2",
    );
    transaction.add(update.bind(&write.caller.key).bind(turn).bind(change as i64));
}
