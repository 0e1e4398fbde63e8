//! The response that a write's repeats get. A long one is kept apart from its write, within a quota.
//!
//! Past the quota the oldest texts go. Their writes stay on record with the start of each, so none is sent twice.

use std::sync::Arc;

use super::claim::Row;
use crate::store::{self, Store, Transaction, query, query_as};
use crate::upstream::{Budget, Content, Reply};

/// This much of a text stays with its write.
const ALWAYS_KEPT: usize = 4 << 10;
/// The most bytes of long texts for one caller, and for all.
const ROOM_FOR_ONE: i64 = 32 << 20;
const ROOM_FOR_ALL: i64 = 512 << 20;
/// The quota is checked about once for each this many bytes, since that takes a sum over many rows.
const CHECKED_EVERY: usize = 256 << 10;

const ONLY_THE_START: &str = "Only the start of the first response is still kept. Use a read to see the rest.";

/// What a write's outcome takes into the store.
pub(super) struct Kept {
    pub json: String,
    /// The size of a long text.
    pub whole_size: Option<i64>,
    last_part: Option<Part>,
}

struct Part {
    start: usize,
    bytes: Vec<u8>,
}

impl Kept {
    pub fn of(reply: &Reply) -> Kept {
        let json = |reply: &Reply| serde_json::to_string(reply).expect("every key is a string");
        let Some(text) = long_text(reply) else {
            return Kept { json: json(reply), whole_size: None, last_part: None };
        };
        let content = Content::Text(text[..text.floor_char_boundary(ALWAYS_KEPT)].into());
        let (headers, notice) = (reply.headers.clone(), reply.notice.clone());
        Kept {
            json: json(&Reply { content, headers, notice, share: None, ..*reply }),
            whole_size: Some(text.len() as i64),
            last_part: starts(text).next_back().map(|start| Part::of(text, start)),
        }
    }

    pub fn record(&self, transaction: &mut Transaction<'_>, row: &Row) {
        if let Some(part) = &self.last_part {
            let replaced = query("DELETE FROM responses WHERE caller = $1 AND slot = $2 AND attempt <> $3");
            transaction.add(replaced.bind(&row.caller).bind(&row.slot).bind(&row.attempt));
            part.record(transaction, row);
        }
    }
}

/// Stores what comes before a text's last part, in turns, so that other writes can come between.
pub(super) async fn keep_first_parts(store: &Store, row: &Row, reply: &Reply) -> store::Result<()> {
    let text = long_text(reply).unwrap_or_default();
    for start in starts(text).rev().skip(1) {
        let mut transaction = store.begin_unsynced_for(&row.caller).await?;
        Part::of(text, start).record(&mut transaction, row);
        transaction.commit().await?;
    }
    Ok(())
}

/// The reply with its whole text, or with a notice that this is gone. It is `None` while there is no memory for it.
pub(super) async fn restore(
    transaction: &mut Transaction<'_>,
    budget: &Arc<Budget>,
    Row { caller, slot, attempt }: &Row,
    mut reply: Reply,
    whole_size: Option<i64>,
) -> store::Result<Option<Reply>> {
    let Some(size) = whole_size.map(|size| size as usize) else { return Ok(Some(reply)) };
    let mut share = budget.share(caller);
    if !share.cover(size) {
        return Ok(None);
    }
    let select = query_as::<(Vec<u8>,)>(
        "SELECT body FROM responses WHERE caller = $1 AND slot = $2 AND attempt = $3 ORDER BY start",
    );
    let select = select.bind(caller).bind(slot).bind(attempt);
    let parts = transaction.all(if size > store::TURN_BYTES { select.heavy() } else { select }).await?;
    let bytes = Vec::from_iter(parts.into_iter().map(|(part,)| part)).concat();
    match String::from_utf8(bytes).ok().filter(|text| text.len() == size) {
        Some(text) => (reply.content, reply.share) = (Content::Text(text), Some(share.into())),
        None => _ = reply.notice.insert("incomplete".into(), ONLY_THE_START.into()),
    }
    Ok(Some(reply))
}

impl Part {
    fn of(text: &str, start: usize) -> Part {
        Part { start, bytes: text.as_bytes()[start..text.len().min(start + store::TURN_BYTES)].into() }
    }

    fn record(&self, transaction: &mut Transaction<'_>, Row { caller, slot, attempt }: &Row) {
        let insert = query(
            "INSERT INTO responses (caller, slot, attempt, start, size, kept_at, body)
             SELECT caller, slot, attempt, $4, $5, $6, $7 FROM writes WHERE caller = $1 AND slot = $2 AND attempt = $3
             ON CONFLICT DO NOTHING",
        );
        let insert = insert.bind(caller).bind(slot).bind(attempt).bind(self.start as i64);
        transaction.add(insert.bind(self.bytes.len() as i64).bind(store::now()).bind(&self.bytes));
        // An attempt's id is random.
        if usize::from_str_radix(&attempt[..8], 16).unwrap_or_default() % CHECKED_EVERY < self.bytes.len() {
            make_room(transaction, caller);
        }
    }
}

/// Deletes the oldest parts once there are too many, until an eighth of the room is free.
fn make_room(transaction: &mut Transaction<'_>, caller: &str) {
    let own = query(
        "DELETE FROM responses WHERE caller = $1 AND kept_at <= (SELECT MAX(kept_at) FROM (
             SELECT kept_at, SUM(size) OVER (ORDER BY kept_at DESC) AS newer FROM responses
             WHERE caller = $1 AND (SELECT SUM(size) FROM responses WHERE caller = $1) > CAST($2 AS BIGINT)
         ) AS running WHERE newer > CAST($2 AS BIGINT) / 8 * 7)",
    );
    let all = query(
        "DELETE FROM responses WHERE (SELECT SUM(size) FROM responses) > CAST($1 AS BIGINT)
         AND kept_at <= (SELECT MAX(kept_at) FROM (
             SELECT kept_at, SUM(size) OVER (ORDER BY kept_at DESC) AS newer FROM responses
         ) AS running WHERE newer > CAST($1 AS BIGINT) / 8 * 7)",
    );
    transaction.add(own.bind(caller).bind(ROOM_FOR_ONE).heavy());
    transaction.add(all.bind(ROOM_FOR_ALL));
}

fn long_text(reply: &Reply) -> Option<&str> {
    match &reply.content {
        Content::Text(text) if text.len() > ALWAYS_KEPT => Some(text),
        _ => None,
    }
}

/// Where the parts of a text start.
fn starts(text: &str) -> impl DoubleEndedIterator<Item = usize> {
    (0..text.len()).step_by(store::TURN_BYTES)
}
