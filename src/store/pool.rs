//! A few connections, for which users queue in the order of their coming.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{Cause, WAIT};

pub(super) struct Pool<C> {
    idle: Mutex<Vec<C>>,
    turns: Arc<Semaphore>,
}

/// The right to hold one connection.
pub(super) type Turn = OwnedSemaphorePermit;

impl<C> Pool<C> {
    pub fn new(size: usize) -> Self {
        Pool { idle: Mutex::default(), turns: Arc::new(Semaphore::new(size)) }
    }

    /// Waits for a turn, which comes with a connection if one is idle. Otherwise its holder makes one.
    pub async fn take(&self) -> Result<(Turn, Option<C>), Cause> {
        let turn = tokio::time::timeout(WAIT, self.turns.clone().acquire_owned()).await;
        let turn = turn.map_err(|_| Cause::Silent)?.expect("it is never closed");
        Ok((turn, self.idle().pop()))
    }

    /// Takes back a connection that is fit for the next user. Any other is simply dropped.
    pub fn give_back(&self, connection: C, _ending: Turn) {
        self.idle().push(connection);
    }

    fn idle(&self) -> MutexGuard<'_, Vec<C>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
