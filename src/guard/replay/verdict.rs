//! The rules for a call that repeats an earlier write, and the words that explain each answer.

use serde_json::json;

use super::Write;
use super::changes::Change;
use super::earlier::{Earlier, State};
use crate::call::Answer;
use crate::store::timestamp;
use crate::upstream::{Content, Reply};

/// What to do with a repeat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    /// It is a write of its own.
    New,
    /// Send the earlier write again, under the same header.
    Resend,
    /// The earlier write is on its way.
    Wait,
    /// Answer with the earlier response.
    Replay,
    /// The earlier write may have happened, and sending it again could do it twice.
    Unknown,
    /// The earlier write happened, and may have been undone since.
    Doubtful,
    /// Its key belongs to a different call.
    KeyTaken,
}

/// `since` is what other writes did between the earlier write and this call. `waited` says that the
/// call arrived while that very attempt was on its way, so that it shares its outcome.
pub(super) fn judge(write: &Write, earlier: &Earlier, since: Change, waited: bool) -> Verdict {
    match earlier.state {
        _ if earlier.fingerprint != write.fingerprint => Verdict::KeyTaken,
        State::Sending => Verdict::Wait,
        State::Refused => Verdict::Replay,
        // The first repeat of an approved call asks for its outcome, and is no new wish.
        State::Unread if since != Change::Nothing && write.sets_state() => Verdict::Doubtful,
        _ if since != Change::Nothing && write.sets_state() => Verdict::New,
        State::Answered | State::Unread if since == Change::Other => Verdict::Doubtful,
        State::Answered | State::Unread => Verdict::Replay,
        State::Unknown if waited => Verdict::Unknown,
        _ if since != Change::Other && write.can_be_resent() => Verdict::Resend,
        State::Unknown | State::Abandoned => Verdict::Unknown,
    }
}

const WRITE_AGAIN: &str = "call with a new `idempotency_key`";

/// The most characters of the first response that an error repeats.
const QUOTE_LENGTH: usize = 20_000;

/// The earlier reply, marked as such.
pub(super) fn replay(mut reply: Reply, earlier: &Earlier, write: &Write) -> Reply {
    let note = format!(
        "This is the response to the same call, made earlier. Nothing was sent now. To write again, {WRITE_AGAIN}."
    );
    let replay = json!({"first_sent_at": timestamp(earlier.sent_at), "note": note});
    reply.notice.insert("replay".into(), replay);
    if earlier.state == State::Unknown {
        reply.notice.insert("outcome".into(), unknown_outcome(write).into());
    }
    reply
}

pub(super) fn unanswered(earlier: &Earlier, write: &Write) -> Answer {
    let time = timestamp(earlier.sent_at);
    Answer::error(format!(
        "Nothing was sent now. The same call was sent at {time}, and no answer to it was recorded. {}",
        unknown_outcome(write)
    ))
}

pub(super) fn unknown_outcome(write: &Write) -> String {
    let remedy = match write.can_be_resent() {
        true => "Repeating the call cannot make it happen twice. Or check with a read,",
        false => "Repeating the call will not send it again. Check with a read,",
    };
    format!(
        "The outcome is unknown: the write may or may not have happened. {remedy} and if it did not happen, {WRITE_AGAIN}."
    )
}

pub(super) fn doubtful(first: &Reply, earlier: &Earlier) -> Answer {
    let body = match &first.content {
        Content::Text(text) => crate::text::start_of(text, QUOTE_LENGTH),
        Content::File { .. } => "(a file)".into(),
    };
    Answer::error(format!(
        "Nothing was sent. The same call was sent at {}, but other writes since then may have undone it, so this could be a retry or a new wish. \
         To write again, {WRITE_AGAIN}. The first call answered {}: {body}",
        timestamp(earlier.sent_at),
        first.status,
    ))
}

pub(crate) fn key_taken() -> Answer {
    Answer::error(
        "Nothing was sent. This `idempotency_key` was already used for a different call. Give each write a key of its own.",
    )
}
