//! Compares two shapes, one level deep: their types, their markers and their variants.

use std::collections::HashSet;

use super::pairing::{digests, label, succession};
use super::{Note, Notes, Rule, variants};
use crate::flat::{Direction, Flat, admits, canonical};
use crate::ir::Type;
use crate::review::shape::{Shape, ShapeId, Shapes, Variant};
use crate::review::words::ALL_TYPES;
use crate::review::words::types;

/// What differs between two shapes, and the pairs inside them that remain to be compared.
#[derive(Default)]
pub struct Comparison {
    /// Each note, with the variant that it is about. Places are relative.
    pub notes: Vec<(Option<String>, Note)>,
    pub children: Vec<(Step, [ShapeId; 2])>,
}

/// The way from a value to one inside it.
pub struct Step {
    /// `.name`, `[]` or `.*`.
    pub place: String,
    pub variant: Option<String>,
}

impl Comparison {
    pub fn too_intricate() -> Self {
        let mut notes = Notes::default();
        notes.add("", Rule::NotUnderstood, "is too intricate to compare");
        let mut comparison = Comparison::default();
        comparison.add(None, notes);
        comparison
    }

    fn add(&mut self, variant: Option<&String>, notes: Notes) {
        let notes = notes.0.into_iter().map(|note| (variant.cloned(), note));
        self.notes.extend(notes);
    }
}

pub fn compare<'a>(olds: &Shapes<'a>, news: &Shapes<'a>, [old, new]: [ShapeId; 2]) -> Comparison {
    let (old, new, direction) = (&olds[old], &news[new], olds.direction);
    let mut comparison = Comparison::default();
    let mut notes = Notes::default();
    markers(old, new, direction, &mut notes);
    if direction == Direction::Response && new.flat.sensitive {
        comparison.add(None, notes);
        return comparison;
    }
    hints(old, new, &mut notes);
    match direction {
        Direction::Request => request_types(old, new, &mut notes),
        Direction::Response => response_types(old, new, &mut notes),
    }

    let (gone, added) = match direction {
        Direction::Request => (Rule::Narrowed, Rule::Widened),
        Direction::Response => (Rule::OutputGone, Rule::OutputChanged),
    };
    let is_split = direction == Direction::Response && old.variants.len() == 1;
    let siblings = if is_split { &new.variants[..] } else { &[] };
    let mut successors = HashSet::new();
    let mut per_variant = Vec::new();
    for (before, after) in succession(olds, old, news, new) {
        let Some(position) = after else {
            notes.add("", gone, format!("lost the variant {}", label(olds, before)));
            continue;
        };
        successors.insert(position);
        let after = &new.variants[position];
        let is_one_of_many = old.variants.len() > 1 && !before.fields.is_empty();
        let variant = is_one_of_many.then(|| label(olds, before));
        let mut notes = Notes::default();
        if old.variants.len() > 1 && new.variants.len() > 1 {
            notes.description("", before.flat.description, after.flat.description);
        }
        for (place, pair) in variants::compare(olds, before, news, after, siblings, &mut notes) {
            let variant = variant.clone();
            comparison.children.push((Step { place, variant }, pair));
        }
        per_variant.push((variant, notes));
    }
    let (old_types, old_digests) = (old.types(), digests(old));
    for (position, variant) in new.variants.iter().enumerate() {
        let is_new = !successors.contains(&position) && !old_digests.contains_key(&variant.digest);
        if is_new && old_types.iter().any(|&kind| variant.overlaps(kind)) {
            notes.add("", added, format!("has the new variant {}", label(news, variant)));
        }
    }
    comparison.add(None, notes);
    for (variant, notes) in per_variant {
        comparison.add(variant.as_ref(), notes);
    }
    comparison
}

fn markers(old: &Shape, new: &Shape, direction: Direction, notes: &mut Notes) {
    use Rule::{EncodingChanged, MarkerRemoved, OutputGone};

    let marked = |marker: fn(&Flat) -> bool| [old, new].map(|shape| shape.is_marked(marker));
    if direction == Direction::Request {
        let masked = marked(|flat| flat.sensitive || flat.format == Some("password"));
        notes.masked("", masked);
        if masked == [false; 2] {
            notes.masked("", marked(|flat| flat.identity));
        }
        let cleared = (EncodingChanged, "is no longer a file");
        return notes.flag("", marked(|flat| flat.file), (EncodingChanged, "is now a file"), cleared);
    }
    let set = (OutputGone, "is now sensitive, so it is cut from answers");
    let cleared = (MarkerRemoved, "is no longer sensitive, so answers show it");
    notes.flag("", marked(|flat| flat.sensitive), set, cleared);
    // A marker says more than a guess, and a change of it has been reported.
    if marked(|flat| flat.sensitive) == [false; 2] {
        let set = (OutputGone, "is now taken for a secret, so it is cut from answers");
        let cleared = (MarkerRemoved, "is no longer taken for a secret, so answers show it");
        notes.flag("", marked(|flat| flat.secret), set, cleared);
    }
    let set = (OutputGone, "is now an identity, so some verticals lose it");
    let cleared = (MarkerRemoved, "is no longer an identity, so it is never cut");
    notes.flag("", marked(|flat| flat.identity), set, cleared);
}

fn hints(old: &Shape, new: &Shape, notes: &mut Notes) {
    notes.description("", old.flat.description, new.flat.description);
    notes.deprecated("", [old.flat.deprecated, new.flat.deprecated]);
    let defaults = [old, new].map(|shape| shape.flat.default.map(canonical).unwrap_or_default());
    notes.keyword("default", Rule::Reworded, &defaults[0], &defaults[1]);
    let tags = [old, new].map(|shape| shape.flat.discriminator.unwrap_or_default());
    notes.keyword("discriminator", Rule::Reworded, tags[0], tags[1]);
}

fn request_types(old: &Shape, new: &Shape, notes: &mut Notes) {
    let (before, after) = (old.types(), new.types());
    let covers = |wide: &[Type], narrow: &[Type]| narrow.iter().all(|&kind| admits(wide, kind));
    if before != after {
        let rule = match covers(&after, &before) {
            true => Rule::Widened,
            false => Rule::Narrowed,
        };
        notes.add("", rule, retyped(&before, &after));
    }
    nulls(old, new, Rule::Widened, Rule::Narrowed, notes);
}

fn response_types(old: &Shape, new: &Shape, notes: &mut Notes) {
    let (before, after) = (old.types(), new.types());
    if before != after {
        let remains = |kind: Type| new.variants.iter().any(|variant| variant.overlaps(kind));
        let is_lost = |v: &Variant| !v.is_leaf() && !v.types.iter().any(|&kind| remains(kind));
        let is_kept = before.is_empty() || before == ALL_TYPES || before.iter().any(|&kind| remains(kind));
        let rule = match is_kept && !old.variants.iter().any(is_lost) {
            true => Rule::OutputChanged,
            false => Rule::OutputRetyped,
        };
        notes.add("", rule, retyped(&before, &after));
    }
    nulls(old, new, Rule::OutputChanged, Rule::OutputChanged, notes);
}

fn nulls(old: &Shape, new: &Shape, gained: Rule, lost: Rule, notes: &mut Notes) {
    // A change to or from "any value" has said it.
    let is_any = |shape: &Shape| shape.nullable && shape.types() == ALL_TYPES;
    if old.nullable != new.nullable && (old.types() == new.types() || !(is_any(old) || is_any(new))) {
        match new.nullable {
            true => notes.add("", gained, "may now be null"),
            false => notes.add("", lost, "may no longer be null"),
        }
    }
}

fn retyped(before: &[Type], after: &[Type]) -> String {
    match (before, after) {
        (_, []) => "may no longer have a value".into(),
        ([], _) => format!("may now be {}", types(after)),
        _ => format!("was {} and is now {}", types(before), types(after)),
    }
}
