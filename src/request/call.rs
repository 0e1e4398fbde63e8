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
}
