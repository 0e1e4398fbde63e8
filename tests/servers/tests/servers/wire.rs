//! What a call must send and answer, for each model-written case of `wire_cases.json` and `habit_cases.json`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::harness::{Answer, Api, Reply, Request, Server};

#[test]
fn every_case_holds() {
    all_hold(include_str!("../../fixtures/wire_cases.json"));
}

#[test]
fn every_habit_holds() {
    all_hold(include_str!("../../fixtures/habit_cases.json"));
}

fn all_hold(cases: &str) {
    let cases: Vec<Value> = serde_json::from_str(cases).unwrap();
    let failures: Vec<_> = cases.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn failure(case: &Value) -> Option<String> {
    let upstream = case["upstream"].clone();
    let api = Api::answering(move |_| reply(&upstream));
    let server = Server::at(case["fixture"].as_str().unwrap(), &format!("{}/api/v1", api.url));
    let arguments = case["arguments_raw"].as_str().map_or(case["arguments"].to_string(), str::to_owned);
    let options = case.get("options").map_or(Vec::new(), |options| texts(options).collect());
    let answer = server.writing().args(&options).connect().call(arguments);
    let (expect, requests) = (case["expect"].as_object().unwrap(), api.requests());

    let sent_as_expected = requests.len() == usize::from(!expect.contains_key("refused"));
    let holds = |(name, expected): (&String, &Value)| {
        of_answer(name, expected, &answer).unwrap_or_else(|| of_request(name, expected, &requests[0]))
    };
    (!sent_as_expected || !expect.iter().all(holds)).then(|| format!("{case}\n  {requests:?}\n  {answer:?}"))
}

fn reply(upstream: &Value) -> Reply {
    if upstream.is_null() {
        return Reply::json(200, r#"{"ok":true}"#);
    }
    let body = match upstream["body_base64"].as_str() {
        Some(encoded) => BASE64_STANDARD.decode(encoded).unwrap(),
        None => upstream["body"].as_str().unwrap_or_default().into(),
    };
    let reply = Reply::new(upstream["status"].as_u64().unwrap_or(200) as u16, body);
    let headers = upstream["headers"].as_object().into_iter().flatten();
    headers.fold(reply, |reply, (name, value)| reply.header(name, value.as_str().unwrap()))
}

fn of_answer(name: &str, expected: &Value, answer: &Answer) -> Option<bool> {
    let whole = format!("{}\n{}", answer.text, answer.notice);
    Some(match name {
        "refused" => answer.is_error && texts(expected).all(|part| whole.contains(part)),
        "is_error" => *expected == answer.is_error,
        "result_text" => *expected == answer.text,
        "result_contains" => texts(expected).all(|part| whole.contains(part)),
        "result_lacks" => !texts(expected).any(|part| whole.contains(part)),
        _ => return None,
    })
}

fn of_request(name: &str, expected: &Value, request: &Request) -> bool {
    match name {
        "method" => *expected == request.method,
        "path" => *expected == request.path,
        "query" => has_pairs(request.query.as_bytes(), expected),
        "form" => has_pairs(&request.body, expected),
        "raw_query_contains" => texts(expected).all(|part| request.query.contains(part)),
        "body_contains" => texts(expected).all(|part| request.text().contains(part)),
        "headers" => expected.as_object().unwrap().iter().all(|(name, value)| json!(request.header(name)) == *value),
        "absent_headers" => texts(expected).all(|name| request.header(name).is_none()),
        "content_type_prefix" => {
            request.header("content-type").is_some_and(|sent| sent.starts_with(expected.as_str().unwrap()))
        }
        "no_body" => request.body.is_empty(),
        "json_body" => request.json() == *expected,
        _ => panic!("no such expectation: {name}"),
    }
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().unwrap().iter().map(|text| text.as_str().unwrap())
}

fn has_pairs(encoded: &[u8], expected: &Value) -> bool {
    let mut expected: Vec<(String, String)> = serde_json::from_value(expected.clone()).unwrap();
    let mut sent: Vec<_> = url::form_urlencoded::parse(encoded).into_owned().collect();
    expected.sort();
    sent.sort();
    sent == expected
}
