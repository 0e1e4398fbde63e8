//! What a caller inherits from those whose tokens came from the same place.
//!
//! They may be one account, so their writes are not sent again. They may not be, so their answers are not shown.

use super::{DAY, WINDOW};
use crate::guard::approval::longest_hold;
use crate::guard::{Stop, Write};
use crate::store::{self, Transaction, query, query_as};
use crate::upstream::Caller;

/// Puts a caller on record for those who follow.
pub(crate) fn enrol(transaction: &mut Transaction<'_>, caller: &Caller) {
    let Some(holder) = &caller.credential.holder else { return };
    let expires_at = store::after(DAY + longest_hold(caller.catalogue.api));
    for key in [&caller.key].into_iter().chain(Some(&holder.first_key).filter(|first| **first != caller.key)) {
        let upsert = query(
            "INSERT INTO holders (source, caller, expires_at) VALUES ($1, $2, $3)
             ON CONFLICT (source, caller) DO UPDATE SET expires_at = excluded.expires_at",
        );
        transaction.add(upsert.bind(&holder.source).bind(key).bind(expires_at));
    }
}

/// The keys of an enrolled caller and of the others whose tokens came from the same place.
pub(crate) async fn keys(transaction: &mut Transaction<'_>, caller: &Caller) -> store::Result<Vec<String>> {
    let Some(holder) = &caller.credential.holder else { return Ok(vec![caller.key.clone()]) };
    let select = query_as::<(String,)>("SELECT caller FROM holders WHERE source = $1").bind(&holder.source);
    Ok(transaction.all(select).await?.into_iter().map(|(key,)| key).collect())
}

/// The refusal of a write that repeats one of theirs.
pub(crate) async fn refusal(transaction: &mut Transaction<'_>, write: &Write<'_>) -> store::Result<Option<Stop>> {
    let Some(holder) = &write.caller.credential.holder else { return Ok(None) };
    let select = query_as::<(i64,)>(
        "SELECT sent_at FROM holders CROSS JOIN writes
         WHERE source = $1 AND holders.caller <> $2 AND writes.caller = holders.caller AND fingerprint = $3
           AND state <> 'refused' AND writes.expires_at > $4
           AND (slot = $5 OR fingerprint = $6 AND (state <> 'answered' OR writes.expires_at > $7))
         LIMIT 1",
    );
    let select = select.bind(&holder.source).bind(&write.caller.key).bind(&write.fingerprint).bind(store::now());
    let select = select.bind(&write.slot).bind(write.repeats()).bind(store::after(DAY - WINDOW));
    Ok(transaction.one(select).await?.map(|(sent_at,)| {
        Stop::Refused(format!(
            "Nothing was sent. The same call was sent at {} with an earlier credential, which may be another \
             account's. Check with a read, and to write again, call with a new `idempotency_key`.",
            store::timestamp(sent_at)
        ))
    }))
}
