//! What was guessed about reads, writes, pages and failures, so that a user can overrule it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::ir::{Api, Guess, Operation, Paging, PagingKind};

/// How many operations a line names.
const NAMED: usize = 3;
/// Each guess, with its key in JSON, its words, and the key of a rule that overrules it.
const GUESSES: [(Guess, &str, &str, &str); 3] = [
    (Guess::Reads, "reading_posts", "POSTs that read, and need no grant", "read_only = false"),
    (Guess::Acts, "acting_gets", "GETs that act, and need a grant", "read_only = true"),
    (Guess::Creates, "creating_puts", "PUTs that create, and are never sent twice", "creates = false"),
];

/// A line for each kind of guess that was made.
pub(crate) fn summary(api: &Api) -> impl Iterator<Item = String> {
    let lines = GUESSES.iter().filter_map(|&(guess, _, what, remedy)| {
        let ids = ids(api, guess);
        let more = if ids.len() > NAMED { format!(" and {} more", ids.len() - NAMED) } else { String::new() };
        let named = ids[..ids.len().min(NAMED)].join(", ");
        (!ids.is_empty()).then(|| format!("  guessed {what}: {named}{more} (overrule with `{remedy}`)"))
    });
    let failure = "  guessed that `\"ok\": false` marks a failure (overrule with `failure.guess = false`)";
    lines.chain(paging_summary(api)).chain(guesses_failure(api).then(|| failure.into()))
}

fn paging_summary(api: &Api) -> Option<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    paged(api).for_each(|(_, paging)| *counts.entry(paging.kind).or_default() += 1);
    let counts = Vec::from_iter(counts.iter().map(|(kind, count)| format!("{count} by {}", kind.name())));
    (!counts.is_empty()).then(|| format!("  lists that page: {} (overrule with `paging`)", counts.join(", ")))
}

fn paged(api: &Api) -> impl Iterator<Item = (&Operation, &Paging)> {
    let all = api.operations.iter().filter_map(|operation| Some((operation, operation.paging.as_ref()?)));
    all.filter(|(_, paging)| !matches!(paging.kind, PagingKind::Unknown | PagingKind::Off))
}

/// The rule that makes reads of the POSTs in doubt, as lines of TOML.
pub fn rule_to_paste(api: &Api) -> Option<String> {
    // One that hands out a secret may well mint it, whatever its summary says.
    let offered = guessed(api, Guess::MayOnlyRead).filter(|operation| operation.withheld_for().is_none());
    let ids = Vec::from_iter(offered.map(|operation| format!("\"{}\"", operation.id)));
    (!ids.is_empty()).then(|| {
        format!(
            "\n# These POSTs count as writes, but may only read. Keep those that never write, and paste this into \
             the config.\n[[rule]]\nmatch.id = [{}]\nread_only = true",
            ids.join(", ")
        )
    })
}

/// Every guess, with all of its operations.
pub fn as_json(api: &Api) -> Value {
    let entry = |Operation { id, route, summary, .. }: &Operation| json!({ "id": id, "operation": route.to_string(), "summary": summary });
    let keys = GUESSES.iter().map(|&(guess, key, ..)| (guess, key)).chain([(Guess::MayOnlyRead, "may_only_read")]);
    let lists = keys.map(|(guess, key)| (key, Value::from_iter(guessed(api, guess).map(entry))));
    let paging = paged(api).map(|(operation, paging)| {
        let names = [("id", operation.id.clone()), ("operation", operation.route.to_string())];
        Value::from_iter(names.into_iter().chain(paging.facts()))
    });
    lists.chain([("paging", Value::from_iter(paging)), ("failure", guesses_failure(api).into())]).collect()
}

fn guessed(api: &Api, guess: Guess) -> impl Iterator<Item = &Operation> {
    api.operations.iter().filter(move |operation| operation.guess == Some(guess))
}

fn ids(api: &Api, guess: Guess) -> Vec<&str> {
    guessed(api, guess).map(|operation| &*operation.id).collect()
}

fn guesses_failure(api: &Api) -> bool {
    api.failure.as_ref().is_some_and(|failure| failure.guessed)
}
