//! Runs statements in one round trip, none of them prepared under a name.

use std::pin::pin;

use futures_util::TryStreamExt;
use futures_util::future::try_join_all;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Error, Row};

use crate::store::Cause;
use crate::store::query::{Parameter, Statement};
use crate::store::row::{Outcome, Value};

/// Each is sent when it is first polled, and so in order. Once one has failed PostgreSQL refuses the
/// rest of the transaction, and takes `COMMIT` for `ROLLBACK`.
pub(super) async fn run(client: &Client, statements: Vec<Statement>) -> Result<Vec<Outcome>, Cause> {
    Ok(try_join_all(statements.into_iter().map(|statement| run_one(client, statement))).await?)
}

async fn run_one(client: &Client, statement: Statement) -> Result<Outcome, Error> {
    let parameters: Vec<_> = statement.parameters.into_iter().map(typed).collect();
    let mut rows = pin!(client.query_typed_raw(&statement.sql, parameters).await?);
    let mut outcome = Outcome::default();
    while let Some(row) = rows.try_next().await? {
        if outcome.rows.is_empty() {
            outcome.columns = row.columns().iter().map(|column| column.name().to_owned()).collect();
        }
        outcome.rows.push((0..row.len()).map(|position| value(&row, position)).collect::<Result<_, _>>()?);
    }
    outcome.changed = rows.rows_affected().unwrap_or_default();
    Ok(outcome)
}

fn typed(parameter: Parameter) -> (Box<dyn ToSql + Send + Sync>, Type) {
    match parameter {
        Parameter::Integer(number) => (Box::new(number), Type::INT8),
        Parameter::Text(text) => (Box::new(text), Type::TEXT),
        Parameter::Bytes(bytes) => (Box::new(bytes), Type::BYTEA),
    }
}

/// As in SQLite, a small number or a truth is an integer.
fn value(row: &Row, position: usize) -> Result<Value, Error> {
    let value = match *row.columns()[position].type_() {
        Type::VOID => None,
        Type::BOOL => row.try_get::<_, Option<bool>>(position)?.map(|flag| Value::Integer(flag.into())),
        Type::INT4 => row.try_get::<_, Option<i32>>(position)?.map(|number| Value::Integer(number.into())),
        Type::INT8 => row.try_get::<_, Option<_>>(position)?.map(Value::Integer),
        Type::BYTEA => row.try_get::<_, Option<_>>(position)?.map(Value::Bytes),
        _ => row.try_get::<_, Option<_>>(position)?.map(Value::Text),
    };
    Ok(value.unwrap_or(Value::Null))
}
