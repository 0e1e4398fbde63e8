//! What is known of the named schemas before any is lowered: names, subtypes and config markers.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::config::{Config, FieldRule};
use crate::diagnostics::Diagnostics;
use crate::lower::markers::FieldMarkers;
use crate::lower::rules::{self, Glob};
use crate::lower::source::{Address, Lenient, Source};

/// Facts about the schemas under `components`, by node.
pub struct Components<'a> {
    pub names: HashMap<Address, &'a str>,
    /// The schemas that directly extend one that has or inherits a discriminator.
    pub subtypes: HashMap<Address, Vec<&'a Value>>,
    /// The fields that the config marks.
    pub marked: HashMap<Address, FieldMarkers>,
}

impl<'a> Components<'a> {
    pub fn new(source: &Source<'a>, config: &Config, diagnostics: &mut Diagnostics) -> Self {
        let named: Vec<_> = source.root["components"]["schemas"].members().collect();
        let mut marked: HashMap<_, FieldMarkers> = HashMap::new();
        for rule in &config.fields {
            if !rule.sensitive && !rule.identity {
                let remedy = "Add `sensitive = true` or `identity = true`.";
                diagnostics.error(rule.place(), "this rule marks nothing", remedy);
            }
            let (fields, faults) = select_fields(source, &named, rule);
            for field in fields {
                let markers = marked.entry(field).or_default();
                markers.sensitive |= rule.sensitive;
                markers.identity |= rule.identity;
            }
            for fault in faults {
                diagnostics.error(rule.place(), fault, "Correct the pattern, or remove it.");
            }
        }
        Components {
            names: (named.iter().map(|&(name, node)| (node as Address, name))).collect(),
            subtypes: subtypes(source, &named),
            marked,
        }
    }
}

fn subtypes<'a>(source: &Source<'a>, named: &[(&str, &'a Value)]) -> HashMap<Address, Vec<&'a Value>> {
    let mut children: HashMap<Address, Vec<_>> = HashMap::new();
    for &(_, child) in named {
        let parents = child["allOf"].items().iter();
        for parent in parents.filter_map(|part| source.resolve(part)) {
            children.entry(parent).or_default().push(child);
        }
    }
    let mut pending: Vec<_> = named.iter().map(|&(_, node)| node).collect();
    pending.retain(|node| {
        let mut parts = node["allOf"].items().iter().chain([*node]);
        parts.any(|part| part.get("discriminator").is_some())
    });
    let mut subtypes = HashMap::new();
    while let Some(parent) = pending.pop() {
        if let Some(children) = children.remove(&(parent as Address)) {
            pending.extend(&children);
            subtypes.insert(parent as Address, children);
        }
    }
    subtypes
}

/// The fields that a rule selects, and a fault for each of its patterns that matches nothing.
fn select_fields<'a>(
    source: &Source<'a>,
    named: &[(&str, &'a Value)],
    rule: &FieldRule,
) -> (Vec<Address>, Vec<String>) {
    let mut faults = Vec::new();
    let mut select = |patterns: &[String], among: &[(&str, &'a Value)], what: &str| {
        let mut selected = Vec::new();
        if patterns.is_empty() {
            faults.push("an empty list selects nothing".into());
        }
        for pattern in patterns {
            let glob = Glob::new_case_insensitive(pattern);
            let matches = among.iter().filter(|(name, _)| glob.matches(name));
            let before = selected.len();
            selected.extend(matches.map(|&(_, node)| node));
            if selected.len() == before {
                let hint = rules::nearest(pattern, among.iter().map(|(name, _)| name));
                faults.push(format!("no {what} `{pattern}`{hint}"));
            }
        }
        selected
    };
    let schemas = select(&rule.schema, named, "schema is named");
    let properties = properties(source, schemas);
    let fields = select(&rule.name, &properties, "selected schema has the field");
    (fields.into_iter().map(|f| f as Address).collect(), faults)
}

/// The properties of some schemas, with those of their parts and branches.
fn properties<'a>(source: &Source<'a>, mut pending: Vec<&'a Value>) -> Vec<(&'a str, &'a Value)> {
    let (mut seen, mut properties) = (HashSet::new(), Vec::new());
    while let Some(schema) = pending.pop() {
        if seen.insert(schema as Address) {
            properties.extend(schema["properties"].members());
            pending.extend(source.target(schema));
            pending.extend(["allOf", "anyOf", "oneOf"].iter().flat_map(|k| schema[k].items()));
        }
    }
    properties
}
