//! Asks the person about a held call in their assistant's own client, where a rule allows that.
//!
//! Their answer is part of the protocol, which the client writes. No tool argument is looked at for it.
//! Without an answer the call stays held, and can be decided as any other.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ElicitRequest, ElicitRequestParams, ElicitationSchema, InputRequest,
    InputRequiredResult, JsonObject, ProtocolVersion, ServerRequest,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde_json::Value;

use super::Handler;
use crate::call::{Answer, lookup};
use crate::guard::Stop;
use crate::guard::approval::{self, Decision, Hold, readable};
use crate::table::Effect;
use crate::text::terminal;
use crate::upstream::Caller;

/// The name of the question, and of its one box.
const APPROVE: &str = "approve";
/// The most bytes that a dialog can be trusted to show whole.
const LONGEST_QUESTION: usize = 4000;

pub(super) fn is_supported(context: &RequestContext<RoleServer>) -> bool {
    context.client_capabilities().and_then(|client| client.elicitation).is_some_and(|modes| modes.supports_form())
}

impl Handler {
    /// Whether this call could be held by a rule that asks the client. A script's calls are decided together, elsewhere.
    pub(super) fn may_ask(&self, tool: &str, arguments: Option<&JsonObject>) -> bool {
        let api = self.service.api;
        if !api.approvals.iter().any(|rule| rule.ask_client) || self.caller.assistant.must_not_ask {
            return false;
        }
        let named = arguments.and_then(|arguments| self.caller.catalogue.get(arguments.get("operation_id")?.as_str()?));
        !self.tools.is_script(tool) && named.is_none_or(|operation| approval::asks_client(api, operation))
    }

    pub(super) async fn call_and_ask(
        &self,
        caller: &Arc<Caller>,
        request: &CallToolRequestParams,
        arguments: JsonObject,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let call = || self.tools.run(&self.service, caller, &request.name, arguments.clone());
        let answer = call().await;
        let Some(mut hold) = self.hold_to_ask_about(answer.as_ref()).await else {
            return self.respond(&request.name, answer, context);
        };
        let reply = match &request.input_responses {
            // An answer counts only for the hold that was asked about, on the repeat of its own call.
            Some(replies) if request.request_state.as_ref() == Some(&hold.id) => replies.get(APPROVE).cloned(),
            _ => match self.question(&mut hold).await {
                Some(question) if stands_alone(context) => {
                    let questions = [(APPROVE.to_owned(), InputRequest::Elicitation(question))];
                    return Ok(InputRequiredResult::new(Some(questions.into()), Some(hold.id)).into());
                }
                Some(question) => ask(question, context).await,
                None => None,
            },
        };
        let Some(decision) = reply.as_ref().and_then(decision) else {
            return self.respond(&request.name, answer, context);
        };
        // Whether it takes effect or not, the repeat says where the call stands.
        let by = format!("{}, in the assistant", caller.name);
        approval::decide(&self.service.store, &hold, decision, &by).await.ok();
        self.respond(&request.name, call().await, context)
    }

    async fn hold_to_ask_about(&self, answer: Option<&Answer>) -> Option<Hold> {
        let Stop::Held { approval_id, .. } = answer?.stop.as_deref()? else { return None };
        let hold = approval::find(&self.service.store, approval_id).await.ok()??;
        approval::asks_client(self.service.api, self.caller.catalogue.get(&hold.operation)?).then_some(hold)
    }

    /// There is none for a call that cannot be shown whole.
    async fn question(&self, hold: &mut Hold) -> Option<ElicitRequest> {
        let (api, operation) = (self.service.api, self.caller.catalogue.get(&hold.operation)?);
        lookup::refresh(&self.service, &self.caller, hold).await;
        let values = readable::of(api, Some(operation), hold);
        let mut lines = vec![format!("{}: {}", api.hosting.title, operation.summary)];
        lines.extend((operation.effect == Effect::Destroy).then(|| "This cannot be undone.".into()));
        lines.push(String::new());
        lines.extend(values.lines());
        let message = lines.iter().map(|line| terminal::line(line)).collect::<Vec<_>>().join("\n");
        if values.is_partial || message.len() > LONGEST_QUESTION {
            return None;
        }
        // Some clients accept a form without fields by themselves.
        let form = ElicitationSchema::builder().required_bool_with(APPROVE, |field| field.title("Approve and send"));
        let requested_schema = form.build().ok()?;
        Some(ElicitRequest::new(ElicitRequestParams::FormElicitationParams { meta: None, message, requested_schema }))
    }
}

/// From revision 2026-07-28 on, a question is a call's result, and the client repeats the call with the answer.
fn stands_alone(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version().is_some_and(|version| version.as_str() >= ProtocolVersion::V_2026_07_28.as_str())
}

async fn ask(question: ElicitRequest, context: &RequestContext<RoleServer>) -> Option<Value> {
    tokio::select! {
        reply = context.peer.send_request(ServerRequest::ElicitRequest(question)) => serde_json::to_value(reply.ok()?).ok(),
        () = context.ct.cancelled() => None,
    }
}

/// A dialog that was dismissed decides nothing.
fn decision(reply: &Value) -> Option<Decision> {
    match (reply["action"].as_str()?, reply["content"][APPROVE].as_bool()) {
        ("accept", Some(true)) => Some(Decision::Approve),
        ("accept", Some(false)) | ("decline", _) => Some(Decision::Deny),
        _ => None,
    }
}
