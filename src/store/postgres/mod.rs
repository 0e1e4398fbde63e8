//! The store in PostgreSQL.
//!
//! Nothing outlives a transaction: no setting, lock or prepared statement. So a pooler such as PgBouncer
//! may give each transaction another session.

mod address;
mod statements;
mod tls;

use std::sync::Arc;

use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::database::{Reach, Terms};
use super::pool::{Pool, Turn};
use super::query::Statement;
use super::row::Outcome;
use super::{Cause, format, query};
use crate::text::with_causes;
pub(super) use address::Address;

const CONNECTIONS: usize = 7;
const CONNECTIONS_FOR_SCANS: usize = 3;
/// One connection is left for work that is under way.
pub(super) const PLACES: usize = CONNECTIONS - 1;

pub(super) struct Database {
    config: Config,
    tls: MakeRustlsConnect,
    /// The schema that holds the tables, quoted.
    schema: String,
    connections: Pool<Client>,
    scans: Pool<Client>,
}

/// Dropping it closes its connection, which undoes it.
pub(super) struct Writing {
    database: Arc<Database>,
    client: Client,
    turn: Turn,
}

impl Database {
    pub async fn open(address: &Address) -> Result<Arc<Self>, Cause> {
        let (config, tls) = address.settings()?;
        let (connections, scans) = (Pool::new(CONNECTIONS), Pool::new(CONNECTIONS_FOR_SCANS));
        let mut database = Database { config, tls, schema: String::new(), connections, scans };
        let (turn, client) = database.connection(&database.connections).await?;
        let home = statements::run(&client, vec![query(include_str!("home.sql")).statement]).await?;
        let (schema, has_schema, has_tables): (_, _, bool) = home[0].read()?.pop().unwrap_or_default();
        database.schema = schema;
        if !has_tables || !format::upgrade(database.version(&client).await?).is_empty() {
            database.upgrade(&client, has_schema).await?;
        }
        database.connections.give_back(client, turn);
        Ok(Arc::new(database))
    }

    pub async fn begin(self: &Arc<Self>, terms: Terms<'_>) -> Result<Writing, Cause> {
        let (turn, client) = self.connection(&self.connections).await?;
        let mut begin = self.preamble(terms);
        begin.push(query(format::VERSION).statement);
        format::known(&statements::run(&client, begin).await?.pop().unwrap_or_default())?;
        Ok(Writing { database: self.clone(), client, turn })
    }

    pub async fn read(&self, statement: Statement, reach: Reach) -> Result<Outcome, Cause> {
        let pool = match reach {
            Reach::Lookup => &self.connections,
            Reach::Scan => &self.scans,
        };
        let (turn, client) = self.connection(pool).await?;
        let outcome = self.read_on(&client, statement).await?;
        pool.give_back(client, turn);
        Ok(outcome)
    }

    async fn read_on(&self, client: &Client, statement: Statement) -> Result<Outcome, Cause> {
        let all = vec![query("BEGIN READ ONLY").statement, self.settings(), statement, query("COMMIT").statement];
        Ok(statements::run(client, all).await?.swap_remove(2))
    }

    async fn version(&self, client: &Client) -> Result<i64, Cause> {
        format::known(&self.read_on(client, query(format::VERSION).statement).await?)
    }

    async fn upgrade(&self, client: &Client, has_schema: bool) -> Result<(), Cause> {
        statements::run(client, self.preamble(Terms { subject: Some("format"), is_synced: true })).await?;
        // Even with `IF NOT EXISTS` this needs a privilege, which the user of an existing schema may lack.
        if !has_schema {
            client.batch_execute(&format!("CREATE SCHEMA IF NOT EXISTS {}", self.schema)).await?;
        }
        // Every writing transaction reads this table first. So those under way end before the upgrade,
        // and later ones see it.
        client.batch_execute(&format!("{}; LOCK TABLE formats", format::PREPARE)).await?;
        let found = format::known(&statements::run(client, vec![query(format::VERSION).statement]).await?[0])?;
        Ok(client.batch_execute(&(format::upgrade(found) + "COMMIT")).await?)
    }

    /// The statements that begin a transaction that writes.
    fn preamble(&self, terms: Terms<'_>) -> Vec<Statement> {
        // A stricter level would read from a snapshot older than the subject's lock.
        let mut preamble = vec![query("BEGIN ISOLATION LEVEL READ COMMITTED").statement, self.settings()];
        if !terms.is_synced {
            preamble.push(query("SET LOCAL synchronous_commit = off").statement);
        }
        if let Some(subject) = terms.subject {
            let hash = ring::digest::digest(&ring::digest::SHA256, subject.as_bytes());
            let lock = (hash.as_ref()[..7].iter()).fold(0, |n, &byte| n << 8 | i64::from(byte));
            preamble.push(query("SELECT pg_advisory_xact_lock($1)").bind(lock).statement);
        }
        preamble
    }

    /// A statement that is given up on here would otherwise go on waiting there. The last time-out
    /// frees the locks of a replica that has frozen or been cut off.
    fn settings(&self) -> Statement {
        let settings = query(
            "SELECT set_config('search_path', $1, true),
                    set_config('lock_timeout', '5s', true),
                    set_config('statement_timeout', '10s', true),
                    set_config('idle_in_transaction_session_timeout', '5s', true)",
        );
        settings.bind(&self.schema).statement
    }

    async fn connection(&self, pool: &Pool<Client>) -> Result<(Turn, Client), Cause> {
        let (turn, idle) = pool.take().await?;
        if let Some(client) = idle.filter(|client| !client.is_closed()) {
            return Ok((turn, client));
        }
        let (client, connection) = Box::pin(self.config.connect(self.tls.clone())).await?;
        // It ends when the client is dropped. Its faults reach the client's statements.
        tokio::spawn(connection);
        Ok((turn, client))
    }
}

impl Writing {
    pub async fn run(&self, statements: Vec<Statement>) -> Result<Vec<Outcome>, Cause> {
        statements::run(&self.client, statements).await
    }

    pub async fn commit(self, mut statements: Vec<Statement>) -> Result<Vec<Outcome>, Cause> {
        statements.push(query("COMMIT").statement);
        let outcomes = self.run(statements).await?;
        self.database.connections.give_back(self.client, self.turn);
        Ok(outcomes)
    }
}

/// The server's own message comes without its detail, which may quote a row.
pub(super) fn explain(error: &tokio_postgres::Error) -> String {
    match error.as_db_error().map_or_else(|| with_causes(error), |error| error.message().into()) {
        text if text.contains("UnknownIssuer") => text + ". For a private CA, start the server with --ca-cert",
        text => text,
    }
}
