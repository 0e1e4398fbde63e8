//! Compares two lowered APIs, and says what each change means for assistants.
//!
//! Only the [`ir`](crate::ir) is read, so the way a document is written cannot show as a change.
//! Its structs are taken apart without `..`: a new field does not compile until it has a rule.

mod access;
mod api;
mod catalogue;
mod media;
mod notes;
mod operation;
mod pairing;
mod render;
mod request;
mod response;
mod settings;
mod values;
mod variants;
mod walk;

pub use crate::review::rule::{Rule, Verdict};

use std::collections::BTreeMap;

use serde::Serialize;

use crate::ir::Api;
use notes::{Note, Notes};

/// Every change from one API to another.
#[derive(Debug)]
pub struct Diff {
    /// By verdict, then by operation and place.
    pub changes: Vec<Change>,
}

/// One change.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Change {
    /// What it means for assistants.
    pub verdict: Verdict,
    /// The operation's id, the tool's name or the resource's URI, unless the change is to the API as a whole.
    pub operation: Option<String>,
    /// The operation's `METHOD /path`.
    pub route: Option<String>,
    /// What changed, such as `params.state`, `body.labels[]` or `response.200.owner.id`.
    pub place: String,
    /// Its kind.
    pub rule: Rule,
    /// How it changed, as the rest of a sentence that starts with the place.
    pub message: String,
}

/// Compares the API that is served today with the one that would replace it.
pub fn compare(old: &Api, new: &Api) -> Diff {
    let mut changes = catalogue::compare(old, new);
    changes.extend(api::compare(old, new).about(None, None));
    changes.extend(settings::surfaces(old, new));
    changes.sort();
    changes.dedup();
    Diff { changes }
}

impl Diff {
    /// Whether nothing breaks and nothing is newly exposed.
    pub fn is_compatible(&self) -> bool {
        (self.changes.iter()).all(|change| change.verdict == Verdict::Compatible)
    }
}

/// The entries of two lists side by side, by key. Either side of a pair may be missing.
fn paired<K: Ord, V>(
    old: impl IntoIterator<Item = (K, V)>,
    new: impl IntoIterator<Item = (K, V)>,
) -> impl Iterator<Item = (K, Option<V>, Option<V>)> {
    let mut pairs = BTreeMap::<K, (Option<V>, Option<V>)>::new();
    for (key, value) in old {
        pairs.entry(key).or_default().0 = Some(value);
    }
    for (key, value) in new {
        pairs.entry(key).or_default().1 = Some(value);
    }
    pairs.into_iter().map(|(key, (old, new))| (key, old, new))
}
