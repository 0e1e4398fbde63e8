//! What a caller's other writes did in between, which tells a retry from a new wish.
//!
//! Changes are ordered by turns, which only grow, so replicas need not agree on the time.

use super::{DAY, Write};
use crate::store::{self, Transaction, query, query_as};

/// What one write did, or the most that several did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    Nothing = 0,
    /// It made something new, and so left earlier writes standing.
    Creation = 1,
    /// It may have undone an earlier write.
    Other = 2,
}

/// What writes other than this one have done after the turn `seen`.
pub(super) async fn since(
    transaction: &mut Transaction<'_>,
    write: &Write<'_>,
    seen: i64,
) -> store::Result<Change> {
    let select = query_as::<_, (i64,)>(
        "SELECT CAST(CASE
             WHEN EXISTS (SELECT 1 FROM changes WHERE caller = $1 AND turn > $2 AND fingerprint <> $3 AND kind = 2) THEN 2
             WHEN EXISTS (SELECT 1 FROM changes WHERE caller = $1 AND turn > $2 AND fingerprint <> $3 AND kind = 1) THEN 1
             ELSE 0 END AS BIGINT)",
    );
    let select = select
        .bind(&write.caller.key)
        .bind(seen)
        .bind(&write.fingerprint);
    Ok(match transaction.one(select).await? {
        Some((0,)) => Change::Nothing,
        Some((1,)) => Change::Creation,
        _ => Change::Other,
    })
}

/// Adds a change, and returns its turn. The clock keeps turns growing once old ones have expired.
pub(super) async fn record(
    transaction: &mut Transaction<'_>,
    write: &Write<'_>,
    change: Change,
) -> store::Result<Option<i64>> {
    let insert = query_as(
        "INSERT INTO changes (caller, turn, fingerprint, kind, expires_at)
         SELECT $1, CASE WHEN latest >= $2 THEN latest + 1 ELSE $2 END, $3, $4, $5
         FROM (SELECT MAX(turn) AS latest FROM changes WHERE caller = $1) AS turns
         RETURNING turn",
    );
    let insert = insert
        .bind(&write.caller.key)
        .bind(store::now())
        .bind(&write.fingerprint);
    let turn = transaction
        .one(insert.bind(change as i64).bind(store::after(DAY)))
        .await?;
    Ok(turn.map(|(turn,)| turn))
}

/// Takes back a change that was recorded ahead of its write. The row stays, so its turn is not reused.
pub(super) async fn retract(
    transaction: &mut Transaction<'_>,
    write: &Write<'_>,
    turn: i64,
) -> store::Result<()> {
    let update = query("UPDATE changes SET kind = 0 WHERE caller = $1 AND turn = $2");
    transaction
        .execute(update.bind(&write.caller.key).bind(turn))
        .await
        .map(drop)
}
