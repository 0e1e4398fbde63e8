//! Reads `allOf` as authors mean it, where JSON Schema would refuse every good request.
//!
//! A part may be shared, so what one whole needs of it is done to a copy.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::ANY;
use super::graph::{copy, relink};
use crate::ir::{Schema, SchemaId, Schemas};

/// How many levels of parts and branches count. In a long chain each link would copy all the rest.
const DEEPEST: usize = 24;

/// Takes the fields that the API fills in out of `required`, even where another part or a branch requires them.
pub fn excuse_filled_in(schemas: &mut Schemas) {
    if !schemas.0.iter().any(|schema| schema.read_only || schema.default.is_some()) {
        return;
    }
    let filled_in = |schemas: &Schemas, whole| -> HashSet<String> {
        let fields = parts(schemas, whole).into_iter().flat_map(|part| &schemas[part].properties);
        let fields = fields.filter(|&(_, &field)| is_filled_in(schemas, field));
        fields.map(|(name, _)| name.clone()).collect()
    };
    // What a schema excuses by itself holds wherever it is used, and needs no copy.
    for id in (0..schemas.0.len()).map(SchemaId) {
        if !schemas[id].required.is_empty() {
            let names = filled_in(schemas, id);
            schemas.0[id.0].required.retain(|name| !names.contains(name));
        }
    }
    // The copies get their turn too, since a branch may have such fields of its own.
    let mut whole = SchemaId(0);
    while whole.0 < schemas.0.len() {
        let is_composed = !schemas[whole].all_of.is_empty() || !schemas[whole].unions.is_empty();
        let names = if is_composed { filled_in(schemas, whole) } else { HashSet::new() };
        if !names.is_empty() {
            let inner = |schema: &Schema| [schema.all_of.clone(), schema.unions.concat()].concat();
            let requires = |schema: &Schema| schema.required.iter().any(|name| names.contains(name));
            edit_within(schemas, whole, inner, requires, |schema| schema.required.retain(|name| !names.contains(name)));
        }
        whole.0 += 1;
    }
}

/// A field with one allowed value is a tag, which the API needs to see although it has a default.
fn is_filled_in(schemas: &Schemas, field: SchemaId) -> bool {
    let parts = parts(schemas, field);
    let any = |holds: fn(&Schema) -> bool| parts.iter().any(|&part| holds(&schemas[part]));
    let has_default = any(|part| part.default.as_ref().is_some_and(|default| !default.is_null()));
    any(|part| part.read_only) || has_default && !any(|part| part.allowed.as_ref().is_some_and(|it| it.len() == 1))
}

/// Lets a part with `additionalProperties: false` take the fields that the other parts declare.
pub fn pool_closed_parts(schemas: &mut Schemas) {
    let never = HashSet::<_>::from_iter((0..schemas.0.len()).map(SchemaId).filter(|&id| schemas[id].never));
    let is_closed = |schema: &Schema| schema.additional.is_some_and(|others| never.contains(&others));
    for whole in (0..schemas.0.len()).map(SchemaId) {
        if never.is_empty() || schemas[whole].all_of.is_empty() {
            continue;
        }
        let names = parts(schemas, whole).into_iter().flat_map(|part| schemas[part].properties.keys());
        let names = IndexSet::<_>::from_iter(names.cloned());
        let refuses_some = |schema: &Schema| is_closed(schema) && schema.properties.len() < names.len();
        let admit = |schema: &mut Schema| {
            names.iter().for_each(|name| _ = schema.properties.entry(name.clone()).or_insert(ANY));
        };
        edit_within(schemas, whole, |schema| schema.all_of.clone(), refuses_some, admit);
    }
}

fn parts(schemas: &Schemas, id: SchemaId) -> IndexSet<SchemaId> {
    nearby(schemas, id, |schema| schema.all_of.clone())
}

/// `start` and the schemas that `inner` leads to, the nearest first.
fn nearby(schemas: &Schemas, start: SchemaId, inner: impl Fn(&Schema) -> Vec<SchemaId>) -> IndexSet<SchemaId> {
    let mut found = IndexSet::from([start]);
    let mut level = 0..1;
    for _ in 0..DEEPEST {
        level.clone().for_each(|at| found.extend(inner(&schemas[found[at]])));
        level = level.end..found.len();
    }
    found
}

/// Edits the schemas that `inner` leads to from `whole` and that need it, for `whole` alone.
fn edit_within(
    schemas: &mut Schemas,
    whole: SchemaId,
    inner: impl Fn(&Schema) -> Vec<SchemaId>,
    needs_edit: impl Fn(&Schema) -> bool,
    edit: impl Fn(&mut Schema),
) {
    let within = nearby(schemas, whole, &inner);
    let mut affected = IndexSet::new();
    // Those on the way to an edit are copied too. Inner ones mostly come last, so few rounds are needed.
    loop {
        let known = affected.len();
        for &id in within.iter().skip(1).rev() {
            if needs_edit(&schemas[id]) || inner(&schemas[id]).iter().any(|link| affected.contains(link)) {
                affected.insert(id);
            }
        }
        if affected.len() == known {
            break;
        }
    }
    let first = copy(schemas, &affected);
    relink(&mut schemas.0[whole.0], &affected, first);
    for id in (first.0..schemas.0.len()).chain([whole.0]) {
        if needs_edit(&schemas.0[id]) {
            edit(&mut schemas.0[id]);
        }
    }
}
