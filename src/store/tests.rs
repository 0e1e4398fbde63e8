use std::fs;

use futures_util::future::{join_all, try_join_all};

use super::*;

const NOTES: &str = "CREATE TABLE notes (n BIGINT, label TEXT, data BYTEA)";

async fn count(store: &Store, sql: &'static str) -> i64 {
    let row: Option<(i64,)> = store.one(query_as(sql)).await.unwrap();
    row.unwrap().0
}

#[tokio::test]
async fn opens_on_first_use_in_a_private_folder() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("a b?c#d%41/é");
    let store = Store::in_folder(&folder);
    assert!(!folder.exists());

    store.execute(query(NOTES)).await.unwrap();
    let insert = query("INSERT INTO notes VALUES ($1, $2, $3)").bind(i64::MAX);
    let insert = insert.bind(None::<String>).bind(b"12\0".to_vec());
    assert_eq!(store.execute(insert).await.unwrap(), 1);
    let rows: Vec<(i64, Option<String>, Vec<u8>)> = store.all(query_as("SELECT * FROM notes")).await.unwrap();
    assert_eq!(rows, [(i64::MAX, None, b"12\0".to_vec())]);

    #[cfg(unix)]
    for path in (fs::read_dir(&folder).unwrap().map(|e| e.unwrap().path())).chain([folder]) {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(path.metadata().unwrap().mode() & 0o077, 0, "{path:?}");
    }
}

#[tokio::test]
async fn handles_that_open_together_take_turns() {
    let folder = tempfile::tempdir().unwrap();
    let mut tasks = tokio::task::JoinSet::new();
    for _ in 0..8 {
        let store = Store::in_folder(folder.path());
        tasks.spawn(async move {
            let mut transaction = store.begin("notes").await?;
            let create = query("CREATE TABLE IF NOT EXISTS notes (n BIGINT)");
            transaction.execute(create).await?;
            let count = query_as("SELECT COUNT(*) FROM notes");
            let (n,): (i64,) = transaction.one(count).await?.unwrap();
            let insert = query("INSERT INTO notes VALUES ($1)").bind(n);
            transaction.execute(insert).await?;
            transaction.commit().await
        });
    }
    for outcome in tasks.join_all().await {
        outcome.unwrap();
    }
    let store = Store::in_folder(folder.path());
    let distinct = count(&store, "SELECT COUNT(DISTINCT n) FROM notes").await;
    assert_eq!(distinct, 8);
}

#[tokio::test]
async fn gathered_statements_keep_their_values_and_are_undone_together() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::in_folder(folder.path());
    store.execute(query(NOTES)).await.unwrap();
    for commits in [false, true] {
        let mut transaction = store.begin("notes").await.unwrap();
        for n in 1..=12_i64 {
            transaction.add(query("INSERT INTO notes (label, n) VALUES ($2, $1 + $1)").bind(n).bind("$1"));
        }
        let sum = transaction.ask(query_as::<(i64,)>("SELECT SUM(n) FROM notes WHERE label = $1").bind("$1"));
        let none = transaction.ask(query_as::<(i64,)>("SELECT n FROM notes WHERE n = $1").bind(1));
        assert_eq!(transaction.answer(&none).await.unwrap(), None);
        assert_eq!(transaction.answer(&sum).await.unwrap(), Some((156,)));
        if commits {
            transaction.commit().await.unwrap();
        }
    }
    assert_eq!(count(&store, "SELECT COUNT(*) FROM notes").await, 12);
}

async fn note(store: &Store, statement: Query, commits: bool) -> Result<()> {
    let mut transaction = store.begin("notes").await?;
    if !commits {
        return transaction.execute(statement).await.map(drop);
    }
    transaction.add(statement);
    transaction.commit().await
}

fn insert(n: i64) -> Query {
    query("INSERT INTO notes (n) VALUES ($1)").bind(n)
}

#[tokio::test]
async fn transactions_that_come_together_share_a_commit_but_are_undone_alone() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::in_folder(folder.path());
    store.execute(query(NOTES)).await.unwrap();
    let pages_logged = || fs::metadata(folder.path().join("store.sqlite-wal")).unwrap().len() / 4096;
    let before = pages_logged();
    try_join_all((0..30).map(|n| note(&store, insert(n), n % 3 > 0))).await.unwrap();
    assert!(pages_logged() - before < 5, "each commit logs a page");
    assert_eq!(count(&store, "SELECT COUNT(*) FROM notes WHERE n % 3 > 0").await, 20);
    assert_eq!(count(&store, "SELECT COUNT(*) FROM notes").await, 20);
}

#[tokio::test]
async fn a_fault_in_a_shared_commit_is_told_to_all_whose_changes_it_undoes() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::in_folder(folder.path());
    store.execute(query(NOTES)).await.unwrap();
    let statements = [insert(0), insert(1), query("DELETE FROM nothing_here"), insert(3)];
    let outcomes = join_all(statements.map(|statement| note(&store, statement, true))).await;
    assert!(outcomes[2].as_ref().is_err_and(|error| error.to_string().contains("nothing_here")));
    let told: Vec<_> = (0..).zip(outcomes).filter_map(|(n, outcome)| outcome.ok().map(|()| (n,))).collect();
    assert_eq!(store.all::<(i64,)>(query_as("SELECT n FROM notes ORDER BY n")).await.unwrap(), told);
}

#[tokio::test]
async fn writes_and_lookups_pass_a_long_read() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::in_folder(folder.path());
    store.execute(query(NOTES)).await.unwrap();
    let scan = query_as::<(i64,)>(
        "WITH RECURSIVE numbers(i) AS (SELECT COUNT(*) FROM notes UNION ALL SELECT i + 1 FROM numbers WHERE i < 2000000)
         SELECT MAX(i) FROM numbers",
    );
    let write = async {
        note(&store, insert(1), true).await.unwrap();
        count(&store, "SELECT COUNT(*) FROM notes").await
    };
    tokio::select! {
        biased;
        scanned = store.all(scan) => panic!("the write waited for {scanned:?}"),
        written = write => assert_eq!(written, 1),
    }
}

#[tokio::test]
async fn a_newer_store_is_refused_unaltered() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::in_folder(folder.path());
    let upgrade = query("INSERT INTO formats VALUES (999)");
    store.execute(upgrade).await.unwrap();
    store.close().await;
    let file = folder.path().join("store.sqlite");
    let before = fs::read(&file).unwrap();

    let error = store.check().await.unwrap_err().to_string();
    assert!(error.contains("newer release") && error.contains(file.to_str().unwrap()));
    assert_eq!(fs::read(&file).unwrap(), before);
}

#[tokio::test]
async fn recovers_once_a_corrupt_file_is_removed() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("store.sqlite");
    fs::write(&file, "rubbish ".repeat(1000)).unwrap();
    let store = Store::in_folder(folder.path());
    let error = store.check().await.unwrap_err().to_string();
    assert!(error.contains("not a database"), "{error}");

    fs::remove_file(file).unwrap();
    store.check().await.unwrap();
}

#[test]
fn a_database_is_named_without_its_password() {
    let location = Location::from_url("postgres://me:hunter2@127.0.0.1:5/db?password=hunter2", None);
    assert!(!location.to_string().contains("hunter2"));
}
