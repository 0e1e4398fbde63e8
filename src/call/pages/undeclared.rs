//! Parameters that the API's next address has and its document lacks, such as `$skiptoken`.
//!
//! They stand in `next_page` among the others. The store remembers their hash, so that a call is
//! accepted with exactly those that the API gave this caller, and with no others.

use std::time::Duration;

use super::next::text;
use super::query::Params;
use crate::digest::sha256;
use crate::request::{Request, escape};
use crate::store::{self, Store, query, query_as};
use crate::table::Operation;
use crate::upstream::Caller;

/// As long as a script may take to resume.
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

/// Takes them out of `params`.
pub(in crate::call) fn take(operation: &Operation, params: &mut Params) -> Params {
    let (undeclared, declared) = std::mem::take(params).into_iter().partition(|(name, _)| lacks(operation, name));
    *params = declared;
    undeclared
}

/// Adds those among `params` to a request's query.
pub(in crate::call) fn send(operation: &Operation, params: &Params, request: &mut Request) {
    for pair in pairs(operation, params) {
        request.query.extend((!request.query.is_empty()).then_some('&'));
        request.query += &pair;
    }
}

pub(super) async fn remember(
    store: &Store,
    caller: &Caller,
    operation: &Operation,
    params: &Params,
) -> store::Result<()> {
    let insert =
        query("INSERT INTO next_pages (id, expires_at) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET expires_at = $2");
    let mut transaction = store.begin_unsynced().await?;
    transaction.add(insert.bind(id(caller, operation, params)).bind(store::after(LIFETIME)));
    transaction.commit().await
}

pub(in crate::call) fn are_among(operation: &Operation, params: &Params) -> bool {
    !operation.writes() && params.keys().any(|name| lacks(operation, name))
}

/// If the store cannot tell, they are refused as any undeclared parameter is.
pub(in crate::call) async fn are_known(store: &Store, caller: &Caller, operation: &Operation, params: &Params) -> bool {
    let select = query_as("SELECT expires_at FROM next_pages WHERE id = $1 AND expires_at > $2");
    let found: store::Result<Option<(i64,)>> =
        store.one(select.bind(id(caller, operation, params)).bind(store::now())).await;
    matches!(found, Ok(Some(_)))
}

fn lacks(operation: &Operation, name: &str) -> bool {
    operation.parameters.iter().all(|parameter| parameter.key != name)
}

fn id(caller: &Caller, operation: &Operation, params: &Params) -> String {
    let mut pairs = pairs(operation, params);
    pairs.sort();
    sha256([caller.key.as_str(), operation.id].into_iter().chain(pairs.iter().map(String::as_str)))
}

fn pairs(operation: &Operation, params: &Params) -> Vec<String> {
    let mut pairs = Vec::new();
    for (name, value) in params.iter().filter(|(name, _)| lacks(operation, name)) {
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        pairs.extend(values.iter().map(|value| format!("{}={}", escape(name), escape(&text(value)))));
    }
    pairs
}
