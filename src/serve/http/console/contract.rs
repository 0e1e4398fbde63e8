//! One operation, from the contract that `describe_operation` gives an assistant.

use std::sync::Arc;

use askama::Template;
use axum::Extension;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::Value;

use super::session::Visit;
use super::words::{self, Badge};
use super::{Console, link};
use crate::catalogue::contract;
use crate::serve::http::pages::{Page, Shown, Trouble, html};
use crate::table::{Operation, Permission};
use crate::text::listed;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Whose {
    of: String,
}

/// A parameter, or a field of the body.
struct Input<'a> {
    name: &'a str,
    kind: String,
    is_required: bool,
    description: &'a str,
}

#[derive(Template)]
#[template(path = "contract.html", config = "src/serve/http/askama.toml")]
struct ContractPage<'a> {
    page: &'a Page,
    visit: &'a Visit,
    operation: &'static Operation,
    title: &'a str,
    description: &'a str,
    area: &'a str,
    effect: Badge,
    may_be_held: bool,
    inputs: Vec<Input<'a>>,
    whole: String,
    /// The query of its calls, for a viewer who may see them.
    calls: Option<String>,
}

/// `GET /console/catalogue/{id}`
pub(super) async fn show(
    State(console): State<Arc<Console>>,
    Extension(visit): Extension<Visit>,
    Path(id): Path<String>,
    Query(mut whose): Query<Whose>,
) -> Shown {
    let (api, page) = (console.host.service.api, &visit.page);
    console.owners(&visit, &mut whose.of).await?;
    let (_, offered) = console.offered(&visit, &whose.of).await?;
    let operation = console.operation(&id).filter(|operation| offered[operation.position]).ok_or(Trouble::NotFound)?;
    let url = console.host.service.upstream.address.whole_path(api, operation, &[]);
    let text = contract::describe(api, &offered, operation.position, &url, None).unwrap_or_default();
    let contract = crate::json::parse(&text).unwrap_or_default();
    let may_see_calls = !visit.viewer.callers(Permission::Activity).is_empty();
    let shown = ContractPage {
        page,
        visit: &visit,
        operation,
        title: console.title(operation.id),
        description: contract["description"].as_str().unwrap_or_default(),
        area: words::area(page, api, operation.area),
        effect: words::effect(page, operation.effect),
        may_be_held: api.approvals.iter().any(|rule| rule.covers(operation)),
        inputs: inputs(&contract),
        whole: format!("{contract:#}"),
        calls: may_see_calls.then(|| link(&[("operation", operation.id)])),
    };
    Ok(html(StatusCode::OK, shown))
}

fn inputs(contract: &Value) -> Vec<Input<'_>> {
    let parameters = contract["parameters"].as_array().into_iter().flatten().map(|parameter| {
        let name = parameter["name"].as_str().unwrap_or_default();
        let own = input(name, &parameter["schema"], parameter["required"] == true);
        Input { description: parameter["description"].as_str().unwrap_or(own.description), ..own }
    });
    let body = &contract["body"]["schema"];
    let is_required = |name: &str| body["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name));
    let fields = body["properties"].as_object().into_iter().flatten();
    parameters.chain(fields.map(|(name, schema)| input(name, schema, is_required(name)))).collect()
}

fn input<'a>(name: &'a str, schema: &'a Value, is_required: bool) -> Input<'a> {
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let kind = match [&schema["enum"], &schema["type"]] {
        [Value::Array(values), _] | [_, Value::Array(values)] => listed(values.iter().map(word)),
        [_, kind] => kind.as_str().unwrap_or_default().into(),
    };
    Input { name, kind, is_required, description: schema["description"].as_str().unwrap_or_default() }
}
