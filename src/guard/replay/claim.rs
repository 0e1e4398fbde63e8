//! The step before sending: a call gets the right to send, or its answer.

use std::convert::Infallible;
use std::time::Duration;

use super::changes::{self, Change};
use super::earlier::Earlier;
use super::verdict::{self, Verdict};
use super::{DAY, LEASE, WINDOW, Write};
use crate::call::Answer;
use crate::call::Service;
use crate::guard::activity::{Entry, Outcome};
use crate::guard::approval::{self, Standing};
use crate::store::{self, Asked, Store, Transaction, query};
use crate::upstream::Reply;

/// What a call goes on to do.
pub(super) enum Step {
    Send(Claim),
    Answer(Result<Reply, Answer>),
    Wait(Duplicate),
}

/// The right to send a write.
pub(super) struct Claim {
    pub slot: String,
    /// The value of `Idempotency-Key`.
    pub header: String,
    /// Whether an attempt before this one may have arrived.
    pub is_retry: bool,
    /// The approval that lets it go.
    pub approval: Option<String>,
    /// Its place among the caller's changes.
    pub turn: i64,
}

/// Decides a call, and puts it on record unless it must wait. `awaited` is what it last waited for.
pub(super) async fn claim(
    service: &Service,
    write: &Write<'_>,
    entry: &mut Entry,
    awaited: Option<Duplicate>,
) -> store::Result<Step> {
    let _place = service.store.queue_up().await?;
    let mut transaction = service.store.begin(&write.caller.key).await?;
    let latest_turn = changes::ask_latest(&mut transaction, write);
    let mut decision = Decision { service, write, entry, transaction: &mut transaction, latest_turn };
    let step = decision.make(awaited).await?;
    match step {
        Step::Wait(_) => transaction.commit().await?,
        _ => entry.commit_with(transaction).await?,
    }
    Ok(step)
}

/// An earlier write that was in flight when the call arrived.
pub(super) struct Duplicate {
    pub earlier: Earlier,
    /// What other writes had done by then. Later ones came after this call, so they do not count.
    since: Change,
}

struct Decision<'a, 't> {
    service: &'a Service,
    write: &'a Write<'a>,
    entry: &'a mut Entry,
    transaction: &'a mut Transaction<'t>,
    latest_turn: Asked<(i64,)>,
}

impl Decision<'_, '_> {
    async fn make(&mut self, awaited: Option<Duplicate>) -> store::Result<Step> {
        let write = self.write;
        let earlier = Earlier::ask(self.transaction, write);
        match approval::standing(self.transaction, self.service, write, self.entry).await? {
            Standing::Approved { id, slot } => {
                return self.take(slot, None, Some(id)).await;
            }
            Standing::Stopped(answer) => return Ok(Step::Answer(Err(answer))),
            Standing::NotHeld => {}
        }
        let Some(mut earlier) = self.transaction.answer(&earlier).await? else {
            return self.take_new().await;
        };
        let awaited = awaited.filter(|awaited| awaited.earlier.attempt == earlier.attempt);
        let since = match &awaited {
            Some(awaited) => awaited.since,
            None if write.has_key() => Change::Nothing,
            None => changes::since(self.transaction, write, earlier.seen).await?,
        };
        let verdict = verdict::judge(write, &earlier, since, awaited.is_some());
        let answer = match (verdict, earlier.response.take()) {
            (Verdict::Wait, _) => return Ok(Step::Wait(Duplicate { earlier, since })),
            (Verdict::New, _) => return self.take_new().await,
            (Verdict::Resend, _) => {
                return self.take(earlier.slot.clone(), Some(&earlier), None).await;
            }
            (Verdict::KeyTaken, _) => self.refuse("its key belongs to another call", verdict::key_taken()),
            (_, None) => {
                self.refuse("it repeats a write whose outcome is unknown", verdict::unanswered(&earlier, write))
            }
            (Verdict::Doubtful, Some(first)) => {
                earlier.mark_read(self.transaction, write);
                self.refuse("it repeats a write that may have been undone", verdict::doubtful(&first, &earlier))
            }
            (Verdict::Replay | Verdict::Unknown, Some(mut reply)) => {
                earlier.mark_read(self.transaction, write);
                // The caller's vertical may have changed since the reply was stored.
                crate::guard::secrets::cut(self.service.api, write.operation, write.caller, &mut reply);
                self.entry.replayed(&reply);
                Ok(verdict::replay(reply, &earlier, write))
            }
        };
        Ok(Step::Answer(answer))
    }

    fn refuse(&mut self, reason: &str, answer: Answer) -> Result<Reply, Answer> {
        self.entry.close(Outcome::Refused, Some(reason));
        Err(answer)
    }

    async fn take_new(&mut self) -> store::Result<Step> {
        match approval::screen(self.transaction, self.service, self.write, self.entry).await? {
            Some(held) => Ok(Step::Answer(Err(held))),
            None => self.take(self.write.slot.clone(), None, None).await,
        }
    }

    async fn take(&mut self, slot: String, resent: Option<&Earlier>, approval: Option<String>) -> store::Result<Step> {
        let write = self.write;
        let header = resent.map_or_else(|| as_uuid(&write.attempt), |earlier| earlier.header.clone());
        let (latest_turn,) = self.transaction.answer(&self.latest_turn).await?.unwrap_or_default();
        let upsert = query(
            "INSERT INTO writes (caller, slot, fingerprint, attempt, header, state, seen, sent_at, lease_ends_at, expires_at)
             VALUES ($1, $2, $3, $4, $5, 'sending', $6, $7, $8, $9)
             ON CONFLICT (caller, slot) DO UPDATE SET
                 fingerprint = excluded.fingerprint, attempt = excluded.attempt, header = excluded.header,
                 state = excluded.state, seen = excluded.seen, sent_at = excluded.sent_at,
                 lease_ends_at = excluded.lease_ends_at, expires_at = excluded.expires_at, response = NULL",
        );
        let upsert = upsert
            .bind(&write.caller.key)
            .bind(&slot)
            .bind(&write.fingerprint)
            .bind(&write.attempt)
            .bind(&header)
            .bind(resent.map_or(latest_turn, |earlier| earlier.seen))
            .bind(store::now())
            .bind(store::after(LEASE))
            .bind(store::after(DAY));
        self.transaction.add(upsert);
        let turn = changes::foresee(self.transaction, write, latest_turn);
        self.entry.close(Outcome::Unknown, None);
        Ok(Step::Send(Claim { slot, header, is_retry: resent.is_some(), approval, turn }))
    }
}

impl Claim {
    /// Renews the lease for as long as it is polled.
    pub async fn keep_alive(&self, store: &Store, write: &Write<'_>) -> Infallible {
        loop {
            tokio::time::sleep(LEASE / 5).await;
            let renew = query("UPDATE writes SET lease_ends_at = $4 WHERE caller = $1 AND slot = $2 AND attempt = $3");
            let renew = renew.bind(&write.caller.key).bind(&self.slot).bind(&write.attempt);
            // If the lease runs out, duplicates are told that the outcome is unknown, which is true.
            store.execute(renew.bind(store::after(LEASE))).await.ok();
        }
    }
}

/// How long a response in `slot` is replayed.
pub(super) fn lifetime(slot: &str, write: &Write) -> Duration {
    if slot == write.fingerprint { WINDOW } else { DAY }
}

/// A random id in the form of a version 4 UUID, which some APIs insist on.
fn as_uuid(id: &str) -> String {
    format!("{}-{}-4{}-8{}-{}", &id[..8], &id[8..12], &id[13..16], &id[17..20], &id[20..])
}
