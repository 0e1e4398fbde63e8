//! A call as its caller made it.

use std::path::PathBuf;

use serde_json::{Map, Value};

/// The arguments of `call_operation`.
#[derive(Debug, Clone, Default)]
pub(crate) struct Call {
    pub operation_id: String,
    pub params: Map<String, Value>,
    pub body: Option<Value>,
    pub idempotency_key: Option<String>,
    pub fields: Vec<String>,
    pub cursor: Option<String>,
    /// Whether a long answer stays in one piece, as that of a resource must.
    pub whole: bool,
    /// Where to save the answer. Only the `call` subcommand sets it.
    pub save_to: Option<PathBuf>,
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
