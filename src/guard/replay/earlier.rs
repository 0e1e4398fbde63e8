//! The stored write that a call repeats.

use std::time::Duration;

use sqlx::any::AnyRow;
use sqlx::{FromRow, Row};

use super::{WINDOW, Write};
use crate::store::{self, Asked, Store, Transaction, query, query_as};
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
    /// The API's last reply to it, if there was one.
    pub response: Option<Reply>,
}

/// How far a write has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    /// Its owner waits for the API.
    Sending,
    /// The API did it.
    Answered,
    /// The API did it after an approval, and its caller has not been told.
    Unread,
    /// The API refused it after an approval, and its caller has not been told.
    Refused,
    /// The API answered with a 5xx, or not at all.
    Unknown,
    /// It was being sent, and its owner has died. The store has it as `Sending`, with its lease over.
    Abandoned,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sending | Self::Abandoned => "sending",
            Self::Answered => "answered",
            Self::Unread => "unread",
            Self::Refused => "refused",
            Self::Unknown => "unknown",
        }
    }

    fn read(name: &str, lease_ends_at: i64) -> Self {
        let states = [Self::Sending, Self::Answered, Self::Unread, Self::Refused];
        match states.into_iter().find(|state| state.name() == name) {
            Some(Self::Sending) if lease_ends_at <= store::now() => Self::Abandoned,
            state => state.unwrap_or(Self::Unknown),
        }
    }
}

impl FromRow<'_, AnyRow> for Earlier {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        Ok(Earlier {
            slot: row.try_get("slot")?,
            fingerprint: row.try_get("fingerprint")?,
            attempt: row.try_get("attempt")?,
            header: row.try_get("header")?,
            state: State::read(row.try_get("state")?, row.try_get("lease_ends_at")?),
            seen: row.try_get("seen")?,
            sent_at: row.try_get("sent_at")?,
            response: store::json_column(row, "response")?,
        })
    }
}

impl Earlier {
    /// Asks what is in the write's own slot. Failing that, a call without a key repeats the latest
    /// identical call that had one.
    pub fn ask(transaction: &mut Transaction<'_>, write: &Write<'_>) -> Asked<Self> {
        let now = store::now();
        let select = query_as(
            "SELECT slot, fingerprint, attempt, header, state, seen, sent_at, lease_ends_at, response FROM writes
             WHERE caller = $1
               AND slot = COALESCE(
                   (SELECT slot FROM writes WHERE caller = $1 AND slot = $2 AND expires_at > $4),
                   (SELECT slot FROM writes WHERE caller = $1 AND fingerprint = $3 ORDER BY sent_at DESC LIMIT 1))
               AND expires_at > $4 AND (slot = $2 OR state <> 'answered' OR sent_at > $5)",
        );
        let select = select.bind(&write.caller.key).bind(&write.slot).bind(write.repeats());
        let window_began = now - WINDOW.as_millis() as i64;
        transaction.ask(select.bind(now).bind(window_began))
    }

    /// Notes that the caller now knows the outcome, so that it is kept no longer than any other.
    pub fn mark_read(&self, transaction: &mut Transaction<'_>, write: &Write<'_>) {
        let expires_at = match self.state {
            State::Unread => store::after(super::claim::lifetime(&self.slot, write)),
            State::Refused => 0,
            _ => return,
        };
        let update = query("UPDATE writes SET state = 'answered', expires_at = $3 WHERE caller = $1 AND slot = $2");
        transaction.add(update.bind(&write.caller.key).bind(&self.slot).bind(expires_at));
    }

    /// Returns once its attempt has been settled or abandoned.
    pub async fn wait(&self, store: &Store, write: &Write<'_>) -> store::Result<()> {
        let mut pause = Duration::from_millis(2);
        loop {
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(Duration::from_millis(200));
            let select = query_as::<_, (i64,)>(
                "SELECT lease_ends_at FROM writes WHERE caller = $1 AND slot = $2 AND attempt = $3 AND state = 'sending'",
            );
            let lease = store.one(select.bind(&write.caller.key).bind(&self.slot).bind(&self.attempt)).await?;
            if lease.is_none_or(|(ends_at,)| ends_at <= store::now()) {
                return Ok(());
            }
        }
    }
}
