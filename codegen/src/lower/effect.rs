//! Whether an operation reads, writes or destroys, and what a repeat of it would do.

use super::endpoint::Endpoint;
use super::markers::Markers;
use super::source::Source;
use super::verbs::Verb;
use super::wording::Wording;
use super::{responses, text};
use crate::config::Rule;
use crate::diagnostics::Severity;
use crate::ir::{Effect, Guess, Operation};

/// Settles the effect of an operation that has its responses and scopes: by markers, else by method and words.
pub fn add(source: &Source, endpoint: &Endpoint, markers: &Markers, rules: &[&Rule], operation: &mut Operation) {
    let (method, wording) = (endpoint.method.as_str(), Wording::new(endpoint));
    let marked = marked_read_only(source, endpoint, markers);
    let reads = marked.unwrap_or_else(|| match method {
        "GET" | "HEAD" | "QUERY" => !report_acting(source, endpoint, &wording),
        "POST" => wording.path_reads() && wording.opens_reading() && !shows_writing(&wording, operation),
        _ => false,
    });
    let destroys = || markers.destructive.map_or_else(|| method == "DELETE" || wording.destroys(), |claim| claim.holds);
    operation.effect = match reads {
        true => Effect::Read,
        false if destroys() => Effect::Destroy,
        false => Effect::Write,
    };

    let said_to_create = rules.iter().find_map(|rule| rule.creates);
    if !reads {
        let only_201 = responses::successes(&operation.responses).map(|response| &response.status).eq(["201"]);
        operation.creates =
            said_to_create.unwrap_or(matches!(method, "POST" | "PUT") && (only_201 || wording.creates()));
        let has_sign = wording.path_reads() || wording.opens_reading() || wording.is_open_ended();
        let in_doubt = method == "POST" && marked.is_none() && has_sign && !operation.creates;
        operation.may_only_read = rules.iter().find_map(|rule| rule.may_only_read).unwrap_or(in_doubt);
    }
    operation.guess = match method {
        "PUT" if operation.creates && said_to_create.is_none() => Some(Guess::Creates),
        _ if marked.is_some() => None,
        "GET" | "HEAD" | "QUERY" if !reads => Some(Guess::Acts),
        "POST" if reads => Some(Guess::Reads),
        "POST" if operation.may_only_read && operation.effect == Effect::Write => Some(Guess::MayOnlyRead),
        _ => None,
    };
}

/// Whether a GET's words say that it acts. The word is reported, since the GET then needs a grant.
fn report_acting(source: &Source, endpoint: &Endpoint, wording: &Wording) -> bool {
    let Some(word) = wording.acting_word() else { return false };
    source.warn(
        endpoint.levels[0],
        format!("{} counts as a write, for the word `{word}`", endpoint.full_route()),
        "Mark it `x-read-only: false` to agree, or `x-read-only: true` if it only reads.",
    );
    true
}

/// Whether anything objects to taking a POST for a read.
fn shows_writing(wording: &Wording, operation: &Operation) -> bool {
    let is_for_writing = |scope: &String| {
        let last = text::words(scope).pop().and_then(|last| Verb::of(&last));
        scope.to_lowercase().contains("write") || last.is_some_and(|verb| verb.writes() && !verb.is_inflected)
    };
    let scopes = &operation.scopes;
    wording.speaks_of_writing()
        || operation.responses.iter().any(|response| matches!(&*response.status, "201" | "202"))
        || !scopes.is_empty() && scopes.iter().all(|together| together.iter().any(is_for_writing))
}

/// What the markers say, if they can be believed: a read needs no grant.
fn marked_read_only(source: &Source, endpoint: &Endpoint, markers: &Markers) -> Option<bool> {
    let claim = markers.read_only?;
    let report = |severity, what, remedy| {
        source.note(severity, endpoint.levels[0], format!("{} {what}", endpoint.full_route()), remedy);
    };
    if claim.holds && markers.destructive.is_some_and(|other| other.holds && other.is_direct) {
        let remedy = "Leave it out of what is marked read-only, or mark it as not destructive.";
        report(Severity::Error, "is marked both read-only and destructive", remedy);
    } else if claim.holds && !claim.is_direct && matches!(endpoint.method.as_str(), "PUT" | "PATCH" | "DELETE") {
        let remedy = "If it only reads, mark the operation itself, or name its method or id in the rule.";
        report(Severity::Warning, "stays a write, though it is in a group that is marked read-only", remedy);
        return None;
    }
    Some(claim.holds)
}
