//! Tells the store that a caller has read, after which their setters are sent again and not replayed.
//!
//! A read never waits for this. The process that made it knows at once, and others a moment later.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::store::{self, Store, query};

/// The pause between two saves, so that a burst of reads costs little.
const PAUSE: Duration = Duration::from_millis(20);

/// The pause while the store is away.
const LONG_PAUSE: Duration = Duration::from_secs(1);

/// The reads that the store has not been told of.
#[derive(Clone)]
pub(crate) struct Reads {
    store: Store,
    unsaved: Arc<Mutex<Unsaved>>,
}

#[derive(Default)]
struct Unsaved {
    /// The time of each caller's latest read.
    by_caller: HashMap<String, i64>,
    has_saver: bool,
}

/// The clock that orders reads and claims, in microseconds.
pub(super) fn now() -> i64 {
    chrono::Utc::now().timestamp_micros()
}

impl Reads {
    pub fn new(store: Store) -> Self {
        Reads { store, unsaved: Arc::default() }
    }

    pub fn note(&self, caller: &str) {
        let mut unsaved = self.unsaved();
        unsaved.by_caller.insert(caller.into(), now());
        if !std::mem::replace(&mut unsaved.has_saver, true) {
            tokio::spawn(self.clone().keep_saving());
        }
    }

    /// When the caller last read, unless the store knows. Ask this before the store.
    pub(super) fn latest(&self, caller: &str) -> Option<i64> {
        self.unsaved().by_caller.get(caller).copied()
    }

    pub async fn save(&self) -> store::Result<()> {
        let reads = self.unsaved().by_caller.clone();
        if !reads.is_empty() && self.store.exists() {
            let mut transaction = self.store.begin_unsynced().await?;
            for (caller, time) in &reads {
                let update = query("UPDATE writes SET no_read_since = NULL WHERE caller = $1 AND no_read_since < $2");
                transaction.add(update.bind(caller).bind(*time));
            }
            transaction.commit().await?;
        }
        self.unsaved().by_caller.retain(|caller, time| reads.get(caller) != Some(time));
        Ok(())
    }

    /// Runs until all is saved, so an idle server has no timer.
    async fn keep_saving(self) {
        loop {
            // A fault of the store is told to the calls that need it.
            tokio::time::sleep(self.save().await.map_or(LONG_PAUSE, |()| PAUSE)).await;
            let mut unsaved = self.unsaved();
            if unsaved.by_caller.is_empty() {
                unsaved.has_saver = false;
                return;
            }
        }
    }

    fn unsaved(&self) -> MutexGuard<'_, Unsaved> {
        self.unsaved.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
