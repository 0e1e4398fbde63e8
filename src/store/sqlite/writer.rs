//! The one connection that writes, on which transactions that come together share a commit.
//!
//! Most of what a small transaction costs is writing out its pages, and neighbours change the same pages.
//! So one that has ended leaves SQLite's transaction open for those already queueing, and a task that
//! queues behind them commits for all.

use std::sync::Arc;

use rusqlite::Connection;
use tokio::sync::{OwnedMutexGuard, SetOnce};

use super::log::{Commit, Log};
use super::{connection, maybe_off_thread};
use crate::store::Cause;

pub(super) struct Writer {
    pub connection: Connection,
    pub log: Arc<Log>,
    group: Option<Group>,
}

/// The sole use of the writer.
pub(super) type Turn = OwnedMutexGuard<Writer>;

/// The transactions that have ended, and wait for their commit.
#[derive(Default)]
struct Group {
    end: Arc<End>,
    is_slow: bool,
}

/// What came of a group.
pub(super) type End = SetOnce<Result<Commit, Arc<Cause>>>;

impl Writer {
    pub fn new(connection: Connection, log: Log) -> Self {
        Writer { connection, log: Arc::new(log), group: None }
    }

    pub fn has_group(&self) -> bool {
        self.group.is_some()
    }

    /// Leaves what has been written to the next commit, which runs on another thread if it `is_slow`.
    pub fn join_group(turn: &mut Turn, is_slow: bool) -> Arc<End> {
        if !turn.has_group() {
            let writer = OwnedMutexGuard::mutex(turn).clone();
            tokio::spawn(async move {
                let mut turn = writer.lock_owned().await;
                let is_slow = turn.group.as_ref().is_some_and(|group| group.is_slow);
                maybe_off_thread(is_slow, move || turn.commit_group()).await;
            });
        }
        let group = turn.group.get_or_insert_default();
        group.is_slow |= is_slow;
        group.end.clone()
    }

    pub fn commit_group(&mut self) {
        let Some(group) = &self.group else { return };
        match connection::command(&self.connection, "COMMIT") {
            Ok(()) => {
                group.end.set(Ok(self.log.note_commit())).ok();
                self.group = None;
            }
            Err(cause) => self.undo(Arc::new(cause)),
        }
    }

    /// Undoes all that is not committed, and tells the group why.
    pub fn undo(&mut self, cause: Arc<Cause>) {
        // SQLite may have done so already. After any other fault `BEGIN` fails, and the store is opened anew.
        connection::command(&self.connection, "ROLLBACK").ok();
        if let Some(group) = self.group.take() {
            group.end.set(Err(cause)).ok();
        }
    }
}
