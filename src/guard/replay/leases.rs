//! Tells the store that this server still waits for its writes in flight, in one statement for all of them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::json;

use super::claim::Row;
use super::{Claim, LEASE};
use crate::store::{self, Store, query};

/// The claims whose writes are in flight.
#[derive(Clone)]
pub(crate) struct Leases {
    store: Store,
    held: Arc<Mutex<Held>>,
}

#[derive(Default)]
struct Held {
    by_attempt: HashMap<String, Row>,
    has_renewer: bool,
}

/// Keeps a claim alive until it is dropped.
pub(crate) struct Lease<'a> {
    leases: &'a Leases,
    attempt: String,
}

impl Leases {
    pub fn new(store: Store) -> Self {
        Leases { store, held: Arc::default() }
    }

    pub fn hold(&self, Claim { row, .. }: &Claim) -> Lease<'_> {
        let mut held = self.held();
        held.by_attempt.insert(row.attempt.clone(), row.clone());
        if !std::mem::replace(&mut held.has_renewer, true) {
            tokio::spawn(self.clone().keep_renewing());
        }
        Lease { leases: self, attempt: row.attempt.clone() }
    }

    /// Runs until no write is in flight, so an idle server has no timer.
    async fn keep_renewing(self) {
        loop {
            tokio::time::sleep(LEASE / 5).await;
            let rows = {
                let mut held = self.held();
                if held.by_attempt.is_empty() {
                    held.has_renewer = false;
                    return;
                }
                let rows = held.by_attempt.values().map(|Row { caller, slot, attempt }| [caller, slot, attempt]);
                json!(Vec::from_iter(rows)).to_string()
            };
            // If a lease runs out, duplicates are told that the outcome is unknown, which is true.
            self.renew(rows).await.ok();
        }
    }

    async fn renew(&self, rows: String) -> store::Result<()> {
        let mut transaction = self.store.begin_unsynced().await?;
        let update = query(format!(
            "UPDATE writes SET lease_ends_at = $2 WHERE (caller, slot) IN (
                 SELECT caller, slot FROM {} CROSS JOIN writes
                 WHERE caller = value->>0 AND slot = value->>1 AND attempt = value->>2 {})",
            transaction.json_items(),
            transaction.skip_locked(),
        ));
        transaction.add(update.bind(rows).bind(store::after(LEASE)).heavy());
        transaction.commit().await
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.leases.held().by_attempt.remove(&self.attempt);
    }
}
