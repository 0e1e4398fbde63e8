//! The API as a handwritten tool calls it.

use std::sync::Arc;

use rmcp::model::JsonObject;
use serde_json::Value;

use super::{Input, call};
use crate::call::Service;
use crate::guard::Stop;
use crate::request::{Call, Sink, ToValue, TypedCall};
use crate::table::Operation;
use crate::upstream::Caller;

/// The API as the present caller has it. A handwritten tool takes it as `Extension<Session>`.
#[derive(Clone)]
pub struct Session {
    pub(crate) service: Arc<Service>,
    pub(crate) caller: Arc<Caller>,
}

/// What the API answered to a [`Session`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Reply {
    /// The whole body.
    pub body: String,
    /// What `call_operation` would say in its second block: paging, a replay, cut fields.
    pub notice: JsonObject,
}

/// Why a [`Session`] has no success to give. As text, it is what `call_operation` would say.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum CallError {
    /// The arguments have faults. Nothing was sent.
    #[error("{0}")]
    Invalid(String),
    /// The caller lacks the operation, or a guard said no. Nothing was sent.
    #[error("{0}")]
    Refused(String),
    /// The call waits for a person. Nothing was sent.
    #[error("{message}")]
    Held {
        /// What that person approves or denies.
        approval_id: String,
        /// What to tell the assistant.
        message: String,
    },
    /// The API answered with an error.
    #[error("{}", reply.body)]
    Api {
        /// The HTTP status. Some APIs report a failure with 200.
        status: u16,
        /// What it said.
        reply: Reply,
    },
    /// The API could not be reached, or a read got no whole answer.
    #[error("{0}")]
    Failed(String),
    /// A write may or may not have happened.
    #[error("{0}")]
    Unknown(String),
}

impl Session {
    /// Whether the caller has the operation with this id or alias.
    pub fn has(&self, operation: &str) -> bool {
        self.caller.catalogue.get(operation).is_some()
    }

    /// Calls an operation with the caller's credential, under every guard of `call_operation`.
    pub async fn send(&self, call: impl TypedCall) -> Result<Reply, CallError> {
        self.run(self.untyped(call)?).await
    }

    /// [`Session::send`] with an idempotency key. A new key makes an identical write again.
    pub async fn send_with_key(&self, call: impl TypedCall, key: &str) -> Result<Reply, CallError> {
        let idempotency_key = (!key.is_empty()).then(|| key.into());
        self.run(Call { idempotency_key, ..self.untyped(call)? }).await
    }

    /// [`Session::send`] for an operation that is known only at run time.
    ///
    /// `arguments` is an object with the others of `call_operation`: `params`, `body`, `fields` and
    /// `idempotency_key`.
    pub async fn call(&self, operation: &str, arguments: Value) -> Result<Reply, CallError> {
        let Value::Object(mut arguments) = arguments else {
            return Err(CallError::Invalid(format!("The arguments of {operation} must be an object.")));
        };
        arguments.insert("operation_id".into(), operation.into());
        let call = call::arguments(operation, Input::new(arguments));
        self.run(call.map_err(|refusal| CallError::Invalid(refusal.text))?).await
    }

    fn untyped<T: TypedCall>(&self, typed: T) -> Result<Call, CallError> {
        let (operation, api) = (T::operation(), self.service.api);
        if !api.operations.get(operation.position).is_some_and(|own| std::ptr::eq(own, operation)) {
            return Err(CallError::Invalid(format!("This {} belongs to another API than {}.", operation.id, api.name)));
        }
        let mut fields = Fields { operation, call: Call { operation_id: operation.id.into(), ..Call::default() } };
        typed.write(&mut fields);
        Ok(fields.call)
    }

    async fn run(&self, call: Call) -> Result<Reply, CallError> {
        let answer = self.service.call(&self.caller, Call { whole: true, ..call }).await.map_err(stopped)?.delivered();
        let reply = Reply { body: answer.text, notice: answer.notice };
        match (answer.is_error, reply.notice.get("outcome").and_then(Value::as_str), answer.status) {
            (false, ..) => Ok(reply),
            // A gateway's 504 says nothing of what became of a write.
            (true, Some(doubt), _) => Err(CallError::Unknown(format!("{}\n{doubt}", reply.body))),
            (true, None, Some(status)) => Err(CallError::Api { status, reply }),
            (true, None, None) => Err(CallError::Failed(reply.body)),
        }
    }
}

fn stopped(stop: Stop) -> CallError {
    match stop {
        Stop::Invalid { .. } => CallError::Invalid(stop.to_string()),
        Stop::Refused(message) => CallError::Refused(message),
        Stop::Held { approval_id, message } => CallError::Held { approval_id, message },
        Stop::Failed(message) => CallError::Failed(message),
        Stop::Unknown(message) => CallError::Unknown(message),
    }
}

/// Lets `?` pass it on from a tool whose error is its text.
impl From<CallError> for String {
    fn from(error: CallError) -> Self {
        error.to_string()
    }
}

/// Gathers a struct's fields as the arguments of `call_operation`, which replay and the log go by.
struct Fields {
    operation: &'static Operation,
    call: Call,
}

impl Sink for Fields {
    fn put(&mut self, position: usize, field: &dyn ToValue) {
        let key = self.operation.parameters[position].key;
        self.call.params.extend(field.to_value().map(|value| (key.into(), value.into_owned())));
    }

    fn put_body(&mut self, field: &dyn ToValue) {
        self.call.body = field.to_value().map(|value| value.into_owned());
    }
}
