//! The one path that every call takes, whichever tool or command it comes from.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Map, Value};

use crate::answer::Answer;
use crate::caller::Caller;
use crate::request::{self, Request};
use crate::service::Service;
use crate::table::Operation;
use crate::upstream::Exchange;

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
}

impl Service {
    pub async fn call(self: &Arc<Self>, caller: &Arc<Caller>, mut call: Call) -> Answer {
        let _in_flight = self.in_flight.read().await;
        if let Some(cursor) = &call.cursor {
            let piece = Box::pin(self.read_on(caller, &call, cursor));
            return piece.await.unwrap_or_else(Answer::error);
        }
        let (operation, request) = match self.admit(caller, &mut call) {
            Ok(admitted) => admitted,
            Err(refusal) => return refusal,
        };
        let exchange = Exchange {
            caller,
            operation,
            request: &request,
            save_to: call.save_to.as_deref(),
        };
        match self.upstream.send(&exchange).await {
            Ok(reply) => self.presenter(caller, operation, &call).answer(reply).await,
            Err(failure) => Answer::error(failure.message),
        }
    }

    /// The next piece of a long answer. The API is not asked, so no rate limit applies.
    async fn read_on(&self, caller: &Caller, call: &Call, cursor: &str) -> Result<Answer, String> {
        let operation = caller.catalogue.find(&call.operation_id)?;
        let presenter = self.presenter(caller, operation, call);
        presenter.next_piece(cursor).await
    }

    /// Every check that comes before sending.
    fn admit(
        &self,
        caller: &Caller,
        call: &mut Call,
    ) -> Result<(&'static Operation, Request), Answer> {
        if let Some(limit) = &self.rate_limit {
            limit.admit(&caller.key).map_err(Answer::error)?;
        }
        let operation = caller
            .catalogue
            .find(&call.operation_id)
            .map_err(Answer::error)?;
        let request = request::build(self.api, operation, &mut call.params, &mut call.body)
            .map_err(|faults| Answer::refusal(operation.id, &faults))?;
        if operation.outside.is_none()
            && caller.catalogue.is_closed(operation.method, &request.path)
        {
            return Err(Answer::error(format!(
                "Unknown operation: these path values lead to another route than {}. Nothing was sent.",
                operation.route()
            )));
        }
        Ok((operation, request))
    }
}
