//! What all callers of one server share, and the steps of a call.

use std::sync::Arc;

use tokio::sync::RwLock;

use super::pages::{Pager, undeclared};
use super::present::Presenter;
use super::{Answer, Receipt, uploads};
use crate::guard::activity::reason::{INVALID, OVER_RATE, UNKNOWN};
use crate::guard::activity::{Entry, Log};
use crate::guard::rate_limit::RateLimit;
use crate::guard::replay::{Leases, Reads, Recorded};
use crate::guard::{Guards, Stop, Write, Written, secrets};
use crate::request::{self, Call, Compiled, FileError, Folder, Request};
use crate::store::Store;
use crate::table::Operation;
use crate::text::excerpt;
use crate::upstream::{Caller, Holder, Reply, Unsendable, Upstream};

/// One running server's API, connections and settings.
pub(crate) struct Service {
    pub api: &'static Compiled,
    pub upstream: Upstream,
    /// The most bytes of one answer, its notice included.
    pub longest_answer: usize,
    pub rate_limit: Option<RateLimit>,
    /// The one folder whose files a call may name.
    pub folder: Option<Arc<Folder>>,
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
            return self.call_as_holder(caller, call).await;
        }
        // A write has a task of its own, so it finishes and is recorded even if its caller leaves.
        let (service, caller) = (self.clone(), caller.clone());
        let task = tokio::spawn(async move { service.call_as_holder(&caller, call).await });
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

    /// The caller that the token now in force makes. It has another key unless the account is sure to be the same.
    pub async fn current(&self, caller: &Arc<Caller>) -> Result<Arc<Caller>, Unsendable> {
        let Some(holder) = &caller.credential.holder else { return Ok(caller.clone()) };
        let issued = caller.credential.token.issued(&self.upstream).await?;
        let account = issued.as_ref().map(|issued| &issued.account);
        if account == holder.account.as_ref() {
            return Ok(caller.clone());
        }
        let key = self.caller_key(account.into_iter().chain(&*holder.traits).map(String::as_str));
        let mut next = Caller { key, ..Caller::clone(caller) };
        next.credential.holder = Some(Holder { account: account.cloned(), ..holder.clone() });
        Ok(Arc::new(next))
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

    /// A write that was not sent, because its token gave way to another account's, starts afresh as that account's.
    async fn call_as_holder(&self, caller: &Arc<Caller>, mut call: Call) -> Result<Answer, Stop> {
        let mut is_first = true;
        loop {
            let (caller, lack) = match self.current(caller).await {
                Ok(current) => (current, None),
                Err(cause) => (caller.clone(), Some(Stop::Failed(format!("Nothing was sent: {cause}")))),
            };
            let may_start_afresh = is_first && lack.is_none() && call.approval.is_none();
            match self.call_on_record(&caller, &mut call, lack).await {
                Err(Stop::Failed(_)) if may_start_afresh && caller.credential.has_changed_hands() => is_first = false,
                outcome => return outcome,
            }
        }
    }

    /// `lack` says why there is no token, if one should be there.
    async fn call_on_record(&self, caller: &Arc<Caller>, call: &mut Call, lack: Option<Stop>) -> Result<Answer, Stop> {
        let in_flight = self.in_flight.clone().read_owned().await;
        let mut entry = self.log.begin(caller);
        entry.note_script(call);
        let outcome = match lack {
            None => self.carry_out(caller, call, &mut entry).await,
            Some(stop) => {
                entry.turned_away(&call.operation_id, "no token", Some(&stop));
                Err(stop)
            }
        };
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
        caller: &Arc<Caller>,
        call: &mut Call,
        entry: &mut Entry,
    ) -> Result<(Answer, Option<Recorded>), Stop> {
        if let Some(cursor) = call.cursor.take() {
            let piece = Box::pin(self.read_on(caller, call, &cursor)).await;
            entry.read_on(&call.operation_id, piece.as_ref().ok().map(|piece| piece.text.as_str()));
            return Ok((piece?, None));
        }
        if let Some(operation) = caller.catalogue.get(&call.operation_id)
            && undeclared::are_among(operation, &call.params)
        {
            call.follows_address = Box::pin(undeclared::are_known(&self.store, caller, operation, &call.params)).await;
        }
        let waits = call.script.is_some();
        let (operation, request) = self.admit_on_record(caller, call, waits, entry).await?;
        let Written { mut reply, told } = match operation.writes() {
            // Boxed, so that reads do not carry its size.
            true => Box::pin(self.guards().send_once(&Write::new(caller, operation, call, &request), entry)).await?,
            false => Written { reply: self.read(caller, operation, call, &request, entry).await?, told: None },
        };
        let answer = match (Pager { service: self, caller, operation, call }).complete(&request, &mut reply).await {
            Ok(list) => Answer { list, ..self.presenter(caller, operation, call).answer(reply).await },
            Err(broken) => *broken,
        };
        Ok((answer, told))
    }

    /// One more page of a read that has been let in.
    pub(super) async fn later_page(&self, caller: &Arc<Caller>, call: &mut Call) -> Result<(Request, Reply), Stop> {
        let mut entry = self.log.begin(caller);
        entry.note_script(call);
        let page = async {
            let (operation, request) = self.admit_on_record(caller, call, true, &mut entry).await?;
            let reply = self.read(caller, operation, call, &request, &mut entry).await?;
            Ok((request, reply))
        };
        let page = page.await;
        self.log.add(entry);
        page
    }

    async fn read(
        &self,
        caller: &Caller,
        operation: &'static Operation,
        call: &Call,
        request: &Request,
        entry: &mut Entry,
    ) -> Result<Reply, Stop> {
        self.reads.note(&caller.key);
        let result = secrets::fetch(&self.upstream, caller, operation, request, Some(call)).await;
        entry.exchanged(operation, &result);
        result.map_err(|failure| Stop::Failed(failure.message))
    }

    async fn admit_on_record(
        &self,
        caller: &Caller,
        call: &mut Call,
        waits: bool,
        entry: &mut Entry,
    ) -> Result<(&'static Operation, Request), Stop> {
        let admitted = self.keep_to_rate(caller, waits).await.and_then(|()| self.admit(caller, call));
        let admitted = admitted.and_then(|admitted| self.reserve(call).map(|()| admitted));
        let (operation, request) = admitted.map_err(|(reason, stop)| {
            entry.turned_away(&call.operation_id, reason, Some(&stop));
            stop
        })?;
        entry.admitted(self.api, operation, call, &request);
        Ok((operation, request))
    }

    /// Makes the file that the answer is to be saved in.
    fn reserve(&self, call: &mut Call) -> Result<(), (&'static str, Stop)> {
        let Some(name) = call.save_to.as_ref().filter(|_| call.output.is_none()) else { return Ok(()) };
        let output = self.folder.as_ref().ok_or(FileError::NotGranted).and_then(|folder| folder.reserve(name));
        let faults = |fault| vec![format!("save_to: `{}` {fault}", excerpt(name))];
        let invalid = |fault| (INVALID, Stop::Invalid { subject: call.operation_id.clone(), faults: faults(fault) });
        call.output = Some(output.map_err(invalid)?.into());
        Ok(())
    }

    /// The next piece of a long answer. The API is not asked, so no rate limit applies.
    async fn read_on(&self, caller: &Caller, call: &mut Call, cursor: &str) -> Result<Answer, Stop> {
        let operation = caller.catalogue.find(&call.operation_id).map_err(refused)?;
        // The arguments may be left out here, so this only puts them as the first call had them.
        self.request(caller, operation, call).ok();
        self.presenter(caller, operation, call).next_piece(cursor).await
    }

    /// A script or a later page waits its turn, since it has no reason to hear of the limit.
    async fn keep_to_rate(&self, caller: &Caller, waits: bool) -> Result<(), (&'static str, Stop)> {
        match &self.rate_limit {
            Some(limit) if waits => limit.wait(&caller.key).await,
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
        if operation.writes() && call.pages.is_some_and(|pages| pages > 1) {
            let faults = vec!["pages: is for reads, and this operation counts as a write. Follow `next_page`".into()];
            return Err((INVALID, Stop::Invalid { subject: operation.id.into(), faults }));
        }
        let request = self.request(caller, operation, call).map_err(|stop| (INVALID, stop))?;
        if caller.catalogue.is_detour(operation, operation.method, &request.path, &request.query) {
            let route = operation.route();
            let error =
                format!("Unknown operation: these values lead to another route than {route}. Nothing was sent.");
            return Err((UNKNOWN, Stop::Refused(error)));
        }
        Ok((operation, request))
    }

    pub(super) fn request(
        &self,
        caller: &Caller,
        operation: &'static Operation,
        call: &mut Call,
    ) -> Result<Request, Stop> {
        let presets = self.upstream.presets(caller, operation);
        let is_unchecked = caller.catalogue.grant.unchecked.contains(&operation.position);
        let build = if is_unchecked { request::build_unchecked } else { request::build };
        let invalid = |faults| Stop::Invalid { subject: operation.id.into(), faults };
        uploads::fill_in(self.folder.as_deref(), &caller.credential, operation, call).map_err(invalid)?;
        let linked = call.follows_address.then(|| undeclared::take(operation, &mut call.params));
        let mut request = build(self.api, operation, presets, &mut call.params, &mut call.body).map_err(invalid)?;
        if let Some(linked) = linked {
            undeclared::send(operation, &linked, &mut request);
            call.params.extend(linked);
        }
        Ok(request)
    }

    fn guards(&self) -> Guards<'_> {
        let Service { upstream, store, reads, leases, .. } = self;
        Guards { upstream, store, reads, leases, approval_page: self.approval_page.as_deref() }
    }

    fn presenter<'a>(&'a self, caller: &'a Caller, operation: &'static Operation, call: &'a Call) -> Presenter<'a> {
        Presenter { store: &self.store, longest_answer: self.longest_answer, caller, operation, call }
    }
}

fn refused(reason: impl ToString) -> Stop {
    Stop::Refused(reason.to_string())
}
