//! Digests of shapes, cycles included.
//!
//! Each round mixes a shape's own facts with the digests that its children had in the round before,
//! so after `n` rounds a digest covers `n` levels. Unlike a walk that numbers what it has seen, this
//! does not depend on which schemas are shared, and it takes linear time for all shapes together.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use sha2::{Digest, Sha256};

use super::{Shape, ShapeId, Variant};
use crate::flat::canonical;
use crate::review::words::sorted;

/// The levels of nesting that a digest covers.
const LEVELS: usize = 128;

/// A variant's own facts, and each child under a hash of its label.
#[derive(PartialEq, Eq, Hash)]
struct Facts {
    own: u64,
    children: Vec<(u64, ShapeId)>,
}

/// Gives every shape and variant its digest.
pub fn assign(shapes: &mut [Shape]) {
    // Most shapes have the same facts as another, such as those of any string, so the rounds run on the distinct ones.
    let mut distinct = IndexSet::<(bool, Vec<Facts>)>::new();
    let place = |shape: &Shape| distinct.insert_full((shape.nullable, shape.variants.iter().map(facts).collect())).0;
    let places = Vec::from_iter(shapes.iter().map(place));
    let of_variant = |facts: &Facts, digests: &[u64]| {
        let children = facts.children.iter().map(|&(label, child)| mix(label ^ digests[places[child]]));
        mix(children.fold(facts.own, u64::wrapping_add))
    };
    let round = |digests: &[u64]| {
        // Sums do not depend on order.
        Vec::from_iter(distinct.iter().map(|(nullable, variants)| {
            mix(variants.iter().map(|facts| of_variant(facts, digests)).fold(u64::from(*nullable), u64::wrapping_add))
        }))
    };
    let before_last = (1..LEVELS).fold(vec![0; distinct.len()], |digests, _| round(&digests));
    let last = round(&before_last);
    for (shape, &place) in shapes.iter_mut().zip(&places) {
        shape.digest = last[place];
        for (variant, facts) in shape.variants.iter_mut().zip(&distinct[place].1) {
            variant.digest = of_variant(facts, &before_last);
        }
    }
}

fn facts(variant: &Variant) -> Facts {
    let Variant { flat, types, fields, required, items, additional, clauses, digest: _ } = variant;
    let limits = flat.limits().into_iter();
    let limits: BTreeSet<_> = limits.map(|(key, limit)| (key, canonical(&limit))).collect();
    let values = flat.allowed.as_ref().map(|values| {
        let values: BTreeSet<_> = values.iter().map(|value| canonical(value)).collect();
        values
    });
    let types: Vec<_> = types.iter().map(|kind| kind.name()).collect();
    let markers = [flat.sensitive, flat.identity, flat.file];
    let own = serde_json::json!([types, values, limits, required, markers, flat.format]).to_string();
    let own = own + &sorted(flat.own_values.iter().copied()) + if flat.secret { " secret" } else { "" };

    let fields = fields.iter().map(|(name, &id)| (hash(&format!(".{name}")), id));
    let clauses = clauses.iter().map(|(label, id)| (hash(label), *id));
    let inner = [(1, *items), (2, *additional)];
    Facts { own: hash(&own), children: fields.chain(clauses).chain(inner).collect() }
}

/// A digest of text.
pub fn hash(text: &str) -> u64 {
    u64::from_le_bytes(Sha256::digest(text).as_chunks().0[0])
}

/// The output function of SplitMix64. Snapshots hold digests, so they may not vary with the
/// compiler, as those of the standard hasher do.
fn mix(mut word: u64) -> u64 {
    word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}
