//! A shape as lines: one for the value, and one for each value inside it while they are few.

use std::collections::BTreeSet;

use super::flags;
use crate::flat::canonical;
use crate::review::shape::{ANY, ShapeId, Shapes, Variant};
use crate::review::words::ALL_TYPES;
use crate::review::words::{self, sorted};

/// The most lines of one parameter, or of one field of a body.
const MAX_LINES: usize = 12;
/// The most levels that are opened under one.
const MAX_LEVELS: usize = 4;
/// The most bytes of what one line says about a value.
const LINE_SIZE: usize = 300;

/// Places, each with what is said about its value. The variants of a union may say different things.
#[derive(Default)]
pub struct Outline(pub BTreeSet<(String, Vec<String>)>);

impl Outline {
    pub fn line(place: &str, mut facts: Vec<String>) -> Self {
        facts.retain(|fact| !fact.is_empty());
        Outline([(place.into(), facts)].into())
    }

    /// A value, with as many levels opened as keep it short.
    pub fn brief(shapes: &Shapes, place: &str, id: ShapeId, facts: Vec<String>) -> Self {
        let attempt = |levels| {
            let mut pen = Pen { shapes, levels, outer: Vec::new(), outline: Outline::default() };
            pen.add(place, id, facts.clone()).then_some(pen.outline)
        };
        let fitting = (0..=MAX_LEVELS).map_while(attempt).last();
        fitting.expect("one line fits")
    }

    /// A body with every field, however many it has. `notations` are those of a form's fields.
    pub fn of_body(shapes: &Shapes, id: ShapeId, facts: Vec<String>, notations: &[(&str, String)]) -> Self {
        let mut outline = Outline::line("body", [vec![summary(shapes, id, true)], facts].concat());
        for (step, child, mut facts) in children(shapes, id) {
            let notation = notations.iter().find(|(name, _)| step.strip_prefix('.') == Some(name));
            facts.splice(..0, notation.map(|(_, notation)| notation.clone()));
            outline.0.extend(Outline::brief(shapes, &format!("body{step}"), child, facts).0);
        }
        outline
    }
}

/// One attempt at an outline.
struct Pen<'a> {
    shapes: &'a Shapes<'a>,
    /// How many levels to open.
    levels: usize,
    /// The digests of the values that the current one is inside.
    outer: Vec<u64>,
    outline: Outline,
}

impl Pen<'_> {
    /// Adds a value and those inside it, and says whether they fit.
    fn add(&mut self, place: &str, id: ShapeId, mut facts: Vec<String>) -> bool {
        let digest = self.shapes[id].digest;
        let is_open = self.outer.len() < self.levels && !self.outer.contains(&digest);
        facts.insert(0, summary(self.shapes, id, is_open));
        self.outline.0.extend(Outline::line(place, facts).0);
        let mut inner = if is_open { children(self.shapes, id) } else { Vec::new() }.into_iter();
        self.outer.push(digest);
        let fits = self.outline.0.len() <= MAX_LINES
            && inner.len() < MAX_LINES
            && inner.all(|(step, child, facts)| self.add(&format!("{place}{step}"), child, facts));
        self.outer.pop();
        fits
    }
}

/// The values inside a shape that need lines of their own: the step to each, and whether it is required.
fn children(shapes: &Shapes, id: ShapeId) -> Vec<(String, ShapeId, Vec<String>)> {
    let mut children = Vec::new();
    for variant in &shapes[id].variants {
        let names = BTreeSet::from_iter(variant.fields.keys().chain(&variant.required));
        for name in names {
            let facts = flags([(variant.required.contains(name), "required")]).collect();
            children.push((format!(".{name}"), *variant.fields.get(name).unwrap_or(&ANY), facts));
        }
        for (step, child) in [("[]", variant.items), (".*", variant.additional)] {
            if !is_plain(shapes, child) {
                children.push((step.into(), child, Vec::new()));
            }
        }
    }
    children
}

/// What a value may be. A digest stands for whatever this, and the lines under it, leave unsaid.
fn summary(shapes: &Shapes, id: ShapeId, is_open: bool) -> String {
    let shape = &shapes[id];
    let variants = BTreeSet::from_iter(shape.variants.iter().map(|variant| describe(shapes, variant)));
    // "Any value" includes null.
    let is_any = shape.types() == ALL_TYPES;
    let null = flags([(shape.nullable && !is_any, "null"), (!shape.nullable && is_any, "not null")]);
    let text = Vec::from_iter(variants.into_iter().chain(null)).join(" | ");
    let structured = shape.variants.iter().filter(|variant| !variant.is_leaf());
    let is_whole = shape.variants.iter().all(|variant| variant.clauses.is_empty())
        && structured.count() <= 1
        && (is_open || children(shapes, id).is_empty());
    match text.len() {
        0 => words::types(&[]),
        1..=LINE_SIZE if is_whole => text,
        1..=LINE_SIZE => format!("{text} {}", mark(shape.digest)),
        _ => format!("{} {}", words::types(&shape.types()), mark(shape.digest)),
    }
}

fn describe(shapes: &Shapes, variant: &Variant) -> String {
    let flat = &variant.flat;
    let mut facts = Vec::from_iter(flat.format.map(String::from));
    facts.extend(flat.allowed.as_ref().map(|values| sorted(values.iter().map(|value| canonical(value)))));
    let limits = flat.limits().into_iter().map(|(keyword, limit)| format!("{keyword} {}", canonical(&limit)));
    facts.extend(BTreeSet::from_iter(limits));
    facts.extend((!flat.own_values.is_empty()).then(|| format!("named {}", sorted(flat.own_values.iter().copied()))));
    facts.extend(flags([(flat.file, "file"), (flat.sensitive, "masked"), (flat.identity, "identity")]));

    let mut text = words::types(&variant.types);
    if !facts.is_empty() {
        text += &format!("({})", facts.join("; "));
    }
    for (words, inner) in [("of", variant.items), ("with others", variant.additional)] {
        if inner == variant.additional && shapes[inner].flat.is_never() {
            text += " without others";
        } else if is_plain(shapes, inner) && shapes[inner].digest != shapes[ANY].digest {
            text += &format!(" {words} [{}]", summary(shapes, inner, false));
        }
    }
    text
}

/// Whether a shape has nothing inside it, so that it fits in the line of its array or map.
fn is_plain(shapes: &Shapes, id: ShapeId) -> bool {
    shapes[id].digest == shapes[ANY].digest || shapes[id].variants.iter().all(Variant::is_leaf)
}

/// A digest as the snapshot shows it.
pub fn mark(digest: u64) -> String {
    format!("#{:012x}", digest >> 16)
}
