//! `[[field]]`: the fields that the config marks, and the rules that would miss what they are for.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::config::{Config, FieldRule, Located};
use crate::diagnostics::Diagnostics;
use crate::ir::Schemas;
use crate::lower::markers::FieldMarkers;
use crate::lower::rules::{self, Glob};
use crate::lower::source::{Address, Lenient, Source};

const REMEDY: &str = "Correct the pattern, or remove it.";

/// A schema or a field, with its name.
type Named<'a> = (&'a str, &'a Value);

#[derive(Default)]
pub struct FieldRules<'a> {
    pub marked: HashMap<Address, FieldMarkers>,
    selections: Vec<Selection<'a>>,
}

/// The fields that one of a rule's `schema` patterns yields.
struct Selection<'a> {
    rule: &'a Located<FieldRule>,
    pattern: &'a str,
    fields: Vec<Named<'a>>,
}

impl<'a> FieldRules<'a> {
    pub fn new(source: &Source<'a>, config: &'a Config, named: &[Named<'a>], diagnostics: &mut Diagnostics) -> Self {
        let mut rules = FieldRules::default();
        for rule in &config.fields {
            if rule.sensitive.is_none() && !rule.identity {
                let remedy = "Add `sensitive = true` or `identity = true`.";
                diagnostics.error(rule.place(), "this rule marks nothing", remedy);
            }
            rules.selections.extend(select(source, named, rule, diagnostics));
        }
        for Selection { rule, fields, .. } in &rules.selections {
            for &(_, field) in fields {
                let markers = rules.marked.entry(field).or_default();
                markers.sensitive |= rule.sensitive == Some(true);
                markers.not_secret |= rule.sensitive == Some(false);
                markers.identity |= rule.identity;
            }
        }
        rules
    }

    /// Reports each pattern whose schemas no operation uses. That is an error if another
    /// schema shows a field of the same name, which is likely the one that was meant.
    pub fn check_use(&self, is_used: impl Fn(&Value) -> bool, schemas: &Schemas, diagnostics: &mut Diagnostics) {
        for Selection { rule, pattern, fields } in &self.selections {
            if fields.iter().any(|(_, field)| is_used(field)) {
                continue;
            }
            let is_shown = |name: &&str| {
                let mut namesakes = schemas.0.iter().filter_map(|schema| schema.properties.get(*name));
                namesakes.any(|&id| !schemas[id].sensitive && !schemas[id].identity)
            };
            let unused = format!("no operation uses a schema `{pattern}`");
            let remedy = "Name the schema that the operations use. Mark a schema without a name by an overlay.";
            match fields.iter().map(|(name, _)| *name).find(is_shown) {
                Some(name) => diagnostics.error(rule.place(), format!("{unused}, but another shows `{name}`"), remedy),
                None => diagnostics.warn(rule.place(), unused, remedy),
            }
        }
    }
}

/// Every pattern of a rule must yield a field, or one slip in a list would pass.
fn select<'a>(
    source: &Source<'a>,
    named: &[Named<'a>],
    rule: &'a Located<FieldRule>,
    diagnostics: &mut Diagnostics,
) -> Vec<Selection<'a>> {
    let mut report = |fault: String| diagnostics.error(rule.place(), fault, REMEDY);
    let hint = |pattern: &str, among: &[Named]| rules::nearest(pattern, among.iter().map(|(name, _)| name));
    if rule.schema.is_empty() || rule.name.is_empty() {
        report("an empty list selects nothing".into());
    }
    let (mut selections, mut candidates) = (Vec::new(), Vec::new());
    for pattern in rule.schema.iter() {
        let schemas = matching(pattern, named);
        if schemas.is_empty() {
            report(format!("no schema is named `{pattern}`{}", hint(pattern, named)));
            continue;
        }
        let own = properties(source, schemas.into_iter().map(|(_, schema)| schema).collect());
        let fields = rule.name.iter().flat_map(|name| matching(name, &own)).collect();
        selections.push(Selection { rule, pattern, fields });
        candidates.extend(own);
    }
    for name in rule.name.iter().filter(|name| matching(name, &candidates).is_empty()) {
        report(format!("no selected schema has the field `{name}`{}", hint(name, &candidates)));
    }
    let (empty, found): (Vec<_>, Vec<_>) = selections.into_iter().partition(|selection| selection.fields.is_empty());
    // With nothing found, the names have been reported.
    for Selection { pattern, .. } in empty.iter().filter(|_| !found.is_empty()) {
        report(format!("no schema `{pattern}` has any of these fields"));
    }
    found
}

fn matching<'a>(pattern: &str, among: &[Named<'a>]) -> Vec<Named<'a>> {
    let glob = Glob::new_case_insensitive(pattern);
    among.iter().copied().filter(|(name, _)| glob.matches(name)).collect()
}

/// The properties of some schemas, with those of their parts, branches and items.
fn properties<'a>(source: &Source<'a>, mut pending: Vec<&'a Value>) -> Vec<Named<'a>> {
    let (mut seen, mut properties) = (HashSet::new(), Vec::new());
    while let Some(schema) = pending.pop() {
        if seen.insert(schema as Address) {
            properties.extend(schema["properties"].members());
            pending.extend(source.target(schema));
            pending.extend(["items", "then", "else"].iter().filter_map(|key| schema.get(key)));
            pending.extend(["allOf", "anyOf", "oneOf"].iter().flat_map(|key| schema[key].items()));
        }
    }
    properties
}
