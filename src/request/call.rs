//! A call as its caller made it.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::Output;

/// The arguments of `call_operation`.
#[derive(Debug, Clone, Default)]
pub(crate) struct Call {
    pub operation_id: String,
    pub params: Map<String, Value>,
    pub body: Option<Value>,
    pub idempotency_key: Option<String>,
    pub fields: Vec<String>,
    pub cursor: Option<String>,
    /// How many pages to read as one.
    pub pages: Option<usize>,
    /// Whether its undeclared `params` are those of the API's own address for a next page.
    pub follows_address: bool,
    /// Whether a long answer stays in one piece, as that of a resource must.
    pub whole: bool,
    /// Whether an image is to be shown.
    pub view: bool,
    /// The name in the granted folder to save the answer under.
    pub save_to: Option<String>,
    /// The file of that name once it is made, or the one that the `call` subcommand names.
    pub output: Option<Arc<Output>>,
    /// The approval that a server is carrying out by itself, with no caller listening.
    pub approval: Option<String>,
    pub script: Option<InScript>,
}

/// The place of a call in a script.
#[derive(Debug, Clone)]
pub(crate) struct InScript {
    /// Names the run.
    pub id: String,
    /// Whether, like a call without a key, it may be the repeat of an identical write.
    pub may_repeat: bool,
}

impl InScript {
    /// Makes `call` the run's step of this name. The key that it gets lets every attempt at the run find its outcome.
    pub fn adopt(self, call: Call, step: &str) -> Call {
        let may_repeat = self.may_repeat && call.idempotency_key.is_none();
        let idempotency_key = call.idempotency_key.or_else(|| Some(format!("{}/{step}", self.id)));
        Call { idempotency_key, script: Some(InScript { may_repeat, ..self }), ..call }
    }
}
