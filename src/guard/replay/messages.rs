//! The words that explain each answer to a repeat.

use serde_json::json;

use super::earlier::{Earlier, State};
use crate::guard::write::Kind;
use crate::guard::{Stop, Write};
use crate::store::timestamp;
use crate::upstream::{Content, Reply};

const WRITE_AGAIN: &str = "call with a new `idempotency_key`";

/// The most characters of the first response that an error repeats.
const QUOTE_LENGTH: usize = 8_000;

/// The earlier reply, marked as such.
pub(super) fn replay(mut reply: Reply, earlier: &Earlier) -> Reply {
    let note = format!(
        "This is the response to the same call, made earlier. Nothing was sent now. To write again, {WRITE_AGAIN}."
    );
    reply.notice.insert("replay".into(), json!({"first_sent_at": timestamp(earlier.sent_at), "note": note}));
    if earlier.state == State::Unknown {
        reply.notice.insert("outcome".into(), unknown_outcome("").into());
    }
    reply
}

/// For the repeat of a write that got no answer.
pub(super) fn unanswered(earlier: &Earlier) -> Stop {
    let time = timestamp(earlier.sent_at);
    Stop::Unknown(format!(
        "Nothing was sent now. The same call was sent at {time}, and no answer to it was recorded. {}",
        unknown_outcome("")
    ))
}

/// For a repeat whose earlier response cannot be loaded now.
pub(super) fn no_room() -> Stop {
    let reason = "The same call was sent before. Its answer is long, and too many of those are under way";
    Stop::Refused(format!("Nothing was sent now. {reason}. Try again in a moment, with the call unchanged."))
}

/// For a write whose outcome has just turned out to be unknown.
pub(super) fn doubt(write: &Write) -> String {
    unknown_outcome(match write.kind() {
        Kind::Idempotent => " It is safe to repeat the call.",
        _ if write.operation.honours_idempotency_key => " It is safe to repeat the call, before any other write.",
        _ => " Repeating the call will not send it again.",
    })
}

fn unknown_outcome(about_repeats: &str) -> String {
    format!(
        "The outcome is unknown: the write may or may not have happened.{about_repeats} \
         Check with a read, and if it did not happen, {WRITE_AGAIN}."
    )
}

pub(super) fn stale(first: &Reply, earlier: &Earlier, write: &Write) -> Stop {
    let body = match &first.content {
        Content::Text(text) => crate::text::start_of(text, QUOTE_LENGTH),
        Content::File { .. } => "(a file)".into(),
    };
    let (reason, action) = match write.kind() {
        Kind::Query => ("This operation may write, so a repeat is not sent", "send it"),
        _ => ("Other writes since then may have undone it", "write"),
    };
    Stop::Refused(format!(
        "Nothing was sent. The same call was sent at {}. {reason}. To {action} again, {WRITE_AGAIN}. \
         The first call answered {}: {body}",
        timestamp(earlier.sent_at),
        first.status,
    ))
}
