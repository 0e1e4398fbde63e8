//! The account of an API that `wholeapi check` prints.

use crate::ir::Api;
use crate::report::printable;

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
        .chain(reasons)
        .chain(crate::guesses::summary(api))
        .map(|line| printable(&line))
        .collect();
    lines.join("\n")
}
