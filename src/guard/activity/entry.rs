//! A call's record while the call is under way.

use std::borrow::Cow;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use serde::Serialize;

use super::refusals::Refusals;
use super::{Facts, Outcome, Payloads, Settings, reason, row};
use crate::guard::Stop;
use crate::request::Call;
use crate::request::Request;
use crate::store::{self, Transaction};
use crate::table::{Api, Operation};
use crate::text::{excerpt, start_of};
use crate::upstream::Caller;
use crate::upstream::{Content, Failure, Reply};

/// The most characters of an input or an output that are kept.
const PAYLOAD_LENGTH: usize = 64_000;

/// What is known of a call so far.
pub(crate) struct Entry {
    id: String,
    began: Instant,
    settings: Settings,
    refusals: Arc<Refusals>,
    caller: Arc<Caller>,
    operation: Cow<'static, str>,
    writes: bool,
    outcome: Outcome,
    facts: Facts,
    payloads: Option<Payloads>,
    /// Whether it is the repeat of a call that is held already.
    waits_on: bool,
    /// Whether the store or the count of refusals has it as it stands.
    is_saved: bool,
}

impl Entry {
    pub(super) fn begin(settings: Settings, refusals: &Arc<Refusals>, caller: &Arc<Caller>) -> Self {
        // Calls that begin in the same microsecond differ in this, whichever process they are in.
        static SERIAL: LazyLock<AtomicU32> =
            LazyLock::new(|| u32::from_str_radix(&store::random_id()[..8], 16).unwrap_or_default().into());
        let prefix = super::query::id_prefix(chrono::Utc::now().timestamp_micros());
        Entry {
            id: format!("{prefix}{:08x}", SERIAL.fetch_add(1, Ordering::Relaxed)),
            began: Instant::now(),
            settings,
            refusals: refusals.clone(),
            caller: caller.clone(),
            operation: "".into(),
            writes: false,
            outcome: Outcome::Refused,
            facts: Facts {
                assistant: caller.assistant.name.clone(),
                connection: caller.assistant.connection.clone(),
                ..Facts::default()
            },
            payloads: None,
            waits_on: false,
            is_saved: false,
        }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// The call failed its checks. Its input is never kept, since a misspelt field has no mask.
    pub fn turned_away(&mut self, asked_for: &str, reason: &str, stop: Option<&Stop>) {
        let reason = match (self.look_up(asked_for), stop) {
            (Some(operation), _) if !self.caller.catalogue.offers(operation) => reason::NOT_GRANTED.into(),
            (operation, Some(Stop::Invalid { faults, .. })) => {
                reason::invalid(self.caller.catalogue.api, operation, faults)
            }
            _ => reason.into(),
        };
        self.close(Outcome::Refused, Some(&reason));
    }

    /// The call asked for the next piece of a stored answer, which writes nothing.
    pub fn read_on(&mut self, asked_for: &str, piece: Option<&str>) {
        self.look_up(asked_for);
        self.writes = false;
        self.facts.response_bytes = piece.map_or(0, |piece| piece.len() as u64);
        match piece {
            Some(_) => self.close(Outcome::Ok, None),
            None => self.close(Outcome::Refused, Some("its cursor cannot be read")),
        }
    }

    /// The call passed its checks.
    pub fn admitted(&mut self, api: &Api, operation: &'static Operation, call: &Call, request: &Request) {
        self.name(operation);
        self.facts.request_bytes = request.body.as_ref().map_or(0, |body| body.bytes.len() as u64);
        if self.settings.payloads {
            let masked = crate::guard::secrets::mask(api, operation, &self.caller, call).to_string();
            let kept = self.kept(&masked);
            // An input that was cut short is no longer JSON, and is kept as text.
            let input = crate::json::parse(&kept).unwrap_or(kept.into());
            self.payloads = Some(Payloads { input, output: None });
        }
    }

    /// The call was sent, or that was tried.
    pub fn exchanged(&mut self, operation: &Operation, result: &Result<Reply, Failure>) {
        match result {
            Ok(reply) => {
                self.note_reply(reply);
                self.facts.is_in_doubt = self.writes && reply.failed && reply.may_have_acted;
                let error = reply.failed.then(|| format!("{} answered {}", operation.route(), reply.status));
                self.close(if reply.failed { Outcome::Error } else { Outcome::Ok }, error.as_deref());
            }
            Err(failure) if self.writes && failure.may_have_been_sent => {
                self.close(Outcome::Unknown, Some(&failure.message))
            }
            Err(failure) => self.close(Outcome::Error, Some(&failure.message)),
        }
    }

    /// The call was answered from the store.
    pub fn replayed(&mut self, reply: &Reply) {
        self.note_reply(reply);
        self.close(Outcome::Replayed, None);
    }

    pub fn note_script(&mut self, call: &Call) {
        self.facts.script = call.script.as_ref().map(|script| script.id.clone());
    }

    pub fn note_approval(&mut self, id: &str) {
        self.facts.approval_id = Some(id.into());
    }

    /// The call waits for this approval. Unless it `is_new`, an earlier call was held for it.
    pub fn held(&mut self, approval: &str, until: i64, is_new: bool) {
        self.note_approval(approval);
        self.facts.held_until = Some(store::timestamp(until));
        self.waits_on = !is_new;
        self.close(Outcome::Held, None);
    }

    /// Says what has come of the call so far. `error` holds no value of the call's.
    pub fn close(&mut self, outcome: Outcome, error: Option<&str>) {
        self.outcome = outcome;
        self.facts.error = error.map(str::to_owned);
        self.facts.duration_ms = self.began.elapsed().as_millis() as u64;
        self.is_saved = false;
    }

    /// Commits `transaction` with this record in it, so that neither is on disk without the other.
    pub async fn commit_with(&mut self, mut transaction: Transaction<'_>) -> store::Result<()> {
        if self.is_due() {
            row::save_one(&mut transaction, self.columns(None));
        }
        transaction.commit().await?;
        self.is_saved = true;
        Ok(())
    }

    /// The row that the store still lacks, unless this is one refusal too many, which is only counted.
    pub(super) fn unsaved(&self) -> Option<String> {
        self.is_due().then(|| self.row(None))
    }

    fn is_due(&self) -> bool {
        let is_counted = || self.is_refusal() && self.refusals.counts(&self.caller.key, || self.for_many());
        !self.is_saved && !is_counted()
    }

    /// Whether a client in a loop can have any number of such calls at no cost.
    fn is_refusal(&self) -> bool {
        let is_rejected = !self.writes && self.facts.status == Some(401);
        self.outcome == Outcome::Refused || self.outcome == Outcome::Held && self.waits_on || is_rejected
    }

    /// The record that stands for this refusal and those after it.
    fn for_many(&self) -> Entry {
        let mut entry = Entry::begin(self.settings, &Arc::default(), &self.caller);
        entry.facts = Facts { error: Some(reason::COUNTED.into()), ..Facts::default() };
        entry
    }

    /// Makes it the record of refusals that belong to nobody in particular.
    pub(super) fn for_anyone(mut self) -> Entry {
        let caller = Arc::make_mut(&mut self.caller);
        (caller.key, caller.name) = (String::new(), "other callers".into());
        self
    }

    pub(super) fn row(&self, calls: Option<u64>) -> String {
        to_json(&self.columns(calls))
    }

    fn columns(&self, calls: Option<u64>) -> row::Row<'_> {
        row::Row(
            &self.id,
            &self.caller.key,
            store::plain(&self.caller.name),
            &self.operation,
            self.writes.into(),
            self.outcome.name(),
            store::after(self.settings.retention()),
            to_json(&self.facts),
            self.payloads.as_ref().map(to_json),
            calls.map(|calls| calls as i64),
        )
    }

    fn look_up(&mut self, asked_for: &str) -> Option<&'static Operation> {
        let operation = self.caller.catalogue.offered_or_not(asked_for);
        match operation {
            Some(operation) => self.name(operation),
            None => self.operation = store::plain(&excerpt(&self.kept(asked_for))).into(),
        }
        operation
    }

    fn name(&mut self, operation: &'static Operation) {
        self.operation = operation.id.into();
        self.writes = operation.writes();
    }

    fn note_reply(&mut self, reply: &Reply) {
        self.facts.status = Some(reply.status);
        let (size, text) = match &reply.content {
            Content::Text(text) => (text.len() as u64, Some(text)),
            Content::File { size_bytes, .. } => (*size_bytes, None),
        };
        self.facts.response_bytes = size;
        let output = text.filter(|_| self.payloads.is_some()).map(|text| self.kept(text));
        if let Some(payloads) = &mut self.payloads {
            payloads.output = output;
        }
    }

    fn kept(&self, payload: &str) -> String {
        let mut payload = payload.to_owned();
        self.caller.credential.scrub(&mut payload);
        start_of(&payload, PAYLOAD_LENGTH).into_owned()
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is a string")
}
