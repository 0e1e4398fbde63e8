//! The record of every call: who made it, what came of it, and only on request what it held.

mod entry;
mod log;
mod query;
pub(crate) mod reason;
mod refusals;
mod row;
#[cfg(feature = "host")]
pub(crate) mod totals;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use entry::Entry;
pub(crate) use log::{Log, Settings};
#[cfg(feature = "host")]
pub use query::find;
pub use query::{Filter, Text, list};
pub(super) use row::note_decision;

/// One call on record.
#[derive(Debug, Clone, Serialize)]
pub struct Record {
    /// Unique, and in the order in which calls began.
    pub id: String,
    /// When it began, in RFC 3339.
    pub time: String,
    /// The name of the caller's credential.
    pub credential: String,
    /// The operation's id, or the start of what was asked for if there is none such.
    pub operation: String,
    /// Whether the operation writes.
    pub writes: bool,
    /// What came of it.
    pub outcome: Outcome,
    /// Whether the outcome is [`Outcome::Replayed`].
    pub replayed: bool,
    /// Whether the outcome is [`Outcome::Held`].
    pub held: bool,
    /// What became of a held call, unless it still waits.
    pub decision: Option<Decided>,
    /// How many calls it stands for. It is more than one only for refusals that were counted.
    pub count: i64,
    /// Its status, duration, sizes and error.
    #[serde(flatten)]
    pub facts: Facts,
    /// Its input and output, if they were kept and are asked for.
    #[serde(flatten)]
    pub payloads: Option<Payloads>,
}

/// What came of a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// The API did as it was asked.
    Ok,
    /// The API answered with an error, or could not be reached.
    Error,
    /// This server refused the call, and sent nothing.
    Refused,
    /// The call repeated a write, and got that one's response.
    Replayed,
    /// The call waits for approval.
    Held,
    /// A write that is on its way, or that never got an answer.
    Unknown,
}

impl Outcome {
    /// Every outcome.
    pub const ALL: [Self; 6] = [Self::Ok, Self::Error, Self::Refused, Self::Replayed, Self::Held, Self::Unknown];

    /// Its name in the store, in JSON and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Error => "error",
            Self::Refused => "refused",
            Self::Replayed => "replayed",
            Self::Held => "held",
            Self::Unknown => "unknown",
        }
    }

    /// The outcome of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|outcome| outcome.name() == name)
    }
}

/// How the wait of a held call ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Decided {
    /// Its sending has a record of its own.
    Approved,
    /// A person said no.
    Denied,
    /// Its assistant's access ended.
    Cancelled,
    /// Nobody decided in time.
    Expired,
}

impl Decided {
    /// Its name in the store, in JSON and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Approved => "approved",
            Self::Denied => "denied",
            Self::Cancelled => "cancelled",
            Self::Expired => "expired",
        }
    }

    fn named(name: &str) -> Option<Self> {
        [Self::Approved, Self::Denied, Self::Cancelled].into_iter().find(|decided| decided.name() == name)
    }
}

/// What is kept of every call.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// The API's HTTP status.
    pub status: Option<u16>,
    /// From the call to its answer.
    pub duration_ms: u64,
    /// The size of the request's body.
    pub request_bytes: u64,
    /// The size of the response's body.
    pub response_bytes: u64,
    /// What went wrong, without any value of the call or of its response.
    pub error: Option<String>,
    /// Whether a write that the API answered with an error may have taken effect all the same.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_in_doubt: bool,
    /// The approval that held the call or let it go.
    pub approval_id: Option<String>,
    /// The run of the script that made the call.
    pub script: Option<String>,
    /// The name of the assistant that made the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assistant: Option<String>,
    /// The id of that assistant's grant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub connection: Option<String>,
    /// When a held call lapses, in RFC 3339.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_until: Option<String>,
}

/// What is kept of a call only with `--log-payloads`.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Payloads {
    /// `params` and `body`, with sensitive fields masked.
    pub input: Value,
    /// The response's body, with sensitive fields cut.
    pub output: Option<String>,
}
