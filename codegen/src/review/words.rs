//! The wording that the diff and the snapshot share.

use std::collections::BTreeSet;

use crate::ir::{Approval, HiddenReason, Placement, Server, Type};

/// The types of a variant that names none. A number may be an integer.
pub const ALL_TYPES: [Type; 5] = [Type::Boolean, Type::Number, Type::String, Type::Array, Type::Object];
/// The most characters of one value that a message repeats.
const VALUE_LENGTH: usize = 200;
/// The most entries of a list that a message spells out.
const LIST_LENGTH: usize = 12;

/// A value as a message shows it.
pub fn quoted(text: &str) -> String {
    match text.is_empty() {
        true => "unset".into(),
        false => format!("'{}'", clipped(text)),
    }
}

/// The first entries, and how many more there are.
pub fn listed(entries: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut entries = entries.into_iter();
    let shown = entries.by_ref().take(LIST_LENGTH);
    let shown: Vec<_> = shown.map(|entry| clipped(entry.as_ref())).collect();
    match entries.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The entries of `these` that `others` lacks, if there are any.
pub fn only_in<T: Ord + AsRef<str>>(these: &BTreeSet<T>, others: &BTreeSet<T>) -> Option<String> {
    (!these.is_subset(others)).then(|| listed(these.difference(others)))
}

/// Entries whose order does not count, as one text.
pub fn sorted(entries: impl IntoIterator<Item = impl Into<String>>) -> String {
    let entries: BTreeSet<String> = entries.into_iter().map(Into::into).collect();
    Vec::from_iter(entries).join(", ")
}

/// Such as `string or array`.
pub fn types(types: &[Type]) -> String {
    match types {
        [] => "nothing".into(),
        _ if types == ALL_TYPES => "any value".into(),
        _ => Vec::from_iter(types.iter().map(|kind| kind.name())).join(" or "),
    }
}

/// Such as `admin or read + write`. Empty if no scope is needed.
pub fn scopes(alternatives: &[Vec<String>]) -> String {
    let together = |scopes: &Vec<String>| sorted(scopes).replace(", ", " + ");
    Vec::from_iter(BTreeSet::from_iter(alternatives.iter().map(together))).join(" or ")
}

/// A base URL, with the defaults of its variables.
pub fn server(Server { url, variables }: &Server) -> String {
    let defaults = variables.iter().map(|(name, value)| format!("{name}={value}"));
    match variables.is_empty() {
        true => url.clone(),
        false => format!("{url} with {}", sorted(defaults)),
    }
}

/// Where the credential goes.
pub fn credential(placements: &[Placement]) -> String {
    sorted(placements.iter().map(|placement| match placement {
        Placement::Bearer => "bearer token".into(),
        Placement::Basic => "HTTP Basic".into(),
        Placement::Header { name, prefix } => {
            format!("header {}: {prefix}…", name.to_ascii_lowercase())
        }
        Placement::Query(name) => format!("query parameter {name}"),
        Placement::Cookie(name) => format!("cookie {name}"),
        Placement::BodyField(name) => format!("body field {name}"),
    }))
}

/// When writes are held.
pub fn approval(rule: &Approval) -> String {
    let Approval { subject, operations: _, distinct, free, window, expires, ask_client, reason: _, lookups: _ } = rule;
    let counted = match distinct.is_empty() {
        true => "calls".into(),
        false => format!("values of {}", distinct.join(".")),
    };
    let asks = if *ask_client { ", asking the client" } else { "" };
    format!("after {free} {counted} in {window} s of {subject}, for {expires} s{asks}")
}

/// Why an operation is not compiled in.
pub fn hidden(reason: HiddenReason) -> &'static str {
    match reason {
        HiddenReason::Sensitive => "sensitive",
        HiddenReason::Internal => "internal",
        HiddenReason::Excluded => "excluded",
    }
}

/// The start of a long text.
pub fn clipped(text: &str) -> String {
    match text.char_indices().nth(VALUE_LENGTH) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

pub fn headers(headers: &[(String, String)]) -> String {
    Vec::from_iter(headers.iter().map(|(name, value)| format!("{name}: {value}"))).join(", ")
}

/// The paging that a rule states. A guess follows from the parameters and answers, which are shown themselves.
pub fn stated_paging(operation: &crate::ir::Operation) -> String {
    let facts = operation.paging.iter().filter(|paging| paging.stated).flat_map(|paging| paging.facts());
    Vec::from_iter(facts.map(|(name, fact)| format!("{name} {fact}"))).join(", ")
}
