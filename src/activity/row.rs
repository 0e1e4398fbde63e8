//! Records as the store takes them.

use std::borrow::Cow;

use sqlx::AssertSqlSafe;

use super::Outcome;
use crate::store::{Query, query};

/// A row of `activity`.
pub(super) struct Row {
    pub id: String,
    pub caller: String,
    pub name: String,
    pub operation: Cow<'static, str>,
    pub writes: bool,
    pub outcome: Outcome,
    pub expires_at: i64,
    pub facts: String,
    pub payloads: Option<String>,
}

const COLUMNS: usize = 9;

impl Row {
    /// About the bytes that it takes in memory.
    pub fn size(&self) -> usize {
        400 + self.facts.len() + self.payloads.as_ref().map_or(0, String::len)
    }
}

/// One statement that adds `rows`, or brings them up to date.
pub(super) fn upsert(rows: &[Row]) -> Query<'static> {
    let values = (0..rows.len()).map(|row| {
        let places = (1..=COLUMNS).map(|column| format!("${}", row * COLUMNS + column));
        format!("({})", places.collect::<Vec<_>>().join(", "))
    });
    let sql = format!(
        "INSERT INTO activity (id, caller, name, operation, writes, outcome, expires_at, facts, payloads) VALUES {}
         ON CONFLICT (id) DO UPDATE SET outcome = excluded.outcome, facts = excluded.facts, payloads = excluded.payloads",
        values.collect::<Vec<_>>().join(", ")
    );
    rows.iter().fold(query(AssertSqlSafe(sql)), |insert, row| {
        (insert.bind(&row.id).bind(&row.caller).bind(&row.name))
            .bind(&*row.operation)
            .bind(i64::from(row.writes))
            .bind(row.outcome.name())
            .bind(row.expires_at)
            .bind(&row.facts)
            .bind(&row.payloads)
    })
}
