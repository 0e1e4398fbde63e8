//! Whether the answer to a write reached its caller, which tells a retry from a second write.

use tokio::sync::OwnedRwLockReadGuard;

use crate::guard::replay::Recorded;
use crate::store::Store;

/// Goes with an answer. Whoever hands that to the caller [confirms](Self::confirm) it. If it is dropped
/// without that, as when the call was cancelled or its connection is gone, the store learns of the loss.
#[derive(Default)]
pub(crate) struct Receipt(Option<Box<Unconfirmed>>);

struct Unconfirmed {
    write: Recorded,
    store: Store,
    /// Keeps the process from ending before the store knows.
    in_flight: OwnedRwLockReadGuard<()>,
}

impl Receipt {
    pub(super) fn new(write: Recorded, store: &Store, in_flight: OwnedRwLockReadGuard<()>) -> Self {
        Receipt(Some(Box::new(Unconfirmed { write, store: store.clone(), in_flight })))
    }

    pub fn confirm(mut self) {
        self.0 = None;
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        if let Some((lost, runtime)) =
            self.0.take().and_then(|lost| Some((lost, tokio::runtime::Handle::try_current().ok()?)))
        {
            runtime.spawn(async move {
                // Without the mark, a repeat is judged as that of any other success.
                lost.write.mark_lost(&lost.store).await.ok();
                drop(lost.in_flight);
            });
        }
    }
}
