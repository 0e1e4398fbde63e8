//! Gathers changes, and words the kinds that recur.

use std::collections::BTreeSet;

use super::{Change, Rule};
use crate::ir::Route;
use crate::review::words;

/// A change that is not yet tied to an operation.
#[derive(Debug, Clone)]
pub struct Note {
    pub place: String,
    pub rule: Rule,
    pub message: String,
}

/// The changes to one thing.
#[derive(Debug, Default)]
pub struct Notes(pub Vec<Note>);

impl Notes {
    pub fn add(&mut self, place: impl Into<String>, rule: Rule, message: impl Into<String>) {
        self.0.push(Note { place: place.into(), rule, message: message.into() });
    }

    /// Notes that a value went from `old` to `new`, if it did.
    pub fn value(&mut self, place: &str, rule: Rule, old: impl AsRef<str>, new: impl AsRef<str>) {
        let (old, new) = (old.as_ref(), new.as_ref());
        if old != new {
            let (old, new) = (words::quoted(old), words::quoted(new));
            self.add(place, rule, format!("was {old} and is now {new}"));
        }
    }

    /// The same for a keyword of the schema at hand.
    pub fn keyword(&mut self, keyword: &str, rule: Rule, old: &str, new: &str) {
        if old != new {
            let (old, new) = (words::quoted(old), words::quoted(new));
            self.add("", rule, format!("changed its {keyword} from {old} to {new}"));
        }
    }

    /// Notes that a flag was set or cleared, if it was.
    pub fn flag(&mut self, place: &str, flags: [bool; 2], set: (Rule, &str), cleared: (Rule, &str)) {
        match flags {
            [false, true] => self.add(place, set.0, set.1),
            [true, false] => self.add(place, cleared.0, cleared.1),
            _ => {}
        }
    }

    /// Notes the entries that a set lost and gained.
    pub fn entries(&mut self, place: &str, [old, new]: [&[String]; 2], lost: Rule, gained: Rule) {
        let [old, new] = [old, new].map(BTreeSet::from_iter);
        if let Some(entries) = words::only_in(&old, &new) {
            self.add(place, lost, format!("no longer include {entries}"));
        }
        if let Some(entries) = words::only_in(&new, &old) {
            self.add(place, gained, format!("now include {entries}"));
        }
    }

    pub fn notation(&mut self, place: &str, old: &str, new: &str) {
        let [old, new] = [old, new].map(|notation| if notation.is_empty() { "plain" } else { notation });
        if old != new {
            self.add(place, Rule::EncodingChanged, format!("changed its notation from '{old}' to '{new}'"));
        }
    }

    /// Takes the notes about `place`, but for those that were already made about `twin`. The media
    /// types of a body mostly share a schema.
    pub fn extend_unless_said(&mut self, mut more: Notes, place: &str, twin: &str) {
        let said = self.0.iter().filter_map(|note| Some((note.place.strip_prefix(twin)?, &note.message)));
        let said = BTreeSet::from_iter(said);
        more.0.retain(|note| !said.contains(&(&note.place[place.len()..], &note.message)));
        self.0.extend(more.0);
    }

    pub fn description(&mut self, place: &str, old: &str, new: &str) {
        if old != new && !old.split_whitespace().eq(new.split_whitespace()) {
            self.add(place, Rule::Reworded, "has another description");
        }
    }

    pub fn deprecated(&mut self, place: &str, flags: [bool; 2]) {
        let set = (Rule::Reworded, "is now deprecated");
        self.flag(place, flags, set, (Rule::Reworded, "is no longer deprecated"));
    }

    pub fn required(&mut self, place: &str, flags: [bool; 2]) {
        let set = (Rule::NewlyRequired, "is now required");
        self.flag(place, flags, set, (Rule::Widened, "is now optional"));
    }

    pub fn masked(&mut self, place: &str, flags: [bool; 2]) {
        let set = (Rule::SettingChanged, "is now masked in logs");
        let cleared = (Rule::MarkerRemoved, "is no longer masked in logs");
        self.flag(place, flags, set, cleared);
    }

    pub fn closed(&mut self, place: &str, flags: [bool; 2]) {
        let set = (Rule::Narrowed, "now refuses fields that it does not list");
        self.flag(place, flags, set, (Rule::Widened, "now takes fields that it does not list"));
    }

    pub fn new_input(&mut self, place: &str, required: bool) {
        match required {
            true => self.add(place, Rule::NewlyRequired, "is new and required"),
            false => self.add(place, Rule::Added, "is new and optional"),
        }
    }

    pub fn input_gone(&mut self, place: &str) {
        self.add(place, Rule::InputGone, "is no longer taken");
    }

    /// The notes as changes to an operation, a tool or a resource, or else to the API.
    pub fn about(self, name: Option<&str>, route: Option<&Route>) -> impl Iterator<Item = Change> {
        self.0.into_iter().map(move |note| Change {
            verdict: note.rule.verdict(),
            operation: name.map(Into::into),
            route: route.map(ToString::to_string),
            place: note.place,
            rule: note.rule,
            message: note.message,
        })
    }
}
