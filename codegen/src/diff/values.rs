//! Compares two shapes, one level deep: their types, their markers, and which variant became which.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Note, Notes, Rule, variants};
use crate::flat::{Direction, admits, canonical};
use crate::ir::Type;
use crate::shape::{ALL_TYPES, Shape, ShapeId, Shapes, Variant};
use crate::words::{listed, quoted, types};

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

pub fn compare(olds: &Shapes, news: &Shapes, [old, new]: [ShapeId; 2]) -> Comparison {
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
            notes.add(
                "",
                gone,
                format!("lost the variant {}", label(olds, before)),
            );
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
            notes.add(
                "",
                added,
                format!("has the new variant {}", label(news, variant)),
            );
        }
    }
    comparison.add(None, notes);
    for (variant, notes) in per_variant {
        comparison.add(variant.as_ref(), notes);
    }
    comparison
}

fn markers(old: &Shape, new: &Shape, direction: Direction, notes: &mut Notes) {
    let sensitive = [old, new].map(|shape| shape.is_marked(|flat| flat.sensitive));
    if direction == Direction::Request {
        notes.masked("", sensitive);
        let file = [old, new].map(|shape| shape.is_marked(|flat| flat.file));
        let set = (Rule::EncodingChanged, "is now a file");
        return notes.flag(
            "",
            file,
            set,
            (Rule::EncodingChanged, "is no longer a file"),
        );
    }
    let set = (
        Rule::OutputGone,
        "is now sensitive, so it is cut from answers",
    );
    let cleared = (
        Rule::MarkerRemoved,
        "is no longer sensitive, so answers show it",
    );
    notes.flag("", sensitive, set, cleared);
    let identity = [old, new].map(|shape| shape.is_marked(|flat| flat.identity));
    let set = (
        Rule::OutputGone,
        "now identifies a person, so some verticals lose it",
    );
    let cleared = (
        Rule::MarkerRemoved,
        "no longer identifies a person, so it is never cut",
    );
    notes.flag("", identity, set, cleared);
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
    } else if before == ALL_TYPES {
        return;
    }
    if before != ALL_TYPES && after != ALL_TYPES {
        let cleared = (Rule::Narrowed, "may no longer be null");
        let set = (Rule::Widened, "may now be null");
        notes.flag("", [old.nullable, new.nullable], set, cleared);
    }
}

fn response_types(old: &Shape, new: &Shape, notes: &mut Notes) {
    let (before, after) = (old.types(), new.types());
    if before != after {
        let remains = |kind: Type| new.variants.iter().any(|variant| variant.overlaps(kind));
        let is_lost = |v: &Variant| !v.is_leaf() && !v.types.iter().any(|&kind| remains(kind));
        let is_kept = before.is_empty() || before.iter().any(|&kind| remains(kind));
        let rule = match is_kept && !old.variants.iter().any(is_lost) {
            true => Rule::OutputChanged,
            false => Rule::OutputRetyped,
        };
        notes.add("", rule, retyped(&before, &after));
    }
    if before != ALL_TYPES && after != ALL_TYPES {
        let cleared = (Rule::OutputChanged, "is no longer null at times");
        let set = (Rule::OutputChanged, "may now be null");
        notes.flag("", [old.nullable, new.nullable], set, cleared);
    }
}

fn retyped(before: &[Type], after: &[Type]) -> String {
    format!("was {} and is now {}", types(before), types(after))
}

/// Each old variant with the position of a new one that takes its place, or none if it is gone.
/// A variant of several types may have several successors, and one whose types are gone has no entry.
fn succession<'s, 'a>(
    olds: &Shapes,
    old: &'s Shape<'a>,
    news: &Shapes,
    new: &Shape,
) -> Vec<(&'s Variant<'a>, Option<usize>)> {
    let by_digest = digests(new);
    let mut by_label: HashMap<String, Vec<usize>> = HashMap::new();
    for (position, variant) in new.variants.iter().enumerate() {
        (by_label.entry(label(news, variant)).or_default()).push(position);
    }
    let twin = |variant: &Variant| {
        let same = by_digest
            .get(&variant.digest)
            .into_iter()
            .flatten()
            .copied();
        // Variants that differ only in words are told apart by them.
        let is_reworded =
            |&at: &usize| new.variants[at].flat.description != variant.flat.description;
        let namesake = || match by_label.get(&label(olds, variant))?[..] {
            [only] if !variant.fields.is_empty() => Some(only),
            _ => None,
        };
        same.min_by_key(is_reworded).or_else(namesake)
    };
    let twins: Vec<_> = old.variants.iter().map(twin).collect();
    let taken: HashSet<_> = twins.iter().flatten().copied().collect();

    let mut succession = Vec::new();
    for (variant, twin) in old.variants.iter().zip(twins) {
        let likeliest = |&kind: &Type| {
            let candidates = new.variants.iter().enumerate().rev();
            let candidates = candidates.filter(|(_, other)| other.overlaps(kind));
            let (position, _) = candidates.max_by_key(|(position, other)| {
                (
                    !taken.contains(position),
                    likeness(olds, variant, news, other),
                )
            })?;
            // An object is not compared with one that stands for another, unless the two merged.
            let is_kept = |name| new.variants[position].fields.contains_key(name);
            let is_merged =
                variant.fields.keys().all(is_kept) && constants(olds, variant).is_empty();
            Some((is_merged || !taken.contains(&position)).then_some(position))
        };
        let successors: BTreeSet<_> = match twin {
            Some(twin) => [Some(twin)].into(),
            None => variant.types.iter().filter_map(likeliest).collect(),
        };
        succession.extend(successors.into_iter().map(|successor| (variant, successor)));
    }
    succession
}

fn likeness(olds: &Shapes, old: &Variant, news: &Shapes, new: &Variant) -> (usize, usize, bool) {
    let shared =
        || (old.fields.iter()).filter_map(|(name, &id)| Some((id, *new.fields.get(name)?)));
    let unchanged = shared().filter(|&(old, new)| olds[old].digest == news[new].digest);
    let is_alike = old.flat.allowed.is_some() == new.flat.allowed.is_some();
    (unchanged.count(), shared().count(), is_alike)
}

/// The positions of a shape's variants, by digest.
fn digests(shape: &Shape) -> HashMap<u64, Vec<usize>> {
    let mut positions: HashMap<_, Vec<_>> = HashMap::new();
    for (position, variant) in shape.variants.iter().enumerate() {
        positions.entry(variant.digest).or_default().push(position);
    }
    positions
}

/// What tells a variant from the others: a constant field, its name, its fields or its types.
fn label(shapes: &Shapes, variant: &Variant) -> String {
    let constants = constants(shapes, variant);
    match variant.flat.name {
        _ if !constants.is_empty() => listed(constants),
        Some(name) => quoted(name),
        None if variant.fields.is_empty() => listed(variant.types.iter().map(|kind| kind.name())),
        None if variant.required.is_empty() => format!("with {}", listed(variant.fields.keys())),
        None => format!("with {}", listed(&variant.required)),
    }
}

/// The fields that can have only one value, each with it.
fn constants(shapes: &Shapes, variant: &Variant) -> Vec<String> {
    let constant = |(name, &field): (&&str, &ShapeId)| match &shapes[field].variants[..] {
        [only] => match only.flat.allowed.as_deref()? {
            [value] => Some(format!("{name}={value}")),
            _ => None,
        },
        _ => None,
    };
    variant.fields.iter().filter_map(constant).collect()
}
