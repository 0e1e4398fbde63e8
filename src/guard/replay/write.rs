//! What identifies a write, and what may be done with it twice.

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use super::changes::Change;
use crate::digest::sha256;
use crate::request::Call;
use crate::request::Request;
use crate::store;
use crate::table::{Effect, Operation};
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
}

impl<'a> Write<'a> {
    pub fn new(caller: &'a Caller, operation: &'static Operation, call: &'a Call, request: &'a Request) -> Self {
        let arguments = (Sorted(&call.params), call.body.as_ref().map(Sorted));
        let arguments = serde_json::to_vec(&arguments).expect("every key is a string");
        let fingerprint = sha256([operation.id.as_bytes(), &arguments]);
        let key = call.idempotency_key.as_ref();
        let slot = key.map_or_else(|| fingerprint.clone(), |key| sha256([key]));
        Write { caller, operation, call, request, fingerprint, slot, attempt: store::random_id() }
    }

    pub fn has_key(&self) -> bool {
        self.call.idempotency_key.is_some()
    }

    /// The fingerprint under which it also repeats calls that had a key. With a key of its own it
    /// repeats no other.
    pub fn repeats(&self) -> Option<&str> {
        (!self.has_key()).then_some(&self.fingerprint)
    }

    /// Whether it says what a state should be, so that sending it again does what the caller wants.
    pub(super) fn sets_state(&self) -> bool {
        match self.operation.method {
            "PUT" | "DELETE" => true,
            // A JSON Patch lists steps, such as adding to a list. Some documents call it plain JSON.
            "PATCH" => {
                let content_type = self.request.body.as_ref().map(|body| body.content_type.to_lowercase());
                let has_steps = (self.call.body.as_ref()).is_some_and(|body| body[0]["op"].is_string());
                !has_steps && !content_type.is_some_and(|media| media.contains("json-patch"))
            }
            _ => false,
        }
    }

    pub(super) fn ends_something(&self) -> bool {
        self.operation.method == "DELETE" || self.operation.effect == Effect::Destroy
    }

    /// What it is taken to have done for as long as no answer says. `POST /issues` leaves earlier
    /// writes standing, and `POST /issues/{id}/reopen` may not.
    pub(super) fn presumed_change(&self) -> Change {
        let path = self.operation.path.trim_end_matches('/').trim_end_matches(".json");
        let is_plural = path.ends_with('s') && !path.ends_with("ss") && !path.ends_with("us");
        match self.operation.method == "POST" && is_plural && !self.ends_something() {
            true => Change::Creation,
            false => Change::Other,
        }
    }

    /// Whether sending it again is harmless when the first attempt may have arrived.
    pub(super) fn can_be_resent(&self) -> bool {
        matches!(self.operation.method, "PUT" | "DELETE") || self.operation.honours_idempotency_key
    }
}

/// Writes JSON with the keys of each object in order, without the copy that sorting it would need.
struct Sorted<'a, T>(&'a T);

impl Serialize for Sorted<'_, Value> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Object(members) => Sorted(members).serialize(serializer),
            Value::Array(items) => serializer.collect_seq(items.iter().map(Sorted)),
            scalar => scalar.serialize(serializer),
        }
    }
}

impl Serialize for Sorted<'_, Map<String, Value>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut members = Vec::from_iter(self.0.iter().map(|(key, value)| (key, Sorted(value))));
        members.sort_unstable_by_key(|(key, _)| *key);
        serializer.collect_map(members)
    }
}
