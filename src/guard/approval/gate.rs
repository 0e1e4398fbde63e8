//! Holds a write, or lets it through. All of it runs inside the write's claim, under its caller's lock.

use serde_json::{Value, json};

use super::{Arguments, CONNECTED, Delivery, Preview, State, count, quota};
use crate::guard::activity::{Entry, Outcome, reason};
use crate::guard::replay::succession;
use crate::guard::{Stop, Write, secrets};
use crate::store::{self, Transaction, query, query_as};
use crate::table::{ApprovalRule, BodyKind};
use crate::upstream::Upstream;

/// Where a call stands with a hold that is still open.
pub(crate) enum Standing {
    NotHeld,
    /// It may go, in the slot that it was held in. The approval is spent with the transaction.
    Approved {
        id: String,
        slot: String,
    },
    Stopped(Stop),
}

/// The approval rules, as one write meets them.
pub(crate) struct Gate<'a> {
    pub upstream: &'a Upstream,
    /// Where a person decides a held call, up to its id.
    pub page: Option<&'a str>,
    pub write: &'a Write<'a>,
}

impl Gate<'_> {
    /// Looks for the hold that the write repeats. As with replays, a call without a key also repeats an
    /// identical one that had a key, unless it has an outcome of its own.
    pub async fn standing(&self, transaction: &mut Transaction<'_>, entry: &mut Entry) -> store::Result<Standing> {
        let write = self.write;
        if self.upstream.api.approvals.is_empty() {
            return Ok(Standing::NotHeld);
        }
        let select = query_as(format!(
            "SELECT id, slot, fingerprint, state, reason, expires_at FROM approvals
         WHERE caller = $1 AND (slot = $2 OR fingerprint = $3) AND state IN ('pending', 'approved') AND expires_at > $4
           AND (slot = $2 OR NOT EXISTS (SELECT 1 FROM writes WHERE caller = $1 AND slot = $2 AND expires_at > $4))
           AND {CONNECTED}
         ORDER BY slot = $2 DESC, held_at LIMIT 1",
        ));
        let select = select.bind(&write.caller.key).bind(&write.slot).bind(write.repeats()).bind(store::now());
        let open: Option<(String, String, String, String, String, i64)> = transaction.one(select).await?;
        let expected = write.call.approval.as_ref();
        let Some((id, slot, fingerprint, state, reason, expires_at)) =
            open.filter(|(id, ..)| expected.is_none_or(|expected| expected == id))
        else {
            return Ok(match expected {
                Some(_) => Standing::Stopped(refuse(entry, "it was sent or denied meanwhile")),
                None => Standing::NotHeld,
            });
        };
        if fingerprint != write.fingerprint {
            entry.close(Outcome::Refused, Some("its key belongs to another call"));
            return Ok(Standing::Stopped(Stop::key_taken()));
        }
        if State::named(&state) == State::Pending {
            entry.held(&id, expires_at, false);
            return Ok(Standing::Stopped(self.pending(&id, &reason, expires_at)));
        }
        let update = query("UPDATE approvals SET state = 'sent', delivery = $2 WHERE id = $1");
        transaction.add(update.bind(&id).bind(json!(Delivery::begun(entry)).to_string()));
        entry.note_approval(&id);
        Ok(Standing::Approved { id, slot })
    }

    /// Counts a new write against every rule that covers it. There is a stop if it may not go.
    pub async fn screen(&self, transaction: &mut Transaction<'_>, entry: &mut Entry) -> store::Result<Option<Stop>> {
        let write = self.write;
        let rules: Vec<_> = self.upstream.api.approvals.iter().filter(|rule| rule.covers(write.operation)).collect();
        if rules.is_empty() {
            return Ok(None);
        }
        // A new token must not be a way round a denial or a count.
        let callers = succession::keys(transaction, write.caller).await?;
        for caller in &callers {
            let select = query_as::<(String, i64)>(
                "SELECT id, expires_at FROM approvals WHERE caller = $1 AND fingerprint = $2 AND state = 'denied' AND expires_at > $3 LIMIT 1",
            );
            let select = select.bind(caller).bind(&write.fingerprint).bind(store::now());
            if let Some((id, until)) = transaction.one(select).await? {
                return Ok(Some(denied(entry, &id, until)));
            }
        }
        let mut tallies = Vec::new();
        for rule in rules {
            match count::weigh(rule, transaction, write, &callers).await? {
                Ok(tally) => tallies.push(tally),
                Err(cause) => {
                    return self.hold(transaction, entry, rule, &cause.reason(rule)).await.map(Some);
                }
            }
        }
        for tally in tallies {
            tally.record(transaction, write);
        }
        Ok(None)
    }

    async fn hold(
        &self,
        transaction: &mut Transaction<'_>,
        entry: &mut Entry,
        rule: &ApprovalRule,
        reason: &str,
    ) -> store::Result<Stop> {
        let write = self.write;
        let Write { caller, call, .. } = *write;
        // A caller who is at a limit costs no copy of their call.
        let room = match quota::room(transaction, &caller.key).await? {
            Ok(room) => room,
            Err(full) => return Ok(refuse(entry, &full.to_string())),
        };
        let (arguments, request) = (json!(Arguments::of(call)).to_string(), json!(self.preview()).to_string());
        let masked = self.masked();
        let size = match room.take(arguments.len() + request.len() + masked.as_ref().map_or(0, String::len)) {
            Ok(size) => size,
            Err(full) => return Ok(refuse(entry, &full.to_string())),
        };
        // Short enough to type. Knowing an id gives no right to decide it.
        let id = &write.attempt[..12];
        let expires_at = store::after(rule.expires);
        let insert = query(
            "INSERT INTO approvals (id, caller, slot, fingerprint, state, name, operation, reason, held_at, expires_at,
                                    arguments, request, masked, size, script, connection, assistant)
             VALUES ($1, $2, $3, $4, 'pending', $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)",
        );
        let insert = insert
            .bind(id)
            .bind(&caller.key)
            .bind(&write.slot)
            .bind(&write.fingerprint)
            .bind(store::plain(&caller.name))
            .bind(write.operation.id)
            .bind(reason)
            .bind(store::now())
            .bind(expires_at)
            .bind(arguments)
            .bind(request)
            .bind(masked)
            .bind(size)
            .bind(call.script.as_ref().map(|script| &script.id))
            .bind(&caller.assistant.connection)
            .bind(caller.assistant.name.as_deref().map(store::plain));
        transaction.add(insert);
        entry.held(id, expires_at, true);
        Ok(self.pending(id, reason, expires_at))
    }

    fn preview(&self) -> Preview {
        let write = self.write;
        let request = write.request;
        let credential = &self.upstream.sender(write.caller, write.operation).credential;
        let presets = credential.shown_headers();
        let own =
            request.headers.iter().filter(|(name, _)| !presets.iter().any(|(set, _)| set.eq_ignore_ascii_case(name)));
        let headers = own.map(|(name, value)| (name.to_string(), value.clone())).chain(presets.clone());
        let content_type = request.body.as_ref().map(|body| ("Content-Type".into(), body.content_type.clone()));
        let body = request.body.as_ref().and_then(|body| match body.kind {
            BodyKind::Json | BodyKind::Text => Some(String::from_utf8_lossy(&body.bytes).into_owned()),
            _ => write.call.body.as_ref().map(Value::to_string),
        });
        let url = self.upstream.url(write.caller, write.operation, request);
        Preview {
            method: write.operation.method.into(),
            url: url.map_or_else(|_| request.path.clone(), String::from),
            headers: headers.chain(content_type).collect(),
            body,
        }
    }

    /// The call without its sensitive values, if it has any.
    fn masked(&self) -> Option<String> {
        let Write { caller, operation, call, .. } = *self.write;
        let masked = secrets::mask(self.upstream.api, operation, caller, call);
        let mut text = masked.to_string();
        let has_credential = caller.credential.scrub(&mut text);
        (has_credential || masked != json!({"params": call.params, "body": call.body})).then_some(text)
    }

    fn pending(&self, id: &str, reason: &str, expires_at: i64) -> Stop {
        let mut answer = json!({
            "status": "pending_approval",
            "approval_id": id,
            "reason": reason,
            "expires_at": store::timestamp(expires_at),
            "note": "Nothing was sent. A person must approve this call, and no tool can. Tell the user. Later, repeat the call unchanged to learn its outcome.",
        });
        if let Some(page) = self.page {
            answer["approval_url"] = format!("{page}{id}").into();
        }
        Stop::Held { approval_id: id.into(), message: answer.to_string() }
    }
}

fn denied(entry: &mut Entry, id: &str, until: i64) -> Stop {
    entry.note_approval(id);
    entry.close(Outcome::Refused, Some(reason::DENIED));
    let answer = json!({
        "status": "denied",
        "approval_id": id,
        "until": store::timestamp(until),
        "note": "Nothing was sent. A person denied this call. Tell the user, and do not try it another way.",
    });
    Stop::Refused(answer.to_string())
}

fn refuse(entry: &mut Entry, reason: &str) -> Stop {
    entry.close(Outcome::Refused, Some(reason));
    Stop::Refused(format!("Nothing was sent: {reason}."))
}
