//! Each limit of a script, and that none of them harms the server.

use super::*;

/// Runs each script into `limit`, and then one that works.
fn stopped_by(limit: &str, scripts: &[&str]) {
    let mut client = scripted(&Api::start()).connect();
    for code in scripts {
        run(&mut client, code).refused(limit);
    }
    assert_eq!(run(&mut client, "return 1").json(), 1);
}

#[test]
fn cpu() {
    stopped_by("5 CPU seconds", &["try { for (;;) {} } catch {}", "new Array(4e9).join('')"]);
}

#[test]
fn what_the_engine_cannot_interrupt() {
    let mut client = scripted(&Api::start()).connect();
    for code in ["new Array(4e9).sort()", "for (let n = 7n;;) n = (n * n) % (1n << 400000n)"] {
        run(&mut client, code).refused("reached its limit");
    }
}

#[test]
fn memory() {
    let scripts = ["const all = []; for (;;) all.push(new Uint8Array(1e6))", "return 'x'.repeat(1e8).toUpperCase()"];
    stopped_by("64 MiB of memory", &scripts);
    stopped_by("Maximum call stack", &["const f = () => f() + 1; f()"]);
}

#[test]
fn calls_sleeps_and_arguments() {
    stopped_by("1000 calls", &["for (;;) call('list')", "for (;;) await call('conjure').catch(() => {})"]);
    stopped_by("10000 sleeps", &["for (;;) sleep(1e5)"]);
    stopped_by("32 MiB of arguments", &["const id = 'x'.repeat(4e6); for (;;) call(id)"]);
}

#[test]
fn the_value_and_the_logs() {
    stopped_by("Return less", &["return 'x'.repeat(1e5)"]);
    let answer = run(&mut scripted(&Api::start()).connect(), "for (let n = 0; n < 5000; n++) console.log(n)").ok();
    assert!(answer.notice.to_string().len() < 9_000 && answer.notice["logs"].to_string().contains("limit"));
}

#[test]
fn eight_calls_at_once() {
    let (now, most) = (AtomicUsize::new(0), std::sync::Arc::new(AtomicUsize::new(0)));
    let seen = most.clone();
    let api = Api::answering(move |_| {
        seen.fetch_max(now.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        let pauses = (0..600).take_while(|_| seen.load(Ordering::SeqCst) < 8).chain([0]);
        pauses.for_each(|_| std::thread::sleep(std::time::Duration::from_millis(50)));
        now.fetch_sub(1, Ordering::SeqCst);
        Reply::json(200, "1")
    });
    let code = "return (await Promise.all(Array.from({length: 30}, () => call('list')))).length";
    assert_eq!(run(&mut scripted(&api).connect(), code).json(), 30);
    assert_eq!(most.load(Ordering::SeqCst), 8);
}

#[test]
fn the_rate_limit_is_waited_out() {
    let api = Api::start();
    let server = Server::new("ledger", &api).args(&["--scripts", "--rate-limit", "5"]);
    run(&mut server.connect(), "for (let n = 0; n < 12; n++) await call('list')").ok();
    assert_eq!(api.requests().len(), 12);
}

#[test]
fn one_callers_flood_leaves_room_for_another() {
    let (api, arrivals, release) = hesitant();
    let hosted = scripted(&api).args(&["--auth", "key"]).host();
    let run = |key, code| hosted.tool(key, "run_script", json!({"code": code}), "").body;
    std::thread::scope(|threads| {
        let flood = Vec::from_iter((0..40).map(|_| threads.spawn(|| run("greedy", "await call('list')"))));
        arrivals.iter().take(4).count();
        assert!(run("modest", "return 'room'").contains(r#"\"room\""#));
        assert_eq!(api.requests().len(), 4);
        drop(release);
        flood.into_iter().for_each(|script| drop(script.join()));
    });
}

#[test]
fn two_minutes_with_progress() {
    let mut client = scripted(&Api::start()).connect();
    let call = json!({"name": "run_script", "arguments": {"code": "await sleep(1e6)"}, "_meta": {"progressToken": 7}});
    let mut message = client.request("tools/call", call);
    assert_eq!(message["params"]["progressToken"], 7);
    while message["method"] == "notifications/progress" {
        message = client.receive();
    }
    assert!(message["result"]["content"][0]["text"].as_str().unwrap().contains("limit of 120 s"));
}

#[cfg(target_os = "linux")]
#[test]
fn the_engine_has_no_credential_no_files_and_its_death_is_an_error() {
    let (api, arrivals, _release) = hesitant();
    let mut client = scripted(&api).token("a-secret").connect();
    client.send_tool("run_script", json!({"code": "for (;;) await Promise.race([call('list'), sleep(200)])"}));
    arrivals.recv().unwrap();
    let server = client.process.id();
    let engine = std::fs::read_to_string(format!("/proc/{server}/task/{server}/children")).unwrap();
    let about = |what| std::fs::read_to_string(format!("/proc/{}/{what}", engine.trim())).unwrap();
    assert_eq!(about("environ"), "");
    assert!(about("status").contains("Seccomp:\t2"));
    assert!(about("limits").lines().any(|line| line.split_whitespace().eq("Max open files 0 0 files".split(' '))));
    assert_eq!(std::fs::read_dir(format!("/proc/{}/fd", engine.trim())).unwrap().count(), 3);

    assert!(std::process::Command::new("kill").args(["-KILL", engine.trim()]).status().unwrap().success());
    client.answer().refused("crashed");
    let ways_out =
        "return [typeof fetch, typeof require, typeof std, typeof os, await import('os').catch(() => 'undefined')]";
    assert_eq!(run(&mut client, ways_out).json(), json!(vec!["undefined"; 5]));
}
