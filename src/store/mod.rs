//! The database under replay, approvals, activity, cursors and grants.
//!
//! It is an SQLite file in a private folder, or PostgreSQL, and one dialect of SQL serves both:
//!
//! - parameters are `$1`, `$2` and so on;
//! - columns are `BIGINT` (`i64`; also flags, and times in ms), `TEXT` and `BYTEA` (`Vec<u8>`);
//! - PostgreSQL refuses NUL in `TEXT`, so text from outside goes in as JSON or as `BYTEA`.
//!
//! The tables are declared in `format.rs`. Their owners keep the queries.

mod error;
mod expiry;
mod format;
mod location;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use ring::rand::{SecureRandom, SystemRandom};
use serde::de::DeserializeOwned;
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::{Any, AnyPool, FromRow};
use tokio::sync::{OnceCell, Semaphore, SemaphorePermit};

use error::Cause;
pub use error::{Error, Result};
use location::Location;
pub use sqlx::{query, query_as};

/// A statement made by [`query`].
pub type Query<'q> = sqlx::query::Query<'q, Any, AnyArguments>;

/// A statement made by [`query_as`], whose rows are `T`s, such as tuples.
pub type QueryAs<'q, T> = sqlx::query::QueryAs<'q, Any, T, AnyArguments>;

/// What a row can be read as.
pub trait Row: for<'r> FromRow<'r, AnyRow> + Send + Unpin {}

impl<T: for<'r> FromRow<'r, AnyRow> + Send + Unpin> Row for T {}

/// The longest that one step may take, so that a database that has gone silent hangs no call.
const PATIENCE: Duration = Duration::from_secs(12);

/// How many may [queue up](Store::queue_up) for a connection. PostgreSQL's pool has ten.
const PLACES: usize = 8;

/// A handle on the database, which is opened on first use and again after a fault.
#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    location: Location,
    pool: Mutex<Arc<OnceCell<AnyPool>>>,
    places: Semaphore,
}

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
        Self(Arc::new(Shared { location, pool: Mutex::default(), places: Semaphore::new(PLACES) }))
    }

    /// Runs one statement, and returns the number of rows that it changed.
    pub async fn execute(&self, query: Query<'_>) -> Result<u64> {
        let run = async { Ok(query.execute(&self.pool().await?).await?.rows_affected()) };
        self.attempt(run).await
    }

    /// Runs one statement, and returns its rows.
    pub async fn all<T: Row>(&self, query: QueryAs<'_, T>) -> Result<Vec<T>> {
        let run = async { Ok(query.fetch_all(&self.pool().await?).await?) };
        self.attempt(run).await
    }

    /// Runs one statement that has at most one row.
    pub async fn one<T: Row>(&self, query: QueryAs<'_, T>) -> Result<Option<T>> {
        // sqlx's `fetch_optional` answers before an `UPDATE … RETURNING` has been committed.
        Ok(self.all(query).await?.pop())
    }

    /// Starts a transaction that runs alone among those of the same `subject`, in any process.
    ///
    /// It holds SQLite's only connection: use nothing else of the store until it ends.
    pub async fn begin(&self, subject: &str) -> Result<Transaction<'_>> {
        let begin = self.0.location.begin(subject);
        let run = async { Ok(self.pool().await?.begin_with(begin).await?) };
        let inner = self.attempt(run).await?;
        Ok(Transaction { store: self, inner })
    }

    /// The path of a file beside an SQLite store, made for its owner alone if it is new.
    pub fn private_file(&self, name: &str) -> Option<std::io::Result<PathBuf>> {
        match &self.0.location {
            Location::Folder(folder) => Some(location::create_private_file(folder, name)),
            _ => None,
        }
    }

    /// A place for new work, of which there are few, so that a burst of it neither times out in
    /// the pool nor holds up work under way. The wait fails only if it is long and the store does.
    pub async fn queue_up(&self) -> Result<SemaphorePermit<'_>> {
        let (began, pool) = (Instant::now(), Arc::downgrade(&self.current()));
        let place = self.0.places.acquire().await.expect("it is never closed");
        let has_failed = pool.as_ptr() != Arc::as_ptr(&self.current());
        if has_failed && began.elapsed() > location::WAIT {
            return Err(self.fault(Cause::Silent));
        }
        Ok(place)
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
        if let Some(pool) = cell.get() {
            let tidy = async {
                expiry::sweep(pool).await.ok();
                pool.close().await;
            };
            // Exit must not wait for a lock. Whatever is left goes in a later sweep.
            let limit = Duration::from_secs(1);
            tokio::time::timeout(limit, tidy).await.ok();
        }
    }

    async fn pool(&self) -> Result<AnyPool, Cause> {
        let cell = self.current().clone();
        let open = async || {
            let pool = self.0.location.open().await?;
            tokio::spawn(expiry::keep_sweeping(Arc::downgrade(&cell)));
            Ok(pool)
        };
        cell.get_or_try_init(open).await.cloned()
    }

    fn current(&self) -> MutexGuard<'_, Arc<OnceCell<AnyPool>>> {
        self.0.pool.lock().unwrap_or_else(PoisonError::into_inner)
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

/// Statements that take effect together on [`commit`](Self::commit), or not at all when dropped.
pub struct Transaction<'a> {
    store: &'a Store,
    inner: sqlx::Transaction<'static, Any>,
}

impl Transaction<'_> {
    /// Runs one statement, and returns the number of rows that it changed.
    pub async fn execute(&mut self, query: Query<'_>) -> Result<u64> {
        let run = async { Ok(query.execute(&mut *self.inner).await?.rows_affected()) };
        self.store.attempt(run).await
    }

    /// Runs one statement, and returns its rows.
    pub async fn all<T: Row>(&mut self, query: QueryAs<'_, T>) -> Result<Vec<T>> {
        let run = async { Ok(query.fetch_all(&mut *self.inner).await?) };
        self.store.attempt(run).await
    }

    /// Runs one statement that has at most one row.
    pub async fn one<T: Row>(&mut self, query: QueryAs<'_, T>) -> Result<Option<T>> {
        Ok(self.all(query).await?.pop())
    }

    /// The SQL for a table whose column `value` has the items of the JSON list in `$1`.
    pub fn json_items(&self) -> &'static str {
        self.store.0.location.json_items()
    }

    /// Returns once the changes are on disk.
    pub async fn commit(self) -> Result<()> {
        let run = async { Ok(self.inner.commit().await?) };
        self.store.attempt(run).await
    }
}

/// Reads a column that holds JSON or null. The error does not quote it, as it may be a payload.
pub fn json_column<T: DeserializeOwned>(row: &AnyRow, name: &str) -> sqlx::Result<Option<T>> {
    let json: Option<&str> = sqlx::Row::try_get(row, name)?;
    let parsed = json.map(serde_json::from_str).transpose();
    parsed.map_err(|_| sqlx::Error::Decode(format!("`{name}` is damaged").into()))
}

/// The present as the store writes it: milliseconds since 1970.
pub fn now() -> i64 {
    chrono::Utc::now().timestamp_millis()
}

/// The time at which something that starts now and lasts `lifetime` expires.
pub fn after(lifetime: Duration) -> i64 {
    now().saturating_add(lifetime.as_millis().try_into().unwrap_or(i64::MAX))
}

/// 128 random bits in hex: a row's id, which nobody can guess.
pub fn random_id() -> String {
    let mut bytes = [0; 16];
    let filled = SystemRandom::new().fill(&mut bytes);
    filled.expect("the operating system gives random bytes");
    format!("{:032x}", u128::from_be_bytes(bytes))
}

/// `text` as a `TEXT` column takes it.
pub fn plain(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

/// A time of the store's, as RFC 3339 writes it.
pub fn timestamp(time: i64) -> String {
    let time = chrono::DateTime::from_timestamp_millis(time).unwrap_or_default();
    time.to_rfc3339_opts(chrono::SecondsFormat::Millis, true)
}
