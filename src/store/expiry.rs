//! Deletes the rows whose time is up.

use std::sync::Weak;
use std::time::Duration;

use super::database::{Database, Terms};
use super::{Cause, format, now, query};

/// Few enough rows that a write never waits long behind their deletion.
const BATCH: u64 = 500;

/// Sweeps soon after the store opens and then once a minute, until it is closed or opened anew.
pub(super) async fn keep_sweeping(database: Weak<Database>) {
    tokio::time::sleep(Duration::from_secs(1)).await;
    while let Some(database) = database.upgrade() {
        // A fault is reported to the next call that needs the store.
        sweep(&database).await.ok();
        drop(database);
        tokio::time::sleep(Duration::from_secs(60)).await;
    }
}

pub(super) async fn sweep(database: &Database) -> Result<(), Cause> {
    for table in format::EXPIRING {
        while delete_oldest(database, table).await? >= BATCH {
            // Lets other processes have the lock.
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }
    database.forget_deleted().await
}

async fn delete_oldest(database: &Database, table: &str) -> Result<u64, Cause> {
    let delete = query(format!(
        "DELETE FROM {table} WHERE expires_at <= (SELECT MAX(expires_at) FROM (
             SELECT expires_at FROM {table} WHERE expires_at <= $1
             ORDER BY expires_at LIMIT {BATCH}) AS oldest)"
    ));
    let writing = database.begin(Terms { subject: None, is_synced: false }).await?;
    Ok(writing.commit(vec![delete.bind(now()).heavy().statement]).await?[0].changed)
}
