//! What an API has beside its operations, as facts that the snapshot prints and the diff compares.
//!
//! The IR's structs are taken apart without `..`, so a new field does not compile until it is here.

mod api;
mod surfaces;

pub use api::of_api;
pub use surfaces::of_surfaces;

use std::collections::BTreeMap;

use crate::review::rule::Rule;

/// Settings by place.
#[derive(Default)]
pub struct Settings(pub BTreeMap<String, Setting>);

/// One fact.
pub struct Setting {
    pub text: String,
    pub rules: Rules,
    /// What else is true of it, such as `required`.
    pub flags: BTreeMap<&'static str, Rules>,
    /// Facts that come and go with it.
    pub inner: Settings,
}

/// What it means when a setting appears, changes or goes.
#[derive(Clone, Copy, PartialEq)]
pub struct Rules {
    pub added: Rule,
    pub changed: Rule,
    pub removed: Rule,
}

/// The rules of a setting that is only words, which the snapshot leaves out.
pub const WORDS: Rules = always(Rule::Reworded);

const fn always(rule: Rule) -> Rules {
    Rules { added: rule, changed: rule, removed: rule }
}

const fn either(added: Rule, removed: Rule) -> Rules {
    Rules { added, changed: Rule::NotUnderstood, removed }
}

impl Settings {
    fn add(&mut self, place: impl Into<String>, text: impl Into<String>, rules: Rules) -> &mut Setting {
        self.0.entry(place.into()).or_insert(Setting {
            text: text.into(),
            rules,
            flags: BTreeMap::new(),
            inner: Settings::default(),
        })
    }

    /// Adds a setting, unless it has nothing to say.
    fn put(&mut self, place: impl Into<String>, text: impl Into<String>, rules: Rules) {
        let text = text.into();
        if !text.is_empty() {
            self.add(place, text, rules);
        }
    }

    /// Adds a setting for each entry of a set.
    fn each(
        &mut self,
        stem: &str,
        entries: impl IntoIterator<Item = impl std::fmt::Display>,
        text: &str,
        rules: Rules,
    ) {
        for entry in entries {
            self.add(format!("{stem} {entry}"), text, rules);
        }
    }
}

impl Setting {
    fn flag(&mut self, name: &'static str, is_set: bool, rules: Rules) -> &mut Self {
        self.flags.extend(is_set.then_some((name, rules)));
        self
    }
}
