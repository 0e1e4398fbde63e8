//! One transaction's turn on the connection that writes.

use std::sync::Arc;
use std::time::Instant;

use super::writer::{End, Turn, Writer};
use super::{connection, log, maybe_off_thread, off_thread, wait_if_locked};
use crate::store::Cause;
use crate::store::database::Terms;
use crate::store::query::{Parameter, Statement};
use crate::store::row::Outcome;

/// Writing more than this takes about a millisecond, which other calls should not wait for.
const HEAVY_BYTES: usize = 256 << 10;

pub(in crate::store) struct Writing {
    turn: Turn,
    is_synced: bool,
    /// Whether it may touch the disk or much of the file, so that the rest of it runs on another thread.
    is_slow: bool,
    has_ended: bool,
}

impl Writing {
    pub(super) async fn begin(mut turn: Turn, terms: Terms<'_>) -> Result<Self, Cause> {
        let writing = |turn, is_slow| Writing { turn, is_synced: terms.is_synced, is_slow, has_ended: false };
        if turn.has_group() {
            connection::command(&turn.connection, "SAVEPOINT member")?;
            return Ok(writing(turn, false));
        }
        let size = turn.log.size().map_err(Cause::Disk)?;
        if size > log::LIMIT {
            let checkpoint = move || turn.connection.execute_batch("PRAGMA wal_checkpoint(PASSIVE)").map(|()| turn);
            turn = off_thread(checkpoint).await?;
        }
        let began = Instant::now();
        while let Err(cause) = connection::command(&turn.connection, "BEGIN IMMEDIATE") {
            wait_if_locked(cause, began).await?;
        }
        // The commit that starts the log anew syncs its header.
        let writing = writing(turn, size == 0 || size > log::LIMIT);
        connection::version(&writing.turn.connection)?;
        Ok(writing)
    }

    pub async fn run(mut self, statements: Vec<Statement>) -> Result<(Self, Vec<Outcome>), Cause> {
        self.is_slow |= are_heavy(&statements);
        maybe_off_thread(self.is_slow, move || self.run_now(&statements).map(|outcomes| (self, outcomes))).await
    }

    pub async fn commit(mut self, statements: Vec<Statement>) -> Result<Vec<Outcome>, Cause> {
        self.is_slow |= are_heavy(&statements);
        let (log, is_synced) = (self.turn.log.clone(), self.is_synced);
        let (end, outcomes) = maybe_off_thread(self.is_slow, move || self.end(&statements)).await?;
        let commit = end.wait().await.clone().map_err(Cause::Shared)?;
        if is_synced {
            log.sync(commit).await.map_err(Cause::Disk)?;
        }
        Ok(outcomes)
    }

    /// The last statements run outside the savepoint, which would copy every page that they change. If
    /// they fail so does the group, but the cause is then the disk or the file, and the same for all.
    fn end(mut self, statements: &[Statement]) -> Result<(Arc<End>, Vec<Outcome>), Cause> {
        if self.turn.has_group() {
            connection::command(&self.turn.connection, "RELEASE member")?;
        }
        self.has_ended = true;
        match self.run_now(statements).map_err(Arc::new) {
            Ok(outcomes) => Ok((Writer::join_group(&mut self.turn, self.is_slow), outcomes)),
            Err(cause) => {
                self.turn.undo(cause.clone());
                Err(Cause::Shared(cause))
            }
        }
    }

    fn run_now(&self, statements: &[Statement]) -> Result<Vec<Outcome>, Cause> {
        statements.iter().map(|statement| connection::run(&self.turn.connection, statement)).collect()
    }
}

impl Drop for Writing {
    fn drop(&mut self) {
        // Without a savepoint it is the first of its group, or a fault has undone the group already.
        if !self.has_ended
            && let Err(error) = self.turn.connection.execute_batch("ROLLBACK TO member; RELEASE member")
        {
            self.turn.undo(Arc::new(Cause::Sqlite(error)));
        }
    }
}

fn are_heavy(statements: &[Statement]) -> bool {
    let bytes: usize = statements.iter().flat_map(|statement| &statement.parameters).map(Parameter::size).sum();
    bytes > HEAVY_BYTES || statements.iter().any(|statement| statement.is_heavy)
}
