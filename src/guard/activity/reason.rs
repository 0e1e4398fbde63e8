//! Why a call was refused, as its record says it: with the names of fields, and never a value.

use wholeapi_model::contracts::Pages;

use crate::table::{Api, Operation};
use crate::text::listed;

pub(crate) const UNKNOWN: &str = "unknown operation";
pub(crate) const UNKNOWN_TOOL: &str = "unknown tool";
pub(crate) const OTHER_TOOL: &str = "called with the wrong tool";
pub(crate) const NOT_GRANTED: &str = "not granted";
pub(crate) const INVALID: &str = "invalid arguments";
pub(crate) const OVER_RATE: &str = "over the rate limit";
pub(crate) const DENIED: &str = "a person denied it";
pub(crate) const COUNTED: &str = "further refusals in this minute, counted and not listed";
#[cfg(feature = "host")]
pub(crate) const UNPROVED: &str = "turned away with 503: nobody could tell whose the credential is";

/// In the place of a name that only the caller knows, which could be a value.
const UNDECLARED: &str = "(undeclared)";
const MOST_FIELDS: usize = 5;

/// Names the faulty arguments of an operation, as far as its contract has their names.
pub(super) fn invalid(api: &Api, operation: Option<&Operation>, faults: &[String]) -> String {
    let contract = operation.map_or("", |operation| Pages(api.contracts).text(operation.position));
    let is_declared = |step: &str| contract.contains(step.split('[').next().unwrap_or_default());
    naming(faults, |place, _| {
        let mut steps = place.split('.');
        let root = steps.next().filter(|root| root.starts_with("params") || root.starts_with("body"));
        let shown = steps.map(|step| if is_declared(step) { step } else { UNDECLARED });
        Some([root?].into_iter().chain(shown).collect::<Vec<_>>().join("."))
    })
}

/// Names the faulty arguments of a tool.
pub(crate) fn malformed(faults: &[String]) -> String {
    naming(faults, |place, problem| Some(if problem.contains("is not declared") { UNDECLARED } else { place }.into()))
}

/// A fault reads `place: problem`. `name` gives what may be said of the place.
fn naming(faults: &[String], name: impl Fn(&str, &str) -> Option<String>) -> String {
    let faults = faults.iter().take(MOST_FIELDS).filter_map(|fault| fault.split_once(": "));
    let mut names: Vec<_> = faults.filter_map(|(place, problem)| name(place, problem)).collect();
    names.dedup();
    if names.is_empty() { INVALID.into() } else { format!("{INVALID}: {}", listed(names)) }
}
