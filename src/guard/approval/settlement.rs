//! What the outcome of a write means for its approval, or for the counts that let it go without one.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::quota;
use crate::guard::Write;
use crate::guard::activity::Entry;
use crate::guard::replay::Fate;
use crate::store::{self, Transaction, query};
use crate::text::start_of;
use crate::upstream::{Content, Failure, Reply};

/// The most characters of the API's error that a hold keeps.
const ANSWER_LENGTH: usize = 600;

/// What came of the latest attempt to send an approved call.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Delivery {
    pub outcome: Option<Progress>,
    /// The API's HTTP status.
    pub status: Option<u16>,
    /// Why there is none.
    pub error: Option<String>,
    /// The id of the attempt in the activity log.
    pub call_id: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Progress {
    /// The API has not answered yet.
    Sending,
    /// The API did it.
    Ok,
    /// The API said no.
    Error,
    /// It may have happened.
    Unknown,
    /// It never left, so it is tried again.
    Unsent,
}

impl Delivery {
    pub(super) fn begun(entry: &Entry) -> Self {
        Delivery { outcome: Some(Progress::Sending), call_id: Some(entry.id().into()), ..Delivery::default() }
    }
}

pub(crate) enum Settlement {
    /// The call with this approval was tried. With it is the start of the API's error.
    Tried(String, Delivery, Option<String>),
    /// This attempt did nothing, so it is taken off every count.
    Refund(String),
    Nothing,
}

impl Settlement {
    pub fn of(approval: Option<String>, write: &Write<'_>, entry: &Entry, result: &Result<Reply, Failure>) -> Self {
        let progress = match Fate::of(result) {
            Fate::Done => Progress::Ok,
            Fate::Refused => Progress::Error,
            Fate::Unknown => Progress::Unknown,
            Fate::NotSent => Progress::Unsent,
        };
        let Some(id) = approval else {
            let did_nothing = matches!(progress, Progress::Error | Progress::Unsent);
            return if did_nothing { Self::Refund(write.attempt.clone()) } else { Self::Nothing };
        };
        let delivery = Delivery {
            outcome: Some(progress),
            status: result.as_ref().ok().map(|reply| reply.status),
            error: result.as_ref().err().map(|failure| failure.message.clone()),
            ..Delivery::begun(entry)
        };
        let answer = match result {
            Ok(Reply { failed: true, content: Content::Text(text), .. }) if !text.is_empty() => {
                Some(store::plain(&start_of(text, ANSWER_LENGTH)))
            }
            _ => None,
        };
        Self::Tried(id, delivery, answer)
    }

    /// It is harmless to record it twice.
    pub fn record(&self, transaction: &mut Transaction<'_>) {
        match self {
            Self::Tried(id, delivery, _) if delivery.outcome == Some(Progress::Unsent) => {
                let update = query("UPDATE approvals SET state = 'approved', delivery = $2 WHERE id = $1");
                transaction.add(update.bind(id).bind(json!(delivery).to_string()));
            }
            Self::Tried(id, delivery, answer) => {
                // An error may quote the sensitive values of its request.
                let update = query(format!(
                    "UPDATE approvals SET {}, delivery = $2, answer = CASE WHEN masked IS NULL THEN $3 END WHERE id = $1",
                    quota::closing("$4")
                ));
                let update = update.bind(id).bind(json!(delivery).to_string()).bind(answer);
                transaction.add(update.bind(store::after(quota::AFTERWARDS)));
            }
            Self::Refund(attempt) => transaction.add(query("DELETE FROM tallies WHERE attempt = $1").bind(attempt)),
            Self::Nothing => {}
        }
    }
}
