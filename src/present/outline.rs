//! What a long answer is made of, in the paths that `fields` takes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use crate::raw_json::{self, each_entry, is_container};

/// The most paths that are shown, the most that are counted, and the longest.
const MOST_SHOWN: usize = 60;
const MOST_COUNTED: usize = 2000;
const LONGEST_PATH: usize = 100;
/// How many objects and arrays deep it looks.
const DEEPEST: usize = 5;

/// The lengths of the outer lists of `text`, and the bytes under its paths, the shallowest first.
pub(super) fn of(text: &str) -> Value {
    let mut survey = Survey::default();
    for value in raw_json::values(text) {
        match value.filter(|value| is_container(value)) {
            Some(value) => survey.visit(value, "", 0),
            None => return json!({"lines": text.lines().count()}),
        }
    }
    let mut paths: Vec<_> = survey.bytes.into_iter().collect();
    paths.sort_by_key(|(path, bytes)| (path.matches('.').count(), Reverse(*bytes)));
    let more_fields = paths.len().saturating_sub(MOST_SHOWN);
    paths.truncate(MOST_SHOWN);

    let table = |rows: Vec<(String, usize)>| -> Map<_, _> {
        let rows = rows.into_iter();
        rows.map(|(path, count)| (path, count.into())).collect()
    };
    let lists = survey.items.into_iter().take(MOST_SHOWN).collect();
    let mut outline = json!({"items_by_list": table(lists), "bytes_by_field": table(paths)});
    if more_fields > 0 {
        outline["more_fields"] = more_fields.into();
    }
    outline
}

#[derive(Default)]
struct Survey {
    bytes: BTreeMap<String, usize>,
    /// Of the whole, as `.`, or of its own members.
    items: BTreeMap<String, usize>,
}

impl Survey {
    fn visit(&mut self, value: &str, path: &str, depth: usize) {
        if depth == DEEPEST {
            return;
        }
        let mut items = 0;
        each_entry(value, |entry| {
            let Some(name) = entry.name() else {
                items += 1;
                return self.visit(entry.value, path, depth + 1);
            };
            let inner = [path, if path.is_empty() { "" } else { "." }, &name].concat();
            let has_room = self.bytes.len() < MOST_COUNTED && inner.len() <= LONGEST_PATH;
            if has_room || self.bytes.contains_key(&inner) {
                self.visit(entry.value, &inner, depth + 1);
                *self.bytes.entry(inner).or_default() += entry.value.len();
            }
        });
        if value.starts_with('[') && depth == usize::from(!path.is_empty()) {
            let list = if path.is_empty() { "." } else { path };
            *self.items.entry(list.to_owned()).or_default() += items;
        }
    }
}
