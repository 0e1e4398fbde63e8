//! Held calls as a person sees them.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::readable::Record;
use super::{Arguments, Delivery, Progress};
use crate::store::{self, Damaged, FromRow, Row, Store, query, query_as};

/// A call that was held.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Hold {
    /// The `approval_id` that the caller was given.
    pub id: String,
    pub state: State,
    /// The caller's key.
    #[serde(skip)]
    pub caller: String,
    /// The name of the caller's credential.
    pub credential: String,
    /// The name of the assistant that made the call.
    pub assistant: Option<String>,
    /// The id of that assistant's grant.
    #[serde(skip)]
    #[cfg_attr(not(feature = "host"), expect(dead_code, reason = "only a hosted server has grants"))]
    pub connection: Option<String>,
    /// The run of the script that made the call.
    pub script: Option<String>,
    /// The operation's id.
    pub operation: String,
    /// Why the rule held it.
    pub reason: String,
    /// When it was held, in RFC 3339.
    pub held_at: String,
    /// When it lapses, in RFC 3339.
    pub expires_at: String,
    /// Who approved or denied it.
    pub decided_by: Option<String>,
    #[serde(flatten)]
    pub delivery: Delivery,
    /// The start of the API's answer, if that was an error.
    pub answer: Option<String>,
    /// The records that its ids stood for when they were last looked up.
    pub records: Vec<Record>,
    /// Once the call is sent or stopped, its sensitive values are masked, and a large one is not kept.
    #[serde(skip)]
    pub arguments: Option<Arguments>,
    /// What will be sent, or was. It outlasts that only if it is small and has no sensitive value.
    pub request: Option<Preview>,
}

/// A request as it will be sent, but for its credential. All of it is the assistant's text.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Preview {
    /// The HTTP method.
    pub method: String,
    /// The whole URL.
    pub url: String,
    /// The headers that the call sets.
    pub headers: Vec<(String, String)>,
    /// The body: JSON and text as they are sent, and the fields of a form or a file as JSON.
    pub body: Option<String>,
}

/// Where a held call stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    /// Nobody has decided.
    Pending,
    /// It may go, and has not gone yet.
    Approved,
    /// It must not go.
    Denied,
    /// Its assistant's access ended before it went.
    Cancelled,
    /// It was approved, and a server has taken it to the API.
    Sent,
}

impl State {
    /// Its name in the store and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Approved => "approved",
            Self::Denied => "denied",
            Self::Cancelled => "cancelled",
            Self::Sent => "sent",
        }
    }

    /// Whether it may yet be sent.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::Approved)
    }

    pub(super) fn named(name: &str) -> Self {
        let others = [Self::Pending, Self::Approved, Self::Cancelled, Self::Sent];
        (others.into_iter().find(|state| state.name() == name)).unwrap_or(Self::Denied)
    }
}

/// Which holds to list. Each field that is set narrows the list.
#[derive(Clone, Copy, Default)]
pub(crate) struct Selection<'a> {
    pub id: Option<&'a str>,
    /// A caller's key.
    pub caller: Option<&'a str>,
    pub script: Option<&'a str>,
    /// Only those that may yet be sent, or only the others, which then come newest first.
    pub is_open: Option<bool>,
    pub limit: Option<usize>,
    /// Leaves out `arguments` and `request` where they have more bytes than this.
    pub largest: Option<i64>,
}

/// The holds that have not lapsed, oldest first.
pub(crate) async fn list(store: &Store, selection: Selection<'_>) -> store::Result<Vec<Hold>> {
    let Selection { id, caller, script, is_open, limit, largest } = selection;
    let (states, order) = match is_open {
        Some(true) => ("AND state IN ('pending', 'approved')", ""),
        Some(false) => ("AND state NOT IN ('pending', 'approved')", "DESC"),
        None => ("", ""),
    };
    let given = [("id", id), ("caller", caller), ("script", script)];
    let given = || given.into_iter().filter_map(|(column, value)| Some((column, value?)));
    let tests: String = given().zip(4..).map(|((column, _), n)| format!(" AND {column} = ${n}")).collect();
    let select = query_as(format!(
        "SELECT id, state, caller, name, assistant, connection, script, operation, reason, held_at, expires_at,
                decided_by, delivery, answer, records,
                CASE WHEN size <= $2 THEN arguments END AS arguments, CASE WHEN size <= $2 THEN request END AS request,
                (SELECT MAX(lease_ends_at) FROM writes WHERE caller = approvals.caller AND slot = approvals.slot) AS lease
         FROM approvals WHERE expires_at > $1 {states}{tests} ORDER BY held_at {order}, id LIMIT $3"
    ));
    let select =
        select.bind(store::now()).bind(largest.unwrap_or(i64::MAX)).bind(limit.map_or(i64::MAX, |it| it as i64));
    store.all(given().fold(select, |select, (_, value)| select.bind(store::plain(value)))).await
}

/// The held call with this id, unless it has lapsed.
pub(crate) async fn find(store: &Store, id: &str) -> store::Result<Option<Hold>> {
    Ok(list(store, Selection { id: Some(id), ..Selection::default() }).await?.pop())
}

/// Keeps a hold's `records`, so that it can be shown with them once they are gone.
pub(crate) async fn keep_records(store: &Store, hold: &Hold) -> store::Result<()> {
    let update = query("UPDATE approvals SET records = $2 WHERE id = $1");
    store.execute(update.bind(&hold.id).bind(json!(hold.records).to_string())).await.map(drop)
}

impl FromRow for Hold {
    fn from_row(row: &Row<'_>) -> Result<Self, Damaged> {
        let mut delivery: Delivery = row.json("delivery")?.unwrap_or_default();
        // The server that was sending it has died.
        if delivery.outcome == Some(Progress::Sending) && row.get::<Option<i64>>("lease")? < Some(store::now()) {
            delivery.outcome = Some(Progress::Unknown);
        }
        Ok(Hold {
            id: row.get("id")?,
            state: State::named(row.get("state")?),
            caller: row.get("caller")?,
            credential: row.get("name")?,
            assistant: row.get("assistant")?,
            connection: row.get("connection")?,
            script: row.get("script")?,
            operation: row.get("operation")?,
            reason: row.get("reason")?,
            held_at: store::timestamp(row.get("held_at")?),
            expires_at: store::timestamp(row.get("expires_at")?),
            decided_by: row.get("decided_by")?,
            delivery,
            answer: row.get("answer")?,
            records: row.json("records")?.unwrap_or_default(),
            arguments: row.get::<Option<&str>>("arguments")?.map(Arguments::read).transpose()?,
            request: row.json("request")?,
        })
    }
}
