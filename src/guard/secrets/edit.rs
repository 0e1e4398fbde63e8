//! Takes marked values out of JSON text, and leaves every other byte as it was.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::json::{self, Entry};
use crate::table::{Marks, Shape, ShapeId};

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
    let mut editor =
        Editor { text, shapes, marks, treatment, edits: Vec::new(), path: Vec::new(), places: BTreeSet::new() };
    let roots = editor.complete(roots.to_vec());
    if editor.is_marked(&roots) {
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
    places: BTreeSet<String>,
}

impl Editor<'_> {
    fn visit(&mut self, value: &str, ids: &[ShapeId], depth: usize) -> Option<()> {
        if ids.is_empty() {
            return Some(());
        }
        if depth == DEEPEST || is_json_in_a_string(value) {
            return None;
        }
        let mut entries = Vec::new();
        json::each_entry(value, |entry| entries.push(entry));
        let mut kept_one = false;
        for (position, entry) in entries.iter().enumerate() {
            let name = entry.name();
            let inner = self.shapes_within(ids, name.as_deref(), position);
            let outer = self.path.len();
            self.path.extend(name.map(String::from));
            if self.is_marked(&inner) {
                self.take_out(&entries, position, kept_one);
            } else {
                self.visit(entry.value, &inner, depth + 1)?;
                kept_one = true;
            }
            self.path.truncate(outer);
        }
        Some(())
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

    fn is_marked(&self, ids: &[ShapeId]) -> bool {
        ids.iter().any(|&id| self.shapes[id as usize].marks & self.marks != 0)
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
        Edited { text, places: self.places }
    }
}

/// Whether an object or a list was encoded twice, which hides its fields.
fn is_json_in_a_string(value: &str) -> bool {
    let holds_json = |text: String| json::values(&text).all(|value| value.is_some());
    value.strip_prefix('"').is_some_and(json::is_container) && serde_json::from_str(value).is_ok_and(holds_json)
}
