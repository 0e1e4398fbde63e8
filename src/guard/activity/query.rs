//! Reads the record of calls, for the command line and the console.

use super::{Decided, Facts, Outcome, Payloads, Record};
use crate::store::{self, Damaged, FromRow, Row, Store, query_as};

/// Which calls to list. Each field that is set narrows the list.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// A caller's key.
    pub caller: Option<String>,
    /// A credential's name.
    pub credential: Option<Text>,
    /// An operation's id.
    pub operation: Option<Text>,
    /// The id of an assistant's grant.
    pub connection: Option<String>,
    /// The run of a script.
    pub script: Option<String>,
    /// What came of the call.
    pub outcome: Option<Outcome>,
    /// Only calls that failed, were refused or have no known outcome.
    pub went_wrong: bool,
    /// Only writes, or only reads.
    pub writes: Option<bool>,
    /// The earliest time, in ms since 1970.
    pub since: Option<i64>,
    /// Only calls older than the one with this id: the last of the page before.
    pub before: Option<String>,
}

/// What a text must be.
#[derive(Debug, Clone)]
pub enum Text {
    /// Any one of these.
    OneOf(Vec<String>),
    /// Anything that holds this, in either letter case.
    Holding(String),
}

pub(super) const WENT_WRONG: &str = "outcome IN ('error', 'refused', 'unknown')";

/// The newest `limit` calls that pass `filter`, newest first.
pub async fn list(store: &Store, filter: &Filter, limit: u32, with_payloads: bool) -> store::Result<Vec<Record>> {
    let mut conditions = Conditions::default();
    conditions.add("caller = ?", filter.caller.as_deref());
    conditions.text("name", filter.credential.as_ref());
    conditions.text("operation", filter.operation.as_ref());
    for (fact, id) in [("connection", &filter.connection), ("script", &filter.script)] {
        conditions.text("facts", id.as_ref().map(|id| Text::Holding(format!(r#""{fact}":"{id}""#))).as_ref());
    }
    conditions.add("outcome = ?", filter.outcome.map(Outcome::name));
    conditions.add("CAST(writes AS TEXT) = ?", filter.writes.map(|writes| if writes { "1" } else { "0" }));
    conditions.add("id >= ?", filter.since.map(|ms| id_prefix(ms.saturating_mul(1000))).as_deref());
    conditions.add("id < ?", filter.before.as_deref());
    conditions.tests.extend(filter.went_wrong.then(|| WENT_WRONG.into()));
    select(store, conditions, limit, with_payloads).await
}

/// The call with this id, if it is `caller`'s. Without a caller, anyone's.
#[cfg(feature = "host")]
pub async fn find(store: &Store, id: &str, caller: Option<&str>, with_payloads: bool) -> store::Result<Option<Record>> {
    let mut conditions = Conditions::default();
    conditions.add("id = ?", Some(id));
    conditions.add("caller = ?", caller);
    Ok(select(store, conditions, 1, with_payloads).await?.pop())
}

/// How the id of a call that began at this microsecond starts.
pub(super) fn id_prefix(micros: i64) -> String {
    format!("{:0PREFIX_LENGTH$x}", micros.max(0))
}

const PREFIX_LENGTH: usize = 14;

/// The tests of a `WHERE`, and their values from `$2` on.
#[derive(Default)]
struct Conditions {
    tests: Vec<String>,
    values: Vec<String>,
}

impl Conditions {
    /// Adds `test`, with `value` in the place of its `?`, if there is a value.
    fn add(&mut self, test: &str, value: Option<&str>) {
        if let Some(value) = value {
            let parameter = self.bind(value);
            self.tests.push(test.replace('?', &parameter));
        }
    }

    fn text(&mut self, column: &str, text: Option<&Text>) {
        match text {
            Some(Text::OneOf(values)) => {
                let parameters: Vec<_> = values.iter().map(|value| self.bind(value)).collect();
                self.tests.push(format!("{column} IN ({})", parameters.join(", ")));
            }
            Some(Text::Holding(part)) => {
                let pattern = format!("%{}%", part.replace('!', "!!").replace('%', "!%").replace('_', "!_"));
                self.add(&format!("LOWER({column}) LIKE LOWER(?) ESCAPE '!'"), Some(&pattern));
            }
            None => {}
        }
    }

    fn bind(&mut self, value: &str) -> String {
        self.values.push(store::plain(value));
        format!("${}", self.values.len() + 1)
    }
}

async fn select(store: &Store, conditions: Conditions, limit: u32, with_payloads: bool) -> store::Result<Vec<Record>> {
    let tests: String = conditions.tests.iter().map(|test| format!(" AND {test}")).collect();
    let payloads = if with_payloads { "payloads" } else { "CAST(NULL AS TEXT) AS payloads" };
    // The `+` keeps the planner from the expiry index, which would have it sort every row.
    let sql = format!(
        "SELECT id, name, operation, writes, outcome, facts, decision, calls, {payloads} FROM activity
         WHERE +expires_at > $1{tests} ORDER BY id DESC LIMIT {limit}"
    );
    let select = query_as(sql).bind(store::now());
    store.all(conditions.values.iter().fold(select, |select, value| select.bind(value))).await
}

impl FromRow for Record {
    fn from_row(row: &Row<'_>) -> Result<Self, Damaged> {
        let id: String = row.get("id")?;
        let prefix = id.get(..PREFIX_LENGTH).unwrap_or_default();
        let micros = i64::from_str_radix(prefix, 16).unwrap_or_default();
        let outcome = Outcome::named(row.get("outcome")?).unwrap_or(Outcome::Unknown);
        let facts: Facts = row.json("facts")?.unwrap_or_default();
        let has_lapsed = facts.held_until.as_ref().is_some_and(|until| *until < store::timestamp(store::now()));
        let decision = row.get::<Option<&str>>("decision")?.and_then(Decided::named);
        Ok(Record {
            id,
            time: store::timestamp(micros / 1000),
            credential: row.get("name")?,
            operation: row.get("operation")?,
            writes: row.get("writes")?,
            outcome,
            replayed: outcome == Outcome::Replayed,
            held: outcome == Outcome::Held,
            decision: decision.or(has_lapsed.then_some(Decided::Expired)),
            count: row.get::<Option<i64>>("calls")?.unwrap_or(1),
            facts,
            payloads: row.get::<Option<&str>>("payloads")?.map(payloads).transpose()?,
        })
    }
}

/// The input is a caller's JSON, which a derived reader could alter.
fn payloads(json: &str) -> Result<Payloads, Damaged> {
    let damaged = || Damaged("payloads".into());
    let mut kept = crate::json::parse(json).map_err(|_| damaged())?;
    let output = kept["output"].as_str().map(str::to_owned);
    Ok(Payloads { input: kept.get_mut("input").ok_or_else(damaged)?.take(), output })
}
