//! The account of an API that `wholeapi check` prints.

use std::collections::BTreeSet;

use crate::ir::Api;
use crate::report::printable;

/// How many withheld operations, and how many cut fields, are named.
const OPERATIONS_SHOWN: usize = 4;
const FIELDS_SHOWN: usize = 12;

/// How many operations are served and left out, why each skipped one is, the markers found, and the guesses made.
pub fn summary(api: &Api) -> String {
    let (served, hidden, skipped) = (api.operations.len(), api.hidden.len(), api.skipped.len());
    let noun = if served == 1 { "operation" } else { "operations" };
    let counts = format!("{}: {served} {noun} served, {hidden} hidden, {skipped} skipped", api.name);
    let reasons = api.skipped.iter().map(|skipped| format!("  skipped {}: {}", skipped.route, skipped.reason));
    let markers = (api.markers.iter()).map(|(name, uses)| format!("{name} ({uses})"));
    let markers = markers.reduce(|list, marker| format!("{list}, {marker}"));
    let lines: Vec<String> = std::iter::once(counts)
        .chain(markers.map(|list| format!("  markers: {list}")))
        .chain(secrets(api))
        .chain(reasons)
        .chain(crate::guesses::summary(api))
        .map(|line| printable(&line))
        .collect();
    lines.join("\n")
}

/// A few lines on the guesses at secrets, or none if there are none.
fn secrets(api: &Api) -> Vec<String> {
    let withheld = api.operations.iter().filter_map(|it| Some(format!("    {}: {}", it.route, it.withheld_for()?)));
    let withheld = Vec::from_iter(withheld);
    let names = BTreeSet::from_iter(api.secret_fields.iter().map(|(_, name)| name.as_str()));
    let more = |count: usize, shown| (count > shown).then(|| format!("and {} more", count - shown));

    let mut lines = Vec::new();
    if !withheld.is_empty() {
        lines.push(format!("  operations withheld, since they seem to hand out secrets: {}", withheld.len()));
        lines.extend(withheld.iter().take(OPERATIONS_SHOWN).cloned());
        lines.extend(more(withheld.len(), OPERATIONS_SHOWN).map(|more| format!("    {more}")));
    }
    if !names.is_empty() {
        let shown = names.iter().take(FIELDS_SHOWN).map(|&name| name.to_owned());
        let shown = Vec::from_iter(shown.chain(more(names.len(), FIELDS_SHOWN)));
        lines.push(format!("  fields cut, since they seem to be secrets: {}", shown.join(", ")));
    }
    if !lines.is_empty() {
        lines.push(
            "  `check --json` lists these guesses. `sensitive = false` overrules one, and --allow-secrets all.".into(),
        );
    }
    lines
}
