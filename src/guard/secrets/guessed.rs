//! Whether a body could hold a field that is guessed to be a secret. Most do not, and are left unparsed.

use std::collections::BTreeSet;

use crate::json;
use crate::table::{Redaction, SECRET, ShapeId};

/// Whether `text`, which `roots` describe, has the name of such a field where a field's name would be.
pub(super) fn may_be_in(text: &str, redaction: &Redaction, roots: &[ShapeId], is_success: bool) -> bool {
    if json::is_container(text.trim_start_matches('\u{feff}').trim_start()) {
        return has_member(text, redaction.secret_names);
    }
    let names = names_within(redaction, roots);
    // An error such as "wrong password: try again" only looks like a field.
    has_member(text, &names) || is_success && names.iter().any(|name| has_label(text, name))
}

/// Whether the JSON value that starts `text` could be no secret. That one is not set is worth knowing.
pub(super) fn is_blank(text: &str) -> bool {
    ["null", "true", "false", "\"\"", "[]", "{}"].iter().any(|blank| text.starts_with(blank))
}

/// Whether JSON anywhere in `text`, even within a string, has a member with one of `names` that is not blank.
fn has_member(text: &str, names: &[&str]) -> bool {
    text.match_indices(':').any(|(colon, _)| {
        let before = text[..colon].trim_end();
        before.strip_suffix('"').and_then(|open| open.rfind('"')).is_some_and(|start| {
            let key = json::name(&before[start..]);
            let key = key.trim_end_matches('\\');
            names.iter().any(|name| name.eq_ignore_ascii_case(key)) && !is_blank(text[colon + 1..].trim_start())
        })
    })
}

/// Whether `name` stands as a field of XML, YAML, a form or the head of a table.
fn has_label(text: &str, name: &str) -> bool {
    let head = text.lines().next().unwrap_or_default();
    head.contains(',') && head.split(',').any(|column| column.trim_matches(['"', ' ']) == name)
        || text.match_indices(name).any(|(at, _)| {
            let (before, after) = (&text[..at], &text[at + name.len()..]);
            let indented = before.trim_end_matches([' ', '-']);
            before.ends_with('<') && after.starts_with(['>', ' '])
                || (before.is_empty() || before.ends_with(['&', ' ', '\n'])) && after.starts_with('=')
                || (indented.is_empty() || indented.ends_with('\n')) && after.starts_with(':')
        })
}

fn names_within(redaction: &Redaction, roots: &[ShapeId]) -> Vec<&'static str> {
    let (mut pending, mut seen, mut names) = (roots.to_vec(), BTreeSet::new(), BTreeSet::new());
    while let Some(id) = pending.pop() {
        let shape = &redaction.shapes[id as usize];
        if shape.reaches & SECRET != 0 && seen.insert(id) {
            names.extend(shape.secret_members(redaction.shapes));
            pending.extend(shape.members.iter().map(|(_, id)| id));
            pending.extend(shape.patterns.iter().map(|(_, id)| id));
            pending.extend([shape.alongside, shape.others, shape.first_items, shape.items].concat());
        }
    }
    names.into_iter().collect()
}
