//! The store's tables, and the steps from each released format to the next.

use super::Cause;
use super::row::Outcome;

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
    &[
        include_str!("formats/3/writes.sql"),
        include_str!("formats/3/scripts.sql"),
        include_str!("formats/3/console.sql"),
        include_str!("formats/3/responses.sql"),
        include_str!("formats/3/pages.sql"),
        include_str!("formats/3/holders.sql"),
    ],
];

/// The tables whose rows are deleted once their indexed `expires_at` has passed. That takes up to a
/// minute, so queries check it too.
pub(super) const EXPIRING: &[&str] = &[
    "activity",
    "answers",
    "approvals",
    "changes",
    "grants",
    "holders",
    "next_pages",
    "scripts",
    "sessions",
    "tallies",
    "writes",
];

const CURRENT: i64 = FORMATS.len() as i64;

/// Makes the table that [`VERSION`] asks.
pub(super) const PREPARE: &str = "CREATE TABLE IF NOT EXISTS formats (version BIGINT PRIMARY KEY)";

/// Asks for the store's format. Every writing transaction does, since a newer server may upgrade it at any time.
pub(super) const VERSION: &str = "SELECT COALESCE(MAX(version), 0) AS version FROM formats";

/// The format that [`VERSION`] found, unless it is one that this release does not know.
pub(super) fn known(answer: &Outcome) -> Result<i64, Cause> {
    match answer.read()?.pop().unwrap_or_default() {
        (found,) if found > CURRENT => Err(Cause::Newer { found, known: CURRENT }),
        (found,) => Ok(found),
    }
}

/// The SQL that brings a store of the format `found` to this release's. It is empty if there is nothing to do.
pub(super) fn upgrade(found: i64) -> String {
    let missing = (1..).zip(FORMATS).filter(|&(version, _)| version > found);
    missing.map(|(version, files)| format!("{}\nINSERT INTO formats VALUES ({version});\n", files.join("\n"))).collect()
}
