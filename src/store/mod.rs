//! The database under replay, approvals, activity, cursors and grants.
//!
//! It is an SQLite file in a private folder, or PostgreSQL, and one dialect of SQL serves both:
//!
//! - a query is one statement, whose parameters are `$1`, `$2` and so on;
//! - columns are `BIGINT` (`i64`; also flags, and times in ms), `TEXT` and `BYTEA` (`Vec<u8>`);
//! - PostgreSQL refuses NUL in `TEXT`, so text from outside goes in as JSON or as `BYTEA`.
//!
//! The tables are declared in `format.rs`. Their owners keep the queries.

mod database;
mod error;
mod expiry;
mod format;
mod location;
mod pool;
#[cfg(feature = "host")]
mod postgres;
mod query;
mod row;
mod sqlite;
#[cfg(test)]
mod tests;
mod transaction;
mod values;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use tokio::sync::{OnceCell, Semaphore, SemaphorePermit};

use database::{Database, Reach, Terms};
use error::Cause;
pub use error::{Error, Result};
use location::Location;
pub(crate) use location::state_folder;
pub use query::{Query, query, query_as};
pub use row::{Damaged, FromRow, Row};
pub use transaction::{Asked, Transaction};
pub use values::{after, now, plain, random_id, timestamp};

/// About the most that one transaction should write, since in SQLite all others wait for it.
pub const TURN_BYTES: usize = 1 << 20;

/// How long to wait for a lock or a connection.
const WAIT: Duration = Duration::from_secs(5);

/// The longest that one step may take, so that a database that has gone silent hangs no call.
const PATIENCE: Duration = Duration::from_secs(12);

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
    /// `WHOLEAPI_STATE_DIR`, else one in the user's state folder. `ca_cert` may vouch for PostgreSQL.
    pub fn from_env(name: &str, ca_cert: Option<&Path>) -> Self {
        Self::at(Location::from_env(name, ca_cert))
    }

    /// An SQLite store in `folder`.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self::at(Location::Folder(folder.into()))
    }

    /// A PostgreSQL store.
    pub fn in_database(url: &str) -> Self {
        Self::at(Location::from_url(url, None))
    }

    fn at(location: Location) -> Self {
        Self(Arc::new(Shared { places: Semaphore::new(location.places()), location, database: Mutex::default() }))
    }

    /// Runs one statement, waits for the disk, and returns the number of rows that it changed.
    pub async fn execute(&self, query: Query) -> Result<u64> {
        let terms = Terms { subject: None, is_synced: true };
        let run = async { self.database().await?.begin(terms).await?.commit(vec![query.statement]).await };
        Ok(self.attempt(run).await?[0].changed)
    }

    /// The rows of a statement that only reads. However long it takes, no write waits for it.
    pub async fn all<T: FromRow>(&self, query: Query<T>) -> Result<Vec<T>> {
        self.read(query, Reach::Scan).await
    }

    /// The row of a statement that only reads, and finds at most one through an index.
    pub async fn one<T: FromRow>(&self, query: Query<T>) -> Result<Option<T>> {
        Ok(self.read(query, Reach::Lookup).await?.pop())
    }

    /// Starts a transaction that runs alone among those of the same `subject`, in any process, and
    /// whose commit waits for the disk.
    ///
    /// In SQLite it keeps out every other writer: wait for nothing else until it ends.
    pub async fn begin(&self, subject: &str) -> Result<Transaction<'_>> {
        self.transaction(Terms { subject: Some(subject), is_synced: true }).await
    }

    /// Like [`begin`](Self::begin), but a power cut or a crash of PostgreSQL may take its changes,
    /// until a later commit has waited for the disk.
    pub async fn begin_unsynced_for(&self, subject: &str) -> Result<Transaction<'_>> {
        self.transaction(Terms { subject: Some(subject), is_synced: false }).await
    }

    /// Starts a transaction that has no subject, and whose changes a power cut may take.
    pub async fn begin_unsynced(&self) -> Result<Transaction<'_>> {
        self.transaction(Terms { subject: None, is_synced: false }).await
    }

    /// The path of a file beside an SQLite store, made for its owner alone if it is new.
    #[cfg(feature = "host")]
    pub fn private_file(&self, name: &str) -> Option<std::io::Result<PathBuf>> {
        match &self.0.location {
            Location::Folder(folder) => Some(sqlite::files::create_private_file(folder, name)),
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
            Location::Folder(folder) => folder.join(sqlite::files::FILE).exists(),
            #[cfg(feature = "host")]
            Location::Postgres(_) => true,
            Location::Nowhere(_) => false,
        }
    }

    /// Succeeds if the database answers, and has a format that this release can write.
    pub async fn check(&self) -> Result<()> {
        let version = query(format::VERSION).statement;
        let ask = async { format::known(&self.database().await?.read(version, Reach::Lookup).await?) };
        self.attempt(ask).await.map(drop)
    }

    /// Reads JSON that was stored. A damaged value is a fault of the store.
    pub fn parse<T: DeserializeOwned>(&self, json: &str) -> Result<T> {
        serde_json::from_str(json).map_err(|_| self.fault(Damaged("JSON".into()).into()))
    }

    /// Deletes expired rows and closes the database, if it is open.
    pub async fn close(&self) {
        let cell = std::mem::take(&mut *self.current());
        if let Some(database) = cell.get() {
            // Exit must not wait for a lock. Whatever is left goes in a later sweep.
            tokio::time::timeout(Duration::from_secs(1), expiry::sweep(database)).await.ok();
        }
    }

    async fn read<T: FromRow>(&self, query: Query<T>, reach: Reach) -> Result<Vec<T>> {
        let outcome = self.attempt(async { self.database().await?.read(query.statement, reach).await }).await?;
        outcome.read().map_err(|damaged| self.fault(damaged.into()))
    }

    async fn transaction(&self, terms: Terms<'_>) -> Result<Transaction<'_>> {
        let writing = self.attempt(async { self.database().await?.begin(terms).await }).await?;
        Ok(Transaction::new(self, writing))
    }

    async fn database(&self) -> Result<Arc<Database>, Cause> {
        let opening = {
            let mut current = self.current();
            if current.get().is_some_and(|database| database.is_gone()) {
                *current = Arc::default();
            }
            current.clone()
        };
        let open = async || {
            let database = Arc::new(Box::pin(Database::open(&self.0.location)).await?);
            tokio::spawn(expiry::keep_sweeping(Arc::downgrade(&database)));
            Ok::<_, Cause>(database)
        };
        opening.get_or_try_init(open).await.cloned()
    }

    fn current(&self) -> MutexGuard<'_, Opening> {
        self.0.database.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn attempt<T>(&self, step: impl Future<Output = Result<T, Cause>>) -> Result<T> {
        // Boxed, since the future is large and would be copied with every call's.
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
