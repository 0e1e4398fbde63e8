//! The tools: what a caller is shown, and which code answers each.

pub(crate) mod call;
pub(crate) mod describe;
mod input;
pub(crate) mod search;

use std::sync::Arc;

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::Value;

pub(crate) use input::Input;

use crate::answer::Answer;
use crate::caller::Caller;
use crate::service::Service;
use crate::table::Operation;
use crate::text::excerpt;

/// The caller's tools.
pub(crate) fn list(caller: &Caller) -> Vec<Tool> {
    let api_name = excerpt(caller.catalogue.api.name);
    vec![
        search::tool(&api_name),
        describe::tool(),
        call::tool(&api_name, &caller.catalogue),
    ]
}

/// What an assistant is told once, on connecting.
pub(crate) fn instructions(caller: &Caller) -> String {
    let writes = match caller.catalogue.operations().any(Operation::writes) {
        true => "Only the writes that the user has granted are listed.",
        false => "This connection is read-only: the user has granted no writes.",
    };
    format!(
        "These tools reach {}.\n\
         1. search_operations finds an operation by what it does.\n\
         2. describe_operation shows what it takes.\n\
         3. call_operation calls it. `fields` keeps a long answer short.\n\
         {writes}",
        excerpt(caller.catalogue.api.name)
    )
}

/// The answer of one of the caller's tools, or `None` if it has none of this name.
pub(crate) async fn run(
    service: &Arc<Service>,
    caller: &Arc<Caller>,
    name: &str,
    arguments: JsonObject,
) -> Option<Answer> {
    let input = Input::new(arguments);
    let outcome = match name {
        search::NAME => search::run(&caller.catalogue, input),
        describe::NAME => describe::run(service, caller, input),
        call::NAME => match call::arguments(input) {
            Ok(call) => Ok(Box::pin(service.call(caller, call)).await),
            Err(refusal) => Err(refusal),
        },
        _ => return None,
    };
    Some(outcome.unwrap_or_else(|refusal| refusal))
}

/// A tool that answers from the server's own tables.
fn read_only_tool(
    name: &'static str,
    title: &str,
    description: String,
    properties: Value,
    required: &[&str],
) -> Tool {
    Tool::new(name, description, input_schema(properties, required))
        .with_title(title)
        .with_annotations(ToolAnnotations::new().read_only(true).open_world(false))
}

/// A plain object, which is the one shape that every client accepts.
fn input_schema(properties: Value, required: &[&str]) -> JsonObject {
    let required = (!required.is_empty()).then(|| ("required".to_owned(), required.into()));
    let always = [
        ("type".to_owned(), "object".into()),
        ("properties".to_owned(), properties),
    ];
    always.into_iter().chain(required).collect()
}

/// In MCP, "destructive" covers every write that does more than add, so any write may be.
fn annotations(writes: bool) -> ToolAnnotations {
    ToolAnnotations::new()
        .read_only(!writes)
        .destructive(writes)
}
