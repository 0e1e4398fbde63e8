//! Takes a write through the guards, so that it is sent once, however often it is called.
//!
//! It is decided and claimed in the store before it is sent, and settled there afterwards. Both steps
//! hold the caller's lock, so they are seen alike by concurrent calls, other processes and restarts.

use std::time::{Duration, Instant};

use super::activity::{Entry, Outcome};
use super::approval::{self, Standing};
use super::replay::{Claim, Duplicate, Fate, History, Leases, Reads, Recorded, Repeat};
use super::{Stop, Write, secrets};
use crate::store::{self, Store, Transaction};
use crate::upstream::{Reply, Upstream};

/// How long an answer waits for a store that did not take its outcome at once.
const RECORD_WAIT: Duration = Duration::from_secs(3);

/// How long the server goes on trying after that.
const RECORD_PATIENCE: Duration = Duration::from_secs(60 * 60);

/// What the guards of a write work with.
pub(crate) struct Guards<'a> {
    pub upstream: &'a Upstream,
    pub store: &'a Store,
    pub reads: &'a Reads,
    pub leases: &'a Leases,
    /// Where a person decides a held call, up to its id.
    pub approval_page: Option<&'a str>,
}

/// The API's reply to a write, now or from the store.
pub(crate) struct Written {
    pub reply: Reply,
    /// The success that the store now takes as told to its caller.
    pub told: Option<Recorded>,
}

/// What a call goes on to do.
enum Step {
    /// With the approval that lets it go, if it needed one.
    Send(Claim, Option<String>),
    Wait(Duplicate),
    End(Result<Written, Stop>),
}

impl Guards<'_> {
    pub async fn send_once(&self, write: &Write<'_>, entry: &mut Entry) -> Result<Written, Stop> {
        self.claim_and_send(write, entry).await.unwrap_or_else(|fault| {
            entry.close(Outcome::Refused, Some(&fault.to_string()));
            let reason = format!("a write must be on record first and {fault}");
            Err(Stop::Refused(format!("Nothing was sent, since {reason}. Reads still work.")))
        })
    }

    /// Fails only before anything is sent.
    async fn claim_and_send(&self, write: &Write<'_>, entry: &mut Entry) -> store::Result<Result<Written, Stop>> {
        let mut awaited = None;
        loop {
            match self.next_step(write, entry, awaited).await? {
                Step::Send(claim, approval) => return Ok(self.send(write, claim, approval, entry).await),
                Step::End(outcome) => return Ok(outcome),
                Step::Wait(duplicate) => {
                    duplicate.wait(self.store, write).await?;
                    awaited = Some(duplicate);
                }
            }
        }
    }

    /// Decides a call, and puts it on record unless it must wait. `awaited` is what it last waited for.
    async fn next_step(&self, write: &Write<'_>, entry: &mut Entry, awaited: Option<Duplicate>) -> store::Result<Step> {
        let _place = self.store.queue_up().await?;
        let mut transaction = self.store.begin(&write.caller.key).await?;
        let step = self.decide(&mut transaction, write, entry, awaited).await?;
        match step {
            Step::Wait(_) => transaction.commit().await?,
            _ => entry.commit_with(transaction).await?,
        }
        Ok(step)
    }

    async fn decide(
        &self,
        transaction: &mut Transaction<'_>,
        write: &Write<'_>,
        entry: &mut Entry,
        awaited: Option<Duplicate>,
    ) -> store::Result<Step> {
        write.adopt_earlier_rows(transaction);
        let history = History::ask(transaction, write, self.reads);
        let gate = approval::Gate { upstream: self.upstream, page: self.approval_page, write };
        let (slot, header, approval) = match gate.standing(transaction, entry).await? {
            Standing::Stopped(stop) => return Ok(Step::End(Err(stop))),
            Standing::Approved { id, slot } => (slot, None, Some(id)),
            Standing::NotHeld => match history.judge(transaction, &self.upstream.answers, entry, awaited).await? {
                Repeat::Wait(duplicate) => return Ok(Step::Wait(duplicate)),
                Repeat::Replay(reply, told) => return Ok(Step::End(Ok(Written { reply: *reply, told }))),
                Repeat::Stop(stop) => return Ok(Step::End(Err(stop))),
                Repeat::Resend { slot, header } => (slot, Some(header), None),
                Repeat::New => match gate.screen(transaction, entry).await? {
                    Some(stop) => return Ok(Step::End(Err(stop))),
                    None => (write.slot.clone(), None, None),
                },
            },
        };
        entry.close(Outcome::Unknown, None);
        Ok(Step::Send(history.claim(transaction, slot, header).await?, approval))
    }

    async fn send(
        &self,
        write: &Write<'_>,
        claim: Claim,
        approval: Option<String>,
        entry: &mut Entry,
    ) -> Result<Written, Stop> {
        let Write { caller, operation, call, .. } = *write;
        let mut request = write.request.clone();
        request.headers.push(("Idempotency-Key", claim.header_within(operation.longest_idempotency_key)));
        let lease = self.leases.hold(&claim);
        let result = secrets::fetch(self.upstream, caller, operation, &request, Some(call)).await;
        entry.exchanged(operation, &result);

        let fate = Fate::of(&result);
        let settlement = claim.settle(write, fate, result.as_ref().ok());
        settlement.prepare(self.store, result.as_ref().ok()).await;
        drop(lease);
        let approval = approval::Settlement::of(approval, write, entry, &result);
        if fate == Fate::Refused {
            // Like a read, it changed nothing and told its caller something.
            self.reads.note(&caller.key);
        }
        let (doubt, told) = (settlement.doubt(write), settlement.told());
        let record = move |transaction: &mut Transaction<'_>| {
            settlement.record(transaction);
            approval.record(transaction);
        };
        let unrecorded = keep_on_record(self.store, &caller.key, entry, record)
            .await
            .err()
            .map(|fault| format!("This answer stands, but a repeat of the call may not find it, since {fault}."));

        match result {
            Ok(mut reply) => {
                let notes = [("outcome", doubt), ("store", unrecorded)];
                reply.notice.extend(notes.into_iter().filter_map(|(name, note)| Some((name.into(), note?.into()))));
                Ok(Written { reply, told })
            }
            Err(failure) => {
                let stop = if doubt.is_some() { Stop::Unknown } else { Stop::Failed };
                let lines = [Some(failure.message), doubt, unrecorded];
                Err(stop(Vec::from_iter(lines.into_iter().flatten()).join("\n")))
            }
        }
    }
}

/// Commits an outcome. If the store is away, this goes on trying, also after it has returned the fault.
///
/// It does not wait for the disk: a power cut leaves the claim, whose outcome is then unknown.
async fn keep_on_record(
    store: &Store,
    caller: &str,
    entry: &mut Entry,
    record: impl Fn(&mut Transaction<'_>) + Send + Sync + 'static,
) -> store::Result<()> {
    let at_once = async {
        let mut transaction = store.begin_unsynced_for(caller).await?;
        record(&mut transaction);
        entry.commit_with(transaction).await
    };
    let Err(fault) = at_once.await else { return Ok(()) };

    // The entry is left to the log, which has a queue of its own.
    let (store, caller, began) = (store.clone(), caller.to_owned(), Instant::now());
    let later = tokio::spawn(async move {
        while began.elapsed() < RECORD_PATIENCE {
            tokio::time::sleep((began.elapsed() / 4).clamp(Duration::from_millis(50), Duration::from_secs(2))).await;
            if let Ok(mut transaction) = store.begin_unsynced_for(&caller).await {
                record(&mut transaction);
                if transaction.commit().await.is_ok() {
                    return;
                }
            }
        }
    });
    tokio::time::timeout(RECORD_WAIT, later).await.map(drop).map_err(|_| fault)
}
