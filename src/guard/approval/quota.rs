//! How much of the store held calls may take up.

use std::time::Duration;

use crate::store::{self, Transaction, query_as};

/// More waiting calls than this from one caller are more than a person will read.
const MOST_PENDING: i64 = 200;
const MIB: i64 = 1 << 20;
const PER_CALLER: i64 = 32 * MIB;
const IN_ALL: i64 = 256 * MIB;
/// The last of the store's room is kept for callers who have [`LITTLE`], so that a few cannot shut out the rest.
const RESERVE: i64 = 32 * MIB;
const LITTLE: i64 = MIB / 4;
/// What any hold counts for, which bounds the number of rows.
const SMALLEST: i64 = 4096;
/// How long a hold is kept once it is sent or stopped, and so how long a denial stands.
pub(super) const AFTERWARDS: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Debug, Clone, Copy, thiserror::Error)]
pub(super) enum Full {
    #[error("it needs approval, and {MOST_PENDING} calls already wait for a decision")]
    Pending,
    #[error("it needs approval, and a caller's held calls may take up {} MiB in all", PER_CALLER / MIB)]
    Caller,
    #[error("it needs approval, and all callers' held calls may take up {} MiB in all", IN_ALL / MIB)]
    Store,
}

/// The bytes that a caller may add, and the limit that comes after them.
pub(super) struct Room(i64, Full);

impl Room {
    /// What a hold of so many bytes counts for, if it fits.
    pub fn take(&self, bytes: usize) -> Result<i64, Full> {
        Some((bytes as i64).max(SMALLEST)).filter(|size| *size <= self.0).ok_or(self.1)
    }
}

pub(super) async fn room(transaction: &mut Transaction<'_>, caller: &str) -> store::Result<Result<Room, Full>> {
    let select = query_as(
        "SELECT COUNT(CASE WHEN state = 'pending' THEN 1 END), CAST(COALESCE(SUM(size), 0) AS BIGINT)
         FROM approvals WHERE caller = $1 AND +expires_at > $2",
    );
    let (pending, own): (i64, i64) = transaction.one(select.bind(caller).bind(store::now())).await?.unwrap_or_default();
    if pending >= MOST_PENDING {
        return Ok(Err(Full::Pending));
    }
    let select = query_as("SELECT CAST(COALESCE(SUM(size), 0) AS BIGINT) FROM approvals WHERE +expires_at > $1");
    let (all,): (i64,) = transaction.one(select.bind(store::now()).heavy()).await?.unwrap_or_default();
    let in_store = (IN_ALL - RESERVE - all).max((IN_ALL - all).min(LITTLE - own));
    let room =
        if in_store < PER_CALLER - own { Room(in_store, Full::Store) } else { Room(PER_CALLER - own, Full::Caller) };
    Ok(room.take(0).map(|_| room))
}

/// The SQL that leaves of a hold what a person may want to look back on: no sensitive value, and nothing large.
/// `until` is the parameter that has its new expiry.
pub(super) fn closing(until: &str) -> String {
    format!(
        "expires_at = {until},
         arguments = CASE WHEN size <= {LITTLE} THEN COALESCE(masked, arguments) END,
         request = CASE WHEN size <= {LITTLE} AND masked IS NULL THEN request END,
         masked = CASE WHEN size <= {LITTLE} THEN masked END,
         size = CASE WHEN size <= {LITTLE} THEN size ELSE {SMALLEST} END"
    )
}
