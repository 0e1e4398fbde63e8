//! Keeps a client in a loop from filling the record: past a limit, a minute's refusals share one row.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::Entry;

const MINUTE: Duration = Duration::from_secs(60);
/// How many of a caller's refusals in a minute get a row each.
const LISTED: u64 = 100;
/// Where any key is a caller, so many are told apart in a minute. The others count as one.
const MOST_CALLERS: usize = 100;

#[derive(Default)]
pub(super) struct Refusals(Mutex<Minute>);

/// Rows by their ids.
type Rows = HashMap<String, String>;

#[derive(Default)]
struct Minute {
    began: Option<Instant>,
    /// Each caller's refusals, and the record of those beyond the limit.
    callers: HashMap<String, (u64, Option<Entry>)>,
    /// The counts that the store does not have yet.
    news: Rows,
}

impl Refusals {
    /// Notes a refusal, and says whether it is only counted. `record` makes the record of such a count.
    pub fn counts(&self, caller: &str, record: impl FnOnce() -> Entry) -> bool {
        let minute = &mut *self.minute();
        if minute.began.is_none_or(|began| began.elapsed() >= MINUTE) {
            minute.began = Some(Instant::now());
            minute.callers.clear();
        }
        let has_place = minute.callers.len() < MOST_CALLERS || minute.callers.contains_key(caller);
        let (count, entry) = minute.callers.entry(if has_place { caller } else { "" }.into()).or_default();
        *count += 1;
        if *count > LISTED {
            let entry = entry.get_or_insert_with(|| if has_place { record() } else { record().for_anyone() });
            minute.news.insert(entry.id().into(), entry.row(Some(*count - LISTED)));
        }
        *count > LISTED
    }

    pub fn has_news(&self) -> bool {
        !self.minute().news.is_empty()
    }

    pub fn news(&self) -> Rows {
        std::mem::take(&mut self.minute().news)
    }

    /// Takes back rows that could not be saved, unless there are later counts.
    pub fn put_back(&self, mut rows: Rows) {
        let mut minute = self.minute();
        rows.extend(minute.news.drain());
        minute.news = rows;
    }

    fn minute(&self) -> MutexGuard<'_, Minute> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
