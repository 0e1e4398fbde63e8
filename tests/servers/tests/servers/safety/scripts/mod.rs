//! `run_script`: what a script can do, and what it answers.

mod limits;
mod repeats;
mod resuming;

use super::*;
use crate::harness::{Answer, Client};

fn scripted(api: &Api) -> Server {
    ledger(api).args(&["--scripts"])
}

fn run(client: &mut Client, code: &str) -> Answer {
    client.tool("run_script", json!({"code": code}))
}

fn echoing() -> Api {
    Api::answering(|request| Reply::json(201, request.text()))
}

fn tools(client: &mut Client) -> Vec<Value> {
    client.request("tools/list", "{}")["result"]["tools"].as_array().unwrap().clone()
}

/// Three pages of two open notes. Closing one takes it off the list.
fn shrinking_list() -> Api {
    let open = Mutex::new(vec![1, 2, 3, 4, 5, 6]);
    Api::answering(move |request| {
        let mut open = open.lock().unwrap();
        if request.method == "POST" {
            open.retain(|id| request.path != format!("/notes/{id}/close"));
            return Reply::json(200, "{}");
        }
        let page: usize = request.query.strip_prefix("page=").map_or(1, |page| page.parse().unwrap());
        let reply = Reply::json(200, json!(open.chunks(2).nth(page - 1).unwrap_or_default()));
        match open.len() > page * 2 {
            true => reply.header("link", &format!("</notes?page={}>; rel=\"next\"", page + 1)),
            false => reply,
        }
    })
}

#[test]
fn it_is_offered_only_when_asked_for_and_explains_itself_briefly() {
    let api = Api::start();
    ledger(&api).connect().tool("run_script", json!({"code": ""})).refused("Unknown tool");
    let tool = tools(&mut scripted(&api).connect()).pop().unwrap();
    assert_eq!((&tool["name"], &tool["annotations"]["readOnlyHint"]), (&json!("run_script"), &json!(false)));
    assert!(tool["description"].as_str().unwrap().len() < 1_200);
}

#[test]
fn the_value_comes_first_and_the_notice_tells_what_was_done() {
    let api = numbering();
    let server = scripted(&api);
    let code = r#"const made = await call("create", {body: {text: fromBase64(toBase64("año 🚗"))}});
        console.log("made", made);
        call("close", {params: {id: made.id}});
        return new Map([["read", await call("GET /notes")]]).size"#;
    let answer = run(&mut server.connect(), code).ok();
    assert_eq!((answer.text.as_str(), &answer.notice["calls"]), ("1", &json!(3)));
    let writes = json!([{"operation_id": "create", "status": 201}, {"operation_id": "close", "status": 201}]);
    assert_eq!((&answer.notice["writes"], &answer.notice["logs"]), (&writes, &json!([r#"made {"id":0}"#])));
    assert_eq!(api.requests()[0].json()["text"], "año 🚗");
    let rows = listed(&server, &["activity", "--writes"]);
    assert!(rows.len() == 2 && rows.iter().all(|row| row["script"] == answer.notice["script"]));
}

#[test]
fn errors_can_be_caught_and_name_their_line() {
    let api = Api::answering(|_| Reply::json(404, r#"{"message":"gone"}"#));
    let mut client = scripted(&api).connect();
    let caught = r#"try { await call("list") } catch (e) { return [e.status, e.body.message, e.line] }"#;
    assert_eq!(run(&mut client, caught).json(), json!([404, "gone", 1]));
    for (code, words) in [
        ("await sleep(1);\n\nawait call('list')", "Line 3: GET /notes answered 404"),
        ("\nfor await (const x of items('list')) {}", "Line 2: GET /notes answered 404"),
        ("\nawait call('close', {params: {id: 'x'}})", "Line 2: Nothing was sent. Fix these"),
        ("await call('close', {id: 1})", "go in `params`"),
        ("await call('conjure')", "Line 1: Unknown operation"),
        ("let a;\na.b.c", "Line 2: TypeError"),
        ("\n\nlet = = 1", "Line 3: SyntaxError"),
        ("await new Promise(() => {})", "can never happen"),
        ("return [call('list')]", "is a promise"),
    ] {
        assert!(run(&mut client, code).refused(words).notice["calls"].is_number());
    }
}

#[test]
fn numbers_go_out_as_they_came_in_or_not_at_all() {
    let body = r#"{"id":9007199254740993,"near":0.10000000000000001,"fine":0.12345678901234567890123}"#;
    let api = Api::answering(move |_| Reply::json(200, body));
    let mut client = scripted(&api).connect();
    let mut send = |value| {
        run(
            &mut client,
            &format!("const n = await call('list'); await call('create', {{body: {{v: {value}}}}}); return n.id"),
        )
    };
    assert_eq!(send("[n.id + 2n, n.near]").ok().text, "9007199254740993");
    for value in ["Number(n.id)", "n.fine", "9007199254740993", "0 / 0"] {
        send(value).refused("`v` ");
    }
    let sent: Vec<_> = api.requests().into_iter().filter(|request| request.method == "POST").collect();
    assert_eq!(Vec::from_iter(sent.iter().map(Request::text)), [r#"{"v":[9007199254740995,0.1]}"#]);
}

#[test]
fn items_are_not_skipped_when_writes_shift_the_pages() {
    let mut client = scripted(&shrinking_list()).connect();
    let first = run(&mut client, "for await (const id of items('list')) return id").ok();
    assert_eq!((first.text.as_str(), &first.notice["calls"]), ("1", &json!(1)));
    let close_all = "for await (const id of items('list')) await call('close', {params: {id}}); return call('list')";
    assert_eq!(run(&mut client, close_all).json(), json!([]));
}

#[test]
fn a_dry_run_lists_the_writes_and_leaves_nothing_to_replay() {
    let api = shrinking_list();
    let mut client = scripted(&api).connect();
    let code = "for await (const id of items('list')) await call('close', {params: {id}})";
    let preview = client.tool("run_script", json!({"code": code, "dry_run": true})).ok();
    assert_eq!(
        preview.notice["writes"][5],
        json!({"operation_id": "close", "status": "not sent", "params": {"id": 6}})
    );
    assert!(api.requests().iter().all(|request| request.method == "GET"));
    assert_eq!(run(&mut client, code).ok().notice["writes"][5]["status"], 200);
}

#[test]
fn no_write_slips_past_the_grant_or_through_the_read_tool() {
    let api = Api::start();
    let write = json!({"code": "await call('create')"});
    let mut reader = Server::new("ledger", &api).args(&["--scripts"]).connect();
    reader.tool("run_script", &write).refused("Unknown operation");
    assert_eq!(tools(&mut reader).pop().unwrap()["annotations"]["readOnlyHint"], true);

    let mut split = scripted(&api).args(&["--tools", "split"]).connect();
    split.tool("read_script", &write).refused("Use run_script");
    let mut read_only = tools(&mut split).into_iter().filter(|tool| tool["annotations"]["readOnlyHint"] == true);
    assert_eq!(read_only.next_back().unwrap()["name"], "read_script");
    assert!(api.requests().is_empty());
}

#[test]
fn the_subcommand_runs_a_file() {
    let server = ledger(&numbering());
    std::fs::write(server.folder().join("chore.js"), "\u{feff}// A chore\r\nreturn call('create') // done").unwrap();
    assert_eq!(printed(&server, &["script", "chore.js"]), r#"{"id":0}"#);
}

#[test]
fn work_that_was_not_awaited_is_finished_or_reported() {
    let code = "sleep(50).then(() => call('create'));
        sleep(1e5);
        call('conjure');
        const late = call('conjure'); await sleep(1); await late.catch(() => {})";
    let notice = run(&mut scripted(&numbering()).connect(), code).ok().notice;
    assert_eq!(notice["writes"][0]["status"], 201);
    let logs = Vec::from_iter(notice["logs"].as_array().unwrap().iter().map(|line| &line.as_str().unwrap()[..23]));
    assert_eq!(logs, ["Line 3 failed, and was ", "A sleep was not awaited"]);
}
