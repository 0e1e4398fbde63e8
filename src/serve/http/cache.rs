//! A map of bounded size whose entries expire.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub(super) struct Cache<T> {
    capacity: usize,
    entries: Mutex<Entries<T>>,
}

type Entries<T> = HashMap<String, (T, Instant)>;

impl<T: Clone> Cache<T> {
    pub fn new(capacity: usize) -> Cache<T> {
        Cache { capacity, entries: Mutex::default() }
    }

    pub fn get(&self, key: &str) -> Option<T> {
        live(&self.lock(), key)
    }

    pub fn put(&self, key: &str, value: T, lifetime: Duration) {
        self.insert(&mut self.lock(), key, value, lifetime);
    }

    /// The value under `key`. Callers that ask at the same time get the same new one.
    pub fn get_or_default(&self, key: &str, lifetime: Duration) -> T
    where
        T: Default,
    {
        let mut entries = self.lock();
        live(&entries, key).unwrap_or_else(|| {
            let value = T::default();
            self.insert(&mut entries, key, value.clone(), lifetime);
            value
        })
    }

    fn insert(&self, entries: &mut Entries<T>, key: &str, value: T, lifetime: Duration) {
        if entries.len() >= self.capacity {
            // Dropping the half that expires first keeps the cost of an insertion constant.
            let mut ends: Vec<_> = entries.values().map(|(_, end)| *end).collect();
            let middle = *ends.select_nth_unstable(entries.len() / 2).1;
            entries.retain(|_, (_, end)| *end > middle);
        }
        entries.insert(key.into(), (value, Instant::now() + lifetime));
    }

    fn lock(&self) -> MutexGuard<'_, Entries<T>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn live<T: Clone>(entries: &Entries<T>, key: &str) -> Option<T> {
    let (value, end) = entries.get(key)?;
    (*end > Instant::now()).then(|| value.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_expire_and_never_outnumber_the_capacity() {
        let cache = Cache::new(8);
        cache.put("gone", 0, Duration::ZERO);
        assert_eq!(cache.get("gone"), None);
        for number in 0..100 {
            cache.put(&number.to_string(), number, Duration::from_secs(600));
            assert!(cache.lock().len() <= 8);
        }
        assert_eq!(cache.get("99"), Some(99));
    }
}
