//! One held call in a person's words: what is about to be sent and to whom, and what happened.

use super::Console;
use super::words::{self, Badge};
use crate::guard::approval::readable::{self, Field, Shown};
use crate::guard::approval::{Cause, Hold, Preview, Progress, State};
use crate::serve::http::pages::Page;
use crate::table::{ApprovalRule, Effect, Operation};
use crate::text::terminal;

pub(super) struct Card<'a> {
    pub hold: &'a Hold,
    pub title: &'a str,
    pub asked: String,
    pub badge: Badge,
    /// What came of the decision. It is empty until there is one.
    pub result: String,
    pub destroys: bool,
    /// Absent if the rule that held it has changed since.
    pub reason: Option<String>,
    pub lines: Vec<Line>,
    pub is_partial: bool,
    pub request: Option<String>,
    /// Whether the viewer's decision came too late for it.
    pub is_late: bool,
}

pub(super) struct Line {
    pub label: String,
    pub value: String,
    /// Whether `value` is our word for it, and not the assistant's text.
    pub is_word: bool,
    /// The id, where `value` is its record's name.
    pub id: Option<String>,
    pub is_unnamed: bool,
    pub is_gone: bool,
}

impl<'a> Card<'a> {
    pub fn new(console: &Console, page: &Page, hold: &'a Hold) -> Card<'a> {
        let (api, operation) = (console.host.service.api, console.operation(&hold.operation));
        let values = readable::of(api, operation, hold);
        let (badge, result) = result(page, hold);
        Card {
            hold,
            title: console.title(&hold.operation),
            asked: match &hold.assistant {
                Some(assistant) => page.fill_each(page.t.asked_by, &[assistant, &hold.credential]),
                None => page.fill(page.t.asked_for, &hold.credential),
            },
            badge,
            result,
            destroys: operation.is_some_and(|operation| operation.effect == Effect::Destroy),
            reason: operation.and_then(|operation| reason(page, api.approvals, operation, hold)),
            lines: values.fields.into_iter().map(|field| line(page, field)).collect(),
            is_partial: values.is_partial,
            request: hold.request.as_ref().map(spelled_out),
            is_late: false,
        }
    }

    /// Only what is shown can be approved.
    pub fn can_approve(&self) -> bool {
        self.hold.state == State::Pending && self.request.is_some()
    }

    /// The records that it is about, to tell it from others in a list.
    pub fn subjects(&self) -> String {
        crate::text::listed(self.hold.records.iter().filter_map(|record| record.name.as_ref()).take(3))
    }
}

fn result(page: &Page, hold: &Hold) -> (Badge, String) {
    let t = page.t;
    let fill = |sentence| page.fill(sentence, page.service);
    let failure = || words::failure(page, hold.delivery.status);
    match (hold.state, hold.delivery.outcome) {
        (State::Pending, _) => (Badge(t.pending, "warn"), String::new()),
        (State::Denied, _) => (Badge(t.denied, ""), t.denied_help.into()),
        (State::Cancelled, _) => (Badge(t.cancelled, ""), t.cancelled_help.into()),
        (State::Approved, None) => (Badge(t.not_gone, "warn"), t.approved_help.into()),
        (State::Approved, _) => (Badge(t.not_gone, "warn"), format!("{} {}", fill(t.was_unreachable), t.unsent_help)),
        (State::Sent, Some(Progress::Sending)) => (Badge(t.on_its_way, "warn"), fill(t.sending_help)),
        (State::Sent, Some(Progress::Ok)) => {
            (Badge(t.succeeded, "good"), format!("{} {}", fill(t.was_done), t.sent_once))
        }
        (State::Sent, Some(Progress::Error)) => (Badge(t.failed, "bad"), format!("{} {}", failure(), t.not_done)),
        (State::Sent, Some(_)) => (Badge(t.unknown, "warn"), format!("{} {}", failure(), fill(t.may_be_done))),
        // An earlier release sent it, and kept no outcome here.
        (State::Sent, None) => (Badge(t.unknown, "warn"), t.sent_once.into()),
    }
}

fn reason(page: &Page, rules: &[ApprovalRule], operation: &Operation, hold: &Hold) -> Option<String> {
    let mut rules = rules.iter().filter(|rule| rule.covers(operation));
    let (rule, cause) = rules.find_map(|rule| Some((rule, Cause::of(rule, &hold.reason)?)))?;
    let (t, window) = (page.t, span(rule.window.as_secs()));
    let label = rule.lookups.iter().find(|lookup| lookup.field == rule.distinct).and_then(|it| it.label.as_ref());
    let counted = label.map(|label| page.say(label).into()).or(rule.distinct.last().map(|key| readable::words(key)));
    Some(match (cause, &rule.reason, counted) {
        (Cause::Uncounted, _, counted) => page.fill(t.held_uncounted, counted?),
        (_, Some(own), _) => page.say(own).into(),
        (Cause::Always, ..) => t.held_always.into(),
        (Cause::OverLimit, _, None) => page.fill_each(t.held_over_calls, &[&rule.free, &window]),
        (Cause::OverLimit, _, Some(counted)) => page.fill_each(t.held_over_values, &[&rule.free, &counted, &window]),
    })
}

/// In units that both languages write alike.
fn span(seconds: u64) -> String {
    let (size, unit) =
        [(3600, "h"), (60, "min")].into_iter().find(|(size, _)| seconds.is_multiple_of(*size)).unwrap_or((1, "s"));
    format!("{}\u{a0}{unit}", seconds / size)
}

fn line(page: &Page, field: Field<'_>) -> Line {
    let t = page.t;
    let label = field.own_label().map(|label| page.say(label).into()).unwrap_or(field.label);
    let is_word = !matches!(field.value, Shown::Text(_));
    let value = match field.value {
        Shown::Text(text) => text,
        Shown::Flag(flag) => if flag { t.yes } else { t.no }.into(),
        Shown::Null => t.no_value.into(),
        Shown::Empty => t.empty.into(),
    };
    let is_gone = field.record.is_some_and(|record| record.is_gone);
    match field.record.and_then(|record| record.name.clone()) {
        Some(name) => Line { label, value: name, is_word, id: Some(value), is_unnamed: false, is_gone },
        None => Line {
            label,
            value,
            is_word,
            id: None,
            is_unnamed: field.lookup.is_some() && !is_word && !is_gone,
            is_gone,
        },
    }
}

/// A request as text, with JSON indented and no character hidden from whoever approves it.
fn spelled_out(request: &Preview) -> String {
    let Preview { method, url, headers, body } = request;
    let is_json = |(name, value): &(String, String)| name == "Content-Type" && value.contains("json");
    let json = body.as_deref().filter(|_| headers.iter().any(is_json));
    let json = json.and_then(|body| crate::json::parse(body).ok());
    let body = json.map(|json| format!("{json:#}")).or(body.clone());
    let mut lines = vec![format!("{method} {url}")];
    lines.extend(headers.iter().map(|(name, value)| format!("{name}: {value}")));
    lines.extend(body.iter().flat_map(|body| [""].into_iter().chain(body.lines())).map(str::to_owned));
    lines.iter().map(|line| terminal::line(line)).collect::<Vec<_>>().join("\n")
}
