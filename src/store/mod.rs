//! The database under replay, approvals, activity, cursors and grants.
//!
//! It is an SQLite file in a private folder, or PostgreSQL, and one dialect of SQL serves both:
//!
//! - a query is one statement, whose parameters are `$1`, `$2` and so on, and which has no other `$`;
//! - columns are `BIGINT` (`i64`; also flags, and times in ms), `TEXT` and `BYTEA` (`Vec<u8>`);
//! - PostgreSQL refuses NUL in `TEXT`, so text from outside goes in as JSON or as `BYTEA`.
//!
//! The tables are declared in `format.rs`. Their owners keep the queries.

mod database;
mod error;
mod expiry;
mod files;
mod format;
mod location;
mod script;
#[cfg(test)]
mod tests;
mod transaction;
mod values;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::{Any, FromRow};
use tokio::sync::{OnceCell, Semaphore, SemaphorePermit};

use database::{Connection, Database};
use error::Cause;
pub use error::{Error, Result};
use location::{Bracket, Location};
use script::{Outcome, Statement};
pub use sqlx::{query, query_as};
pub use transaction::{Asked, Transaction};
pub use values::{after, json_column, now, plain, random_id, timestamp};

/// A statement made by [`query`].
pub type Query<'q> = sqlx::query::Query<'q, Any, AnyArguments>;

/// A statement made by [`query_as`], whose rows are `T`s, such as tuples.
pub type QueryAs<'q, T> = sqlx::query::QueryAs<'q, Any, T, AnyArguments>;

/// What a row can be read as.
pub trait Row: for<'r> FromRow<'r, AnyRow> + Send + Unpin {}

impl<T: for<'r> FromRow<'r, AnyRow> + Send + Unpin> Row for T {}

/// How long to wait for a lock or a connection.
const WAIT: Duration = Duration::from_secs(5);

/// The longest that one step may take, so that a database that has gone silent hangs no call.
const PATIENCE: Duration = Duration::from_secs(12);

/// How many may [queue up](Store::queue_up) for a connection. PostgreSQL's pool has ten.
const PLACES: usize = 8;

/// A handle on the database, which is opened on first use and again after a fault.
#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    location: Location,
    database: Mutex<Opening>,
    places: Semaphore,
}

/// The database once it is open. A fault puts a new one in its place.
type Opening = Arc<OnceCell<Arc<Database>>>;

impl Store {
    /// The store of the server whose slug is `name`: `WHOLEAPI_DATABASE_URL`, else a file in
    /// `WHOLEAPI_STATE_DIR`, else one in the user's state folder.
    pub fn from_env(name: &str) -> Self {
        Self::at(Location::from_env(name))
    }

    /// An SQLite store in `folder`.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self::at(Location::Folder(folder.into()))
    }

    /// A PostgreSQL store.
    pub fn in_database(url: &str) -> Self {
        Self::at(Location::from_url(url))
    }

    fn at(location: Location) -> Self {
        Self(Arc::new(Shared { location, database: Mutex::default(), places: Semaphore::new(PLACES) }))
    }

    /// Runs one statement, and returns the number of rows that it changed.
    pub async fn execute(&self, query: Query<'_>) -> Result<u64> {
        Ok(self.run(Statement::new(query)).await?.changed)
    }

    /// Runs one statement, and returns its rows.
    pub async fn all<T: Row>(&self, query: QueryAs<'_, T>) -> Result<Vec<T>> {
        self.run(Statement::new(query)).await?.rows().map_err(|error| self.fault(error.into()))
    }

    /// Runs one statement that has at most one row.
    pub async fn one<T: Row>(&self, query: QueryAs<'_, T>) -> Result<Option<T>> {
        Ok(self.all(query).await?.pop())
    }

    /// Starts a transaction that runs alone among those of the same `subject`, in any process, and
    /// whose commit waits for the disk.
    ///
    /// It holds SQLite's only connection: use nothing else of the store until it ends.
    pub async fn begin(&self, subject: &str) -> Result<Transaction<'_>> {
        self.transaction(self.0.location.exclusive(subject)).await
    }

    /// Starts a transaction that has no subject, and whose changes a power cut may take.
    pub async fn begin_unsynced(&self) -> Result<Transaction<'_>> {
        self.transaction(self.0.location.unsynced()).await
    }

    /// The path of a file beside an SQLite store, made for its owner alone if it is new.
    pub fn private_file(&self, name: &str) -> Option<std::io::Result<PathBuf>> {
        match &self.0.location {
            Location::Folder(folder) => Some(files::create_private_file(folder, name)),
            _ => None,
        }
    }

    /// A place for new work, of which there are few, so that a burst of it neither times out
    /// nor holds up work under way. The wait fails only if it is long and the store does.
    pub async fn queue_up(&self) -> Result<SemaphorePermit<'_>> {
        let (began, opening) = (Instant::now(), Arc::downgrade(&self.current()));
        let place = self.0.places.acquire().await.expect("it is never closed");
        let has_failed = opening.as_ptr() != Arc::as_ptr(&self.current());
        if has_failed && began.elapsed() > WAIT {
            return Err(self.fault(Cause::Silent));
        }
        Ok(place)
    }

    /// Whether it may hold anything. Asking does not make or open it.
    pub fn exists(&self) -> bool {
        match &self.0.location {
            Location::Folder(folder) => folder.join(files::FILE).exists(),
            Location::Postgres(_) => true,
            Location::Nowhere(_) => false,
        }
    }

    /// Succeeds if the database answers.
    pub async fn check(&self) -> Result<()> {
        self.execute(query("SELECT 1")).await.map(drop)
    }

    /// Reads JSON that was stored. A damaged value is a fault of the store.
    pub fn parse<T: DeserializeOwned>(&self, json: &str) -> Result<T> {
        serde_json::from_str(json).map_err(|_| self.fault(Cause::Damaged))
    }

    /// Deletes expired rows and closes the database, if it is open.
    pub async fn close(&self) {
        let cell = std::mem::take(&mut *self.current());
        if let Some(database) = cell.get() {
            let tidy = async {
                expiry::sweep(database).await.ok();
                database.close().await;
            };
            // Exit must not wait for a lock. Whatever is left goes in a later sweep.
            let limit = Duration::from_secs(1);
            tokio::time::timeout(limit, tidy).await.ok();
        }
    }

    async fn run(&self, statement: Statement) -> Result<Outcome> {
        let run = async { self.connection().await?.run(vec![statement]).await };
        Ok(self.attempt(run).await?.pop().unwrap_or_default())
    }

    async fn transaction(&self, bracket: Bracket) -> Result<Transaction<'_>> {
        Ok(Transaction::new(self, self.attempt(self.connection()).await?, bracket))
    }

    async fn connection(&self) -> Result<Connection, Cause> {
        let opening = {
            let mut current = self.current();
            if current.get().is_some_and(|database| database.is_gone()) {
                *current = Arc::default();
            }
            current.clone()
        };
        let open = async || {
            let database = Arc::new(Database::open(&self.0.location).await?);
            tokio::spawn(expiry::keep_sweeping(Arc::downgrade(&database)));
            Ok::<_, Cause>(database)
        };
        opening.get_or_try_init(open).await?.connection().await
    }

    fn current(&self) -> MutexGuard<'_, Opening> {
        self.0.database.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn attempt<T>(&self, step: impl Future<Output = Result<T, Cause>>) -> Result<T> {
        // Boxed, since the futures of sqlx are large and would be copied with every call's.
        let outcome = tokio::time::timeout(PATIENCE, Box::pin(step)).await;
        outcome.unwrap_or(Err(Cause::Silent)).map_err(|cause| {
            // The file may be replaced, or the server restarted, before the next use.
            *self.current() = Arc::default();
            self.fault(cause)
        })
    }

    fn fault(&self, cause: Cause) -> Error {
        let store = self.to_string();
        Error { store, cause }
    }
}

/// Where it is, without any password.
impl std::fmt::Display for Store {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.location.fmt(f)
    }
}
