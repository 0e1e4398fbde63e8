//! Opens connections and runs statements. All of it blocks.

use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};

use super::log;
use crate::store::query::{Parameter, Statement};
use crate::store::row::{Outcome, Value};
use crate::store::{Cause, Damaged, format, query};

/// The connection that writes. It creates the store, or brings it to this release's format.
pub(super) fn writer(path: &Path) -> Result<Connection, Cause> {
    let connection = connect(path)?;
    // This only reads, so a newer store is refused unaltered.
    let found = if connection.table_exists(None, "formats")? { version(&connection)? } else { 0 };
    // `secure_delete` overwrites the payloads that expire. The rest leaves syncs and checkpoints to us.
    connection.execute_batch(&format!(
        "PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON;
         PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0; PRAGMA journal_size_limit = {}",
        log::LIMIT
    ))?;
    if !format::upgrade(found).is_empty() {
        connection.execute_batch("BEGIN IMMEDIATE")?;
        connection.execute_batch(format::PREPARE)?;
        // Another process may have been quicker.
        connection.execute_batch(&format::upgrade(version(&connection)?))?;
        connection.execute_batch("COMMIT")?;
    }
    // SQLite opens the log at the first read in this mode, and then keeps it until the connection closes.
    version(&connection)?;
    Ok(connection)
}

pub(super) fn reader(path: &Path) -> Result<Connection, Cause> {
    let connection = connect(path)?;
    connection.execute_batch("PRAGMA query_only = ON")?;
    Ok(connection)
}

/// The store's format, unless it is newer than this release's.
pub(super) fn version(connection: &Connection) -> Result<i64, Cause> {
    format::known(&run(connection, &query(format::VERSION).statement)?)
}

pub(super) fn command(connection: &Connection, sql: &'static str) -> Result<(), Cause> {
    run(connection, &query(sql).statement).map(drop)
}

pub(super) fn run(connection: &Connection, statement: &Statement) -> Result<Outcome, Cause> {
    let mut prepared = connection.prepare_cached(&statement.sql)?;
    // To SQLite `$2` is a name, and names are numbered in the order in which they first appear.
    for position in 1..=prepared.parameter_count() {
        let number = prepared.parameter_name(position).and_then(|name| name[1..].parse::<usize>().ok());
        match &statement.parameters[number.expect("parameters are written `$1`") - 1] {
            Parameter::Integer(number) => prepared.raw_bind_parameter(position, number),
            Parameter::Text(text) => prepared.raw_bind_parameter(position, text),
            Parameter::Bytes(bytes) => prepared.raw_bind_parameter(position, bytes),
        }?;
    }
    let (mut outcome, mut rows) = (Outcome::default(), prepared.raw_query());
    while let Some(row) = rows.next()? {
        if outcome.rows.is_empty() {
            outcome.columns = row.as_ref().column_names().map(str::to_owned).collect();
        }
        let read = |(position, name): (usize, &String)| {
            value(row.get_ref_unwrap(position)).ok_or_else(|| Damaged(name.clone()))
        };
        outcome.rows.push(outcome.columns.iter().enumerate().map(read).collect::<Result<_, _>>()?);
    }
    outcome.changed = connection.changes();
    Ok(outcome)
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(Duration::ZERO)?;
    connection.set_prepared_statement_cache_capacity(64);
    // Otherwise SQLite looks at the values to plan a statement, and so compiles it for each use.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    Ok(connection)
}

fn value(column: ValueRef<'_>) -> Option<Value> {
    match column {
        ValueRef::Null => Some(Value::Null),
        ValueRef::Integer(number) => Some(Value::Integer(number)),
        ValueRef::Text(text) => String::from_utf8(text.into()).ok().map(Value::Text),
        ValueRef::Blob(bytes) => Some(Value::Bytes(bytes.into())),
        ValueRef::Real(_) => None,
    }
}
