//! What all callers of one server share, and the steps of a call.

use std::sync::Arc;

use tokio::sync::RwLock;

use super::present::Presenter;
use super::{Answer, Receipt};
use crate::guard::activity::reason::{INVALID, OVER_RATE, UNKNOWN};
use crate::guard::activity::{Entry, Log};
use crate::guard::rate_limit::RateLimit;
use crate::guard::replay::{Leases, Reads, Recorded};
use crate::guard::{Guards, Stop, Write, Written, secrets};
use crate::request::{self, Call, Compiled, Request};
use crate::store::Store;
use crate::table::Operation;
use crate::upstream::{Caller, Upstream};

/// One running server's API, connections and settings.
pub(crate) struct Service {
    pub api: &'static Compiled,
    pub upstream: Upstream,
    /// The most bytes of one answer, its notice included.
    pub longest_answer: usize,
    pub rate_limit: Option<RateLimit>,
    pub store: Store,
    pub reads: Reads,
    pub leases: Leases,
    pub log: Arc<Log>,
    /// Where a person decides a held call, up to its id. Only a hosted server has such a page.
    pub approval_page: Option<String>,
    /// Each call holds this shared, so that holding it alone means that none is in flight.
    pub in_flight: Arc<RwLock<()>>,
}

impl Service {
    /// The API's answer, which may be an error of its own, or why there is none.
    pub async fn call(self: &Arc<Self>, caller: &Arc<Caller>, call: Call) -> Result<Answer, Stop> {
        let operation = caller.catalogue.get(&call.operation_id);
        if !operation.is_some_and(Operation::writes) {
            return self.call_on_record(caller, call).await;
        }
        // A write has a task of its own, so it finishes and is recorded even if its caller leaves.
        let (service, caller) = (self.clone(), caller.clone());
        let task = tokio::spawn(async move { service.call_on_record(&caller, call).await });
        let lost = "The server failed during this write. Repeat the call to learn its outcome.";
        task.await.unwrap_or_else(|_| Err(Stop::Unknown(lost.into())))
    }

    /// Checks a call as if to make it, and sends nothing.
    pub fn rehearse(&self, caller: &Caller, call: &mut Call) -> Result<(), Stop> {
        self.admit(caller, call).map(drop).map_err(|(_, stop)| stop)
    }

    /// A caller's key, from what tells them apart: their secrets, or their name and workspace.
    pub fn caller_key<'a>(&self, identity: impl IntoIterator<Item = &'a str>) -> String {
        let address = self.upstream.address.of(&self.api.server, &[]).map(|url| url.to_string());
        let address = address.unwrap_or_default();
        let mut pieces = vec![address.trim_end_matches('/')];
        pieces.extend(identity.into_iter().map(|piece| -> &str { piece }));
        crate::digest::sha256(pieces)
    }

    /// Waits for the calls in flight, so that a process never ends in the middle of a write,
    /// and puts the last ones on record.
    pub async fn finish(&self) {
        let _no_more_calls = self.in_flight.write().await;
        // The log tells of a store that is away.
        self.reads.save().await.ok();
        self.log.finish().await;
        self.store.close().await;
    }

    async fn call_on_record(&self, caller: &Arc<Caller>, call: Call) -> Result<Answer, Stop> {
        let in_flight = self.in_flight.clone().read_owned().await;
        let mut entry = self.log.begin(caller);
        entry.note_script(&call);
        let outcome = self.carry_out(caller, call, &mut entry).await;
        self.log.add(entry);
        match outcome {
            Ok((answer, None)) => Ok(answer),
            Ok((answer, Some(write))) => Ok(Answer { receipt: Receipt::new(write, &self.store, in_flight), ..answer }),
            Err(mut stop) => {
                // A person may have pasted the credential into the call.
                stop.quotes().iter_mut().for_each(|text| _ = caller.credential.scrub(text));
                Err(stop)
            }
        }
    }

    /// The answer, and the write whose success it tells of.
    async fn carry_out(
        &self,
        caller: &Caller,
        mut call: Call,
        entry: &mut Entry,
    ) -> Result<(Answer, Option<Recorded>), Stop> {
        if let Some(cursor) = call.cursor.take() {
            let piece = Box::pin(self.read_on(caller, &mut call, &cursor)).await;
            entry.read_on(&call.operation_id, piece.as_ref().ok().map(|piece| piece.text.as_str()));
            return Ok((piece?, None));
        }
        let admitted = self.keep_to_rate(caller, &call).await.and_then(|()| self.admit(caller, &mut call));
        let (operation, request) = admitted.map_err(|(reason, stop)| {
            entry.turned_away(&call.operation_id, reason, Some(&stop));
            stop
        })?;
        entry.admitted(self.api, operation, &call, &request);
        let Written { reply, told } = match operation.writes() {
            // Boxed, so that reads do not carry its size.
            true => Box::pin(self.guards().send_once(&Write::new(caller, operation, &call, &request), entry)).await?,
            false => {
                self.reads.note(&caller.key);
                let result = secrets::fetch(&self.upstream, caller, operation, &request, call.save_to.as_deref()).await;
                entry.exchanged(operation, &result);
                Written { reply: result.map_err(|failure| Stop::Failed(failure.message))?, told: None }
            }
        };
        Ok((self.presenter(caller, operation, &call).answer(reply).await, told))
    }

    /// The next piece of a long answer. The API is not asked, so no rate limit applies.
    async fn read_on(&self, caller: &Caller, call: &mut Call, cursor: &str) -> Result<Answer, Stop> {
        let operation = caller.catalogue.find(&call.operation_id).map_err(refused)?;
        // The arguments may be left out here, so this only puts them as the first call had them.
        self.request(caller, operation, call).ok();
        self.presenter(caller, operation, call).next_piece(cursor).await
    }

    /// A script waits its turn, since it has no reason to hear of the limit.
    async fn keep_to_rate(&self, caller: &Caller, call: &Call) -> Result<(), (&'static str, Stop)> {
        match &self.rate_limit {
            Some(limit) if call.script.is_some() => limit.wait(&caller.key).await,
            Some(limit) => limit.admit(&caller.key).map_err(|stop| (OVER_RATE, stop))?,
            None => {}
        }
        Ok(())
    }

    /// Every check that comes before sending. A refusal has a reason for the log, free of values.
    pub(super) fn admit(
        &self,
        caller: &Caller,
        call: &mut Call,
    ) -> Result<(&'static Operation, Request), (&'static str, Stop)> {
        let operation = caller.catalogue.find(&call.operation_id).map_err(|error| (UNKNOWN, refused(error)))?;
        let request = self.request(caller, operation, call).map_err(|stop| (INVALID, stop))?;
        if caller.catalogue.is_detour(operation, operation.method, &request.path, &request.query) {
            let route = operation.route();
            let error =
                format!("Unknown operation: these values lead to another route than {route}. Nothing was sent.");
            return Err((UNKNOWN, Stop::Refused(error)));
        }
        Ok((operation, request))
    }

    fn request(&self, caller: &Caller, operation: &'static Operation, call: &mut Call) -> Result<Request, Stop> {
        let presets = self.upstream.presets(caller, operation);
        let is_unchecked = caller.catalogue.grant.unchecked.contains(&operation.position);
        let build = if is_unchecked { request::build_unchecked } else { request::build };
        build(self.api, operation, presets, &mut call.params, &mut call.body)
            .map_err(|faults| Stop::Invalid { subject: operation.id.into(), faults })
    }

    fn guards(&self) -> Guards<'_> {
        let Service { upstream, store, reads, leases, .. } = self;
        Guards { upstream, store, reads, leases, approval_page: self.approval_page.as_deref() }
    }

    fn presenter<'a>(&'a self, caller: &'a Caller, operation: &'static Operation, call: &'a Call) -> Presenter<'a> {
        let Service { api, upstream, store, longest_answer, .. } = self;
        Presenter { api, upstream, store, longest_answer: *longest_answer, caller, operation, call }
    }
}

fn refused(reason: impl ToString) -> Stop {
    Stop::Refused(reason.to_string())
}
