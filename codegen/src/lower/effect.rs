//! Whether an operation reads, writes or destroys: by its markers, its method and its own words.

use super::endpoint::Endpoint;
use super::ids::singular;
use super::markers::Markers;
use super::path::literal_text;
use super::source::{Lenient, Source};
use super::text::{self, words};
use crate::config::Rule;
use crate::diagnostics::Severity;
use crate::ir::{Effect, Operation};

/// Verbs that end something for good.
const DESTROYING: &str = "cancel delete destroy drop erase expunge kill obliterate prune purge \
    refund remove revoke shred terminate truncate uninstall void wipe \
    anular borrar cancelar eliminar reembolsar revocar";
/// Verbs that act, and are seldom anything else at the start of a name or a sentence.
const ACTING: &str = "activate add approve assign cancel connect create deactivate delete \
    deregister destroy disable disconnect enable erase exec invalidate kill logoff logout \
    modify publish purge reboot regenerate reject remove rename resend reset restart revoke send \
    shutdown signout submit suspend terminate unassign unblock unfollow uninstall unlink unlock \
    unpublish unregister unsubscribe wipe";
/// Verbs that act, but are as often nouns or adjectives: "Open issues", "Transfer details".
const MAYBE_ACTING: &str = "abort accept apply archive attach ban block buy change charge clear clone \
    close confirm copy decline deploy detach dismiss drop edit exchange flush follow grant import \
    increment indicate insert install invite join launch leave lock mark merge move mute open \
    pause pay post prune push put refund register release renew restore resume rotate save \
    sell set share start stop subscribe sync toggle transfer trigger truncate update upgrade upload void \
    withdraw write";
/// Verbs that act at the start of a name of several words, as in `setText`.
const ACTING_ON: &str = "edit insert save set toggle update upload";
/// Verbs that act as the last segment of a path, if nothing else is said: `/vm/{id}/stop`.
const ACTING_LAST: &str = "abort clear drop expunge flush pause prune refund restore resume rotate \
    shred start stop truncate void";
/// Verbs that keep records, so that any noun can be their object: "Delete reason".
const KEEPING: &str = "add create delete edit insert modify remove rename save set update";
/// Verbs whose object says what they do: "Run a report", "Run a deployment".
const NEUTRAL: &str = "execute request run";
const READING: &str = "check count describe download fetch find get inspect list look lookup \
    preview query read retrieve return search show view watch";
/// Nouns that make the words around them a thing to read: "Delete history", "Request a list".
const REPORTS: &str = "count detail history info information list log preview report result \
    search statistic stats status summary";
const DETERMINERS: &str = "a an the all this that your";
/// Words that open a sentence whose verb comes after "to": "Use this method to delete…".
const PREAMBLES: &str = "allow call endpoint method this use used";

/// The effect of an operation. A GET that is found to act is reported.
pub fn of(source: &Source, endpoint: &Endpoint, markers: &Markers) -> Effect {
    let safe_method = matches!(endpoint.method.as_str(), "GET" | "HEAD" | "QUERY");
    let wording = Wording::new(endpoint);
    let reads = marked_read_only(source, endpoint, markers).unwrap_or_else(|| {
        let Some(verb) = wording.acting_verb().filter(|_| safe_method) else {
            return safe_method;
        };
        source.warn(
            endpoint.levels[0],
            format!("{} counts as a write, for the word `{verb}`", endpoint.full_route()),
            "Mark it `x-read-only: false` to agree, or `x-read-only: true` if it only reads.",
        );
        false
    });
    let by_default = || endpoint.method == "DELETE" || wording.destroys();
    match reads {
        true => Effect::Read,
        false if markers.destructive.map_or_else(by_default, |claim| claim.holds) => Effect::Destroy,
        false => Effect::Write,
    }
}

/// Adds what a repeat of a write would do.
pub fn add_repeats(endpoint: &Endpoint, rules: &[&Rule], operation: &mut Operation) {
    if operation.effect == Effect::Read {
        return;
    }
    let wording = Wording::new(endpoint);
    let opens_with = |list| starts_among(list, &wording.sentence) || starts_among(list, &wording.id);
    let only_201 = super::responses::successes(&operation.responses).map(|response| &response.status).eq(["201"]);
    let creates = matches!(endpoint.method.as_str(), "POST" | "PUT") && (only_201 || opens_with("create add"));
    operation.creates = rules.iter().find_map(|rule| rule.creates).unwrap_or(creates);
    let hints = opens_with(READING)
        || starts_among("search filter count list query execute sql graphql status", &wording.action);
    let may_only_read = endpoint.method == "POST" && !operation.creates && hints;
    operation.may_only_read = rules.iter().find_map(|rule| rule.may_only_read).unwrap_or(may_only_read);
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

/// An operation's own words, in lower case.
struct Wording {
    id: Vec<String>,
    /// The end of the path: its last literal segment, after any dot.
    action: Vec<String>,
    /// Whether that ends the path, and follows what it could act on.
    action_is_last: bool,
    /// The procedure that the path key names, as in `/?Action=DeleteUser`.
    procedure: Vec<String>,
    /// The first sentence of its summary, else of its description, from the verb on.
    sentence: Vec<String>,
}

impl Wording {
    fn new(endpoint: &Endpoint) -> Self {
        let segments = endpoint.template.segments().rev().map(literal_text);
        let mut pieces = segments.flat_map(|s| s.rsplit(['.', ':']).map(words).collect::<Vec<_>>());
        let is_action = |w: &Vec<String>| !w.is_empty() && !among("json xml php aspx do", &w[0]);
        let mut texts = ["summary", "description"].into_iter();
        let sentence = texts.find_map(|key| {
            let text = text::plain(&endpoint.own(key).text()?);
            Some(words(&text::first_sentence(&text))).filter(|words| !words.is_empty())
        });
        let mut sentence = sentence.unwrap_or_default();
        if starts_among(PREAMBLES, &sentence) {
            let to = sentence.iter().take(6).position(|word| word == "to");
            let verb = sentence.iter().position(|word| !among(PREAMBLES, word));
            sentence.drain(..to.map(|to| to + 1).or(verb).unwrap_or(0));
        }
        let mut from_the_end = endpoint.template.segments().rev();
        Wording {
            action_is_last: from_the_end.next().is_some_and(|last| !last.contains('{'))
                && from_the_end.next().is_some(),
            id: words(&endpoint.operation_id().unwrap_or_default()),
            action: pieces.find(is_action).unwrap_or_default(),
            procedure: words(procedure(endpoint.key).unwrap_or_default()),
            sentence,
        }
    }

    /// The word that says that the operation acts, unless its sentence says that it reads.
    fn acting_verb(&self) -> Option<&str> {
        let says_it_reads = starts_among(READING, &self.sentence);
        // Where a parameter picks the procedure, the method says nothing.
        if let Some(verb) = self.procedure.first() {
            let reads = among(READING, verb) || says_it_reads && !among(ACTING, verb);
            return (!reads).then_some(verb);
        }
        let by_name = || [&self.action, &self.id].into_iter().find_map(|name| verb_of_name(name));
        (self.verb_of_sentence().or_else(by_name).or_else(|| self.bare_action())).filter(|_| !says_it_reads)
    }

    fn bare_action(&self) -> Option<&str> {
        let [verb] = &self.action[..] else { return None };
        let is_all_that_is_said = self.sentence.is_empty() && !names_report(&self.id);
        (self.action_is_last && is_all_that_is_said && exactly_among(ACTING_LAST, verb)).then_some(verb)
    }

    fn verb_of_sentence(&self) -> Option<&str> {
        let (verb, object) = self.sentence.split_first().filter(|_| !starts_with_noun(&self.sentence))?;
        let has_object = starts_among(DETERMINERS, object);
        let is_report = object.iter().take(2).any(|word| among(REPORTS, word));
        let starts = |name: &[String]| name.first() == Some(&singular(verb));
        let is_named = starts(&self.action) || starts(&self.id);
        let acts = if among(ACTING, verb) {
            has_object || is_named || !is_report
        } else if among(NEUTRAL, verb) {
            (starts(&self.action) || has_object && verb != "request") && !names_report(object)
        } else {
            let is_noun = is_report || starts_among(READING, &self.id);
            among(MAYBE_ACTING, verb) && (has_object || is_named && !is_noun)
        };
        acts.then_some(verb)
    }

    fn destroys(&self) -> bool {
        let names = self.id.iter().chain(&self.action).chain(&self.procedure);
        (names.chain(self.sentence.first())).any(|word| among(DESTROYING, word))
    }
}

/// The verb that a name starts with, as in `sendMail`, or a plain one at its end: `items_delete`.
fn verb_of_name(name: &[String]) -> Option<&str> {
    let ((first, object), last) = (name.split_first()?, name.last()?);
    let acts = exactly_among(ACTING, first) || exactly_among(ACTING_ON, first) && !object.is_empty();
    // To take a deletion for a read is the worse mistake.
    if acts && !starts_with_noun(name) && (among(DESTROYING, first) || !names_report(object)) {
        return Some(first);
    }
    (exactly_among(ACTING, last) && !names_report(name)).then_some(last)
}

/// Whether what looks like a verb is part of a noun: "Add-ons", "Cancel reasons", "Sends of a campaign".
fn starts_with_noun(words: &[String]) -> bool {
    let [first, second, ..] = words else { return false };
    first == "add" && exactly_among("on ons", second)
        || among("reason", second) && !among(KEEPING, first)
        || first.ends_with('s') && (second == "of" || second == "for" && starts_among(DETERMINERS, &words[2..]))
}

/// The procedure that a path key's query or fragment names, without its namespace.
fn procedure(key: &str) -> Option<&str> {
    let mut pairs = key.split(['?', '#', '&']).skip(1).filter_map(|part| part.split_once('='));
    let (_, name) = pairs.find(|(key, _)| exactly_among("action cmd command method op", &key.to_lowercase()))?;
    name.rsplit('.').next().filter(|name| !name.contains('{'))
}

fn names_report(words: &[String]) -> bool {
    (words.iter()).any(|word| among(REPORTS, word) || among(READING, word))
}

fn starts_among(list: &str, words: &[String]) -> bool {
    words.first().is_some_and(|word| among(list, word))
}

/// Whether a word is in a list, with or without a final `s`.
fn among(list: &str, word: &str) -> bool {
    exactly_among(list, word) || exactly_among(list, &singular(word))
}

fn exactly_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
