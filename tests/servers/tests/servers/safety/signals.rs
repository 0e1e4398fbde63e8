//! A signal to stop lets the writes in flight finish, and puts them on record.

use std::process::{Child, Command};

use super::*;

fn signal(process: &Child, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -s {name} {}", process.id())]).status().unwrap().success());
}

#[track_caller]
fn assert_on_record(server: &Server, api: &Api) {
    assert_eq!(listed(server, &["activity"])[0]["outcome"], "ok");
    assert_eq!(server.connect().call(create("once")).json(), json!({"id": 0}));
    assert_eq!(api.requests().len(), 1);
}

#[test]
fn a_write_outlasts_a_signal_on_stdio() {
    for name in ["HUP", "TERM", "INT"] {
        let (api, arrivals, release) = hesitant();
        let server = ledger(&api);
        let mut client = server.connect();
        client.send_tool("call_operation", create("once"));
        arrivals.recv().unwrap();
        signal(&client.process, name);
        // Waiting would close it, and that stops a server too.
        let _input = client.process.stdin.take();
        drop(release);
        assert_eq!(client.process.wait().unwrap().code(), Some(130), "{name}");
        assert_on_record(&server, &api);
    }
}

#[test]
fn a_write_outlasts_a_signal_on_http() {
    for name in ["HUP", "TERM"] {
        let (api, arrivals, release) = hesitant();
        let server = ledger(&api);
        let mut hosted = server.host();
        std::thread::scope(|scope| {
            let call = scope.spawn(|| hosted.call("any", create("once")));
            arrivals.recv().unwrap();
            signal(&hosted.process, name);
            hosted.logged("stopping");
            // A closing terminal may send a second one.
            signal(&hosted.process, "HUP");
            drop(release);
            call.join().unwrap().ok();
        });
        assert!(hosted.process.wait().unwrap().success(), "{name}");
        assert_on_record(&server, &api);
    }
}
