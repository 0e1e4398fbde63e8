//! When each grant was last used, to the minute, so that requests seldom write to the store.

use std::time::Duration;

use super::cache::Cache;
use crate::store::{self, Store, query, query_as};
use crate::upstream::Caller;

const MINUTE: Duration = Duration::from_secs(60);
const MOST_KEPT: usize = 16_384;
/// A grant whose code is redeemed lasts for weeks. Until then it has the code's few minutes.
const LONGER_THAN_A_CODE: i64 = 60 * 60 * 1000;

pub(super) struct LastUsed {
    store: Store,
    /// The grants whose time in the store is recent enough.
    noted: Cache<()>,
}

pub(super) enum Usage {
    /// Its assistant never redeemed its code, and so has no access.
    Unredeemed,
    Never,
    At(i64),
}

impl LastUsed {
    pub fn new(store: Store) -> LastUsed {
        LastUsed { store, noted: Cache::new(MOST_KEPT) }
    }

    /// A store that is away fails no request for this.
    pub async fn note(&self, caller: &Caller) {
        if let Some(grant) = caller.assistant.connection.as_ref().filter(|grant| self.noted.get(grant).is_none()) {
            self.noted.put(grant, (), MINUTE);
            if let Ok(mut transaction) = self.store.begin_unsynced().await {
                transaction.add(query("UPDATE grants SET used_at = $2 WHERE id = $1").bind(grant).bind(store::now()));
                transaction.commit().await.ok();
            }
        }
    }

    pub async fn of(&self, grant: &str) -> store::Result<Usage> {
        let select = query_as("SELECT used_at FROM grants WHERE id = $1 AND expires_at - created_at > $2");
        let row: Option<(Option<i64>,)> = self.store.one(select.bind(grant).bind(LONGER_THAN_A_CODE)).await?;
        Ok(row.map_or(Usage::Unredeemed, |(time,)| time.map_or(Usage::Never, Usage::At)))
    }
}
