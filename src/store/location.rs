//! Where the store is, and all that differs between SQLite and PostgreSQL.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fmt, fs, io};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::{AnyConnection, AnyPool, AssertSqlSafe, ConnectOptions, Connection, Executor};
use url::Url;

use super::{Cause, format};

const FILE: &str = "store.sqlite";

/// How long to wait for a lock or a connection. sqlx gives SQLite's busy handler the same.
pub(super) const WAIT: Duration = Duration::from_secs(5);

pub(super) enum Location {
    Folder(PathBuf),
    Postgres(Url),
    /// The environment names no usable place, for this reason. Reads can do without one.
    Nowhere(&'static str),
}

impl Location {
    pub fn from_env(name: &str) -> Self {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        if let Some(url) = variable("WHOLEAPI_DATABASE_URL") {
            return Self::from_url(&url.to_string_lossy());
        }
        if let Some(folder) = variable("WHOLEAPI_STATE_DIR") {
            return Self::Folder(folder.into());
        }
        let state = (variable("XDG_STATE_HOME").map(PathBuf::from))
            .filter(|folder| folder.is_absolute())
            .or_else(|| Some(env::home_dir()?.join(".local/state")));
        match state {
            Some(state) => Self::Folder(state.join("wholeapi").join(name)),
            None => Self::Nowhere("there is no home folder; set WHOLEAPI_STATE_DIR"),
        }
    }

    pub fn from_url(url: &str) -> Self {
        match Url::parse(url) {
            _ if !cfg!(feature = "host") => {
                Self::Nowhere("WHOLEAPI_DATABASE_URL is set, but this server is built for stdio only")
            }
            Ok(url) if matches!(url.scheme(), "postgres" | "postgresql") => Self::Postgres(url),
            _ => Self::Nowhere("WHOLEAPI_DATABASE_URL is not a postgres:// URL"),
        }
    }

    /// Connects, creating the store or bringing it to this release's format.
    pub async fn open(&self) -> Result<AnyPool, Cause> {
        sqlx::any::install_default_drivers();
        let (url, pool) = match self {
            Self::Folder(folder) => (sqlite_url(&create_private_file(folder, FILE)?)?, sqlite_pool()),
            Self::Postgres(url) => (url.clone(), AnyPoolOptions::new()),
            Self::Nowhere(reason) => return Err(Cause::Setting(reason)),
        };
        let options = AnyConnectOptions::from_url(&url)?.disable_statement_logging();

        // A pool would hide why it cannot connect, and keep trying.
        let mut connection = options.connect().await?;
        let is_current = format::is_current(&mut connection).await?;
        if let Self::Folder(_) = self {
            use_write_ahead_log(&mut connection).await?;
        }
        if !is_current {
            format::upgrade(connection.begin_with(self.begin("format")).await?).await?;
        }
        connection.close().await?;
        Ok(pool.acquire_timeout(WAIT).connect_lazy_with(options))
    }

    pub fn json_items(&self) -> &'static str {
        match self {
            Self::Postgres(_) => "json_array_elements(CAST($1 AS json))",
            _ => "json_each($1)",
        }
    }

    /// The SQL that starts a transaction and keeps out the others of the same subject.
    pub fn begin(&self, subject: &str) -> AssertSqlSafe<String> {
        AssertSqlSafe(match self {
            Self::Postgres(_) => {
                let hash = ring::digest::digest(&ring::digest::SHA256, subject.as_bytes());
                let lock = (hash.as_ref()[..7].iter()).fold(0, |n, &byte| n << 8 | i64::from(byte));
                // A stricter level would read from a snapshot older than the lock. The time-out
                // frees the lock of a replica that has frozen or been cut off.
                format!(
                    "BEGIN ISOLATION LEVEL READ COMMITTED;
                     SET LOCAL idle_in_transaction_session_timeout = '5s';
                     SELECT pg_advisory_xact_lock({lock})"
                )
            }
            _ => "BEGIN IMMEDIATE".to_owned(),
        })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => folder.join(FILE).display().fmt(f),
            Self::Postgres(url) => {
                let place = &url[url::Position::BeforeHost..url::Position::AfterPath];
                write!(f, "postgres://{place}")
            }
            Self::Nowhere(_) => f.write_str("of this server"),
        }
    }
}

/// Makes the folder and the file, for their owner alone, and returns the file's path. SQLite gives
/// its journals the file's permissions.
pub fn create_private_file(folder: &Path, name: &str) -> io::Result<PathBuf> {
    let (mut new_folder, mut new_file) = (fs::DirBuilder::new(), fs::OpenOptions::new());
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        new_folder.mode(0o700);
        new_file.mode(0o600);
    }
    new_folder.recursive(true).create(folder)?;

    // A file that exists must not be opened: closing it would drop this process's SQLite locks.
    let path = std::path::absolute(folder.join(name))?;
    match new_file.write(true).create_new(true).open(&path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(path),
    }
}

fn sqlite_url(path: &Path) -> Result<Url, Cause> {
    let path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    Ok(Url::parse(&format!("sqlite:{path}")).map_err(io::Error::other)?)
}

/// SQLite has one writer at a time, and a queue for one connection is fairer than its busy handler.
fn sqlite_pool() -> AnyPoolOptions {
    // `secure_delete` overwrites the payloads that expire.
    const SETTINGS: &str = "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON";
    AnyPoolOptions::new()
        .max_connections(1)
        .test_before_acquire(false)
        .after_connect(|connection, _| Box::pin(async move { connection.execute(SETTINGS).await.map(drop) }))
}

/// SQLite does not wait for the lock that this change needs, so processes that start together retry.
async fn use_write_ahead_log(connection: &mut AnyConnection) -> sqlx::Result<()> {
    const BUSY: &str = "5";
    let deadline = Instant::now() + WAIT;
    loop {
        match connection.execute("PRAGMA journal_mode = WAL").await {
            Err(sqlx::Error::Database(error)) if error.code().as_deref() == Some(BUSY) && Instant::now() < deadline => {
            }
            outcome => return outcome.map(drop),
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}
