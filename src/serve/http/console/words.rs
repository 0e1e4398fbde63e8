//! The facts that several pages show, in a person's words.

use crate::guard::activity::{Decided, Outcome, Record, reason};
use crate::serve::http::oauth::grants::Terms;
use crate::serve::http::pages::Page;
use crate::table::{Api, Consent, Effect};

/// A word, and the class that colours it.
#[derive(Clone, Copy)]
pub(super) struct Badge(pub &'static str, pub &'static str);

pub(super) fn outcome(page: &Page, outcome: Outcome) -> Badge {
    match outcome {
        Outcome::Ok => Badge(page.t.succeeded, "good"),
        Outcome::Error => Badge(page.t.failed, "bad"),
        Outcome::Refused => Badge(page.t.not_sent, "bad"),
        Outcome::Replayed => Badge(page.t.replayed, ""),
        Outcome::Held => Badge(page.t.held, "warn"),
        Outcome::Unknown => Badge(page.t.unknown, "warn"),
    }
}

/// Where a call on record stands now.
pub(super) fn standing(page: &Page, record: &Record) -> Badge {
    match record.decision {
        Some(Decided::Approved) => Badge(page.t.approved, ""),
        Some(Decided::Denied) => Badge(page.t.denied, ""),
        Some(Decided::Cancelled) => Badge(page.t.cancelled, ""),
        Some(Decided::Expired) => Badge(page.t.lapsed, ""),
        None if record.facts.is_in_doubt => outcome(page, Outcome::Unknown),
        None => outcome(page, record.outcome),
    }
}

pub(super) fn effect(page: &Page, effect: Effect) -> Badge {
    match effect {
        Effect::Read => Badge(page.t.reads, ""),
        Effect::Write => Badge(page.t.writes, "warn"),
        Effect::Destroy => Badge(page.t.destroys, "bad"),
    }
}

/// What the status of a failure means.
pub(super) fn failure(page: &Page, status: Option<u16>) -> String {
    let t = page.t;
    let sentence = match status {
        None | Some(408 | 499 | 504) => t.was_unanswered,
        Some(401) => t.was_unauthorised,
        Some(403) => t.was_forbidden,
        Some(404 | 410) => t.was_missing,
        Some(429 | 503) => t.was_busy,
        Some(500..) => t.was_broken,
        Some(_) => t.was_rejected,
    };
    page.fill(sentence, page.service)
}

/// Why this server refused a call, if it is one of the common reasons.
pub(super) fn refusal(page: &Page, record: &Record) -> Option<String> {
    let t = page.t;
    let words = match record.facts.error.as_deref().filter(|_| record.outcome == Outcome::Refused)? {
        reason::NOT_GRANTED => t.why_not_granted,
        reason::UNKNOWN | reason::UNKNOWN_TOOL => t.why_unknown,
        reason::OVER_RATE => t.why_over_rate,
        reason::DENIED => t.why_denied,
        reason::COUNTED => t.why_counted,
        reason::UNPROVED => t.why_unproved,
        other => return Some(format!("{}{}", t.why_invalid, other.strip_prefix(reason::INVALID)?)),
    };
    Some(words.into())
}

/// Enough of a run's id to tell it from others.
pub(super) fn script(page: &Page, id: &str) -> String {
    page.fill(page.t.script, id.get(..6).unwrap_or(id))
}

pub(super) fn assistant(page: &Page, terms: &Terms) -> String {
    match terms.client_name.as_str() {
        "" => page.fill(page.t.unnamed_at, &terms.client_host),
        name => name.into(),
    }
}

fn consent_box(api: &Api, area: &str) -> Option<&'static Consent> {
    api.hosting.consent.iter().find(|consent| consent.label.is_some() && consent.areas.contains(&area))
}

/// An area as the consent page names it.
pub(super) fn area<'a>(page: &Page, api: &Api, area: &'a str) -> &'a str {
    consent_box(api, area).and_then(|consent| consent.label.as_ref()).map_or(area, |label| page.say(label))
}

/// What forms call the areas that share a name.
pub(super) fn area_key<'a>(api: &Api, area: &'a str) -> &'a str {
    consent_box(api, area).map_or(area, |consent| consent.areas[0])
}

/// The periods that filters offer, by their hours.
pub(super) fn periods(page: &Page) -> Vec<(u16, &'static str)> {
    vec![(1, page.t.last_hour), (24, page.t.last_day), (168, page.t.last_week), (720, page.t.last_month)]
}
