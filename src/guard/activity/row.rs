//! Records as the store takes them.

use serde::Serialize;

use super::Decided;
use crate::store::{Transaction, query};

const INSERT: &str =
    "INSERT INTO activity (id, caller, name, operation, writes, outcome, expires_at, facts, payloads, calls)";
const OR_UPDATE: &str =
    "ON CONFLICT (id) DO UPDATE SET outcome = excluded.outcome, facts = excluded.facts, payloads = excluded.payloads,
     calls = excluded.calls";

/// A value for each column, in their order.
#[derive(Serialize)]
pub(super) struct Row<'a>(
    pub &'a str,
    pub &'a str,
    pub String,
    pub &'a str,
    pub i64,
    pub &'static str,
    pub i64,
    pub String,
    pub Option<String>,
    pub Option<i64>,
);

/// Adds a row or brings it up to date.
pub(super) fn save_one(transaction: &mut Transaction<'_>, row: Row<'_>) {
    let Row(id, caller, name, operation, writes, outcome, expires_at, facts, payloads, calls) = row;
    let upsert = query([INSERT, "VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)", OR_UPDATE].join(" "));
    let upsert = upsert.bind(id).bind(caller).bind(name).bind(operation).bind(writes).bind(outcome);
    transaction.add(upsert.bind(expires_at).bind(facts).bind(payloads).bind(calls));
}

/// The same for many [`Row`]s, each as JSON. As one list they cost a third less CPU than with a parameter for each value.
pub(super) fn save(transaction: &mut Transaction<'_>, rows: &[String]) {
    // Without a `WHERE`, SQLite takes `ON` for part of a join.
    let sql = format!(
        "{INSERT}
         SELECT value->>0, value->>1, value->>2, value->>3, CAST(value->>4 AS BIGINT), value->>5,
                CAST(value->>6 AS BIGINT), value->>7, value->>8, CAST(value->>9 AS BIGINT)
         FROM {} WHERE TRUE {OR_UPDATE}",
        transaction.json_items()
    );
    transaction.add(query(sql).bind(format!("[{}]", rows.join(","))));
}

/// Says on each record of a held call how its wait ended.
pub(crate) fn note_decision(transaction: &mut Transaction<'_>, caller: &str, approval: &str, decided: Decided) {
    let update = query("UPDATE activity SET decision = $3 WHERE outcome = 'held' AND caller = $1 AND facts LIKE $2");
    transaction.add(update.bind(caller).bind(format!(r#"%"approval_id":"{approval}"%"#)).bind(decided.name()).heavy());
}
