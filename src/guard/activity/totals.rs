//! How many calls there were, and how many went wrong.

use std::ops::{AddAssign, Range};

use super::query::{WENT_WRONG, id_prefix};
use crate::store::{self, Store, query_as};

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Totals {
    pub calls: i64,
    pub failures: i64,
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Totals) {
        self.calls += other.calls;
        self.failures += other.failures;
    }
}

/// The totals of each operation that `caller`, or anyone, called in these milliseconds since 1970.
pub(crate) async fn by_operation(
    store: &Store,
    caller: Option<&str>,
    time: Range<i64>,
) -> store::Result<Vec<(String, Totals)>> {
    let of_caller = if caller.is_some() { "AND caller = $4" } else { "" };
    let select = query_as(format!(
        "SELECT operation, CAST(SUM(COALESCE(calls, 1)) AS BIGINT),
                CAST(SUM(CASE WHEN {WENT_WRONG} THEN COALESCE(calls, 1) ELSE 0 END) AS BIGINT)
         FROM activity WHERE +expires_at > $1 AND id >= $2 AND id < $3 {of_caller} GROUP BY operation"
    ));
    let select = select.bind(store::now()).bind(id_prefix(time.start * 1000)).bind(id_prefix(time.end * 1000));
    let rows = store.all(caller.into_iter().fold(select, |select, caller| select.bind(caller))).await?;
    Ok(rows.into_iter().map(|(operation, calls, failures)| (operation, Totals { calls, failures })).collect())
}
