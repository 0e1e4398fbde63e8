//! The one path that every call takes, whichever tool or command it comes from.

mod answer;
pub(crate) mod approved;
#[cfg_attr(not(feature = "host"), allow(dead_code))] // `whoami` needs only a part
pub(crate) mod identity;
pub(crate) mod present;
mod service;

use std::sync::Arc;

pub(crate) use answer::Answer;
pub(crate) use service::Service;

use crate::guard::activity::Entry;
use crate::guard::replay::{self, Write};
use crate::request::{self, Call, Request};
use crate::table::Operation;
use crate::upstream::Caller;
use crate::upstream::{Exchange, Reply};

const UNKNOWN: &str = "unknown operation";

impl Service {
    pub async fn call(self: &Arc<Self>, caller: &Arc<Caller>, call: Call) -> Answer {
        let operation = caller.catalogue.get(&call.operation_id);
        if !operation.is_some_and(Operation::writes) {
            return self.call_on_record(caller, call).await;
        }
        // A write has a task of its own, so it finishes and is recorded even if its caller leaves.
        let (service, caller) = (self.clone(), caller.clone());
        let task = tokio::spawn(async move { service.call_on_record(&caller, call).await });
        let lost = "The server failed during this write. Repeat the call to learn its outcome.";
        task.await.unwrap_or_else(|_| Answer::error(lost))
    }

    async fn call_on_record(&self, caller: &Arc<Caller>, call: Call) -> Answer {
        let _in_flight = self.in_flight.read().await;
        let mut entry = self.log.begin(caller);
        let outcome = self.carry_out(caller, call, &mut entry).await;
        self.log.add(entry);
        outcome.unwrap_or_else(|mut refusal| {
            // A refusal may quote its call, and a person may have pasted the credential there.
            caller.credential.scrub(&mut refusal.text);
            refusal
        })
    }

    async fn carry_out(&self, caller: &Caller, mut call: Call, entry: &mut Entry) -> Result<Answer, Answer> {
        if let Some(cursor) = &call.cursor {
            let piece = Box::pin(self.read_on(caller, &call, cursor)).await;
            entry.read_on(&call.operation_id, piece.as_ref().ok());
            return piece.map_err(Answer::error);
        }
        let (operation, request) = self.admit(caller, &mut call).map_err(|(reason, refusal)| {
            entry.turned_away(&call.operation_id, reason);
            refusal
        })?;
        entry.admitted(self.api, operation, &call, &request);
        let reply = self.send(caller, operation, &call, &request, entry).await?;
        Ok(self.presenter(caller, operation, &call).answer(reply).await)
    }

    async fn send(
        &self,
        caller: &Caller,
        operation: &'static Operation,
        call: &Call,
        request: &Request,
        entry: &mut Entry,
    ) -> Result<Reply, Answer> {
        if operation.writes() {
            let write = Write::new(caller, operation, call, request);
            // Boxed, so that reads do not carry its size.
            return Box::pin(replay::send_once(self, &write, entry)).await;
        }
        let exchange = Exchange { caller, operation, request, save_to: call.save_to.as_deref() };
        let result = self.upstream.send(&exchange).await;
        entry.exchanged(operation, &result);
        result.map_err(|failure| Answer::error(failure.message))
    }

    /// The next piece of a long answer. The API is not asked, so no rate limit applies.
    async fn read_on(&self, caller: &Caller, call: &Call, cursor: &str) -> Result<Answer, String> {
        let operation = caller.catalogue.find(&call.operation_id)?;
        let presenter = self.presenter(caller, operation, call);
        presenter.next_piece(cursor).await
    }

    /// Every check that comes before sending. A refusal has a reason for the log, free of values.
    fn admit(&self, caller: &Caller, call: &mut Call) -> Result<(&'static Operation, Request), (&'static str, Answer)> {
        if let Some(limit) = &self.rate_limit {
            let admitted = limit.admit(&caller.key);
            admitted.map_err(|error| ("over the rate limit", Answer::error(error)))?;
        }
        let operation = caller.catalogue.find(&call.operation_id);
        let operation = operation.map_err(|error| (UNKNOWN, Answer::error(error)))?;
        let presets = self.upstream.presets(caller, operation);
        let request = request::build(self.api, operation, presets, &mut call.params, &mut call.body)
            .map_err(|faults| ("invalid arguments", Answer::refusal(operation.id, &faults)))?;
        if caller.catalogue.is_detour(operation, operation.method, &request.path, &request.query) {
            let error = format!(
                "Unknown operation: these values lead to another route than {}. Nothing was sent.",
                operation.route()
            );
            return Err((UNKNOWN, Answer::error(error)));
        }
        Ok((operation, request))
    }
}
