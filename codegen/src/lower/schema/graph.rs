//! Adjustments that need more of the schema graph than one schema.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::ANY;
use crate::ir::{Schema, SchemaId, Schemas};
use crate::lower::fields::is_binary;

/// `start` and every schema that `next` leads to, once each.
pub fn reach(schemas: &Schemas, start: SchemaId, next: impl Fn(&Schema) -> Vec<SchemaId>) -> IndexSet<SchemaId> {
    let mut found = IndexSet::from([start]);
    let mut index = 0;
    while let Some(&id) = found.get_index(index) {
        found.extend(next(&schemas[id]));
        index += 1;
    }
    found
}

/// Builds each subtype on a copy of its parent that knows no subtypes, so that a cat has the
/// fields of a pet but not those of a dog. Looks at the parents from `first` on.
pub fn separate_bases(schemas: &mut Schemas, first: usize, bases: &mut HashMap<SchemaId, SchemaId>) {
    let parents = (first..schemas.0.len()).map(SchemaId);
    let mut links = Vec::new();
    for parent in parents {
        let schema = &schemas[parent];
        let children = schema.subtypes.iter().chain(schema.unions.iter().flatten());
        let extending = children.filter(|&&child| schemas[child].all_of.contains(&parent));
        links.extend(extending.map(|&child| (parent, child)));
    }
    for &(parent, child) in &links {
        let next = SchemaId(schemas.0.len());
        let base = *bases.entry(parent).or_insert(next);
        if base == next {
            schemas.0.push(Schema::default());
        }
        (schemas.0[child.0].all_of.iter_mut()).filter(|part| **part == parent).for_each(|part| *part = base);
    }
    // Copied last, since a parent may itself have been given a base above.
    let linked: HashSet<_> = links.iter().copied().collect();
    for parent in links.iter().map(|link| link.0).collect::<IndexSet<_>>() {
        let mut base = schemas[parent].clone();
        base.subtypes.clear();
        (base.unions).retain(|union| !union.iter().any(|&b| linked.contains(&(parent, b))));
        schemas.0[bases[&parent].0] = base;
    }
}

/// The schemas that a validator applies to the same value as `schema`.
fn applied(schema: &mut Schema) -> impl Iterator<Item = &mut SchemaId> {
    let conditional = schema.conditional.iter_mut().flat_map(|c| {
        let outcomes = c.then.iter_mut().chain(&mut c.otherwise);
        outcomes.chain([&mut c.condition])
    });
    (schema.all_of.iter_mut())
        .chain(schema.unions.iter_mut().flatten())
        .chain(&mut schema.not)
        .chain(schema.dependent_schemas.iter_mut().map(|(_, id)| id))
        .chain(conditional)
}

/// Copies a schema, its fields and their items, each with its facets, and returns the first copy.
/// Where raw bytes lie deeper than that, all values within it are copied.
pub fn copy_to_fields(schemas: &mut Schemas, root: SchemaId) -> SchemaId {
    let mut copied = IndexSet::<_>::from_iter(schemas.facets(root));
    let fields = copied.iter().flat_map(|&id| schemas[id].properties.values().chain(&schemas[id].additional));
    let fields: Vec<_> = fields.flat_map(|&id| schemas.facets(id)).collect();
    let items = fields.iter().filter_map(|&id| schemas[id].items);
    copied.extend(fields.iter().copied().chain(items.flat_map(|id| schemas.facets(id))));

    let within =
        reach(schemas, root, |it| it.alongside().chain(it.properties.values().copied()).chain(it.items).collect());
    if within.iter().any(|id| is_binary(&schemas[*id]) && !copied.contains(id)) {
        copied.extend(within);
    }

    let first = copy(schemas, &copied);
    for schema in &mut schemas.0[first.0..] {
        let inner = schema.properties.values_mut().chain(&mut schema.additional).chain(&mut schema.items);
        inner.chain(&mut schema.subtypes).for_each(|link| redirect(link, &copied, first));
    }
    first
}

/// Copies schemas in order, each applying the copies of the others, and returns the first copy.
pub fn copy(schemas: &mut Schemas, originals: &IndexSet<SchemaId>) -> SchemaId {
    let first = SchemaId(schemas.0.len());
    for &id in originals {
        let mut copy = schemas[id].clone();
        relink(&mut copy, originals, first);
        schemas.0.push(copy);
    }
    first
}

/// Makes `schema` apply the copies that start at `first`, in place of their originals.
pub fn relink(schema: &mut Schema, originals: &IndexSet<SchemaId>, first: SchemaId) {
    applied(schema).for_each(|link| redirect(link, originals, first));
    schema.discriminator_values.iter_mut().for_each(|(_, link)| redirect(link, originals, first));
}

fn redirect(link: &mut SchemaId, originals: &IndexSet<SchemaId>, first: SchemaId) {
    if let Some(index) = originals.get_index_of(link) {
        *link = SchemaId(first.0 + index);
    }
}

/// Removes from `schema` each check that applies one of the `unwanted` schemas to the same value.
fn remove_checks(schema: &mut Schema, unwanted: impl Fn(&SchemaId) -> bool) {
    schema.all_of.retain(|part| !unwanted(part));
    schema.unions.retain(|union| !union.iter().any(&unwanted));
    schema.dependent_schemas.retain(|(_, id)| !unwanted(id));
    schema.not.take_if(|not| unwanted(not));
    (schema.conditional).take_if(|c| [Some(c.condition), c.then, c.otherwise].iter().flatten().any(&unwanted));
}

/// Cuts each circle of schemas that apply to one value, round which a validator would run for ever.
/// The link that closes a circle goes to a copy of its target without the check that opened it.
pub fn break_circles(schemas: &mut Schemas) {
    let originals = schemas.0.len();
    let mut copies = HashMap::new();
    let mut done = HashSet::new();
    for start in (0..originals).map(SchemaId) {
        // The walk from `start`: each schema on it, with the links that are still to follow.
        let mut walk = indexmap::IndexMap::new();
        let mut entering = Some(start);
        loop {
            if let Some(id) = entering.take().filter(|id| !done.contains(id)) {
                let links: Vec<_> = applied(&mut schemas.0[id.0]).map(|link| *link).collect();
                walk.insert(id, links);
            }
            let Some((&from, links)) = walk.last_mut() else {
                break;
            };
            let Some(to) = links.pop() else {
                walk.pop();
                done.insert(from);
                continue;
            };
            let Some(position) = walk.get_index_of(&to) else {
                entering = Some(to);
                continue;
            };
            let opener = walk.get_index(position + 1).map_or(to, |(id, _)| *id);
            let copy = (to.0 < originals).then(|| {
                *copies.entry(to).or_insert_with(|| {
                    let mut copy = schemas[to].clone();
                    remove_checks(&mut copy, |id| *id == opener);
                    schemas.0.push(copy);
                    SchemaId(schemas.0.len() - 1)
                })
            });
            entering = copy.filter(|copy| !walk.contains_key(copy));
            let closing = applied(&mut schemas.0[from.0]).filter(|link| **link == to);
            closing.for_each(|link| *link = entering.unwrap_or(ANY));
        }
    }
}

/// Under `not` or `if`, a schema with a check left out would refuse good values, so those go too.
pub fn drop_inexact_negations(schemas: &mut Schemas, mut loosened: Vec<SchemaId>) {
    if loosened.is_empty() {
        return;
    }
    let mut users: HashMap<SchemaId, Vec<SchemaId>> = HashMap::new();
    for (index, schema) in schemas.0.iter().enumerate() {
        for child in schema.children() {
            users.entry(child).or_default().push(SchemaId(index));
        }
    }
    let mut inexact = HashSet::new();
    while let Some(id) = loosened.pop() {
        inexact.insert(id);
        loosened.extend(users.remove(&id).unwrap_or_default());
    }
    for schema in &mut schemas.0 {
        schema.not.take_if(|not| inexact.contains(not));
        (schema.conditional).take_if(|c| inexact.contains(&c.condition));
    }
}
