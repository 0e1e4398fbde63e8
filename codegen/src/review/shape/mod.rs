//! What values an API takes or gives, in a form that does not depend on how its document is written.
//!
//! A [`Shape`] is a choice among [`Variant`]s, and a variant has no union in it. So references,
//! `allOf`, the nesting of unions and the order of keys all leave it the same.

mod digest;
mod notation;

pub use digest::hash;
pub use notation::{field_notation, notation};

use std::collections::{BTreeMap, BTreeSet, HashSet};

use indexmap::IndexSet;

use crate::flat::{All, Direction, Flat, MAX_COMBINATIONS, admits};
use crate::ir::{Api, SchemaId, Schemas, Type};
use crate::review::words::ALL_TYPES;

/// Unions multiply out to at most this many variants. The rest stay as clauses.
const MAX_VARIANTS: usize = 2_000;

/// A shape's place in [`Shapes`].
pub type ShapeId = usize;
/// The shape of a value about which nothing is said.
pub const ANY: ShapeId = 0;

/// The shapes of an API's requests, or of its responses.
pub struct Shapes<'a> {
    schemas: &'a Schemas,
    pub direction: Direction,
    sources: IndexSet<All>,
    shapes: Vec<Shape<'a>>,
    /// False if merging made too many combinations of schemas, so that some were left unread.
    pub complete: bool,
    has_markers: bool,
}

/// All that one value may be.
pub struct Shape<'a> {
    /// What is said of it whichever variant it takes.
    pub flat: Flat<'a>,
    pub nullable: bool,
    pub variants: Vec<Variant<'a>>,
    /// The same for shapes that differ only in words and defaults.
    pub digest: u64,
}

/// One thing that a value may be, other than null.
pub struct Variant<'a> {
    pub flat: Flat<'a>,
    /// Sorted, and not empty.
    pub types: Vec<Type>,
    pub fields: BTreeMap<&'a str, ShapeId>,
    pub required: BTreeSet<&'a str>,
    pub items: ShapeId,
    pub additional: ShapeId,
    /// The rare keywords that hold a schema, each under a label.
    pub clauses: Vec<(String, ShapeId)>,
    pub digest: u64,
}

impl<'a> std::ops::Index<ShapeId> for Shapes<'a> {
    type Output = Shape<'a>;

    fn index(&self, id: ShapeId) -> &Shape<'a> {
        &self.shapes[id]
    }
}

impl<'a> Shapes<'a> {
    /// The shapes of everything that the API's operations send or receive.
    pub fn new(api: &'a Api, direction: Direction) -> Self {
        let mut shapes = Shapes {
            schemas: &api.schemas,
            direction,
            sources: IndexSet::from([All::new()]),
            shapes: Vec::new(),
            complete: true,
            has_markers: (api.schemas.0.iter()).any(|schema| schema.sensitive || schema.secret || schema.identity),
        };
        for operation in &api.operations {
            let roots: Vec<_> = match direction {
                Direction::Request => (operation.parameters.iter().map(|p| p.schema))
                    .chain(operation.bodies.iter().map(|body| body.schema))
                    .collect(),
                Direction::Response => (operation.responses.iter())
                    .flat_map(|response| response.content.iter().filter_map(|(_, id)| *id))
                    .collect(),
            };
            shapes.sources.extend(roots.into_iter().map(|id| vec![id]));
        }
        while let Some(all) = shapes.sources.get_index(shapes.shapes.len()).cloned() {
            let shape = shapes.shape(all);
            shapes.shapes.push(shape);
        }
        digest::assign(&mut shapes.shapes);
        shapes
    }

    /// The shape of a parameter, body or response.
    pub fn root(&self, schema: Option<SchemaId>) -> ShapeId {
        let all = All::from_iter(schema);
        (self.sources.get_index_of(&all)).expect("every root was read")
    }

    /// The [names](Self::names_where) of the values that have a marker.
    pub fn marked_fields(
        &self,
        roots: impl IntoIterator<Item = ShapeId>,
        marker: impl Fn(&Flat) -> bool,
    ) -> BTreeSet<&'a str> {
        self.names_where(roots.into_iter().filter(|_| self.has_markers), |shape| shape.is_marked(&marker))
    }

    /// The names of the values that pass a test, at any depth under `roots`. One that is no field
    /// goes by `*` in a map, by `[]` in a list, and by `$` as a root.
    pub fn names_where(
        &self,
        roots: impl IntoIterator<Item = ShapeId>,
        test: impl Fn(&Shape) -> bool,
    ) -> BTreeSet<&'a str> {
        let mut pending = Vec::from_iter(roots.into_iter().map(|id| ("$", id)));
        let (mut names, mut seen) = (BTreeSet::new(), HashSet::new());
        while let Some((name, id)) = pending.pop() {
            names.extend(test(&self[id]).then_some(name));
            if !seen.insert(id) {
                continue;
            }
            for variant in &self[id].variants {
                pending.extend(variant.fields.iter().map(|(&name, &id)| (name, id)));
                pending.extend(
                    [("[]", variant.items), ("*", variant.additional)].into_iter().filter(|(_, id)| *id != ANY),
                );
                pending.extend(variant.clauses.iter().map(|(_, id)| ("*", *id)));
            }
        }
        names
    }

    /// The types of each field of a shape, over all its variants.
    pub fn field_types(&self, id: ShapeId) -> BTreeMap<&'a str, Vec<Type>> {
        let mut types = BTreeMap::<_, Vec<_>>::new();
        for (&name, &field) in self[id].variants.iter().flat_map(|variant| &variant.fields) {
            types.entry(name).or_default().extend(self[field].types());
        }
        types
    }

    fn shape(&mut self, all: All) -> Shape<'a> {
        let mut shape = Shape { flat: Flat::of(self.schemas, &all), nullable: false, variants: Vec::new(), digest: 0 };
        let mut choices = vec![all];
        let mut made = 1;
        while let Some(all) = choices.pop() {
            let mut flat = Flat::of(self.schemas, &all);
            shape.nullable |= flat.nullable;
            // A value takes one branch of a union, but need not be any of the subtypes.
            let is_choice = !flat.unions.is_empty();
            let branches = flat.unions.first().copied().unwrap_or(&flat.subtypes);
            if made + branches.len() <= MAX_VARIANTS {
                made += branches.len();
                let with_branch = |&branch| [&[branch], &all[..]].concat();
                choices.extend(branches.iter().rev().map(with_branch));
                if is_choice {
                    continue;
                }
                flat.subtypes.clear();
            }
            let stated = flat.implied_types();
            shape.nullable |= stated.as_ref().is_none_or(|t| t.contains(&Type::Null));
            let types = without_null(stated.unwrap_or(ALL_TYPES.into()));
            if !types.is_empty() {
                shape.add(self.variant(flat, types));
            }
        }
        shape
    }

    fn variant(&mut self, mut flat: Flat<'a>, types: Vec<Type>) -> Variant<'a> {
        if let Some(values) = &mut flat.allowed {
            values.retain(|value| !value.is_null());
        }
        let mut required: BTreeSet<_> = flat.required.iter().copied().collect();
        let mut fields = BTreeMap::new();
        let cuts_others = self.has_markers && Flat::of(self.schemas, &flat.additional).is_cut();
        for (&name, all) in &flat.properties {
            let field = Flat::of(self.schemas, all);
            // A marked field stays, since it is its marker that keeps it out of answers. So does a
            // field beside marked others, whose name keeps it in.
            let decides_a_cut = self.direction == Direction::Response && (field.is_cut() || cuts_others);
            if field.is_absent_from(self.direction) && !decides_a_cut {
                required.remove(name);
            } else {
                fields.insert(name, self.id(all));
            }
        }
        let mut clauses = Vec::new();
        let mut position = 0;
        for clause in &flat.clauses {
            position += usize::from(clause.keyword == "prefixItems");
            let label = match (clause.keyword, clause.key) {
                ("prefixItems", _) => format!("prefixItems {position}"),
                (keyword, Some(key)) => format!("{keyword} {key}"),
                (keyword, None) => keyword.into(),
            };
            clauses.push((label, self.id(&[clause.schema])));
        }
        clauses.extend((flat.alternatives()).map(|id| ("anyOf".into(), self.id(&[id]))));
        Variant {
            types,
            fields,
            required,
            items: self.id(&flat.items),
            additional: self.id(&flat.additional),
            clauses,
            digest: 0,
            flat,
        }
    }

    fn id(&mut self, all: &[SchemaId]) -> ShapeId {
        if self.sources.len() > self.schemas.0.len() + MAX_COMBINATIONS {
            self.complete = false;
            return self.sources.get_index_of(all).unwrap_or(ANY);
        }
        self.sources.insert_full(all.to_vec()).0
    }
}

impl<'a> Shape<'a> {
    /// The types of all its variants, sorted.
    pub fn types(&self) -> Vec<Type> {
        let types = self.variants.iter().flat_map(|variant| &variant.types);
        without_null(types.copied().collect())
    }

    /// Whether it, or any of its variants, has a marker.
    pub fn is_marked(&self, marker: impl Fn(&Flat) -> bool) -> bool {
        marker(&self.flat) || self.variants.iter().any(|variant| marker(&variant.flat))
    }

    /// Adds a variant. A union of constants becomes the enum that it amounts to.
    fn add(&mut self, variant: Variant<'a>) {
        let is_enum = |v: &Variant| {
            let is_marked = v.flat.sensitive || v.flat.identity;
            v.flat.allowed.is_some() && v.flat.limits().is_empty() && v.is_leaf() && !is_marked
        };
        let twin = is_enum(&variant)
            .then(|| (self.variants.iter_mut()).find(|known| known.types == variant.types && is_enum(known)));
        match twin.flatten().and_then(|twin| twin.flat.allowed.as_mut()) {
            Some(values) => values.extend(variant.flat.allowed.into_iter().flatten()),
            None => self.variants.push(variant),
        }
    }
}

impl Variant<'_> {
    /// Whether it says nothing of values inside it.
    pub fn is_leaf(&self) -> bool {
        self.fields.is_empty()
            && self.required.is_empty()
            && self.clauses.is_empty()
            && (self.items, self.additional) == (ANY, ANY)
    }

    /// Whether it takes some values of this type.
    pub fn overlaps(&self, kind: Type) -> bool {
        admits(&self.types, kind) || (kind == Type::Number && self.types.contains(&Type::Integer))
    }
}

/// The fewest types that allow the same values, null aside.
fn without_null(mut types: Vec<Type>) -> Vec<Type> {
    let has_number = types.contains(&Type::Number);
    types.retain(|&kind| kind != Type::Null && !(has_number && kind == Type::Integer));
    types.sort();
    types.dedup();
    types
}
