//! Write areas as people and tokens name them: the boxes of the consent page, and scopes.

use super::pages::Page;
use crate::table::{Api, Consent, Effect, Operation, Secrets};

/// How many of its operations describe a box that config does not.
const EXAMPLES: usize = 3;

/// The scope that grants an area: `write:pull+requests` for `Pull requests`.
pub(super) fn scope_of(area: &str) -> String {
    // Escaping keeps two areas from sharing a scope, and a scope within the ASCII that OAuth allows.
    const ESCAPED: &percent_encoding::AsciiSet = &percent_encoding::CONTROLS.add(b'"').add(b'\\').add(b'%').add(b'+');
    let name = percent_encoding::utf8_percent_encode(&area.to_lowercase(), ESCAPED).to_string();
    format!("write:{}", name.replace(' ', "+"))
}

/// The areas of some operations, once each and in the document's order.
pub(super) fn areas_of(operations: &[&'static Operation]) -> Vec<&'static str> {
    let mut seen = std::collections::HashSet::new();
    operations.iter().map(|operation| operation.area).filter(|area| seen.insert(*area)).collect()
}

/// One box of the consent page.
pub(super) struct Choice {
    /// Never empty.
    pub areas: Vec<&'static str>,
    /// What to ask of the API's provider.
    pub scopes: &'static [&'static str],
    pub destroys: bool,
    /// The writes that it grants.
    pub operations: Vec<&'static Operation>,
    /// Whether the server's options leave out other writes of its areas, which config's words may promise.
    is_partial: bool,
    configured: Option<&'static Consent>,
}

/// The boxes for the `writable` operations: those of the config, then one for each other area.
pub(super) fn choices(api: &'static Api, writable: &[&'static Operation]) -> Vec<Choice> {
    let boxes = api.hosting.consent;
    let configured = boxes.iter().map(|consent| (consent.areas.to_vec(), Some(consent)));
    let others =
        areas_of(writable).into_iter().filter(|area| !boxes.iter().any(|consent| consent.areas.contains(area)));
    let choice = |(areas, configured): (Vec<&str>, Option<&'static Consent>)| {
        let operations: Vec<_> = writable.iter().copied().filter(|operation| areas.contains(&operation.area)).collect();
        let is_promised = |operation: &Operation| {
            operation.writes() && operation.secrets != Secrets::Withheld && areas.contains(&operation.area)
        };
        let is_partial = operations.iter().filter(|operation| is_promised(operation)).count()
            < api.operations.iter().filter(|operation| is_promised(operation)).count();
        (!operations.is_empty()).then(|| Choice {
            areas: areas_of(&operations),
            scopes: configured.map_or(&[], |consent| consent.scopes),
            destroys: operations.iter().any(|operation| operation.effect == Effect::Destroy),
            operations,
            is_partial,
            configured,
        })
    };
    configured.chain(others.map(|area| (vec![area], None))).filter_map(choice).collect()
}

impl Choice {
    /// What forms call it.
    pub fn name(&self) -> &'static str {
        self.areas[0]
    }

    pub fn label(&self, page: &Page) -> String {
        let label = self.configured.and_then(|consent| consent.label.as_ref());
        label.map_or_else(|| self.areas.join(", "), |label| page.say(label).into())
    }

    pub fn description(&self, page: &Page) -> String {
        match self.configured.and_then(|consent| consent.description.as_ref()) {
            _ if self.is_partial => page.fill(page.t.only_these, examples(page, &self.operations)),
            Some(description) => page.say(description).into(),
            None => examples(page, &self.operations),
        }
    }

    /// What each of its operations does, and whether that cannot be undone.
    pub fn actions(&self) -> Vec<(&'static str, bool)> {
        self.operations.iter().map(|operation| (summary(operation), operation.effect == Effect::Destroy)).collect()
    }
}

/// What the first few operations do, and how many more there are.
pub(super) fn examples(page: &Page, operations: &[&'static Operation]) -> String {
    let (shown, others) = operations.split_at(EXAMPLES.min(operations.len()));
    let shown = Vec::from_iter(shown.iter().map(|operation| summary(operation))).join(" · ");
    match others.len() {
        0 => shown,
        more => format!("{shown} · {}", page.fill(page.t.and_more, more)),
    }
}

fn summary(operation: &Operation) -> &'static str {
    Some(operation.summary.trim_end_matches('.')).filter(|summary| !summary.is_empty()).unwrap_or(operation.id)
}
