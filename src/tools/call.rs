//! `call_operation`, and its two halves: `read_operation` and `write_operation`.

use std::sync::Arc;

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::Value;

use super::input::{self, Input};
use crate::call::Answer;
use crate::call::Service;
use crate::call::pages::MOST_PAGES;
use crate::call::present::MOST_FIELDS;
use crate::catalogue::Catalogue;
use crate::guard::activity::reason;
use crate::request::Call;
use crate::table::Operation;
use crate::upstream::Caller;

pub(crate) const NAME: &str = "call_operation";

input::arguments! {
    struct Arguments {
        operation_id: String,
        /// Path, query, header and cookie parameters
        params: Option<JsonObject>,
        /// Or the array, string or JSON text that it takes
        #[schemars(with = "Option<JsonObject>")]
        body: Option<Value>,
        /// An identical write is replayed, not sent. A new key sends it again
        idempotency_key: Option<String>,
        /// Keep only these, such as "items.id"
        fields: Option<Vec<String>>,
        /// Reads on in a long answer
        cursor: Option<String>,
        /// Reads up to this many pages of a list as one, at most 100
        pages: Option<usize>,
        /// Shows an answer that is an image
        view: Option<bool>,
        /// Saves the answer as a new file in the granted folder. To upload one from there, give {"path": name} as a file
        save_to: Option<String>,
    }
}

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

    pub fn tool(self, api_name: &str, catalogue: &Catalogue, has_folder: bool) -> Tool {
        let title = match self {
            CallTool::Any => "Call an operation",
            CallTool::Reads => "Call a read operation",
            CallTool::Writes => "Call a write operation",
        };
        let description = format!("{title} of {api_name}. The first block of the answer is the API's own.");
        let mut schema = input::schema::<Arguments>();
        if let Value::Object(properties) = &mut schema["properties"] {
            properties.retain(|name, _| match name.as_str() {
                "idempotency_key" => self != CallTool::Reads,
                "pages" => self != CallTool::Writes,
                "save_to" => has_folder,
                _ => true,
            });
        }
        // In MCP, "destructive" covers every write that does more than add, so any write may be.
        let writes = self != CallTool::Reads && catalogue.operations().any(Operation::writes);
        Tool::new(self.name(), description, schema)
            .with_title(title)
            .with_annotations(ToolAnnotations::new().read_only(!writes).destructive(writes))
    }

    pub async fn run(self, service: &Arc<Service>, caller: &Arc<Caller>, input: Input) -> Result<Answer, Answer> {
        let call = arguments(self.name(), input)?;
        let (effect, other) = match (self, caller.catalogue.get(&call.operation_id).map(Operation::writes)) {
            (CallTool::Reads, Some(true)) => ("writes", CallTool::Writes),
            (CallTool::Writes, Some(false)) => ("only reads", CallTool::Reads),
            _ => return Ok(service.call(caller, call).await?),
        };
        service.log.turned_away(caller, &call.operation_id, reason::OTHER_TOOL);
        Err(Answer::error(format!("Nothing was sent: {} {effect}. Call it with {}.", call.operation_id, other.name())))
    }
}

pub(crate) fn arguments(tool: &str, mut input: Input) -> Result<Call, Answer> {
    let Arguments { operation_id, params, body, idempotency_key, fields, cursor, pages, view, save_to } =
        Arguments::read(&mut input);
    let (params, fields, view) = (params.unwrap_or_default(), fields.unwrap_or_default(), view.unwrap_or_default());
    let mut call =
        Call { operation_id, params, body, idempotency_key, fields, cursor, pages, view, save_to, ..Call::default() };
    call.fields.retain(|path| !path.trim().is_empty());
    if call.fields.len() > MOST_FIELDS {
        input.fault(format!("fields: may have {MOST_FIELDS} paths at most"));
    }
    if pages.is_some_and(|pages| !(1..=MOST_PAGES).contains(&pages)) {
        input.fault(format!("pages: must be from 1 to {MOST_PAGES}"));
    }
    if call.cursor.is_some() && call.save_to.is_some() {
        input.fault("save_to: saves a whole answer. Leave out `cursor`".into());
    }
    input.finish(tool).map(|()| call)
}
