//! The table of grants: which assistant each person has connected, and on what terms.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::token::CODE_LIFETIME;
use crate::guard::approval;
use crate::serve::http::secrets::hash;
use crate::store::{Result, Store, after, now, query, query_as, random_id};
use crate::upstream::Caller;

/// A caller's older grants give way to new ones.
const MAX_PER_CALLER: i64 = 25;

/// One grant.
pub(in crate::serve::http) struct Connection {
    pub id: String,
    pub caller: String,
    pub terms: Terms,
    /// Sealed.
    pub(super) credential: String,
    pub created_at: i64,
}

impl Connection {
    /// The caller, as this grant's assistant. One without a name goes by its address.
    pub fn speaking_for(&self, mut caller: Caller) -> Caller {
        let Terms { client_name, client_host, .. } = &self.terms;
        let name = [client_name, client_host].into_iter().find(|name| !name.is_empty());
        (caller.assistant.connection, caller.assistant.name) = (Some(self.id.clone()), name.cloned());
        caller
    }
}

/// Who granted what to whom.
#[derive(Serialize, Deserialize)]
pub(in crate::serve::http) struct Terms {
    /// The first field, where [`Grants::of_person`] looks for it.
    pub person: String,
    pub workspace: Option<String>,
    /// The person and the workspace, as pages name them.
    pub caller_name: String,
    /// The hash of the client's id.
    pub client: String,
    pub client_name: String,
    /// Where the code was sent.
    pub client_host: String,
    pub areas: Vec<String>,
}

pub(in crate::serve::http) struct Grants(pub Store);

/// The id of a new grant, which [`Grants::marked`] finds by the mark of its request.
pub(super) fn new_id(mark: &str) -> String {
    format!("{mark}0{}", random_id())
}

type Row = (String, String, String, String, i64);

impl Grants {
    /// Records a grant, which lapses unless `code` is redeemed in time.
    pub(super) async fn add(&self, connection: &Connection, code: &str) -> Result<()> {
        let Connection { id, caller, terms, credential, created_at } = connection;
        let terms = serde_json::to_string(terms).expect("plain data serialises");
        let insert = query(
            "INSERT INTO grants (id, caller, terms, credential, renewing_until, next_token, created_at, expires_at)
             VALUES ($1, $2, $3, $4, 0, $5, $6, $7)",
        );
        let insert = insert.bind(id).bind(caller).bind(terms).bind(credential).bind(hash(code));
        self.0.execute(insert.bind(created_at).bind(after(CODE_LIFETIME))).await?;
        let trim = query(
            "DELETE FROM grants WHERE caller = $1 AND id <> $2 AND id NOT IN
                 (SELECT id FROM grants WHERE caller = $1 AND id <> $2 ORDER BY expires_at DESC LIMIT $3)",
        );
        self.0.execute(trim.bind(caller).bind(id).bind(MAX_PER_CALLER - 1)).await.map(drop)
    }

    pub async fn find(&self, id: &str) -> Result<Option<Connection>> {
        let select =
            query_as("SELECT id, caller, terms, credential, created_at FROM grants WHERE id = $1 AND expires_at > $2");
        Ok(self.0.one(select.bind(id).bind(now())).await?.and_then(connection))
    }

    /// The ids of the grants that answered one request.
    pub(super) async fn marked(&self, mark: &str) -> Result<Vec<String>> {
        let select = query_as("SELECT id FROM grants WHERE id > $1 AND id < $2 AND expires_at > $3");
        let select = select.bind(format!("{mark}0")).bind(format!("{mark}1")).bind(now());
        Ok(self.0.all::<(String,)>(select).await?.into_iter().map(|(id,)| id).collect())
    }

    /// A caller's grants, newest first.
    pub async fn of(&self, caller: &str) -> Result<Vec<Connection>> {
        let select = query_as(
            "SELECT id, caller, terms, credential, created_at FROM grants
             WHERE caller = $1 AND expires_at > $2 ORDER BY created_at DESC",
        );
        let rows = self.0.all(select.bind(caller).bind(now())).await?;
        Ok(rows.into_iter().filter_map(connection).collect())
    }

    /// The grants that bear a person's id, in any workspace, newest first.
    pub async fn of_person(&self, id: &str) -> Result<Vec<Connection>> {
        let select = query_as(
            "SELECT id, caller, terms, credential, created_at FROM grants
             WHERE substr(terms, 1, length($1)) = $1 AND expires_at > $2 ORDER BY created_at DESC",
        );
        let opening = format!(r#"{{"person":{},"#, Value::from(id));
        let rows = self.0.all(select.bind(opening).bind(now())).await?;
        Ok(rows.into_iter().filter_map(connection).collect())
    }

    /// A page of everyone's grants, newest first.
    pub async fn all(&self, offset: u32, limit: u32) -> Result<Vec<Connection>> {
        let select = query_as(
            "SELECT id, caller, terms, credential, created_at FROM grants
             WHERE expires_at > $1 ORDER BY created_at DESC, id LIMIT $2 OFFSET $3",
        );
        let rows = self.0.all(select.bind(now()).bind(i64::from(limit)).bind(i64::from(offset))).await?;
        Ok(rows.into_iter().filter_map(connection).collect())
    }

    /// Ends a grant, and with it the calls of its assistant that are held.
    pub async fn revoke(&self, id: &str) -> Result<()> {
        self.0.execute(query("DELETE FROM grants WHERE id = $1").bind(id)).await?;
        approval::cancel_disconnected(&self.0).await
    }

    /// Puts `next` in the place of `used`, if that is the unspent token, and lets the grant last for
    /// `lifetime`. If `next` is the unspent token now, this gives the time since when it has been.
    pub(super) async fn rotate(&self, id: &str, used: &str, next: &str, lifetime: Duration) -> Result<Option<i64>> {
        let update = query("UPDATE grants SET next_token = $1, expires_at = $2 WHERE id = $3 AND next_token = $4");
        if self.0.execute(update.bind(hash(next)).bind(after(lifetime)).bind(id).bind(hash(used))).await? == 1 {
            return Ok(Some(now()));
        }
        let select = query_as("SELECT expires_at FROM grants WHERE id = $1 AND next_token = $2");
        let row = self.0.one::<(i64,)>(select.bind(id).bind(hash(next))).await?;
        Ok(row.map(|(expires_at,)| expires_at - lifetime.as_millis() as i64))
    }

    /// Takes the sole right to renew this credential, and says whether it was free.
    pub(super) async fn start_renewal(&self, connection: &Connection, lease: Duration) -> Result<bool> {
        let update =
            query("UPDATE grants SET renewing_until = $1 WHERE id = $2 AND credential = $3 AND renewing_until <= $4");
        let update = update.bind(after(lease)).bind(&connection.id).bind(&connection.credential);
        Ok(self.0.execute(update.bind(now())).await? == 1)
    }

    pub(super) async fn end_renewal(&self, id: &str, credential: &str) -> Result<()> {
        let update = query("UPDATE grants SET credential = $1, renewing_until = 0 WHERE id = $2");
        self.0.execute(update.bind(credential).bind(id)).await.map(drop)
    }
}

/// A row whose terms cannot be read grants nothing.
fn connection((id, caller, terms, credential, created_at): Row) -> Option<Connection> {
    Some(Connection { id, caller, terms: serde_json::from_str(&terms).ok()?, credential, created_at })
}
