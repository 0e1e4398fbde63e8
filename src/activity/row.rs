//! Records as the store takes them.

use std::borrow::Cow;
use std::sync::OnceLock;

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
/// SQLite looks each parameter up in a list, so longer statements cost more a row.
pub(super) const ROWS_A_STATEMENT: usize = 16;

impl Row {
    /// About the bytes that it takes in memory.
    pub fn size(&self) -> usize {
        400 + self.facts.len() + self.payloads.as_ref().map_or(0, String::len)
    }
}

/// One statement that adds `rows`, or brings them up to date.
pub(super) fn upsert(rows: &[Row]) -> Query<'static> {
    static STATEMENTS: [OnceLock<String>; ROWS_A_STATEMENT] = [const { OnceLock::new() }; _];
    let sql = STATEMENTS[rows.len() - 1]
        .get_or_init(|| statement(rows.len()))
        .as_str();
    rows.iter().fold(query(sql), |insert, row| {
        (insert.bind(&row.id).bind(&row.caller).bind(&row.name))
            .bind(&*row.operation)
            .bind(i64::from(row.writes))
            .bind(row.outcome.name())
            .bind(row.expires_at)
            .bind(&row.facts)
            .bind(&row.payloads)
    })
}

fn statement(rows: usize) -> String {
    let values = (0..rows).map(|row| {
        let places = (1..=COLUMNS).map(|column| format!("${}", row * COLUMNS + column));
        format!("({})", places.collect::<Vec<_>>().join(", "))
    });
    format!(
        "INSERT INTO activity (id, caller, name, operation, writes, outcome, expires_at, facts, payloads) VALUES {}
         ON CONFLICT (id) DO UPDATE SET outcome = excluded.outcome, facts = excluded.facts, payloads = excluded.payloads",
        values.collect::<Vec<_>>().join(", ")
    )
}
