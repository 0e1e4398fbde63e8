//! Answers a plain, faultless `tools/call` without rmcp's service.
//!
//! The service buffers a message several times to find its kind, and passes it through three tasks
//! and their channels, which costs more than the call itself. It still gets every other message,
//! and words every refusal.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use rmcp::model::{
    CallToolRequestParams, ErrorData, JsonRpcVersion2_0, ProtocolVersion, RequestId, ServerJsonRpcMessage, ServerResult,
};
use serde::Deserialize;

use super::{Handler, arguments, unknown_tool};
use crate::call::Receipt;

/// A call of a generated tool.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PlainCall {
    #[serde(rename = "jsonrpc")]
    _version: JsonRpcVersion2_0,
    #[serde(rename = "method")]
    _method: rmcp::model::CallToolRequestMethod,
    pub id: RequestId,
    pub params: CallToolRequestParams,
}

impl PlainCall {
    /// The call, unless the message is the service's.
    pub fn read(message: &[u8], handler: &Handler) -> Option<PlainCall> {
        let call: PlainCall = serde_json::from_slice(message).ok()?;
        let current = ProtocolVersion::V_2026_07_28;
        let is_sound = call.params.meta.as_ref().is_none_or(|meta| {
            meta.protocol_version()
                .is_none_or(|named| named == current && meta.missing_required_keys(&current).is_empty())
        });
        // These talk to their client while they run.
        let needs_the_service = |name| handler.tools.handwritten(name).is_some() || handler.tools.is_script(name);
        let may_ask = handler.may_ask(&call.params.name, call.params.arguments.as_ref());
        (is_sound && !needs_the_service(&call.params.name) && !may_ask).then_some(call)
    }

    /// Whether it is of revision 2026-07-28, where each request says what a handshake used to.
    pub fn stands_alone(&self) -> bool {
        self.params.meta.as_ref().is_some_and(|meta| meta.protocol_version().is_some())
    }

    /// The response. It is an error only where there is no such tool, or the tool panicked.
    pub async fn answer(mut self, handler: Handler) -> (ServerJsonRpcMessage, Receipt) {
        let stands_alone = self.stands_alone();
        let arguments = arguments::take(&mut self.params);
        let CallToolRequestParams { meta, name, .. } = self.params;
        tracing::trace!("shortcut");
        let caller = handler.caller.traced(|name| meta.as_ref()?.get(name)?.as_str());
        let run = handler.tools.run(&handler.service, &caller, &name, arguments);
        let error = match AssertUnwindSafe(run).catch_unwind().await {
            Ok(Some(mut answer)) => {
                let receipt = std::mem::take(&mut answer.receipt);
                let mut result = ServerResult::CallToolResult(answer.into());
                if !stands_alone {
                    result.strip_result_type_for_legacy_peer();
                }
                return (ServerJsonRpcMessage::response(result, self.id), receipt);
            }
            Ok(None) => unknown_tool(&name),
            Err(_) => ErrorData::internal_error("The server failed during this call", None),
        };
        (ServerJsonRpcMessage::error(error, Some(self.id)), Receipt::default())
    }
}
