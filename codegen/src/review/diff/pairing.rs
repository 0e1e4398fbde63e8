//! Works out which variant of a shape became which.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::ir::Type;
use crate::review::shape::{Shape, ShapeId, Shapes, Variant};
use crate::review::words::{listed, quoted};

/// Arrays and maps are told apart by what they hold, to this depth.
const MAX_NESTING: usize = 3;

/// Each old variant with the position of a new one that takes its place, or none if it is gone.
/// A variant of several types may have several successors, and one whose types are gone has no entry.
pub fn succession<'s, 'a>(
    olds: &Shapes<'a>,
    old: &'s Shape<'a>,
    news: &Shapes<'a>,
    new: &Shape<'a>,
) -> Vec<(&'s Variant<'a>, Option<usize>)> {
    let by_digest = digests(new);
    let mut by_label: HashMap<String, Vec<usize>> = HashMap::new();
    for (position, variant) in new.variants.iter().enumerate() {
        (by_label.entry(label(news, variant)).or_default()).push(position);
    }
    let old_by_digest = digests(old);
    let twin = |(position, variant): (usize, &Variant)| {
        // Variants that differ only in words are told apart by them, and failing that by order.
        let rank = old_by_digest[&variant.digest].partition_point(|&at| at < position);
        let same = by_digest.get(&variant.digest).into_iter().flatten().copied();
        let distance = |&(other_rank, at): &(usize, usize)| {
            let (own, other) = (&variant.flat, &new.variants[at].flat);
            (own.description != other.description, own.name != other.name, rank != other_rank)
        };
        let namesake = || match by_label.get(&label(olds, variant))?[..] {
            [only] if !variant.fields.is_empty() => Some(only),
            _ => None,
        };
        let nearest = same.enumerate().min_by_key(distance);
        nearest.map(|(_, at)| at).or_else(namesake)
    };
    let twins: Vec<_> = old.variants.iter().enumerate().map(twin).collect();
    let taken: HashSet<_> = twins.iter().flatten().copied().collect();
    let looks = Vec::from_iter(new.variants.iter().map(|variant| Looks::of(news, variant)));

    let mut succession = Vec::new();
    for (variant, twin) in old.variants.iter().zip(twins) {
        if twin.is_some() {
            succession.push((variant, twin));
            continue;
        }
        let own = Looks::of(olds, variant);
        let likeliest = |&kind: &Type| {
            let candidates = new.variants.iter().enumerate().rev();
            let candidates = candidates.filter(|(_, other)| other.overlaps(kind));
            let (position, _) =
                candidates.max_by_key(|(position, _)| (!taken.contains(position), own.likeness(&looks[*position])))?;
            // An object is not compared with one that stands for another, unless the two merged.
            let is_kept = |name| new.variants[position].fields.contains_key(name);
            let is_merged = variant.fields.keys().all(is_kept) && constants(olds, variant).is_empty();
            Some((is_merged || !taken.contains(&position)).then_some(position))
        };
        let successors = BTreeSet::from_iter(variant.types.iter().filter_map(likeliest));
        succession.extend(successors.into_iter().map(|successor| (variant, successor)));
    }
    succession
}

/// What a variant is recognised by.
struct Looks<'a> {
    /// The digest of each field, by its name and the arrays and maps on the way to it.
    fields: BTreeMap<(usize, &'a str), u64>,
    /// The digests of what it holds as an array or a map.
    contents: [u64; 2],
    is_enum: bool,
}

impl<'a> Looks<'a> {
    fn of(shapes: &Shapes<'a>, variant: &Variant<'a>) -> Self {
        let mut fields = BTreeMap::new();
        let (mut level, mut seen) = (vec![variant], HashSet::new());
        for nesting in 0..=MAX_NESTING {
            let named = level.iter().flat_map(|variant| &variant.fields);
            fields.extend(named.map(|(&name, &id)| ((nesting, name), shapes[id].digest)));
            let inner = level.iter().flat_map(|variant| [variant.items, variant.additional]);
            level = inner.filter(|&id| seen.insert(id)).flat_map(|id| &shapes[id].variants).collect();
        }
        Looks {
            fields,
            contents: [variant.items, variant.additional].map(|id| shapes[id].digest),
            is_enum: variant.flat.allowed.is_some(),
        }
    }

    fn likeness(&self, other: &Looks) -> impl Ord + use<> {
        let shared = || (self.fields.iter()).filter_map(|(key, own)| Some(other.fields.get(key)? == own));
        let unchanged = shared().filter(|&is_same| is_same).count();
        (unchanged, shared().count(), self.contents == other.contents, self.is_enum == other.is_enum)
    }
}

/// The positions of a shape's variants, by digest.
pub fn digests(shape: &Shape) -> HashMap<u64, Vec<usize>> {
    let mut positions: HashMap<_, Vec<_>> = HashMap::new();
    for (position, variant) in shape.variants.iter().enumerate() {
        positions.entry(variant.digest).or_default().push(position);
    }
    positions
}

/// What tells a variant from the others: a constant field, its name, its fields or its types.
pub fn label(shapes: &Shapes, variant: &Variant) -> String {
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
