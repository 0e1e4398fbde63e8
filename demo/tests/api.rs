//! The CRM does what the pinned document says, for every operation.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use reqwest::{RequestBuilder, Response};
use serde_json::{Value, json};
use url::Url;

const ANA: &str = "demo-key-ana";
const BEN: &str = "demo-key-ben";
const CHLOE: &str = "demo-key-chloe";

#[tokio::test]
async fn every_operation_answers_as_documented() {
    let (api, document) = (Api::start(), document());
    for call in calls() {
        let operation = operation(&document, &call);
        if let Some(body) = call.get("body") {
            let schema = &operation["requestBody"]["content"]["application/json"]["schema"];
            assert_fits(&document, schema, body, &call);
        }
        let response = api.call(&call, ANA).await;
        let status = response.status();
        assert_eq!(call["status"], status.as_u16(), "{call}");

        let key = if status.is_success() { status.as_str() } else { "4XX" };
        let documented = resolve(&document, &operation["responses"][key]);
        assert!(documented.is_object(), "{status} is not documented: {call}");
        let media_type = header(&response, "content-type");
        let body = response.bytes().await.unwrap();
        let Some(media_type) = media_type else {
            assert!(documented["content"].is_null() && body.is_empty(), "{call}");
            continue;
        };
        let schema = &documented["content"][&media_type]["schema"];
        if schema["format"] == "binary" {
            assert!(body.starts_with(b"PK"), "a workbook is a zip file");
        } else {
            assert_fits(&document, schema, &serde_json::from_slice(&body).unwrap(), &call);
        }
    }
}

#[test]
fn the_calls_reach_every_operation() {
    let document = document();
    let documented: BTreeSet<_> = (document["paths"].as_object().unwrap().iter())
        .flat_map(|(path, item)| {
            let methods = item.as_object().unwrap().keys();
            (methods.filter(|key| *key != "parameters")).map(move |method| format!("{} {path}", method.to_uppercase()))
        })
        .collect();
    let called =
        (calls().into_iter()).filter(|call| call["status"].as_u64() < Some(300)).map(|call| text(&call["operation"]));
    assert_eq!(documented, called.collect());
}

#[tokio::test]
async fn every_operation_checks_the_key_its_scopes_and_its_vertical() {
    let (api, document) = (Api::start(), document());
    for call in calls() {
        assert_eq!(api.call(&call, "guess").await.status(), 401, "{call}");
    }
    for key in [ANA, BEN, CHLOE] {
        let me = body(api.get("/me", key)).await;
        for call in calls() {
            let operation = operation(&document, &call);
            let mut tags = items(&document["tags"]).iter();
            let tag = tags.find(|tag| tag["name"] == operation["tags"][0]).unwrap();
            let verticals = items(&tag["x-verticals"]);
            let allowed = (verticals.is_empty() || verticals.contains(&me["vertical"]))
                && (items(&operation["x-scopes"]).iter()).all(|s| items(&me["scopes"]).contains(s));
            let forbidden = api.call(&call, key).await.status() == 403;
            assert_eq!(forbidden, !allowed, "{key}: {call}");
        }
    }
}

#[tokio::test]
async fn a_write_is_seen_in_its_own_workspace_only() {
    let api = Api::start();
    let create = json!({"operation": "POST /contacts", "body": {"name": "Noor Haddad"}});
    assert_eq!(api.call(&create, ANA).await.status(), 201);

    let search = |key| api.get("/contacts?q=noor", key);
    let elsewhere = |key| search(key).header("x-workspace", "carmatch");
    assert_eq!(body(search(BEN)).await["data"][0]["name"], "Noor Haddad");
    assert_eq!(body(search(CHLOE)).await["total"], 0);
    assert_eq!(body(elsewhere(ANA)).await["total"], 0);
    assert_eq!(elsewhere(BEN).send().await.unwrap().status(), 403);
}

#[tokio::test]
async fn links_lead_through_a_filtered_list() {
    let api = Api::start();
    let mut request = api.get("/vehicles?status=available&status=sold&max_price=27000&per_page=1", ANA);
    let mut models = Vec::new();
    loop {
        let response = request.send().await.unwrap();
        let link = header(&response, "link");
        let page: Value = serde_json::from_slice(&response.bytes().await.unwrap()).unwrap();
        models.extend(items(&page["data"]).iter().map(|car| text(&car["model"])));
        let Some(link) = link else { break };
        let next = link.strip_prefix("</api/v1").unwrap();
        request = api.get(next.strip_suffix(">; rel=\"next\"").unwrap(), ANA);
    }
    assert_eq!(models, ["Corolla", "Ranger"]);
}

#[tokio::test]
async fn tracking_takes_its_own_secret_and_no_key_of_the_crm() {
    let api = Api::start();
    let track = |secret| api.get("/../../tracking/order-status?order_number=O-1001", secret);
    assert_eq!(body(track("demo-tracking-secret")).await["status"], "in_transit");
    assert_eq!(track(ANA).send().await.unwrap().status(), 401);
}

struct Api {
    process: Child,
    base_url: String,
    http: reqwest::Client,
}

impl Api {
    fn start() -> Self {
        let mut process = Command::new(env!("CARGO_BIN_EXE_demo-crm"))
            .arg("0")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let base_url = lines.next().unwrap().unwrap();
        // Fails when another test was first, which is as good.
        #[expect(deprecated, reason = "reqwest wants a provider, though no TLS is spoken")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]);
        Self { process, base_url, http: http.build().unwrap() }
    }

    fn get(&self, target: &str, key: &str) -> RequestBuilder {
        let url = format!("{}{target}", self.base_url);
        self.http.get(url).bearer_auth(key)
    }

    async fn call(&self, call: &Value, key: &str) -> Response {
        let (method, path) = route(call);
        let params = &call["params"];
        let mut url = Url::parse(&self.base_url).unwrap();
        let path = path.split('/').skip(1);
        (url.path_segments_mut().unwrap()).extend(path.map(|s| s.replace("{id}", &text(&params["id"]))));
        for (name, value) in params.as_object().into_iter().flatten() {
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            for value in values.iter().filter(|_| name != "id") {
                url.query_pairs_mut().append_pair(name, &text(value));
            }
        }
        let request = self.http.request(method.parse().unwrap(), url);
        let body = call.get("body").map(Value::to_string).unwrap_or_default();
        request.bearer_auth(key).body(body).send().await.unwrap()
    }
}

impl Drop for Api {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

/// Calls that work on the sample data when they are made in order.
fn calls() -> Vec<Value> {
    serde_json::from_str(include_str!("../../tests/demo/calls.json")).unwrap()
}

/// The pinned document, its schemas rewritten as JSON Schema that allows no undocumented field.
fn document() -> Value {
    fn tighten(value: &mut Value) {
        let Value::Object(object) = value else { return };
        object.values_mut().for_each(tighten);
        if object.contains_key("nullable") {
            object["type"] = json!([object["type"], "null"]);
        }
        if object.contains_key("properties") {
            object.insert("additionalProperties".into(), false.into());
        }
    }
    let mut document = serde_json::from_str(include_str!("../../openapi.json")).unwrap();
    tighten(&mut document);
    document
}

fn assert_fits(document: &Value, schema: &Value, instance: &Value, call: &Value) {
    assert!(schema.is_object(), "this body is not documented: {call}");
    let root = json!({"allOf": [schema], "components": document["components"]});
    let validator = jsonschema::options().should_validate_formats(true);
    if let Err(fault) = validator.build(&root).unwrap().validate(instance) {
        panic!("{fault}, in {instance}, for {call}");
    }
}

fn route(call: &Value) -> (&str, &str) {
    call["operation"].as_str().unwrap().split_once(' ').unwrap()
}

fn operation<'a>(document: &'a Value, call: &Value) -> &'a Value {
    let (method, path) = route(call);
    &document["paths"][path][method.to_lowercase()]
}

fn resolve<'a>(document: &'a Value, value: &'a Value) -> &'a Value {
    (value["$ref"].as_str()).map_or(value, |target| document.pointer(&target[1..]).unwrap())
}

async fn body(request: RequestBuilder) -> Value {
    let response = request.send().await.unwrap().error_for_status().unwrap();
    serde_json::from_slice(&response.bytes().await.unwrap()).unwrap()
}

fn header(response: &Response, name: &str) -> Option<String> {
    Some(response.headers().get(name)?.to_str().unwrap().to_owned())
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
