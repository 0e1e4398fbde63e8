//! SQLite's write-ahead log, which we sync ourselves so that commits can share a sync.
//!
//! All that `synchronous = FULL` adds to `NORMAL` is a sync of this file after each commit, with the
//! write lock held. Syncing it once the lock is free gives the same promise: a commit is still in the
//! file then, or a checkpoint has moved it to the database, which `NORMAL` syncs before the log is reused.
//! SQLite locks other files than this one, so closing our own handle of it drops no lock.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::Mutex;

use super::off_thread;

/// A longer log is due for a checkpoint. SQLite cuts it back to this when it starts it anew.
pub(super) const LIMIT: u64 = 4 << 20;

pub(super) struct Log {
    file: File,
    /// How many commits there have been.
    commits: AtomicU64,
    /// How many of those are on the disk. It is held during a sync.
    synced: Mutex<u64>,
}

/// The number of a commit that is in the file.
#[derive(Clone, Copy)]
pub(super) struct Commit(u64);

impl Log {
    pub fn open(path: &Path) -> io::Result<Self> {
        // Windows syncs only what is open for writing.
        let file = File::options().read(true).write(cfg!(windows)).open(path)?;
        Ok(Log { file, commits: AtomicU64::new(0), synced: Mutex::new(0) })
    }

    pub fn size(&self) -> io::Result<u64> {
        Ok(self.file.metadata()?.len())
    }

    pub fn note_commit(&self) -> Commit {
        Commit(self.commits.fetch_add(1, Ordering::SeqCst) + 1)
    }

    /// Returns once the commit is on the disk.
    pub async fn sync(self: &Arc<Self>, Commit(number): Commit) -> io::Result<()> {
        let mut synced = self.synced.lock().await;
        if *synced < number {
            let log = self.clone();
            *synced = off_thread(move || {
                let covered = log.commits.load(Ordering::SeqCst);
                log.file.sync_data().map(|()| covered)
            })
            .await?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::database::Terms;
    use crate::store::sqlite::Database;

    #[tokio::test]
    async fn only_a_synced_transaction_waits_for_the_disk() {
        let folder = tempfile::tempdir().unwrap();
        let database = Database::open(folder.path()).await.unwrap();
        let log = database.writer.lock().await.log.clone();
        for (is_synced, left) in [(false, 1), (false, 2), (true, 0), (false, 1)] {
            let writing = database.begin(Terms { subject: None, is_synced }).await.unwrap();
            writing.commit(Vec::new()).await.unwrap();
            assert_eq!(log.commits.load(Ordering::SeqCst) - *log.synced.lock().await, left);
        }
    }
}
