//! Who is calling.

use std::sync::Arc;

use reqwest::header::HeaderName;

use crate::catalogue::Catalogue;
use crate::upstream::Credential;

/// Someone who calls the API, with a credential and a catalogue of their own.
#[derive(Clone)]
pub(crate) struct Caller {
    /// A hash of the API's address and who is calling. Replays, cursors, approvals and rate limits
    /// belong to it.
    pub key: String,
    /// The credential's name in logs. Never a secret.
    pub name: String,
    pub credential: Credential,
    pub catalogue: Arc<Catalogue>,
    pub assistant: Assistant,
}

/// Which of a person's assistants is calling. Only OAuth tells them apart.
#[derive(Clone, Default)]
pub(crate) struct Assistant {
    /// The id of its grant.
    pub connection: Option<String>,
    pub name: Option<String>,
    /// Whether its person's role does not decide held calls, so that its client is not asked either.
    pub must_not_ask: bool,
}

impl Caller {
    /// The same caller, whose requests carry on the W3C trace context that `field` finds.
    pub fn traced<'a>(self: &Arc<Self>, field: impl Fn(&str) -> Option<&'a str>) -> Arc<Caller> {
        if !field("traceparent").is_some_and(is_trace_parent) {
            return self.clone();
        }
        let header = |name| Some((HeaderName::from_static(name), field(name)?.try_into().ok()?));
        let mut caller = Caller::clone(self);
        caller.credential.trace = ["traceparent", "tracestate"].into_iter().filter_map(header).collect();
        Arc::new(caller)
    }
}

/// A version, a trace's id, a parent's id and flags, each in lower-case hex.
fn is_trace_parent(text: &str) -> bool {
    text.split('-').map(str::len).eq([2, 32, 16, 2])
        && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'-'))
}
