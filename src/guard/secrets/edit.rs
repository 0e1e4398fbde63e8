//! Takes marked values out of JSON text, and leaves every other byte as it was.

use std::collections::BTreeSet;
use std::ops::Range;

use super::guessed::is_blank;
use crate::json::{self, Entry};
use crate::table::{Marks, SECRET, Shape, ShapeId};

/// What stands for a masked value.
pub(super) const MASK: &str = "[masked]";

/// As deep as serde_json goes. Each level reads its part of the text once more.
const DEEPEST: usize = 128;
/// The most places that are reported.
const MOST_PLACES: usize = 40;

/// What becomes of a marked value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Treatment {
    /// It goes, with its name and its comma.
    Cut,
    /// [`MASK`] takes its place.
    Mask,
}

/// JSON text without its marked values.
pub(super) struct Edited {
    pub text: String,
    /// The dotted paths of what was taken out.
    pub places: BTreeSet<String>,
    /// Whether any of it was taken out for a guess alone.
    pub by_guess: bool,
}

/// `text` without the values that have one of `marks`. It holds one JSON value, or one a line, each
/// described by all of `roots`. There is no result if it is anything else, or is marked as a whole.
pub(super) fn edit(
    text: &str,
    shapes: &[Shape],
    roots: &[ShapeId],
    marks: Marks,
    treatment: Treatment,
) -> Option<Edited> {
    let mut editor = Editor {
        text,
        shapes,
        marks,
        treatment,
        edits: Vec::new(),
        path: Vec::new(),
        copied_keys: Vec::new(),
        places: BTreeSet::new(),
        by_guess: false,
    };
    let roots = editor.complete(roots.to_vec());
    if editor.marks_on(&roots) != 0 {
        return None;
    }
    for value in json::values(text) {
        editor.visit(value?, &roots, 0)?;
    }
    Some(editor.finish())
}

struct Editor<'a> {
    text: &'a str,
    shapes: &'a [Shape],
    marks: Marks,
    treatment: Treatment,
    /// The ranges to take out, in order.
    edits: Vec<Range<usize>>,
    path: Vec<String>,
    /// The secret keys of the records around this place, as they would be written within a string.
    copied_keys: Vec<String>,
    places: BTreeSet<String>,
    by_guess: bool,
}

impl Editor<'_> {
    fn visit(&mut self, value: &str, ids: &[ShapeId], depth: usize) -> Option<()> {
        if ids.is_empty() && !self.holds_copy(value) {
            return Some(());
        }
        if depth == DEEPEST || is_json_in_a_string(value) {
            return None;
        }
        let mut entries = Vec::new();
        json::each_entry(value, |entry| entries.push(entry));
        let (mut kept_one, outer_keys) = (false, self.copied_keys.len());
        if self.marks & SECRET != 0 && value.contains("\\\"") {
            let names = ids.iter().flat_map(|&id| self.shapes[id as usize].secret_members(self.shapes));
            self.copied_keys.extend(names.map(|name| format!("\\\"{name}\\\":")));
        }
        for (position, entry) in entries.iter().enumerate() {
            let name = entry.name();
            let inner = self.shapes_within(ids, name.as_deref(), position);
            let outer = self.path.len();
            self.path.extend(name.map(String::from));
            let marks = self.marks_on(&inner);
            let is_marked = marks & !SECRET != 0;
            let is_copy = entry.value.starts_with('"') && self.holds_copy(entry.value);
            if is_marked || is_copy || marks != 0 && !is_blank(entry.value) {
                self.by_guess |= !is_marked;
                self.take_out(&entries, position, kept_one);
            } else {
                self.visit(entry.value, &inner, depth + 1)?;
                kept_one = true;
            }
            self.path.truncate(outer);
        }
        self.copied_keys.truncate(outer_keys);
        Some(())
    }

    /// Whether a string in `value` repeats the record around it, as an annotation of Kubernetes' does.
    fn holds_copy(&self, value: &str) -> bool {
        self.copied_keys.iter().any(|key| value.contains(key))
    }

    /// Every branch of a union counts, since the text does not say for sure which one it follows.
    fn shapes_within(&self, ids: &[ShapeId], name: Option<&str>, position: usize) -> Vec<ShapeId> {
        let shape = |id: &ShapeId| &self.shapes[*id as usize];
        let mut found = Vec::new();
        // Documents often promise a list where the API sends one object, and the other way round.
        if let Some(name) = name {
            let items = self.complete(ids.iter().flat_map(|id| shape(id).items).copied().collect());
            ids.iter().chain(&items).for_each(|id| shape(id).member(name, &mut found));
        } else {
            for id in ids {
                match shape(id) {
                    Shape { items: [], first_items: [], .. } => found.push(*id),
                    list => list.item(position, &mut found),
                }
            }
        }
        self.complete(found)
    }

    /// `ids` and all that is alongside them, once each, as far as they lead to a mark that counts.
    fn complete(&self, mut ids: Vec<ShapeId>) -> Vec<ShapeId> {
        let mut found = BTreeSet::new();
        while let Some(id) = ids.pop() {
            let shape = &self.shapes[id as usize];
            if shape.reaches & self.marks != 0 && found.insert(id) {
                ids.extend(shape.alongside);
            }
        }
        found.into_iter().collect()
    }

    fn marks_on(&self, ids: &[ShapeId]) -> Marks {
        ids.iter().fold(0, |marks, &id| marks | self.shapes[id as usize].marks) & self.marks
    }

    /// A cut takes the comma before the entry if one before it stays, else the comma after it.
    fn take_out(&mut self, entries: &[Entry], position: usize, kept_one: bool) {
        let offset = |part: &str| part.as_ptr().addr() - self.text.as_ptr().addr();
        let start = |entry: &Entry| offset(entry.key.unwrap_or(entry.value));
        let end = |entry: &Entry| offset(entry.value) + entry.value.len();
        let entry = &entries[position];
        self.edits.push(match self.treatment {
            Treatment::Mask => offset(entry.value)..end(entry),
            Treatment::Cut if kept_one => end(&entries[position - 1])..end(entry),
            Treatment::Cut => start(entry)..entries.get(position + 1).map_or(end(entry), start),
        });
        if self.places.len() < MOST_PLACES {
            self.places.insert(self.path.join("."));
        }
    }

    fn finish(self) -> Edited {
        let mut text = String::with_capacity(self.text.len());
        let mut next = 0;
        for range in self.edits {
            text += &self.text[next..range.start];
            if self.treatment == Treatment::Mask {
                text.extend(["\"", MASK, "\""]);
            }
            next = range.end;
        }
        text += &self.text[next..];
        Edited { text, places: self.places, by_guess: self.by_guess }
    }
}

/// Whether an object or a list was encoded twice, which hides its fields.
fn is_json_in_a_string(value: &str) -> bool {
    let holds_json = |text: String| json::values(&text).all(|value| value.is_some());
    value.strip_prefix('"').is_some_and(json::is_container) && serde_json::from_str(value).is_ok_and(holds_json)
}
