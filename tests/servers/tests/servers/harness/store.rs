//! A server's store, seen from outside: to move its clock, to damage it, or to search it.

use std::path::PathBuf;

use wholeapi::store::{Store, query, random_id};

use super::Server;

/// Every column that holds a time.
const TIMES: [(&str, &[&str]); 6] = [
    ("activity", &["expires_at"]),
    ("approvals", &["held_at", "expires_at"]),
    ("changes", &["expires_at"]),
    ("scripts", &["finished_at", "expires_at"]),
    ("tallies", &["expires_at"]),
    ("writes", &["sent_at", "lease_ends_at", "expires_at"]),
];

impl Server {
    /// Keeps the store in a schema of its own in PostgreSQL, if `TEST_DATABASE_URL` names a database.
    pub fn on_any_database(self) -> Server {
        let Ok(url) = std::env::var("TEST_DATABASE_URL") else {
            return self;
        };
        let schema = format!("test_{}", random_id());
        execute(Store::in_database(&url), [format!("CREATE SCHEMA {schema}")]);
        self.env("WHOLEAPI_DATABASE_URL", format!("{url}?options=-csearch_path%3D{schema}"))
    }

    pub fn store(&self) -> Store {
        match self.variable("WHOLEAPI_DATABASE_URL") {
            Some(url) => Store::in_database(url),
            None => Store::in_folder(self.folder().join("state")),
        }
    }

    pub fn store_file(&self) -> PathBuf {
        self.folder().join("state/store.sqlite")
    }

    pub fn sql(&self, statement: &str) {
        execute(self.store(), [statement.into()]);
    }

    /// Makes everything in the store older.
    pub fn let_minutes_pass(&self, minutes: u32) {
        let statements = TIMES.map(|(table, columns)| {
            let earlier = |column| format!("{column} = {column} - {}", i64::from(minutes) * 60_000);
            let changes: Vec<_> = columns.iter().map(earlier).collect();
            format!("UPDATE {table} SET {}", changes.join(", "))
        });
        execute(self.store(), statements);
    }

    /// The bytes of all of SQLite's files.
    pub fn stored_text(&self) -> String {
        let files = std::fs::read_dir(self.folder().join("state")).unwrap();
        let bytes: Vec<_> = files.flat_map(|file| std::fs::read(file.unwrap().path()).unwrap()).collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().build().unwrap().block_on(work)
}

fn execute(store: Store, statements: impl IntoIterator<Item = String>) {
    block_on(async {
        for statement in statements {
            store.execute(query(statement)).await.unwrap();
        }
        store.close().await;
    });
}
