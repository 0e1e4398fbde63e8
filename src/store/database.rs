//! An open store: what SQLite and PostgreSQL each do in their own way.

use std::sync::Arc;

use super::location::Location;
#[cfg(feature = "host")]
use super::postgres;
use super::query::Statement;
use super::row::Outcome;
use super::{Cause, sqlite};

pub(super) enum Database {
    Sqlite(Arc<sqlite::Database>),
    #[cfg(feature = "host")]
    Postgres(Arc<postgres::Database>),
}

/// A transaction that has begun, in a store of this release's format. Dropping it undoes it.
pub(super) enum Writing {
    Sqlite(sqlite::Writing),
    #[cfg(feature = "host")]
    Postgres(postgres::Writing),
}

/// What a transaction promises.
#[derive(Clone, Copy)]
pub(super) struct Terms<'a> {
    /// It runs alone among those of this subject.
    #[cfg_attr(not(feature = "host"), expect(dead_code, reason = "in SQLite every transaction runs alone"))]
    pub subject: Option<&'a str>,
    /// Its commit waits for the disk.
    pub is_synced: bool,
}

/// How much a read may have to look at. Scans have connections of their own, so nothing else waits for them.
#[derive(Clone, Copy)]
pub(super) enum Reach {
    Lookup,
    Scan,
}

impl Database {
    /// Connects, creating the store or bringing it to this release's format.
    pub async fn open(location: &Location) -> Result<Self, Cause> {
        match location {
            Location::Folder(folder) => Ok(Self::Sqlite(sqlite::Database::open(folder).await?.into())),
            #[cfg(feature = "host")]
            Location::Postgres(address) => Ok(Self::Postgres(postgres::Database::open(address).await?)),
            Location::Nowhere(reason) => Err(Cause::Setting(reason.to_string())),
        }
    }

    pub async fn begin(&self, terms: Terms<'_>) -> Result<Writing, Cause> {
        match self {
            Self::Sqlite(database) => database.begin(terms).await.map(Writing::Sqlite),
            #[cfg(feature = "host")]
            Self::Postgres(database) => database.begin(terms).await.map(Writing::Postgres),
        }
    }

    pub async fn read(&self, statement: Statement, reach: Reach) -> Result<Outcome, Cause> {
        match self {
            Self::Sqlite(database) => database.read(statement, reach).await,
            #[cfg(feature = "host")]
            Self::Postgres(database) => database.read(statement, reach).await,
        }
    }

    /// Whether its file was deleted or replaced, so that it must be opened anew.
    pub fn is_gone(&self) -> bool {
        matches!(self, Self::Sqlite(database) if database.is_gone())
    }

    /// Removes the traces of deleted rows, where that is ours to do.
    pub async fn forget_deleted(&self) -> Result<(), Cause> {
        match self {
            Self::Sqlite(database) => database.empty_log().await,
            #[cfg(feature = "host")]
            Self::Postgres(_) => Ok(()),
        }
    }
}

impl Writing {
    /// A fault ends the transaction.
    pub async fn run(self, statements: Vec<Statement>) -> Result<(Self, Vec<Outcome>), Cause> {
        match self {
            Self::Sqlite(writing) => writing.run(statements).await.map(|(rest, done)| (Self::Sqlite(rest), done)),
            #[cfg(feature = "host")]
            Self::Postgres(writing) => writing.run(statements).await.map(|done| (Self::Postgres(writing), done)),
        }
    }

    /// Runs the last statements, and commits.
    pub async fn commit(self, statements: Vec<Statement>) -> Result<Vec<Outcome>, Cause> {
        match self {
            Self::Sqlite(writing) => writing.commit(statements).await,
            #[cfg(feature = "host")]
            Self::Postgres(writing) => writing.commit(statements).await,
        }
    }
}
