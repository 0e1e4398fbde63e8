//! Memory that callers share, so that none of them can take it all.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

/// A number of bytes. A caller may hold half of what the others leave, which always leaves room for one more caller.
#[derive(Debug)]
pub(crate) struct Budget {
    total: usize,
    held: Mutex<Held>,
    freed: Notify,
}

#[derive(Debug, Default)]
struct Held {
    by_all: usize,
    by_caller: HashMap<String, usize>,
}

/// One call's part of a budget, until it is dropped.
#[derive(Debug)]
pub(crate) struct Share {
    budget: Arc<Budget>,
    caller: String,
    size: usize,
}

impl Budget {
    pub fn new(total: usize) -> Arc<Budget> {
        Arc::new(Budget { total, held: Mutex::default(), freed: Notify::new() })
    }

    /// A share that is still empty.
    pub fn share(self: &Arc<Self>, caller: &str) -> Share {
        Share { budget: self.clone(), caller: caller.into(), size: 0 }
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Share {
    /// This much is not counted, so a small call is never turned away.
    pub const FREE: usize = 256 << 10;

    /// Grows to `size` unless there is no room. A caller's only share may take all that is left.
    #[must_use]
    pub fn cover(&mut self, size: usize) -> bool {
        if size <= self.size.max(Self::FREE) {
            return true;
        }
        let mut held = self.budget.held();
        let own = held.by_caller.get(&self.caller).copied().unwrap_or(0);
        let (left, more) = (self.budget.total - (held.by_all - own), size - self.size);
        let has_room = own + more <= if own == self.size { left } else { left / 2 };
        if has_room {
            held.by_caller.insert(self.caller.clone(), own + more);
            held.by_all += more;
            self.size = size;
        }
        has_room
    }

    /// [`cover`](Self::cover), as soon as there is room before the deadline.
    pub async fn cover_by(&mut self, size: usize, deadline: Instant) -> bool {
        let budget = self.budget.clone();
        loop {
            let freed = budget.freed.notified();
            if self.cover(size) {
                return true;
            } else if Instant::now() >= deadline || timeout_at(deadline, freed).await.is_err() {
                return false;
            }
        }
    }

    /// Gives back what it has beyond `size`.
    pub fn shrink_to(&mut self, size: usize) {
        let less = self.size.saturating_sub(size);
        if less > 0 {
            let mut held = self.budget.held();
            if let Some((caller, own)) = held.by_caller.remove_entry(&self.caller).filter(|(_, own)| *own > less) {
                held.by_caller.insert(caller, own - less);
            }
            held.by_all -= less;
            self.size = size;
            self.budget.freed.notify_waiters();
        }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: usize = 1 << 20;

    fn take_all(budget: &Arc<Budget>, caller: &str) -> Vec<Share> {
        std::iter::from_fn(|| Some(budget.share(caller)).and_then(|mut it| it.cover(MIB).then_some(it))).collect()
    }

    #[test]
    fn each_caller_gets_half_of_what_is_left() {
        let budget = Budget::new(16 * MIB);
        let taken = ["a", "b", "c"].map(|caller| take_all(&budget, caller));
        assert_eq!(taken.each_ref().map(Vec::len), [8, 4, 2]);
        assert!(budget.share("a").cover(Share::FREE));
        assert!(budget.share("d").cover(2 * MIB) && !budget.share("d").cover(2 * MIB + 1));
        drop(taken);
        assert!(budget.held().by_all == 0 && budget.held().by_caller.is_empty());
    }
}
