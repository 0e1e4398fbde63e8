//! `call_operation`

use rmcp::model::Tool;
use serde_json::json;

use super::{Input, annotations, input_schema};
use crate::answer::Answer;
use crate::call::Call;
use crate::catalogue::Catalogue;
use crate::present::MOST_FIELDS;
use crate::table::Operation;

pub(crate) const NAME: &str = "call_operation";

pub(super) fn tool(api_name: &str, catalogue: &Catalogue) -> Tool {
    let description =
        format!("Call an operation of {api_name}. The first block of the answer is the API's own.");
    let properties = json!({
        "operation_id": {"type": "string"},
        "params": {"type": "object", "description": "Path, query, header and cookie parameters"},
        "body": {"type": "object", "description": "Or the array, string or JSON text that it takes"},
        "idempotency_key": {"type": "string", "description": "An identical write is replayed, not sent. A new key sends it again"},
        "fields": {"type": "array", "items": {"type": "string"}, "description": "Keep only these, such as \"items.id\""},
        "cursor": {"type": "string", "description": "Reads on in a long answer"},
    });
    Tool::new(
        NAME,
        description,
        input_schema(properties, &["operation_id"]),
    )
    .with_title("Call an operation")
    .with_annotations(annotations(catalogue.operations().any(Operation::writes)))
}

pub(crate) fn arguments(mut input: Input) -> Result<Call, Answer> {
    let mut call = Call {
        operation_id: input.required_string("operation_id"),
        params: input.object("params"),
        body: input.raw("body"),
        idempotency_key: input.string("idempotency_key"),
        fields: input.strings("fields"),
        cursor: input.string("cursor"),
        save_to: None,
    };
    call.fields.retain(|path| !path.trim().is_empty());
    if call.fields.len() > MOST_FIELDS {
        input.fault(format!("fields: may have {MOST_FIELDS} paths at most"));
    }
    input.finish(NAME).map(|()| call)
}
