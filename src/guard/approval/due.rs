//! The calls that are approved, and yet to be sent.

use super::Arguments;
use crate::store::{self, Damaged, FromRow, Row, Store, query_as};
use crate::upstream::Caller;

pub(crate) struct Approved {
    pub id: String,
    pub operation: String,
    connection: Option<String>,
}

impl Approved {
    /// Whether `caller` may send it: a call goes out only through the grant that it came by.
    pub fn is_for(&self, caller: &Caller) -> bool {
        let is_own = self.connection.is_none() || self.connection == caller.assistant.connection;
        is_own && caller.catalogue.get(&self.operation).is_some()
    }
}

/// The keys of the callers who have such a call.
pub(crate) async fn due(store: &Store) -> store::Result<Vec<String>> {
    let select = query_as("SELECT DISTINCT caller FROM approvals WHERE state = 'approved' AND expires_at > $1");
    let rows = store.all(select.bind(store::now())).await?;
    Ok(rows.into_iter().map(|(caller,)| caller).collect())
}

/// Those of one caller, in the order in which they were held.
pub(crate) async fn approved(store: &Store, caller: &str) -> store::Result<Vec<Approved>> {
    let select = query_as(
        "SELECT id, operation, connection FROM approvals
         WHERE state = 'approved' AND caller = $1 AND expires_at > $2 ORDER BY held_at",
    );
    let rows = store.all(select.bind(caller).bind(store::now())).await?;
    Ok(rows.into_iter().map(|(id, operation, connection)| Approved { id, operation, connection }).collect())
}

/// The arguments of one, if it is still to be sent.
pub(crate) async fn arguments(store: &Store, id: &str) -> store::Result<Option<Arguments>> {
    let select = query_as("SELECT arguments FROM approvals WHERE id = $1 AND state = 'approved'");
    Ok(store.all(select.bind(id)).await?.pop())
}

impl FromRow for Arguments {
    fn from_row(row: &Row<'_>) -> Result<Self, Damaged> {
        Arguments::read(row.get("arguments")?)
    }
}
