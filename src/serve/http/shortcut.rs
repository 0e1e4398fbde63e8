//! Which HTTP requests may take the shortcut for tool calls.

use std::sync::Arc;

use axum::Json;
use axum::http::Method;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use rmcp::model::{ErrorCode, ProtocolVersion, ServerJsonRpcMessage};

use crate::json::size;
use crate::serve::mcp::{Handler, PlainCall};
use crate::upstream::Share;

/// The response, or `None` if nothing was done and the request is the transport's.
pub(super) async fn answer(handler: &Handler, head: &Parts, body: &[u8], share: Arc<Share>) -> Option<Response> {
    let call =
        size::aside(body.len(), || PlainCall::read(body, handler)).filter(|call| has_plain_headers(head, call))?;
    // In a task of its own, a call is put on record even if its client leaves.
    let task = tokio::spawn(call.answer(handler.clone()).inspect(move |_| drop(share)));
    let (message, receipt) = task.await.expect("the shortcut catches panics");
    // This future is dropped when its connection closes.
    receipt.confirm();
    match message {
        // The status for an unknown tool depends on the revision, so the transport says it.
        ServerJsonRpcMessage::Error(refusal) if refusal.error.code == ErrorCode::INVALID_PARAMS => None,
        message => Some(Json(message).into_response()),
    }
}

/// Whether a call's headers are just as its revision prescribes.
fn has_plain_headers(head: &Parts, call: &PlainCall) -> bool {
    let is = |name, value: &str| head.headers.get_all(name).iter().eq([value]);
    let is_of = |revision: ProtocolVersion| is("mcp-protocol-version", revision.as_str());
    let fits_revision = match call.stands_alone() {
        true => {
            is_of(ProtocolVersion::V_2026_07_28) && is("mcp-method", "tools/call") && is("mcp-name", &call.params.name)
        }
        false => is_of(ProtocolVersion::V_2025_11_25) || is_of(ProtocolVersion::V_2025_06_18),
    };
    fits_revision
        && head.method == Method::POST
        && is("content-type", "application/json")
        && is("accept", "application/json, text/event-stream")
}
