//! Compares settings, each by the rules that it carries.

use super::{Change, Notes, paired};
use crate::ir::Api;
use crate::review::settings::{Setting, Settings, of_surfaces};
use crate::review::words::clipped;

/// The changes to tools and resources, each under its name or URI.
pub fn surfaces(old: &Api, new: &Api) -> Vec<Change> {
    let (olds, news) = (of_surfaces(old), of_surfaces(new));
    let mut changes = Vec::new();
    for (name, before, after) in paired(&olds.0, &news.0) {
        let mut notes = Notes::default();
        one("it", "", before, after, &mut notes);
        changes.extend(notes.about(Some(name), None));
    }
    changes
}

pub fn compare(prefix: &str, olds: &Settings, news: &Settings, notes: &mut Notes) {
    for (place, before, after) in paired(&olds.0, &news.0) {
        let place = format!("{prefix}{place}");
        one(&place, &format!("{place} "), before, after, notes);
    }
}

/// `prefix` starts the places inside the setting.
fn one(place: &str, prefix: &str, old: Option<&Setting>, new: Option<&Setting>, notes: &mut Notes) {
    match (old, new) {
        (None, None) => {}
        (Some(old), None) => notes.add(place, old.rules.removed, format!("was {}, and is gone", clipped(&old.text))),
        (None, Some(new)) => {
            let flags = new.flags.keys().map(|flag| format!(", {flag}"));
            notes.add(place, new.rules.added, format!("is new: {}{}", clipped(&new.text), String::from_iter(flags)));
        }
        (Some(old), Some(new)) => {
            notes.value(place, new.rules.changed, &old.text, &new.text);
            for (flag, before, after) in paired(&old.flags, &new.flags) {
                match (before, after) {
                    (Some(rules), None) => notes.add(place, rules.removed, format!("is no longer {flag}")),
                    (None, Some(rules)) => notes.add(place, rules.added, format!("is now {flag}")),
                    _ => {}
                }
            }
            compare(prefix, &old.inner, &new.inner, notes);
        }
    }
}
