//! The store as an SQLite file.
//!
//! Waking a thread costs more than a small statement does, so those run on the caller's. What can take
//! long does not: a sync, a checkpoint, a scan, a heavy statement. A lock is waited for with a timer.

mod connection;
pub(super) mod files;
mod log;
mod writer;
mod writing;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode};
use tokio::sync::Mutex;

use super::database::{Reach, Terms};
use super::pool::Pool;
use super::query::Statement;
use super::row::Outcome;
use super::{Cause, WAIT};
use files::Files;
use log::Log;
use writer::{Turn, Writer};
pub(super) use writing::Writing;

/// Enough for many claims to share a commit.
pub(super) const PLACES: usize = 64;

pub(super) struct Database {
    files: Files,
    /// SQLite has one writer at a time, and a queue for one connection is fairer than its busy handler.
    writer: Arc<Mutex<Writer>>,
    lookups: Pool<Connection>,
    scans: Pool<Connection>,
}

impl Database {
    pub async fn open(folder: &Path) -> Result<Self, Cause> {
        let began = Instant::now();
        loop {
            let folder = folder.to_owned();
            match off_thread(move || Self::open_now(&folder)).await {
                Err(cause) => wait_if_locked(cause, began).await?,
                opened => return opened,
            }
        }
    }

    fn open_now(folder: &Path) -> Result<Self, Cause> {
        let path = files::prepare(folder).map_err(Cause::Folder)?;
        let writer = connection::writer(&path)?;
        let log = Log::open(&path.with_file_name(files::LOG)).map_err(Cause::Folder)?;
        Ok(Database {
            files: Files::at(path),
            writer: Arc::new(Writer::new(writer, log).into()),
            lookups: Pool::new(2),
            scans: Pool::new(4),
        })
    }

    pub fn is_gone(&self) -> bool {
        self.files.abandon_if_gone()
    }

    pub async fn begin(&self, terms: Terms<'_>) -> Result<Writing, Cause> {
        Writing::begin(self.writer().await?, terms).await
    }

    pub async fn read(self: &Arc<Self>, statement: Statement, reach: Reach) -> Result<Outcome, Cause> {
        let (statement, began) = (Arc::new(statement), Instant::now());
        loop {
            let (turn, idle) = self.readers(reach).take().await?;
            let is_slow = matches!(reach, Reach::Scan) || statement.is_heavy || idle.is_none();
            let (database, statement) = (self.clone(), statement.clone());
            let read = move || {
                let reader = idle.map_or_else(|| connection::reader(&database.files.path), Ok)?;
                let outcome = connection::run(&reader, &statement);
                database.readers(reach).give_back(reader, turn);
                outcome
            };
            match maybe_off_thread(is_slow, read).await {
                Err(cause) => wait_if_locked(cause, began).await?,
                outcome => return outcome,
            }
        }
    }

    /// Empties the log, which still holds what has been deleted. A reader can put that off.
    pub async fn empty_log(&self) -> Result<(), Cause> {
        let mut turn = self.writer().await?;
        let empty = move || {
            turn.commit_group();
            turn.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")
        };
        Ok(off_thread(empty).await?)
    }

    async fn writer(&self) -> Result<Turn, Cause> {
        tokio::time::timeout(WAIT, self.writer.clone().lock_owned()).await.map_err(|_| Cause::Silent)
    }

    fn readers(&self, reach: Reach) -> &Pool<Connection> {
        match reach {
            Reach::Lookup => &self.lookups,
            Reach::Scan => &self.scans,
        }
    }
}

/// Returns when it is time to try again, or fails if that is no use. SQLite's own busy handler would
/// block the thread, and tries ever more seldom, so that it loses to a busy process.
async fn wait_if_locked(cause: Cause, began: Instant) -> Result<(), Cause> {
    match &cause {
        Cause::Sqlite(error)
            if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && began.elapsed() < WAIT =>
        {
            tokio::time::sleep(Duration::from_millis(1)).await;
            Ok(())
        }
        _ => Err(cause),
    }
}

async fn maybe_off_thread<T: Send + 'static>(is_slow: bool, work: impl FnOnce() -> T + Send + 'static) -> T {
    if is_slow { off_thread(work).await } else { work() }
}

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(result) => result,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and is about to drop this task too.
        Err(Err(_)) => std::future::pending().await,
    }
}
