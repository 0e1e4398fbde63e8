//! Answers a plain, faultless `tools/call` without rmcp's transport.
//!
//! That transport starts a service with three channels for each request, which takes more time and
//! memory than the call itself. It still gets every other message, and words every refusal.

use axum::Json;
use axum::http::Method;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use rmcp::model::{
    CallToolRequestParams, JsonRpcVersion2_0, ProtocolVersion, RequestId, ServerJsonRpcMessage,
    ServerResult,
};
use serde::Deserialize;

use crate::mcp::Handler;
use crate::tools;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Message<'a> {
    #[serde(rename = "jsonrpc")]
    _version: JsonRpcVersion2_0,
    id: RequestId,
    method: &'a str,
    params: CallToolRequestParams,
}

/// The response, or `None` if nothing was done and the request is the transport's.
pub(super) async fn answer(handler: &Handler, head: &Parts, body: &[u8]) -> Option<Response> {
    let Message {
        id, method, params, ..
    } = serde_json::from_slice(body).ok()?;
    if method != "tools/call" || handler.service.tools.handwritten(&params.name).is_some() {
        return None;
    }
    let revision = revision(head, &params)?;
    let CallToolRequestParams {
        meta,
        name,
        arguments,
        ..
    } = params;
    let caller = handler
        .caller
        .traced(|name| meta.as_ref()?.get(name)?.as_str());
    let service = handler.service.clone();
    // In a task of its own, a call is put on record even if its client leaves.
    let call = tokio::spawn(async move {
        tools::run(&service, &caller, &name, arguments.unwrap_or_default()).await
    });
    let answer = call.await.expect("no tool panics")?;

    let mut result = ServerResult::CallToolResult(answer.into());
    if revision != ProtocolVersion::V_2026_07_28 {
        result.strip_result_type_for_legacy_peer();
    }
    Some(Json(ServerJsonRpcMessage::response(result, id)).into_response())
}

/// The revision of a call whose headers and `_meta` are just as that revision prescribes.
fn revision(head: &Parts, params: &CallToolRequestParams) -> Option<ProtocolVersion> {
    let is = |name, value: &str| head.headers.get_all(name).iter().eq([value]);
    let is_plain = head.method == Method::POST
        && is("content-type", "application/json")
        && is("accept", "application/json, text/event-stream");
    let revision = match params
        .meta
        .as_ref()
        .filter(|meta| meta.protocol_version().is_some())
    {
        None => [ProtocolVersion::V_2025_11_25, ProtocolVersion::V_2025_06_18]
            .into_iter()
            .find(|revision| is("mcp-protocol-version", revision.as_str())),
        Some(meta) => meta.protocol_version().filter(|revision| {
            *revision == ProtocolVersion::V_2026_07_28
                && meta.missing_required_keys(revision).is_empty()
                && is("mcp-protocol-version", revision.as_str())
                && is("mcp-method", "tools/call")
                && is("mcp-name", &params.name)
        }),
    };
    revision.filter(|_| is_plain)
}
