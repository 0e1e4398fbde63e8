//! `call_operation`, and its two halves: `read_operation` and `write_operation`.

use std::sync::Arc;

use rmcp::model::{Tool, ToolAnnotations};
use serde_json::json;

use super::{Input, input_schema};
use crate::call::Answer;
use crate::call::Service;
use crate::call::present::MOST_FIELDS;
use crate::catalogue::Catalogue;
use crate::request::Call;
use crate::table::Operation;
use crate::upstream::Caller;

pub(crate) const NAME: &str = "call_operation";

/// A tool that calls an operation by its id, and which operations it lets through.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CallTool {
    Any,
    Reads,
    Writes,
}

impl CallTool {
    pub fn name(self) -> &'static str {
        match self {
            CallTool::Any => NAME,
            CallTool::Reads => "read_operation",
            CallTool::Writes => "write_operation",
        }
    }

    pub fn tool(self, api_name: &str, catalogue: &Catalogue) -> Tool {
        let title = match self {
            CallTool::Any => "Call an operation",
            CallTool::Reads => "Call a read operation",
            CallTool::Writes => "Call a write operation",
        };
        let description = format!("{title} of {api_name}. The first block of the answer is the API's own.");
        let mut properties = rmcp::model::object(json!({
            "operation_id": {"type": "string"},
            "params": {"type": "object", "description": "Path, query, header and cookie parameters"},
            "body": {"type": "object", "description": "Or the array, string or JSON text that it takes"},
            "idempotency_key": {"type": "string", "description": "An identical write is replayed, not sent. A new key sends it again"},
            "fields": {"type": "array", "items": {"type": "string"}, "description": "Keep only these, such as \"items.id\""},
            "cursor": {"type": "string", "description": "Reads on in a long answer"},
        }));
        properties.retain(|name, _| self != CallTool::Reads || name != "idempotency_key");
        // In MCP, "destructive" covers every write that does more than add, so any write may be.
        let writes = self != CallTool::Reads && catalogue.operations().any(Operation::writes);
        Tool::new(self.name(), description, input_schema(properties.into(), &["operation_id"]))
            .with_title(title)
            .with_annotations(ToolAnnotations::new().read_only(!writes).destructive(writes))
    }

    pub async fn run(self, service: &Arc<Service>, caller: &Arc<Caller>, input: Input) -> Result<Answer, Answer> {
        let call = arguments(self.name(), input)?;
        let (effect, other) = match (self, caller.catalogue.get(&call.operation_id).map(Operation::writes)) {
            (CallTool::Reads, Some(true)) => ("writes", CallTool::Writes),
            (CallTool::Writes, Some(false)) => ("only reads", CallTool::Reads),
            _ => return Ok(service.call(caller, call).await),
        };
        Err(Answer::error(format!("Nothing was sent: {} {effect}. Call it with {}.", call.operation_id, other.name())))
    }
}

pub(crate) fn arguments(tool: &str, mut input: Input) -> Result<Call, Answer> {
    let mut call = Call {
        operation_id: input.required_string("operation_id"),
        params: input.object("params"),
        body: input.raw("body"),
        idempotency_key: input.string("idempotency_key"),
        fields: input.strings("fields"),
        cursor: input.string("cursor"),
        ..Call::default()
    };
    call.fields.retain(|path| !path.trim().is_empty());
    if call.fields.len() > MOST_FIELDS {
        input.fault(format!("fields: may have {MOST_FIELDS} paths at most"));
    }
    input.finish(tool).map(|()| call)
}
