//! Faults of the store, in words that name it.

use std::sync::Arc;
use std::{fmt, io};

use super::Damaged;

/// The result of using the store.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The store could not do what was asked. The message holds no password.
#[derive(Debug)]
pub struct Error {
    pub(super) store: String,
    pub(super) cause: Cause,
}

#[derive(Debug)]
pub(super) enum Cause {
    Damaged(Damaged),
    Disk(io::Error),
    Folder(io::Error),
    Newer {
        found: i64,
        known: i64,
    },
    #[cfg(feature = "host")]
    Postgres(tokio_postgres::Error),
    Setting(String),
    /// Of all the transactions that shared a commit.
    Shared(Arc<Cause>),
    Silent,
    Sqlite(rusqlite::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the store {} cannot be used: {}", self.store, self.cause)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Cause::Damaged(Damaged(column)) => write!(f, "`{column}` is damaged in one of its rows"),
            Cause::Disk(error) => write!(f, "its disk failed: {error}"),
            Cause::Folder(error) => write!(f, "{error}; WHOLEAPI_STATE_DIR chooses its folder"),
            Cause::Newer { found, known } => {
                write!(f, "a newer release wrote it (format {found}; this one reads up to {known})")
            }
            #[cfg(feature = "host")]
            Cause::Postgres(error) => f.write_str(&super::postgres::explain(error)),
            Cause::Setting(problem) => f.write_str(problem),
            Cause::Shared(cause) => cause.fmt(f),
            Cause::Silent => f.write_str("it is locked or does not answer"),
            Cause::Sqlite(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

impl From<Damaged> for Cause {
    fn from(damaged: Damaged) -> Self {
        Self::Damaged(damaged)
    }
}

#[cfg(feature = "host")]
impl From<tokio_postgres::Error> for Cause {
    fn from(error: tokio_postgres::Error) -> Self {
        Self::Postgres(error)
    }
}

impl From<rusqlite::Error> for Cause {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}
