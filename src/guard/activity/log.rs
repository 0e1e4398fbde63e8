//! Gathers the records of calls and saves them in batches, so that a read never waits for the store.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::refusals::Refusals;
use super::{Entry, row};
use crate::store::{self, Store};
use crate::upstream::Caller;

/// How long a record waits for others to share its commit.
const DELAY: Duration = Duration::from_secs(1);
/// The most memory that records may take while the store is away.
const MOST_BYTES: usize = 16 << 20;
/// Few enough that a write never waits long behind them.
const ROWS_A_COMMIT: usize = 1024;

/// What the record keeps, and for how long.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Settings {
    /// Whether it keeps each call's input and output.
    pub payloads: bool,
    /// How many days it keeps a call.
    pub days: u16,
}

impl Settings {
    pub(super) fn retention(self) -> Duration {
        Duration::from_secs(u64::from(self.days) * 24 * 60 * 60)
    }
}

/// One server's way into the record.
pub(crate) struct Log {
    settings: Settings,
    store: Store,
    queue: Mutex<Queue>,
    refusals: Arc<Refusals>,
    /// Held while rows that have left the queue are being saved.
    saving: tokio::sync::Mutex<()>,
    /// Ends the wait once a commit's worth of rows is there, so that a busy server holds few.
    full: tokio::sync::Notify,
}

#[derive(Default)]
struct Queue {
    rows: Vec<String>,
    /// The size of `rows`, and of those being saved.
    bytes: usize,
    /// Records that found no room.
    lost: u64,
    has_timer: bool,
}

impl Log {
    pub fn new(store: Store, settings: Settings) -> Arc<Self> {
        let (queue, refusals, saving, full) = Default::default();
        Arc::new(Log { settings, store, queue, refusals, saving, full })
    }

    /// Starts the record of a call.
    pub fn begin(&self, caller: &Arc<Caller>) -> Entry {
        Entry::begin(self.settings, &self.refusals, caller)
    }

    /// Takes the record of a call that has ended.
    pub fn add(self: &Arc<Self>, entry: Entry) {
        let row = entry.unsaved();
        if row.is_none() && !self.refusals.has_news() {
            return;
        }
        let mut queue = self.queue();
        match row {
            Some(row) if queue.bytes + row.len() > MOST_BYTES => queue.lost += 1,
            Some(row) => {
                queue.bytes += row.len();
                queue.rows.push(row);
            }
            None => {}
        }
        if queue.rows.len() == ROWS_A_COMMIT {
            self.full.notify_one();
        }
        if !std::mem::replace(&mut queue.has_timer, true) {
            tokio::spawn(self.clone().keep_saving());
        }
    }

    /// Records a call that was refused before it reached the call path.
    pub fn turned_away(self: &Arc<Self>, caller: &Arc<Caller>, asked_for: &str, reason: &str) {
        let mut entry = self.begin(caller);
        entry.turned_away(asked_for, reason, None);
        self.add(entry);
    }

    /// Saves what is waiting, for a process that is about to end.
    pub async fn finish(&self) {
        if let Err(fault) = self.save().await {
            warn(format!("The latest calls are missing from the activity log: {fault}"));
        }
    }

    /// Runs until the queue is empty, so an idle server has no timer.
    async fn keep_saving(self: Arc<Self>) {
        let mut has_warned = false;
        loop {
            tokio::time::timeout(DELAY, self.full.notified()).await.ok();
            if let Err(fault) = self.save().await
                && !std::mem::replace(&mut has_warned, true)
            {
                warn(format!("The activity log is falling behind: {fault}"));
            }
            let mut queue = self.queue();
            if queue.rows.is_empty() && !self.refusals.has_news() {
                queue.has_timer = false;
                return;
            }
        }
    }

    async fn save(&self) -> store::Result<()> {
        let _alone = self.saving.lock().await;
        let mut rows = std::mem::take(&mut self.queue().rows);
        while !rows.is_empty() {
            let batch = rows.len().min(ROWS_A_COMMIT);
            if let Err(fault) = self.commit(&rows[..batch]).await {
                self.queue().rows.splice(..0, rows);
                return Err(fault);
            }
            self.queue().bytes -= rows.drain(..batch).map(|row| row.len()).sum::<usize>();
        }
        let counts = self.refusals.news();
        if !counts.is_empty() {
            let rows: Vec<_> = counts.values().cloned().collect();
            self.commit(&rows).await.inspect_err(|_| self.refusals.put_back(counts))?;
        }
        let lost = std::mem::take(&mut self.queue().lost);
        if lost > 0 {
            warn(format!("{lost} calls are missing from the activity log: the store could not take them in time"));
        }
        Ok(())
    }

    async fn commit(&self, rows: &[String]) -> store::Result<()> {
        let mut transaction = self.store.begin_unsynced().await?;
        row::save(&mut transaction, rows);
        transaction.commit().await
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn warn(reason: String) {
    tracing::warn!(reason, "activity");
}
