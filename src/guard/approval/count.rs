//! How much a rule lets through by itself.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Cause;
use crate::digest::sha256;
use crate::guard::Write;
use crate::request::Call;
use crate::store::{self, Transaction, query, query_as};
use crate::table::ApprovalRule;

/// What a write adds to one rule's count.
pub(super) struct Tally {
    rule: &'static ApprovalRule,
    key: String,
    values: BTreeSet<String>,
}

/// What `write` adds to the count if it may go straight out, else why it may not.
pub(super) async fn weigh(
    rule: &'static ApprovalRule,
    transaction: &mut Transaction<'_>,
    write: &Write<'_>,
    callers: &[String],
) -> store::Result<Result<Tally, Cause>> {
    let (subject, free, path) = (rule.subject, rule.free, rule.distinct.join("."));
    if free == 0 {
        return Ok(Err(Cause::Always));
    }
    let Some(values) = values(rule, write) else {
        return Ok(Err(Cause::Uncounted));
    };
    // Raising or lowering `free` keeps the count.
    let key_of = |caller: &str| sha256([caller, subject, &path, &rule.window.as_secs().to_string()]);
    let (key, mut counted) = (key_of(&write.caller.key), std::collections::BTreeSet::new());
    for caller in callers {
        let select = query_as::<(String,)>("SELECT DISTINCT value FROM tallies WHERE rule = $1 AND expires_at > $2");
        counted.extend(transaction.all(select.bind(key_of(caller)).bind(store::now())).await?);
    }
    let others = counted.iter().filter(|(value,)| !values.contains(value)).count();
    if others + values.len() <= free as usize {
        return Ok(Ok(Tally { rule, key, values }));
    }
    Ok(Err(Cause::OverLimit))
}

fn values(rule: &ApprovalRule, write: &Write) -> Option<BTreeSet<String>> {
    let mut found = BTreeSet::new();
    let Call { params, body, .. } = write.call;
    match rule.distinct {
        [] => found.extend([write.attempt.clone()]),
        ["params", name, path @ ..] => collect(params.get(*name)?, path, &mut found)?,
        [_, path @ ..] => collect(body.as_ref()?, path, &mut found)?,
    }
    Some(found)
}

impl Tally {
    pub fn record(&self, transaction: &mut Transaction<'_>, write: &Write<'_>) {
        for value in &self.values {
            // Two rules that differ only in `free` share their rows.
            let insert = query(
                "INSERT INTO tallies (attempt, rule, value, expires_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            );
            let insert = insert.bind(&write.attempt).bind(&self.key).bind(value);
            transaction.add(insert.bind(store::after(self.rule.window)));
        }
    }
}

/// Adds the hash of each value at `path`, through lists. Fails if any is missing or empty, which an
/// API may well take to mean everyone.
fn collect(value: &Value, path: &[&str], found: &mut BTreeSet<String>) -> Option<()> {
    match (value, path) {
        (Value::Null, _) => return None,
        (Value::Array(items), _) if items.is_empty() => return None,
        (Value::String(text), _) if text.is_empty() => return None,
        (Value::Array(items), _) => items.iter().try_for_each(|item| collect(item, path, found))?,
        (_, [name, rest @ ..]) => collect(value.get(name)?, rest, found)?,
        (_, []) => found.extend([sha256([value.to_string()])]),
    }
    Some(())
}
