//! JSON-RPC batches, which revision 2025-03-26 has and later ones do not. Each message is handled as if it came alone.

use rmcp::model::{ErrorData, ProtocolVersion};

use crate::json;

const MOST_MESSAGES: usize = 100;

pub(crate) fn is_in_revision(revision: &str) -> bool {
    revision <= ProtocolVersion::V_2025_03_26.as_str()
}

/// The messages of a batch. Anything else has none, and is judged as one message.
pub(crate) fn messages(text: &[u8]) -> Result<Vec<&[u8]>, ErrorData> {
    let mut messages = Vec::new();
    if text.trim_ascii_start().starts_with(b"[")
        && let Ok(text) = str::from_utf8(text)
        && let [Some(list)] = Vec::from_iter(json::values(text).take(2))[..]
    {
        json::each_entry(list, |entry| messages.push(entry.value.as_bytes()));
    }
    match messages.len() {
        ..=MOST_MESSAGES => Ok(messages),
        _ => Err(ErrorData::invalid_request(format!("A batch may have {MOST_MESSAGES} messages at most"), None)),
    }
}

/// The responses as one list. A batch of notifications has none, and gets no answer.
pub(crate) fn join(responses: &[Vec<u8>]) -> Option<Vec<u8>> {
    (!responses.is_empty()).then(|| [b"[", &responses.join(&b',')[..], b"]"].concat())
}
