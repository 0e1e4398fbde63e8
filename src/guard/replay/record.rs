//! The record of a script that writes, from which another attempt goes on or answers.
//!
//! The latest attempt owns the record. An attempt saves its steps before each write, and stops if it
//! is no longer the owner, so two attempts never write from different pasts.

use std::time::Duration;

use super::{DAY, WINDOW};
use crate::digest::sha256;
use crate::store::{self, Store, Transaction, query, query_as};
use crate::upstream::Caller;

/// The most bytes of steps in one record, and in all of a caller's.
const LARGEST: usize = 32 << 20;
const ROOM_FOR_A_CALLER: i64 = 128 << 20;

/// One attempt's hold on a run.
pub(crate) struct Record<'a> {
    store: &'a Store,
    caller: &'a str,
    /// As [`Holder::source`](crate::upstream::Holder::source).
    source: Option<&'a str>,
    slot: String,
    code: String,
    cuts: String,
    has_key: bool,
    attempt: String,
    pub id: String,
    pub began_at: i64,
    /// Whether a new key asks for code that has run before to write again.
    pub is_asked_again: bool,
    pub is_resumed: bool,
    is_stored: bool,
    saved: i64,
    size: usize,
    unsaved: Vec<String>,
}

/// What the store knows of a script.
pub(crate) enum Past {
    /// The steps to go on from. A new run has none.
    Steps(Vec<String>),
    /// Another attempt is running it.
    Running,
    Finished {
        answer: String,
        at: i64,
        is_stale: bool,
    },
    KeyTaken,
    /// Its answers were cut for another grant.
    OtherGrant,
    /// It wrote with an earlier token, which may be another account's.
    OtherAccount,
}

/// Why a write may not follow.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unrecorded {
    #[error("another attempt has taken over this script")]
    TakenOver,
    #[error("a script that writes may read at most {} MiB. Ask for less with `fields`", LARGEST >> 20)]
    TooLarge,
    #[error("unfinished scripts already keep {} MiB. Each is kept for a day", ROOM_FOR_A_CALLER >> 20)]
    NoRoom,
    #[error("a script must be on record before it writes and {0}")]
    Store(#[from] store::Error),
}

impl<'a> Record<'a> {
    /// A new run, which is stored only once it writes.
    pub fn new(store: &'a Store, caller: &'a Caller, code: &str, key: Option<&str>) -> Self {
        let code = sha256(["code", code.trim()]);
        Record {
            store,
            caller: &caller.key,
            source: caller.credential.holder.as_ref().map(|holder| holder.source.as_str()),
            slot: key.map_or_else(|| code.clone(), |key| sha256(["key", key])),
            code,
            cuts: crate::guard::secrets::terms(caller),
            has_key: key.is_some(),
            attempt: store::random_id(),
            id: store::random_id(),
            began_at: store::now(),
            is_asked_again: false,
            is_resumed: false,
            is_stored: false,
            saved: 0,
            size: 0,
            unsaved: Vec::new(),
        }
    }

    /// Takes up the run that this one repeats. Its owner may have died, so it is displaced unless `yields`.
    pub async fn open(&mut self, yields: bool) -> store::Result<Past> {
        let mut transaction = self.store.begin_unsynced_for(self.caller).await?;
        let past = match self.earlier(&mut transaction).await? {
            Some(id) => self.take_up(&mut transaction, id, yields).await?,
            None if self.is_inherited(&mut transaction).await? => Past::OtherAccount,
            None => {
                let select = query_as::<(i64,)>(
                    "SELECT began_at FROM scripts WHERE code = $2 AND expires_at > $3
                     AND caller IN (SELECT CAST($1 AS TEXT) UNION SELECT caller FROM holders WHERE source = $4) LIMIT 1",
                );
                let select = select.bind(self.caller).bind(&self.code).bind(store::now()).bind(self.source);
                self.is_asked_again = self.has_key && transaction.one(select).await?.is_some();
                Past::Steps(Vec::new())
            }
        };
        transaction.commit().await.map(|()| past)
    }

    /// Adds a step, which is saved before the next write.
    pub fn note(&mut self, step: String) {
        self.size += step.len();
        match self.size <= LARGEST {
            true => self.unsaved.push(step),
            false => self.unsaved = Vec::new(),
        }
    }

    /// Must succeed before each write.
    pub async fn save(&mut self) -> Result<(), Unrecorded> {
        if self.size > LARGEST {
            return Err(Unrecorded::TooLarge);
        } else if self.is_stored && self.unsaved.is_empty() {
            return Ok(());
        }
        // The claim of the write that follows waits for the disk.
        let mut transaction = self.store.begin_unsynced_for(self.caller).await?;
        if !self.is_stored {
            self.insert(&mut transaction).await?;
        }
        self.append(&mut transaction, Some(&self.attempt), DAY).await?;
        transaction.commit().await?;
        self.saved += self.unsaved.drain(..).count() as i64;
        self.is_stored = true;
        Ok(())
    }

    /// Leaves the run unfinished, for a day or as long as the hold that it waits for.
    pub async fn pause(self, hold: Duration) -> Result<(), Unrecorded> {
        if self.is_stored {
            let mut transaction = self.store.begin(self.caller).await?;
            self.append(&mut transaction, None, DAY + hold).await?;
            transaction.commit().await?;
        }
        Ok(())
    }

    /// Keeps the run's answer for its repeats, in place of its steps.
    pub async fn finish(self, answer: &str) -> store::Result<()> {
        let mut transaction = self.store.begin_unsynced_for(self.caller).await?;
        let update = query(
            "UPDATE scripts SET owner = NULL, size = 0, answer = $3, finished_at = $4, expires_at = $5,
                 seen = (SELECT COALESCE(MAX(turn), 0) FROM changes WHERE caller = $6)
             WHERE id = $1 AND owner = $2",
        );
        let expires_at = store::after(if self.slot == self.code { WINDOW } else { DAY });
        let update = update.bind(&self.id).bind(&self.attempt).bind(answer).bind(store::now());
        if transaction.execute(update.bind(expires_at).bind(self.caller)).await? > 0 {
            transaction.add(query("DELETE FROM steps WHERE script = $1").bind(&self.id).heavy());
        }
        transaction.commit().await
    }

    /// Ends a run that changed nothing, so that its repeat starts afresh.
    pub async fn forget(self) -> store::Result<()> {
        if self.is_stored {
            let delete = query("DELETE FROM scripts WHERE id = $1 AND owner = $2");
            self.store.execute(delete.bind(&self.id).bind(&self.attempt).heavy()).await?;
        }
        Ok(())
    }

    /// The run under this key. One without a key repeats the latest of the same code.
    async fn earlier(&self, transaction: &mut Transaction<'_>) -> store::Result<Option<String>> {
        let select = query_as::<(String, Option<i64>)>(
            "SELECT id, finished_at FROM scripts WHERE caller = $1 AND (slot = $2 OR code = $3) AND expires_at > $4
             ORDER BY began_at DESC LIMIT 1",
        );
        let code = (!self.has_key).then_some(&self.code);
        let found = transaction.one(select.bind(self.caller).bind(&self.slot).bind(code).bind(store::now())).await?;
        let is_recent = |at: i64| store::now() - at < WINDOW.as_millis() as i64;
        Ok(found.filter(|(_, finished_at)| self.has_key || finished_at.is_none_or(is_recent)).map(|(id, _)| id))
    }

    /// Whether this repeats a run of another caller whose token came from the same place.
    async fn is_inherited(&self, transaction: &mut Transaction<'_>) -> store::Result<bool> {
        let select = query_as::<(i64,)>(
            "SELECT began_at FROM scripts WHERE caller IN (SELECT caller FROM holders WHERE source = $1 AND caller <> $2)
             AND code = $3 AND expires_at > $4 AND (slot = $5 OR code = $6 AND (finished_at IS NULL OR finished_at > $7))
             LIMIT 1",
        );
        let select = select.bind(self.source).bind(self.caller).bind(&self.code).bind(store::now()).bind(&self.slot);
        let select = select.bind((!self.has_key).then_some(&self.code)).bind(store::now() - WINDOW.as_millis() as i64);
        Ok(self.source.is_some() && transaction.one(select).await?.is_some())
    }

    async fn take_up(&mut self, transaction: &mut Transaction<'_>, id: String, yields: bool) -> store::Result<Past> {
        let select =
            query_as("SELECT slot, code, cuts, began_at, is_asked_again, owner, answer FROM scripts WHERE id = $1");
        let Some(row) = transaction.one(select.bind(&id)).await? else { return Ok(Past::Steps(Vec::new())) };
        let (slot, code, cuts, began_at, is_asked_again, owner, answer): (_, String, String, _, _, Option<String>, _) =
            row;
        if code != self.code {
            return Ok(Past::KeyTaken);
        } else if cuts != self.cuts {
            return Ok(Past::OtherGrant);
        } else if let Some(answer) = answer {
            let select = query_as::<(i64, Option<i64>)>(
                "SELECT finished_at, (SELECT MAX(turn) FROM changes WHERE changes.caller = $2 AND turn > scripts.seen AND kind > 0)
                 FROM scripts WHERE id = $1",
            );
            let (at, later) = transaction.one(select.bind(&id).bind(self.caller)).await?.unwrap_or_default();
            return Ok(Past::Finished { answer, at, is_stale: !self.has_key && later.is_some() });
        } else if yields && owner.is_some() {
            return Ok(Past::Running);
        }
        transaction.add(query("UPDATE scripts SET owner = $2 WHERE id = $1").bind(&id).bind(&self.attempt));
        let select = query_as::<(String,)>("SELECT step FROM steps WHERE script = $1 ORDER BY position");
        let steps: Vec<_> = transaction.all(select.bind(&id).heavy()).await?.into_iter().map(|(step,)| step).collect();
        (self.id, self.slot, self.began_at, self.is_asked_again) = (id, slot, began_at, is_asked_again);
        (self.is_resumed, self.is_stored) = (true, true);
        (self.saved, self.size) = (steps.len() as i64, steps.iter().map(String::len).sum());
        Ok(Past::Steps(steps))
    }

    async fn insert(&self, transaction: &mut Transaction<'_>) -> Result<(), Unrecorded> {
        if self.earlier(transaction).await?.is_some() {
            return Err(Unrecorded::TakenOver);
        }
        let select = query_as::<(i64,)>(
            "SELECT CAST(COALESCE(SUM(size), 0) AS BIGINT) FROM scripts WHERE caller = $1 AND expires_at > $2",
        );
        if transaction.one(select.bind(self.caller).bind(store::now())).await? > Some((ROOM_FOR_A_CALLER,)) {
            return Err(Unrecorded::NoRoom);
        }
        let delete = query("DELETE FROM scripts WHERE caller = $1 AND slot = $2");
        transaction.add(delete.bind(self.caller).bind(&self.slot));
        let insert = query(
            "INSERT INTO scripts (id, caller, slot, code, cuts, began_at, is_asked_again, owner, size, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 0, $9)",
        );
        let insert = insert.bind(&self.id).bind(self.caller).bind(&self.slot).bind(&self.code).bind(&self.cuts);
        transaction
            .add(insert.bind(self.began_at).bind(self.is_asked_again).bind(&self.attempt).bind(store::after(DAY)));
        Ok(())
    }

    async fn append(
        &self,
        transaction: &mut Transaction<'_>,
        next_owner: Option<&str>,
        lifetime: Duration,
    ) -> Result<(), Unrecorded> {
        let update = query("UPDATE scripts SET owner = $3, size = $4, expires_at = $5 WHERE id = $1 AND owner = $2");
        let update = update.bind(&self.id).bind(&self.attempt).bind(next_owner).bind(self.size.min(LARGEST) as i64);
        if transaction.execute(update.bind(store::after(lifetime))).await? == 0 {
            return Err(Unrecorded::TakenOver);
        }
        for (position, step) in (self.saved..).zip(&self.unsaved) {
            let insert = query("INSERT INTO steps (script, position, step) VALUES ($1, $2, $3)");
            transaction.add(insert.bind(&self.id).bind(position).bind(step));
        }
        Ok(())
    }
}
