//! Faults of the store, in words that name it.

use std::fmt;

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
    Damaged,
    Database(sqlx::Error),
    Folder(std::io::Error),
    Newer { found: i64, known: i64 },
    Setting(&'static str),
    Silent,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the store {} cannot be used: ", self.store)?;
        match &self.cause {
            Cause::Damaged => f.write_str("one of its rows is damaged"),
            Cause::Database(sqlx::Error::Database(error)) => f.write_str(error.message()),
            Cause::Database(sqlx::Error::PoolTimedOut) | Cause::Silent => {
                f.write_str("it is locked or does not answer")
            }
            Cause::Database(error) => error.fmt(f),
            Cause::Folder(error) => write!(f, "{error}; WHOLEAPI_STATE_DIR chooses its folder"),
            Cause::Newer { found, known } => {
                write!(f, "a newer release wrote it (format {found}; this one reads up to {known})")
            }
            Cause::Setting(problem) => f.write_str(problem),
        }
    }
}

impl std::error::Error for Error {}

impl From<sqlx::Error> for Cause {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(error)
    }
}

impl From<std::io::Error> for Cause {
    fn from(error: std::io::Error) -> Self {
        Self::Folder(error)
    }
}
