//! The right to send a write, on record before it is sent.

use super::{DAY, LEASE, changes, reads};
use crate::guard::Write;
use crate::store::{self, Transaction, query};

/// The right to send a write.
pub(crate) struct Claim {
    pub(super) row: Row,
    /// The value of `Idempotency-Key`.
    pub header: String,
    /// Whether an attempt before this one may have arrived.
    pub(super) is_retry: bool,
    /// Its place among the caller's changes.
    pub(super) turn: i64,
}

/// Names a row of `writes`, for as long as no other attempt takes its slot.
#[derive(Debug, Clone)]
pub(super) struct Row {
    pub caller: String,
    pub slot: String,
    pub attempt: String,
}

impl Claim {
    /// The header for an API that may take fewer characters than a UUID has.
    pub fn header_within(&self, longest: Option<usize>) -> String {
        match longest.filter(|&longest| longest < self.header.len()) {
            Some(longest) => self.header.chars().filter(|&c| c != '-').take(longest).collect(),
            None => self.header.clone(),
        }
    }

    /// `earlier_header` is that of the attempt which this one sends again.
    pub(super) fn take(
        transaction: &mut Transaction<'_>,
        write: &Write<'_>,
        slot: String,
        earlier_header: Option<String>,
        latest_turn: i64,
    ) -> Claim {
        let is_retry = earlier_header.is_some();
        let header = earlier_header.unwrap_or_else(|| as_uuid(&write.attempt));
        let upsert = query(
            "INSERT INTO writes (caller, slot, fingerprint, attempt, header, state, seen, sent_at, lease_ends_at, expires_at, no_read_since)
             VALUES ($1, $2, $3, $4, $5, 'sending', $6, $7, $8, $9, $10)
             ON CONFLICT (caller, slot) DO UPDATE SET
                 fingerprint = excluded.fingerprint, attempt = excluded.attempt, header = excluded.header,
                 state = excluded.state, seen = excluded.seen, sent_at = excluded.sent_at,
                 lease_ends_at = excluded.lease_ends_at, expires_at = excluded.expires_at,
                 no_read_since = excluded.no_read_since, response = NULL",
        );
        let upsert = upsert
            .bind(&write.caller.key)
            .bind(&slot)
            .bind(&write.fingerprint)
            .bind(&write.attempt)
            .bind(&header)
            .bind(latest_turn)
            .bind(store::now())
            .bind(store::after(LEASE))
            .bind(store::after(DAY))
            .bind(write.kind().is_setter().then(reads::now));
        transaction.add(upsert);
        let turn = changes::foresee(transaction, write, latest_turn);
        let row = Row { caller: write.caller.key.clone(), slot, attempt: write.attempt.clone() };
        Claim { row, header, is_retry, turn }
    }
}

/// A random id in the form of a version 4 UUID, which some APIs insist on.
fn as_uuid(id: &str) -> String {
    format!("{}-{}-4{}-8{}-{}", &id[..8], &id[8..12], &id[13..16], &id[17..20], &id[20..])
}
