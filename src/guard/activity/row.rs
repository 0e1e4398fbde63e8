//! Records as the store takes them. They travel as one JSON list, which costs a third less CPU than
//! a parameter for each value.

use super::Decided;
use crate::store::{Transaction, query};

/// Adds `rows` or brings them up to date. Each is a JSON list with a value for each column.
pub(super) fn save(transaction: &mut Transaction<'_>, rows: &[String]) {
    // Without a `WHERE`, SQLite takes `ON` for part of a join.
    let sql = format!(
        "INSERT INTO activity (id, caller, name, operation, writes, outcome, expires_at, facts, payloads, calls)
         SELECT value->>0, value->>1, value->>2, value->>3, CAST(value->>4 AS BIGINT), value->>5,
                CAST(value->>6 AS BIGINT), value->>7, value->>8, CAST(value->>9 AS BIGINT)
         FROM {} WHERE TRUE
         ON CONFLICT (id) DO UPDATE SET outcome = excluded.outcome, facts = excluded.facts, payloads = excluded.payloads,
                                        calls = excluded.calls",
        transaction.json_items()
    );
    let upsert = query(sql).bind(format!("[{}]", rows.join(",")));
    transaction.add(upsert);
}

/// Says on each record of a held call how its wait ended.
pub(crate) fn note_decision(transaction: &mut Transaction<'_>, caller: &str, approval: &str, decided: Decided) {
    let update = query("UPDATE activity SET decision = $3 WHERE outcome = 'held' AND caller = $1 AND facts LIKE $2");
    transaction.add(update.bind(caller).bind(format!(r#"%"approval_id":"{approval}"%"#)).bind(decided.name()).heavy());
}
