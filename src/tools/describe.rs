//! `describe_operation`

use rmcp::model::Tool;

use super::input::{arguments, schema};
use super::{Input, read_only_tool};
use crate::call::Answer;
use crate::call::Service;
use crate::upstream::Caller;

pub(crate) const NAME: &str = "describe_operation";
const UNCHECKED: &str = "The server's owner says that this description is wrong. A call is not checked against it, \
    and `params` may also hold other query parameters, or a `Content-Type`.";

arguments! {
    struct Describe {
        operation_id: String,
        /// Opens a part that was folded away
        part: Option<String>,
    }
}

pub(super) fn tool() -> Tool {
    let description = "Show an operation's parameters, body and response. Read this before calling it.";
    read_only_tool(NAME, "Describe an operation", description.into(), schema::<Describe>())
}

pub(crate) fn run(service: &Service, caller: &Caller, mut input: Input) -> Result<Answer, Answer> {
    let Describe { operation_id, part } = Describe::read(&mut input);
    input.finish(NAME)?;
    let operation = caller.catalogue.find(&operation_id).map_err(|unknown| Answer::error(unknown.to_string()))?;
    let url = service.upstream.address.whole_path(service.api, operation, &caller.credential.variables);
    let contract = crate::catalogue::contract::describe(
        service.api,
        caller.catalogue.offered(),
        operation.position,
        &url,
        part.as_deref(),
    );
    let mut answer = contract.map(Answer::success).map_err(|unknown| Answer::error(unknown.to_string()))?;
    if caller.catalogue.grant.unchecked.contains(&operation.position) {
        answer.notice.insert("unchecked".into(), UNCHECKED.into());
    }
    Ok(answer)
}
