//! The store's tables, and the steps from each released format to the next.

use sqlx::{AnyConnection, Executor};

use super::Cause;

/// The SQL that makes each format from the one before. A released format is never edited.
const FORMATS: &[&[&str]] = &[
    &[
        include_str!("formats/1/activity.sql"),
        include_str!("formats/1/answers.sql"),
        include_str!("formats/1/approvals.sql"),
        include_str!("formats/1/host.sql"),
        include_str!("formats/1/writes.sql"),
    ],
    &[include_str!("formats/2/answers.sql")],
    &[include_str!("formats/3/writes.sql")],
];

/// The tables whose rows are deleted once their indexed `expires_at` has passed. That takes up to a
/// minute, so queries check it too.
pub(super) const EXPIRING: &[&str] =
    &["activity", "answers", "approvals", "changes", "grants", "sessions", "tallies", "writes"];

const CURRENT: i64 = FORMATS.len() as i64;

/// Whether the store needs no upgrade. This only reads, so a newer store is refused unaltered.
pub(super) async fn is_current(connection: &mut AnyConnection) -> Result<bool, Cause> {
    match version(connection).await {
        // A new store has no table to ask. Any other fault will show again in the upgrade.
        Err(Cause::Database(_)) => Ok(false),
        version => Ok(version? == CURRENT),
    }
}

/// Applies the formats that the store lacks, in the transaction that is open.
pub(super) async fn upgrade_and_commit(connection: &mut AnyConnection) -> Result<(), Cause> {
    let create = "CREATE TABLE IF NOT EXISTS formats (version BIGINT PRIMARY KEY)";
    connection.execute(create).await?;
    let found = version(connection).await?;
    for version in found.max(0) + 1..=CURRENT {
        for &sql in FORMATS[version as usize - 1] {
            connection.execute(sql).await?;
        }
        let record = sqlx::query("INSERT INTO formats (version) VALUES ($1)").bind(version);
        connection.execute(record).await?;
    }
    connection.execute("COMMIT").await?;
    Ok(())
}

async fn version(connection: &mut AnyConnection) -> Result<i64, Cause> {
    let latest = sqlx::query_scalar("SELECT COALESCE(MAX(version), 0) FROM formats");
    match latest.fetch_one(connection).await? {
        found if found > CURRENT => Err(Cause::Newer { found, known: CURRENT }),
        found => Ok(found),
    }
}
