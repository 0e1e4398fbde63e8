//! Held calls as a person sees and decides them. No tool reaches this.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::store::{self, Damaged, FromRow, Query, Row, Store, query, query_as};

/// How long a denial stands.
const DENIAL: Duration = Duration::from_secs(24 * 60 * 60);

/// A call that was held.
#[derive(Debug, Clone, Serialize)]
pub struct Hold {
    /// The `approval_id` that the caller was given.
    pub id: String,
    /// Where it stands.
    pub state: State,
    /// The caller's key.
    #[serde(skip)]
    pub caller: String,
    /// The name of the caller's credential.
    pub credential: String,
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
    /// What will be sent. It is deleted once the call is sent or denied.
    pub request: Option<Preview>,
}

/// A request as it will be sent, but for its credential. All of it is the assistant's text.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Preview {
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
pub enum State {
    /// Nobody has decided.
    Pending,
    /// It may go, and has not gone yet.
    Approved,
    /// It must not go.
    Denied,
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
            Self::Sent => "sent",
        }
    }

    pub(super) fn named(name: &str) -> Self {
        let others = [Self::Pending, Self::Approved, Self::Sent];
        (others.into_iter().find(|state| state.name() == name)).unwrap_or(Self::Denied)
    }
}

/// What a person decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    /// Lets a pending call go.
    Approve,
    /// Stops a call that has not gone yet, even an approved one.
    Deny,
}

/// The calls of `caller`, or of everyone, that wait for a decision or to be sent, oldest first.
/// With `settled`, those that were sent or denied are listed too.
pub async fn list(store: &Store, caller: Option<&str>, settled: bool) -> store::Result<Vec<Hold>> {
    let open = if settled { "" } else { "AND state IN ('pending', 'approved')" };
    store.all(select(open, caller)).await
}

/// The held call with this id, if it is `caller`'s and has not lapsed. Without a caller, anyone's.
pub async fn find(store: &Store, id: &str, caller: Option<&str>) -> store::Result<Option<Hold>> {
    let select = select("AND id = $3", caller).bind(store::plain(id));
    store.one(select).await
}

/// Records the decision of the person called `by` on a call that [`find`] finds. Returns whether
/// it took effect, which it does not if the call is no longer open to that decision.
pub async fn decide(
    store: &Store,
    id: &str,
    caller: Option<&str>,
    decision: Decision,
    by: &str,
) -> store::Result<bool> {
    let Some(hold) = find(store, id, caller).await? else {
        return Ok(false);
    };
    let update = match decision {
        Decision::Approve => {
            query("UPDATE approvals SET state = 'approved', decided_by = $2 WHERE id = $1 AND state = 'pending'")
                .bind(id)
                .bind(store::plain(by))
        }
        Decision::Deny => query(
            "UPDATE approvals SET state = 'denied', decided_by = $2, expires_at = $3, arguments = NULL, request = NULL
             WHERE id = $1 AND state IN ('pending', 'approved')",
        )
        .bind(id)
        .bind(store::plain(by))
        .bind(store::after(DENIAL)),
    };
    // The caller's lock keeps a denial from crossing with the call's departure.
    let mut transaction = store.begin(&hold.caller).await?;
    let changed = transaction.execute(update).await?;
    transaction.commit().await?;
    Ok(changed > 0)
}

/// The keys of the callers who have an approved call that is yet to be sent.
pub async fn due(store: &Store) -> store::Result<Vec<String>> {
    let select = query_as("SELECT DISTINCT caller FROM approvals WHERE state = 'approved' AND expires_at > $1");
    let rows = store.all(select.bind(store::now())).await?;
    Ok(rows.into_iter().map(|(caller,)| caller).collect())
}

fn select(condition: &'static str, caller: Option<&str>) -> Query<Hold> {
    let sql = format!(
        "SELECT id, state, caller, name, operation, reason, held_at, expires_at, decided_by, request
         FROM approvals WHERE expires_at > $1 AND caller = COALESCE($2, caller) {condition}
         ORDER BY held_at, id"
    );
    query_as(sql).bind(store::now()).bind(caller)
}

impl FromRow for Hold {
    fn from_row(row: &Row<'_>) -> Result<Self, Damaged> {
        Ok(Hold {
            id: row.get("id")?,
            state: State::named(row.get("state")?),
            caller: row.get("caller")?,
            credential: row.get("name")?,
            operation: row.get("operation")?,
            reason: row.get("reason")?,
            held_at: store::timestamp(row.get("held_at")?),
            expires_at: store::timestamp(row.get("expires_at")?),
            decided_by: row.get("decided_by")?,
            request: row.json("request")?,
        })
    }
}
