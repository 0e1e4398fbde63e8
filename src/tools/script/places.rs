//! How many scripts run at once, so that each caller has a share.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};

use crate::call::Answer;

const FOR_ALL: usize = 32;
const FOR_A_CALLER: usize = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(20);

pub(crate) struct Places {
    all: Semaphore,
    by_caller: Mutex<HashMap<String, Weak<Semaphore>>>,
}

impl Default for Places {
    fn default() -> Self {
        Places { all: Semaphore::new(FOR_ALL), by_caller: Mutex::default() }
    }
}

impl Places {
    /// A caller queues for the server's places only with their own, so nobody waits behind another's flood.
    pub(super) async fn take(&self, caller: &str) -> Result<(OwnedSemaphorePermit, SemaphorePermit<'_>), Answer> {
        let own = self.own(caller);
        let both = async { Some((own.acquire_owned().await.ok()?, self.all.acquire().await.ok()?)) };
        tokio::time::timeout(LONGEST_WAIT, both).await.ok().flatten().ok_or_else(|| {
            Answer::error(format!(
                "Nothing was run: the limit is {FOR_A_CALLER} scripts at once for each caller, and {FOR_ALL} in all. Try again soon."
            ))
        })
    }

    fn own(&self, caller: &str) -> Arc<Semaphore> {
        let mut callers = self.by_caller.lock().unwrap_or_else(PoisonError::into_inner);
        callers.retain(|_, places| places.strong_count() > 0);
        callers.get(caller).and_then(Weak::upgrade).unwrap_or_else(|| {
            let places = Arc::new(Semaphore::new(FOR_A_CALLER));
            callers.insert(caller.into(), Arc::downgrade(&places));
            places
        })
    }
}
