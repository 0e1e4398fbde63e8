//! What identifies a write, and what it does when it is sent twice.

use super::fingerprint::{self, Fingerprint};
use crate::digest::sha256;
use crate::request::{Call, Request};
use crate::store::{self, Transaction, query};
use crate::table::Operation;
use crate::upstream::Caller;

/// A call that writes, and has passed every check.
pub(crate) struct Write<'a> {
    pub caller: &'a Caller,
    pub operation: &'static Operation,
    pub call: &'a Call,
    pub request: &'a Request,
    /// The same for identical calls, whatever their keys.
    pub fingerprint: String,
    /// Where the store keeps it: under its key if it has one, else under its fingerprint.
    pub slot: String,
    /// Tells this call from its duplicates.
    pub attempt: String,
    earlier_fingerprint: Option<String>,
}

/// What a write does when it is sent twice.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A DELETE, or a PUT that does not create: the second changes nothing.
    Idempotent,
    /// A PATCH other than JSON Patch. It mostly sets a state too, but may add to a count.
    Patch,
    /// A POST that may only read, so that its answer goes stale.
    Query,
    /// It happens twice.
    Other,
}

impl Kind {
    /// Whether it says what a state should be.
    pub fn is_setter(self) -> bool {
        matches!(self, Kind::Idempotent | Kind::Patch)
    }
}

impl<'a> Write<'a> {
    pub fn new(caller: &'a Caller, operation: &'static Operation, call: &'a Call, request: &'a Request) -> Self {
        let Fingerprint { by_value: fingerprint, as_spelt: earlier_fingerprint } =
            fingerprint::of(operation.id, &call.params, call.body.as_ref());
        let slot = call.idempotency_key.as_ref().map_or_else(|| fingerprint.clone(), |key| sha256([key]));
        Write { caller, operation, call, request, fingerprint, slot, attempt: store::random_id(), earlier_fingerprint }
    }

    /// The slot of its key, if it has one.
    pub(super) fn key_slot(&self) -> Option<&str> {
        self.call.idempotency_key.as_ref().map(|_| self.slot.as_str())
    }

    /// The fingerprint under which it repeats calls whatever their keys. With a key that its caller
    /// gave, it repeats no other.
    pub(super) fn repeats(&self) -> Option<&str> {
        let may_repeat = self.call.script.as_ref().is_some_and(|script| script.may_repeat);
        (may_repeat || self.key_slot().is_none()).then_some(&self.fingerprint)
    }

    pub(super) fn kind(&self) -> Kind {
        match self.operation.method {
            "DELETE" => Kind::Idempotent,
            "PUT" if !self.operation.creates => Kind::Idempotent,
            "PATCH" if !self.is_json_patch() => Kind::Patch,
            _ if self.operation.may_only_read => Kind::Query,
            _ => Kind::Other,
        }
    }

    /// A JSON Patch lists steps, such as adding to a list. Some documents call it plain JSON.
    fn is_json_patch(&self) -> bool {
        let has_steps = (self.call.body.as_ref()).is_some_and(|body| body[0]["op"].is_string());
        has_steps
            || self.request.body.as_ref().is_some_and(|body| body.content_type.to_lowercase().contains("json-patch"))
    }

    /// Finishes the upgrade of this call's rows from formats 1 and 2, which have only a hash of how
    /// its numbers were spelt.
    pub(super) fn adopt_earlier_rows(&self, transaction: &mut Transaction<'_>) {
        const UPDATES: [&str; 2] = [
            "UPDATE writes SET fingerprint = $3 WHERE caller = $1 AND fingerprint = $2",
            "UPDATE approvals SET fingerprint = $3 WHERE caller = $1 AND fingerprint = $2",
        ];
        if let Some(earlier) = &self.earlier_fingerprint {
            for update in UPDATES {
                transaction.add(query(update).bind(&self.caller.key).bind(earlier).bind(&self.fingerprint));
            }
        }
    }
}
