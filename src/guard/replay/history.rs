//! What a call gets, given the caller's earlier writes.

use std::sync::Arc;
use std::time::Duration;

use super::changes::{self, Since};
use super::claim::Row;
use super::earlier::{Earlier, State};
use super::verdict::{self, Facts, Verdict};
use super::{Claim, Reads, Recorded, WINDOW, messages, response, settle, succession};
use crate::guard::activity::{Entry, Outcome};
use crate::guard::write::Kind;
use crate::guard::{Stop, Write, secrets};
use crate::store::{self, Asked, Store, Transaction, query_as};
use crate::upstream::{Budget, Reply};

/// A write's questions to the store. They are asked at once, so that they share a round trip.
pub(crate) struct History<'a> {
    write: &'a Write<'a>,
    latest_read: Option<i64>,
    latest_turn: Asked<(i64,)>,
    earlier: Asked<Earlier>,
}

/// What replay makes of a call.
pub(crate) enum Repeat {
    /// It is a write of its own.
    New,
    /// It sends an earlier write again.
    Resend {
        slot: String,
        header: String,
    },
    Wait(Duplicate),
    /// With the success that its caller now hears of for the first time, if it is that.
    Replay(Box<Reply>, Option<Recorded>),
    Stop(Stop),
}

/// An earlier write that was in flight when the call arrived.
pub(crate) struct Duplicate {
    slot: String,
    attempt: String,
    /// What the caller had done by then. Anything later came after this call, so it does not count.
    since: Since,
}

impl<'a> History<'a> {
    pub fn ask(transaction: &mut Transaction<'_>, write: &'a Write<'a>, reads: &Reads) -> Self {
        succession::enrol(transaction, write.caller);
        History {
            write,
            latest_read: reads.latest(&write.caller.key),
            latest_turn: changes::ask_latest(transaction, write),
            earlier: Earlier::ask(transaction, write),
        }
    }

    /// `awaited` is what the call last waited for.
    pub async fn judge(
        &self,
        transaction: &mut Transaction<'_>,
        memory: &Arc<Budget>,
        entry: &mut Entry,
        awaited: Option<Duplicate>,
    ) -> store::Result<Repeat> {
        let write = self.write;
        let Some(mut earlier) = transaction.answer(&self.earlier).await? else {
            let refusal = succession::refusal(transaction, write).await?;
            let refusal = refusal.inspect(|_| entry.close(Outcome::Refused, Some("an earlier credential made it")));
            return Ok(refusal.map_or(Repeat::New, Repeat::Stop));
        };
        let mut refuse = |reason, stop| {
            entry.close(Outcome::Refused, Some(reason));
            Ok(Repeat::Stop(stop))
        };
        if earlier.fingerprint != write.fingerprint {
            return refuse("its key belongs to another call", Stop::key_taken());
        }
        let awaited = awaited.filter(|awaited| awaited.attempt == earlier.attempt);
        let since = match &awaited {
            Some(awaited) => awaited.since,
            None => self.since(transaction, &earlier).await?,
        };
        let has_key = write.key_slot() == Some(&earlier.slot);
        let is_resumed = has_key && write.call.script.is_some();
        // A script cannot choose a new key for its write, so its caller makes the write and it goes on.
        if is_resumed
            && matches!(earlier.state, State::Unknown | State::Abandoned)
            && let Some(redone) = earlier.redone(transaction, &write.caller.key).await?
        {
            earlier = redone;
        }
        let verdict = verdict::judge(Facts {
            // A resumed script sends nothing twice, however harmless that looks.
            kind: if is_resumed { Kind::Other } else { write.kind() },
            honours_header: write.operation.honours_idempotency_key,
            has_key,
            state: earlier.state,
            is_recent: store::now() - earlier.sent_at < WINDOW.as_millis() as i64,
            since,
            waited: awaited.is_some(),
        });
        let first = match (verdict, earlier.response.take()) {
            (Verdict::New, _) => return Ok(Repeat::New),
            (Verdict::Resend, _) => return Ok(Repeat::Resend { slot: earlier.slot, header: earlier.header }),
            (Verdict::Wait, _) => {
                return Ok(Repeat::Wait(Duplicate { slot: earlier.slot, attempt: earlier.attempt, since }));
            }
            (_, None) => return refuse("it repeats a write whose outcome is unknown", messages::unanswered(&earlier)),
            (_, Some(first)) => first,
        };

        let row =
            Row { caller: write.caller.key.clone(), slot: earlier.slot.clone(), attempt: earlier.attempt.clone() };
        let Some(mut first) = response::restore(transaction, memory, &row, first, earlier.whole_size).await? else {
            return refuse("too many long answers are under way", messages::no_room());
        };
        // What the caller may see can have changed since the reply was stored.
        secrets::cut(write.caller.catalogue.api, write.operation, write.caller, &mut first);
        let told = settle::tell(transaction, write, row, earlier.state);
        if verdict == Verdict::Stale {
            return refuse("it repeats a write whose answer may be stale", messages::stale(&first, &earlier, write));
        }
        entry.replayed(&first);
        Ok(Repeat::Replay(messages::replay(first, &earlier).into(), told))
    }

    /// Takes `slot`. With the `header` of an earlier attempt, the claim is to send that again.
    pub async fn claim(
        &self,
        transaction: &mut Transaction<'_>,
        slot: String,
        header: Option<String>,
    ) -> store::Result<Claim> {
        let (latest_turn,) = transaction.answer(&self.latest_turn).await?.unwrap_or_default();
        Ok(Claim::take(transaction, self.write, slot, header, latest_turn))
    }

    async fn since(&self, transaction: &mut Transaction<'_>, earlier: &Earlier) -> store::Result<Since> {
        let has_read = earlier.no_read_since.is_none_or(|claimed| self.latest_read > Some(claimed));
        let reads = if has_read { Since::OnlyReads } else { Since::NoCall };
        Ok(changes::since(transaction, self.write, earlier.seen).await?.unwrap_or(reads))
    }
}

impl Duplicate {
    /// Returns once the attempt has been settled or abandoned.
    pub async fn wait(&self, store: &Store, write: &Write<'_>) -> store::Result<()> {
        let mut pause = Duration::from_millis(2);
        loop {
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(Duration::from_millis(200));
            let select = query_as::<(String, i64)>(
                "SELECT state, lease_ends_at FROM writes WHERE caller = $1 AND slot = $2 AND attempt = $3",
            );
            let row = store.one(select.bind(&write.caller.key).bind(&self.slot).bind(&self.attempt)).await?;
            if row.is_none_or(|(state, lease_ends_at)| State::read(&state, lease_ends_at) != State::Sending) {
                return Ok(());
            }
        }
    }
}
