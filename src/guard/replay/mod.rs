//! Sends each write once, however often it is called.
//!
//! A write is claimed in the store before it is sent, and settled there afterwards. Both steps hold
//! the caller's lock, so they are seen alike by concurrent calls, other processes and restarts.

mod changes;
mod claim;
mod earlier;
mod settle;
mod verdict;
mod write;

use std::time::Duration;

pub(crate) use verdict::key_taken;
pub(crate) use write::Write;

use crate::call::Answer;
use crate::call::Service;
use crate::guard::activity::{Entry, Outcome};
use crate::store;
use crate::upstream::{Exchange, Reply};
use claim::{Claim, Step};

/// How long an identical write without a key is taken for a retry.
const WINDOW: Duration = Duration::from_secs(10 * 60);
/// How long a key, an unknown outcome, or an outcome that its caller has not seen is kept.
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// How long a claim outlives the last sign of its owner.
const LEASE: Duration = Duration::from_secs(5);

/// The API's reply to `write`, now or from the store, or the reason why there is none.
pub(crate) async fn send_once(service: &Service, write: &Write<'_>, entry: &mut Entry) -> Result<Reply, Answer> {
    let outcome = claim_and_send(service, write, entry).await;
    outcome.unwrap_or_else(|fault| {
        entry.close(Outcome::Refused, Some(&fault.to_string()));
        Err(Answer::error(format!(
            "Nothing was sent, since a write must be on record first and {fault}. Reads still work."
        )))
    })
}

/// Fails only before anything is sent.
async fn claim_and_send(
    service: &Service,
    write: &Write<'_>,
    entry: &mut Entry,
) -> store::Result<Result<Reply, Answer>> {
    let mut awaited = None;
    loop {
        match claim::claim(service, write, entry, awaited).await? {
            Step::Send(claim) => return Ok(send(service, write, &claim, entry).await),
            Step::Answer(answer) => return Ok(answer),
            Step::Wait(duplicate) => {
                duplicate.earlier.wait(&service.store, write).await?;
                awaited = Some(duplicate);
            }
        }
    }
}

async fn send(service: &Service, write: &Write<'_>, claim: &Claim, entry: &mut Entry) -> Result<Reply, Answer> {
    let mut request = write.request.clone();
    request.headers.push(("Idempotency-Key", claim.header.clone()));
    let exchange = Exchange {
        caller: write.caller,
        operation: write.operation,
        request: &request,
        save_to: write.call.save_to.as_deref(),
    };
    let result = tokio::select! {
        result = service.upstream.send(&exchange) => result,
        never = claim.keep_alive(&service.store, write) => match never {},
    };
    entry.exchanged(write.operation, &result);

    let mut notes = Vec::new();
    if settle::Fate::of(&result).leaves_doubt(claim) {
        notes.push(("outcome", verdict::unknown_outcome(write)));
    }
    if let Err(fault) = settle::settle(&service.store, write, claim, &result, entry).await {
        notes.push(("store", unrecorded(&fault)));
    }
    match result {
        Ok(mut reply) => {
            reply.notice.extend(notes.into_iter().map(|(name, note)| (name.into(), note.into())));
            Ok(reply)
        }
        Err(failure) => {
            let lines = std::iter::once(failure.message).chain(notes.into_iter().map(|(_, note)| note));
            Err(Answer::error(lines.collect::<Vec<_>>().join("\n")))
        }
    }
}

fn unrecorded(fault: &store::Error) -> String {
    format!("This answer stands, but a repeat of the call will not find it, since {fault}.")
}
