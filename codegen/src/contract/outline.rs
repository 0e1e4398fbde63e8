//! A value in one line, such as `[{id:integer,owner:{login:string},labels:[{…}]}]`.
//!
//! It gives the names of the fields at a fraction of the size of the schema.

use indexmap::{IndexMap, IndexSet};

use super::json::start_of;
use crate::flat::{All, Direction, Flat};
use crate::ir::{SchemaId, Schemas, Type};

/// The most bytes of the outline of a response, and of a request.
const RESPONSE_SIZE: usize = 900;
const REQUEST_SIZE: usize = 2_800;
/// The most schemas that are read as the shapes of one value.
const MAX_SHAPES: usize = 64;
/// Arrays of arrays are followed this far.
const MAX_NESTING: usize = 8;

/// The most detailed outline that fits. Names come before types, and outer fields before inner.
pub fn of_response(schemas: &Schemas, id: SchemaId) -> String {
    let draw = |levels, typed| draw(schemas, id, Direction::Response, levels, typed);
    let mut best = draw(1, false);
    if best.len() > RESPONSE_SIZE {
        let start = start_of(&best, RESPONSE_SIZE);
        return format!("{},…", start.rsplit_once(',').map_or(start, |cut| cut.0));
    }
    for (levels, typed) in [(1, true), (2, false), (2, true), (3, true), (4, true)] {
        let text = draw(levels, typed);
        if text.len() <= RESPONSE_SIZE {
            best = text;
        } else if !typed || levels > 1 {
            break;
        }
    }
    best
}

/// The deepest outline that fits, if one does that shows more than the body's own fields.
pub fn of_request(schemas: &Schemas, id: SchemaId) -> Option<String> {
    let draw = |(levels, typed)| draw(schemas, id, Direction::Request, levels, typed);
    let mut outlines = [(3, true), (3, false), (2, true), (2, false)].into_iter().map(draw);
    outlines.find(|text| text.len() <= REQUEST_SIZE).filter(|text| text.matches('{').count() > 1)
}

fn draw(schemas: &Schemas, id: SchemaId, direction: Direction, levels: usize, typed: bool) -> String {
    let mut pen = Pen { schemas, direction, typed, outer: Vec::new(), text: String::new() };
    pen.value(&[vec![id]], levels, 0);
    pen.text
}

struct Pen<'a> {
    schemas: &'a Schemas,
    direction: Direction,
    /// Whether scalars show their type.
    typed: bool,
    /// The values that the current one is inside. None is opened inside itself.
    outer: Vec<Vec<All>>,
    text: String,
}

impl<'a> Pen<'a> {
    /// Draws a value that has any of these shapes, opening `levels` of objects.
    fn value(&mut self, given: &[All], levels: usize, nesting: usize) {
        let shapes = shapes_of(self.schemas, given, self.direction);
        let types: IndexSet<_> = (shapes.iter())
            .flat_map(|shape| shape.types.iter().flatten())
            .filter(|&&kind| kind != Type::Null)
            .map(|kind| kind.name())
            .collect();
        let items = shapes.iter().map(|shape| shape.items.clone());
        let items: Vec<_> = items.filter(|items| !items.is_empty()).collect();
        if shapes.iter().any(|shape| !shape.properties.is_empty()) {
            let is_recursive = self.outer.iter().any(|outer| outer == given);
            self.outer.push(given.to_vec());
            self.object(&shapes, if is_recursive { 0 } else { levels });
            self.outer.pop();
        } else if !items.is_empty() && nesting < MAX_NESTING {
            self.text.push('[');
            self.value(&items, levels, nesting + 1);
            self.text.push(']');
        } else if self.typed && types.is_empty() {
            self.text += "any";
        } else if self.typed {
            self.text += &Vec::from_iter(types).join("|");
        }
    }

    fn object(&mut self, shapes: &[Flat<'a>], levels: usize) {
        if levels == 0 {
            return self.text += "{…}";
        }
        let mut fields: IndexMap<&str, Vec<All>> = IndexMap::new();
        for (name, all) in shapes.iter().flat_map(|shape| &shape.properties) {
            fields.entry(name).or_default().push(all.clone());
        }
        let Pen { schemas, direction, .. } = *self;
        let is_request = direction == Direction::Request;
        let size = if is_request { REQUEST_SIZE } else { RESPONSE_SIZE };
        let is_absent = |all: &All| Flat::of(schemas, all).is_absent_from(direction);
        let shown = (fields.iter()).filter(|(_, shapes)| !shapes.iter().any(is_absent));
        self.text.push('{');
        for (position, (name, forms)) in shown.enumerate() {
            if self.text.len() > size {
                break;
            }
            self.text.extend((position > 0).then_some(','));
            self.text += name;
            self.text.push(':');
            let before = self.text.len();
            // What a request must have is opened with the object that holds it.
            let is_required = is_request && shapes[0].required.contains(name);
            self.value(forms, levels - usize::from(!is_required), 0);
            if self.text.len() == before {
                self.text.pop();
            }
        }
        self.text.push('}');
    }
}

/// The given shapes of a value, and the alternatives of each at any remove.
pub fn shapes_of<'a>(schemas: &'a Schemas, given: &[All], direction: Direction) -> Vec<Flat<'a>> {
    let mut found: IndexSet<All> = given.iter().cloned().collect();
    let mut shapes = Vec::new();
    for position in 0..MAX_SHAPES {
        let Some(all) = found.get_index(position) else {
            break;
        };
        let shape = Flat::of(schemas, all);
        if direction == Direction::Request || !shape.sensitive {
            found.extend(shape.alternatives().map(|id| vec![id]));
            shapes.push(shape);
        }
    }
    shapes
}
