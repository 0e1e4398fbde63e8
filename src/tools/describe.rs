//! `describe_operation`

use rmcp::model::Tool;
use serde_json::json;

use super::{Input, read_only_tool};
use crate::call::Answer;
use crate::call::Service;
use crate::upstream::Caller;

pub(crate) const NAME: &str = "describe_operation";

pub(super) fn tool() -> Tool {
    let description = "Show an operation's parameters, body and response. Read this before calling it.";
    let properties = json!({
        "operation_id": {"type": "string"},
        "part": {"type": "string", "description": "Opens a part that was folded away"},
    });
    read_only_tool(NAME, "Describe an operation", description.into(), properties, &["operation_id"])
}

pub(crate) fn run(service: &Service, caller: &Caller, mut input: Input) -> Result<Answer, Answer> {
    let (name, part) = (input.required_string("operation_id"), input.string("part"));
    input.finish(NAME)?;
    let operation = caller.catalogue.find(&name).map_err(Answer::error)?;
    let url = service.upstream.address.whole_path(service.api, operation, &caller.credential.variables);
    let contract =
        crate::catalogue::contract::describe(service.api.contracts, operation.position, &url, part.as_deref());
    contract.map(Answer::success).map_err(Answer::error)
}
