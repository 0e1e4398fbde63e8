//! The stored write that a call repeats.

use super::{DAY, WINDOW};
use crate::guard::Write;
use crate::store::{self, Asked, Damaged, FromRow, Row, Transaction, query_as};
use crate::upstream::Reply;

/// A row of `writes`.
pub(super) struct Earlier {
    pub slot: String,
    pub fingerprint: String,
    pub attempt: String,
    pub header: String,
    pub state: State,
    pub seen: i64,
    pub sent_at: i64,
    /// When it was claimed, if it is a setter and the store knows of no read since.
    pub no_read_since: Option<i64>,
    /// The API's last reply to it, if there was one.
    pub response: Option<Reply>,
    /// The size of that reply's text, if it has only the start.
    pub whole_size: Option<i64>,
}

/// How far a write has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    /// Its owner waits for the API.
    Sending,
    /// The API did it.
    Answered,
    /// The API did it, and the answer did not reach its caller.
    Lost,
    /// The API did it after an approval, and its caller has not been told.
    Unread,
    /// The API refused it after an approval, and its caller has not been told.
    Refused,
    /// The API's answer does not say what it did, or there was none.
    Unknown,
    /// It was being sent, and its owner has died. The store has it as `Sending`, with its lease over.
    Abandoned,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sending | Self::Abandoned => "sending",
            Self::Answered => "answered",
            Self::Lost => "lost",
            Self::Unread => "unread",
            Self::Refused => "refused",
            Self::Unknown => "unknown",
        }
    }

    pub fn read(name: &str, lease_ends_at: i64) -> Self {
        let states = [Self::Sending, Self::Answered, Self::Lost, Self::Unread, Self::Refused];
        match states.into_iter().find(|state| state.name() == name) {
            Some(Self::Sending) if lease_ends_at <= store::now() => Self::Abandoned,
            state => state.unwrap_or(Self::Unknown),
        }
    }
}

impl FromRow for Earlier {
    fn from_row(row: &Row<'_>) -> Result<Self, Damaged> {
        Ok(Earlier {
            slot: row.get("slot")?,
            fingerprint: row.get("fingerprint")?,
            attempt: row.get("attempt")?,
            header: row.get("header")?,
            state: State::read(row.get("state")?, row.get("lease_ends_at")?),
            seen: row.get("seen")?,
            sent_at: row.get("sent_at")?,
            no_read_since: row.get("no_read_since")?,
            response: row.json("response")?,
            whole_size: row.get("whole_size")?,
        })
    }
}

impl Earlier {
    /// Asks what is under the write's key. A call without one repeats the latest identical call.
    pub fn ask(transaction: &mut Transaction<'_>, write: &Write<'_>) -> Asked<Self> {
        let now = store::now();
        let select = query_as(
            "SELECT slot, fingerprint, attempt, header, state, seen, sent_at, lease_ends_at, no_read_since, response, whole_size
             FROM writes WHERE caller = $1
             AND slot = COALESCE(
                 (SELECT slot FROM writes WHERE caller = $1 AND slot = $6),
                 (SELECT slot FROM writes WHERE caller = $1 AND fingerprint = $3 ORDER BY sent_at DESC, seen DESC LIMIT 1),
                 $2)
             AND expires_at > $4 AND (slot IN ($2, $3) OR state <> 'answered' OR expires_at > $5)",
        );
        let select = select.bind(&write.caller.key).bind(&write.slot).bind(write.repeats());
        // A keyed answer expires a day after it was given, so this asks whether that was within the window.
        transaction.ask(select.bind(now).bind(store::after(DAY - WINDOW)).bind(write.key_slot()))
    }

    /// The same write, where it has since succeeded under another key.
    pub async fn redone(&self, transaction: &mut Transaction<'_>, caller: &str) -> store::Result<Option<Self>> {
        let select = query_as(
            "SELECT slot, fingerprint, attempt, header, state, seen, sent_at, lease_ends_at, no_read_since, response, whole_size
             FROM writes WHERE caller = $1 AND fingerprint = $2 AND sent_at > $3 AND expires_at > $4
             AND state IN ('answered', 'lost', 'unread') ORDER BY sent_at LIMIT 1",
        );
        transaction.one(select.bind(caller).bind(&self.fingerprint).bind(self.sent_at).bind(store::now())).await
    }
}
