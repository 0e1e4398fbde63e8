//! Reads the record of calls, for the command line and the console.

use super::{Outcome, Payloads, Record};
use crate::store::{self, Damaged, FromRow, Row, Store, query_as};

/// Which calls to list. Each field that is set narrows the list.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// A caller's key.
    pub caller: Option<String>,
    /// A credential's name.
    pub credential: Option<String>,
    /// An operation's id.
    pub operation: Option<String>,
    /// What came of the call.
    pub outcome: Option<Outcome>,
    /// Only writes, or only reads.
    pub writes: Option<bool>,
    /// The earliest time, in ms since 1970.
    pub since: Option<i64>,
    /// Only calls older than the one with this id: the last of the page before.
    pub before: Option<String>,
}

/// The newest `limit` calls that pass `filter`, newest first.
pub async fn list(store: &Store, filter: &Filter, limit: u32, with_payloads: bool) -> store::Result<Vec<Record>> {
    let since = filter.since.map(|ms| id_prefix(ms.saturating_mul(1000)));
    let conditions = [
        ("caller =", filter.caller.as_deref()),
        ("name =", filter.credential.as_deref()),
        ("operation =", filter.operation.as_deref()),
        ("outcome =", filter.outcome.map(Outcome::name)),
        ("CAST(writes AS TEXT) =", filter.writes.map(|writes| if writes { "1" } else { "0" })),
        ("id >=", since.as_deref()),
        ("id <", filter.before.as_deref()),
    ];
    select(store, &conditions, limit, with_payloads).await
}

/// The call with this id, if it is `caller`'s. Without a caller, anyone's.
pub async fn find(store: &Store, id: &str, caller: Option<&str>, with_payloads: bool) -> store::Result<Option<Record>> {
    let conditions = [("id =", Some(id)), ("caller =", caller)];
    Ok(select(store, &conditions, 1, with_payloads).await?.pop())
}

/// How the id of a call that began at this microsecond starts.
pub(super) fn id_prefix(micros: i64) -> String {
    format!("{:0PREFIX_LENGTH$x}", micros.max(0))
}

const PREFIX_LENGTH: usize = 14;

async fn select(
    store: &Store,
    conditions: &[(&'static str, Option<&str>)],
    limit: u32,
    with_payloads: bool,
) -> store::Result<Vec<Record>> {
    let given = || conditions.iter().filter_map(|&(test, value)| Some((test, value?)));
    let tests: String = given().zip(2..).map(|((test, _), n)| format!(" AND {test} ${n}")).collect();
    let payloads = if with_payloads { "payloads" } else { "CAST(NULL AS TEXT) AS payloads" };
    // The `+` keeps the planner from the expiry index, which would have it sort every row.
    let sql = format!(
        "SELECT id, name, operation, writes, outcome, facts, {payloads} FROM activity
         WHERE +expires_at > $1{tests} ORDER BY id DESC LIMIT {limit}"
    );
    let select = query_as(sql).bind(store::now());
    let select = given().fold(select, |select, (_, value)| select.bind(store::plain(value)));
    store.all(select).await
}

impl FromRow for Record {
    fn from_row(row: &Row<'_>) -> Result<Self, Damaged> {
        let id: String = row.get("id")?;
        let prefix = id.get(..PREFIX_LENGTH).unwrap_or_default();
        let micros = i64::from_str_radix(prefix, 16).unwrap_or_default();
        let outcome = Outcome::named(row.get("outcome")?).unwrap_or(Outcome::Unknown);
        Ok(Record {
            id,
            time: store::timestamp(micros / 1000),
            credential: row.get("name")?,
            operation: row.get("operation")?,
            writes: row.get("writes")?,
            outcome,
            replayed: outcome == Outcome::Replayed,
            held: outcome == Outcome::Held,
            facts: row.json("facts")?.unwrap_or_default(),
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
