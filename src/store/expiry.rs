//! Deletes the rows whose time is up.

use std::sync::Weak;
use std::time::Duration;

use sqlx::{AnyPool, AssertSqlSafe};
use tokio::sync::OnceCell;

use super::{format, now};

/// Few enough rows that a write never waits long behind their deletion.
const BATCH: u64 = 500;

/// Sweeps soon after the store opens and then once a minute, until it is closed or opened anew.
pub(super) async fn keep_sweeping(pool: Weak<OnceCell<AnyPool>>) {
    tokio::time::sleep(Duration::from_secs(1)).await;
    while let Some(pool) = pool.upgrade().and_then(|cell| cell.get().cloned()) {
        // A fault is reported to the next call that needs the store.
        sweep(&pool).await.ok();
        drop(pool);
        tokio::time::sleep(Duration::from_secs(60)).await;
    }
}

pub(super) async fn sweep(pool: &AnyPool) -> sqlx::Result<()> {
    for table in format::EXPIRING {
        let sql = format!(
            "DELETE FROM {table} WHERE expires_at <= (SELECT MAX(expires_at) FROM (
                 SELECT expires_at FROM {table} WHERE expires_at <= $1
                 ORDER BY expires_at LIMIT {BATCH}) AS oldest)"
        );
        let delete = || sqlx::query(AssertSqlSafe(sql.as_str())).bind(now());
        while delete().execute(pool).await?.rows_affected() >= BATCH {
            // Lets other processes have the lock.
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }
    Ok(())
}
