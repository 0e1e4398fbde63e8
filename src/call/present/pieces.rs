//! `cursor`: a long answer rests in the store for a while, and is read piece by piece.
//!
//! A cursor is the stored answer's id and an offset, so any process that shares the store can read
//! on, and reading a piece twice gives the same piece.

use std::time::Duration;

use serde_json::{Map, Value, json};

use super::{Presenter, notice_size, outline};
use crate::call::Answer;
use crate::digest::sha256;
use crate::guard::{Stop, fingerprint};
use crate::json::size;
use crate::request::Call;
use crate::store::{self, Transaction, query, query_as};

const LIFETIME: Duration = Duration::from_secs(15 * 60);
/// The most bytes that are stored for one caller, and for all. The oldest answers go first.
const ROOM_FOR_ONE: i64 = 64 << 20;
const ROOM_FOR_ALL: i64 = 512 << 20;
/// A part is one piece, or several if they are short, so that an answer has few rows.
const SHORTEST_PART: usize = 30_000;
/// This much of a body is shown however long its notice is, unless the limit itself is less.
const SHORTEST_PIECE: usize = 1000;
/// Room for a piece's `cursor`, `note` and `offset`, and for what a typed tool adds to them.
const CURSOR_NOTICE: usize = READ_ON.len() + 200;

const READ_ON: &str = "This is one piece of a long answer. Repeat the call with this `cursor` for the next, or without it and with `fields` for less.";
/// The same words for every cause, so that a cursor says nothing about another caller's answers.
const UNKNOWN: &str = "This cursor is unknown or has expired, and nothing was sent. A cursor lasts 15 minutes, for the operation and credential that got it. Call again without it. If it is the API's own cursor, it goes in `params`.";
const OTHER_FIELDS: &str = "Nothing was sent. A cursor reads on in the answer as it was first given, so `fields` cannot change. Leave out `fields` to read on, or `cursor` to call again.";

const OTHER_ARGUMENTS: &str = "Nothing was sent. This cursor belongs to a call with other `params` or another `body`. Repeat that call unchanged to read on, or leave out `cursor` to make a new one.";

impl Presenter<'_> {
    /// The most bytes of a body that fit in an answer beside `other` bytes.
    pub(super) fn room_beside(&self, other: usize) -> usize {
        self.longest_answer.saturating_sub(other).max(self.longest_answer.min(SHORTEST_PIECE))
    }

    /// The first piece of `text`, to follow `opening`. The notice says how to get the rest.
    pub(super) async fn first_piece(&self, opening: &str, text: &str, notice: &mut Map<String, Value>) -> String {
        notice.insert("size_bytes".into(), text.len().into());
        notice.insert("outline".into(), size::aside(text.len(), || outline::of(text)));
        let piece =
            &text[..text.floor_char_boundary(self.room_beside(opening.len() + notice_size(notice) + CURSOR_NOTICE))];
        match self.keep(text, piece.len()).await {
            Ok(id) => invite(notice, &id, piece.len()),
            Err(error) => {
                let note = format!(
                    "This is only the start of a long answer, and the rest is lost: {error}. Ask for less with `fields`."
                );
                notice.insert("note".into(), note.into());
                let room = self.room_beside(opening.len() + notice_size(notice));
                return piece[..piece.floor_char_boundary(room)].to_owned();
            }
        }
        piece.to_owned()
    }

    /// The piece that `cursor` points at.
    pub async fn next_piece(&self, cursor: &str) -> Result<Answer, Stop> {
        let unknown = || Stop::Refused(UNKNOWN.into());
        let (id, offset) = cursor.trim().split_once('-').ok_or_else(unknown)?;
        let offset: usize = offset.parse().map_err(|_| unknown())?;
        let number = |count: usize| i32::try_from(count).map_err(|_| unknown());
        let select = query_as(
            "SELECT fields, params, request_body, size, substr(body, CAST($1 - start + 1 AS INTEGER), CAST($2 AS INTEGER)) FROM answers JOIN parts ON answer = id
             WHERE id = $3 AND caller = $4 AND subject = $5 AND expires_at > $6
               AND start = (SELECT MAX(start) FROM parts WHERE answer = $3 AND start <= $1)",
        )
        .bind(number(offset)?)
        .bind(number(self.room_beside(CURSOR_NOTICE))?)
        .bind(store::plain(id))
        .bind(self.caller.key.as_str())
        .bind(self.subject())
        .bind(store::now());
        let row = self.store.one(select).await;
        let (fields, params, body, size, bytes): (String, Option<String>, Option<String>, i64, Vec<u8>) =
            row.map_err(|error| Stop::Failed(error.to_string()))?.ok_or_else(unknown)?;
        if !self.call.fields.is_empty() && fields != sha256(&self.call.fields) {
            return Err(Stop::Refused(OTHER_FIELDS.into()));
        }
        let differs =
            |(first, now): (Option<String>, Option<String>)| first.zip(now).is_some_and(|(first, now)| first != now);
        let given = [!self.call.params.is_empty(), self.call.body.as_ref().is_some_and(|body| *body != json!({}))];
        let now = self.arguments().into_iter().zip(given).map(|(hash, is_given)| is_given.then_some(hash));
        if [params, body].into_iter().zip(now).any(differs) {
            return Err(Stop::Refused(OTHER_ARGUMENTS.into()));
        }
        // The limit may fall within a character. Only a forged offset starts in one.
        let piece = std::str::from_utf8(&bytes).or_else(|error| std::str::from_utf8(&bytes[..error.valid_up_to()]));
        let piece = piece.ok().filter(|piece| !piece.is_empty()).ok_or_else(unknown)?;

        let mut answer = Answer::success(piece);
        answer.notice.insert("size_bytes".into(), size.into());
        answer.notice.insert("offset".into(), offset.into());
        match offset + piece.len() {
            end if end < size as usize => invite(&mut answer.notice, id, end),
            _ => drop(answer.notice.insert("last_piece".into(), true.into())),
        }
        Ok(answer)
    }

    /// Stores what follows the first `shown` bytes of `text`, makes room for it, and returns its id.
    async fn keep(&self, text: &str, shown: usize) -> store::Result<String> {
        let (id, caller) = (store::random_id(), self.caller.key.as_str());
        let mut transaction = self.store.begin_unsynced().await?;
        let insert = query(
            "INSERT INTO answers (id, caller, subject, fields, size, expires_at, params, request_body)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        );
        let insert = insert.bind(&id).bind(caller).bind(self.subject()).bind(sha256(&self.call.fields));
        let [params, body] = self.arguments();
        transaction.add(insert.bind(text.len() as i64).bind(store::after(LIFETIME)).bind(params).bind(body));
        make_room(&mut transaction, caller);
        let (mut start, mut saved) = (shown, shown);
        while start < text.len() {
            if start - saved >= store::TURN_BYTES {
                transaction.commit().await?;
                (transaction, saved) = (self.store.begin_unsynced().await?, start);
            }
            let end = self.end_of_part(text, start);
            // The answer may have had to make room since the last turn.
            let insert = query("INSERT INTO parts (answer, start, body) SELECT id, $2, $3 FROM answers WHERE id = $1");
            transaction.add(insert.bind(&id).bind(start as i64).bind(&text.as_bytes()[start..end]));
            start = end;
        }
        transaction.commit().await.map(|()| id)
    }

    /// The hashes of the call's `params` and of its `body`.
    fn arguments(&self) -> [String; 2] {
        let Call { params, body, .. } = self.call;
        [fingerprint::of("", params, None), fingerprint::of("", &Map::new(), body.as_ref())].map(|hash| hash.by_value)
    }

    /// A part ends where a piece does, since no piece is read from two.
    fn end_of_part(&self, text: &str, start: usize) -> usize {
        let mut end = start;
        while end < text.len().min(start + SHORTEST_PART) {
            end = text.floor_char_boundary(end + self.room_beside(CURSOR_NOTICE));
        }
        end
    }

    /// The grant decides which fields were cut, so an answer is not shown under another.
    fn subject(&self) -> String {
        let vertical = self.caller.catalogue.grant.vertical.as_deref().unwrap_or_default();
        let guesses = crate::guard::secrets::cuts_guesses(self.caller.catalogue.api, self.operation, self.caller);
        sha256([self.operation.id, vertical].into_iter().chain(guesses.then_some("without secrets")))
    }
}

/// Deletes the oldest answers once there are too many. It frees an eighth of the room, since finding
/// them costs far more than the check before it.
fn make_room(transaction: &mut Transaction<'_>, caller: &str) {
    let evict = query(
        "DELETE FROM answers WHERE id IN (SELECT id FROM (
             SELECT id,
                 SUM(size) OVER (PARTITION BY caller ORDER BY expires_at DESC, id) AS own,
                 SUM(size) OVER (ORDER BY expires_at DESC, id) AS total
             FROM answers
             WHERE (SELECT SUM(size) FROM answers WHERE caller = $1) > $2 OR (SELECT SUM(size) FROM answers) > $3
         ) AS running WHERE own > $2 / 8 * 7 OR total > $3 / 8 * 7)",
    );
    transaction.add(evict.bind(caller).bind(ROOM_FOR_ONE).bind(ROOM_FOR_ALL));
}

fn invite(notice: &mut Map<String, Value>, id: &str, offset: usize) {
    notice.insert("cursor".into(), format!("{id}-{offset}").into());
    notice.insert("note".into(), READ_ON.into());
}
