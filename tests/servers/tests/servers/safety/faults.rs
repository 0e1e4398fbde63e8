//! A store that cannot be used refuses writes by name, and reads go on.

use std::fs;
use std::process::Command;

use wholeapi::store::{Store, Transaction, query};

use super::*;
use crate::harness::block_on;

/// A server whose store exists, and holds one write.
fn used(api: &Api) -> Server {
    let server = ledger(api);
    printed(&server, &["call", "create"]);
    api.take();
    server
}

#[track_caller]
fn only_reads(server: &Server, api: &Api, cause: &str) {
    let mut client = server.connect();
    let refusal = client.call(create("new")).refused("Nothing was sent").refused(cause);
    refusal.refused(server.store_file().to_str().unwrap());
    client.call(json!({"operation_id": "list"})).ok();
    assert_eq!(api.take().method, "GET");
}

fn alter(server: &Server, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(server.store_file()).unwrap();
    change(&mut bytes);
    fs::write(server.store_file(), bytes).unwrap();
}

async fn lock(store: &Store) -> Transaction<'_> {
    let mut transaction = store.begin("test").await.unwrap();
    transaction.execute(query("SELECT 1")).await.unwrap();
    transaction
}

#[test]
fn locked() {
    let api = numbering();
    let server = used(&api);
    block_on(async {
        let store = server.store();
        let _lock = lock(&store).await;
        only_reads(&server, &api, "locked");
    });
}

#[test]
fn a_burst_of_writes_is_no_fault() {
    let api = numbering();
    let mut client = ledger(&api).connect();
    for n in 0..1000 {
        client.send_tool("call_operation", create(n));
    }
    assert!((0..1000).all(|_| client.answer().ok().notice.is_null()));
    assert_eq!(api.requests().len(), 1000);
}

#[test]
fn bursts_in_several_processes_take_turns() {
    let api = numbering();
    let server = ledger(&api);
    let mut clients = [(); 4].map(|()| server.connect());
    for n in 0..1000 {
        clients[n % 4].send_tool("call_operation", create(n));
    }
    assert!((0..1000).all(|n| clients[n % 4].answer().ok().notice.is_null()));
    assert_eq!(api.requests().len(), 1000);
}

#[test]
fn deleted_under_running_servers() {
    let deletions: [fn(&Server) -> std::io::Result<()>; 2] =
        [|server| fs::remove_dir_all(server.folder().join("state")), |server| fs::remove_file(server.store_file())];
    for delete in deletions {
        let api = numbering();
        let server = ledger(&api);
        let mut running = [(); 2].map(|()| server.connect());
        (0..2).for_each(|n| drop(running[n].call(create(n)).ok()));
        delete(&server).unwrap();
        server.connect().call(create("after")).ok();
        for client in &mut running {
            assert!(client.call(create("after")).ok().notice["replay"].is_object());
        }
        assert_eq!(api.requests().len(), 3);
    }
}

#[test]
fn replaced_under_a_running_server() {
    let api = numbering();
    let server = used(&api);
    let backup = server.folder().join("backup");
    fs::copy(server.store_file(), &backup).unwrap();
    let mut running = server.connect();
    running.call(create("since the backup")).ok();
    fs::rename(backup, server.store_file()).unwrap();
    assert!(running.call(create("since the backup")).ok().notice.is_null());
    assert_eq!(listed(&server, &["activity"]).len(), 2);
}

#[test]
fn an_expired_payload_leaves_the_files_of_a_running_server() {
    let api = Api::answering(|_| Reply::json(201, r#""a payload""#));
    let server = ledger(&api);
    let mut first = server.connect();
    first.call(create("old")).ok();
    assert!(server.stored_text().contains("a payload"));
    server.let_minutes_pass(11);
    // A server sweeps soon after it has opened the store.
    let mut second = server.connect();
    second.call(json!({"operation_id": "list"})).ok();
    let is_gone = |_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        !server.stored_text().contains("a payload")
    };
    assert!((0..700).any(is_gone));
}

#[test]
fn locked_while_a_write_is_away() {
    let (api, arrivals, release) = hesitant();
    let server = ledger(&api);
    let mut client = server.connect();
    client.send_tool("call_operation", create("away"));
    arrivals.recv().unwrap();
    block_on(async {
        let store = server.store();
        let lock = lock(&store).await;
        drop(release);
        assert!(client.answer().ok().notice["store"].is_string());
        lock.commit().await.unwrap();
    });
    // The server goes on trying to record the outcome. Until it has, the write's lease is over.
    let is_recorded = |_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        client.call(create("away")).notice["replay"].is_object()
    };
    assert!((0..600).any(is_recorded));
    client.call(create("the store is back")).ok();
    assert_eq!(api.requests().len(), 2);
}

#[test]
fn full() {
    let api = numbering();
    let server = used(&api);
    // To the server, a limit on the size of files is a disk that fills up.
    let cramped = |arguments: &[&str]| {
        let plain = server.command();
        let variables = plain.get_envs().filter_map(|(name, value)| Some((name, value?)));
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"trap '' XFSZ; ulimit -f 64; exec "$@""#, "sh"]).envs(variables);
        shell.arg(plain.get_program()).args(plain.get_args()).args(arguments).output().unwrap()
    };
    let write = cramped(&["call", "create", "--idempotency-key", "new"]);
    let error = String::from_utf8(write.stderr).unwrap();
    assert!(error.starts_with("Nothing was sent") && error.contains("store.sqlite"), "{error}");
    assert!(cramped(&["call", "list"]).status.success());
    assert_eq!(api.take().method, "GET");

    printed(&server, &["call", "create", "--idempotency-key", "new"]);
    api.take();
}

#[test]
fn read_only() {
    let api = numbering();
    let server = used(&api);
    // Permissions do not bind root, but SQLite writes to no file that has this in its header.
    alter(&server, |bytes| bytes[18] = 3);
    only_reads(&server, &api, "readonly");
}

#[test]
fn no_folder() {
    let api = numbering();
    let server = ledger(&api);
    fs::write(server.folder().join("state"), "").unwrap();
    only_reads(&server, &api, "WHOLEAPI_STATE_DIR");
    let findings = String::from_utf8(server.run(&["doctor"]).stdout).unwrap();
    assert!(findings.contains("FAIL writes will be refused"), "{findings}");
}

#[test]
fn corrupt() {
    let api = numbering();
    let server = used(&api);
    alter(&server, |bytes| bytes[4096..].fill(0x55));
    only_reads(&server, &api, "malformed");
    alter(&server, |bytes| bytes.fill(0x55));
    only_reads(&server, &api, "not a database");

    let mut client = server.connect();
    client.call(create("new")).refused("not a database");
    fs::remove_dir_all(server.folder().join("state")).unwrap();
    client.call(create("new")).ok();
}

#[test]
fn from_a_newer_release() {
    let api = numbering();
    let server = used(&api);
    server.sql("INSERT INTO formats VALUES (999)");
    let before = fs::read(server.store_file()).unwrap();
    only_reads(&server, &api, "newer release");
    assert!(!server.run(&["activity"]).status.success());
    assert!(fs::read(server.store_file()).unwrap() == before);
}

#[test]
fn upgraded_under_a_running_server() {
    let api = numbering();
    let server = ledger(&api).on_any_database();
    let mut client = server.connect();
    client.call(create("before")).ok();
    api.take();
    server.sql("INSERT INTO formats VALUES (999)");
    client.call(create("after")).refused("Nothing was sent").refused("newer release");
    client.call(json!({"operation_id": "list"})).ok();
    assert_eq!(api.take().method, "GET");
}
