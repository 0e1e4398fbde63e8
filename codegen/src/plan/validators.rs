//! One validator for each distinct request schema.
//!
//! Two schemas are the same here if they check the same things, whatever their names and words.

use std::collections::HashMap;
use std::hash::Hash;

use indexmap::{IndexMap, IndexSet};

use super::{Checks, Validator};
use crate::ir::{Api, BodyKind, SchemaId, Schemas};

/// Stands for any generated validator, before they are numbered.
const BLANK: Validator = Validator::Own(0);

pub struct Validators<'a> {
    schemas: &'a Schemas,
    /// The number of the validator of each schema that has one.
    numbers: IndexMap<SchemaId, usize>,
    /// Whether some `unevaluated…` keyword needs to know of checks that always pass.
    tracked: bool,
}

impl<'a> Validators<'a> {
    pub fn of(api: &'a Api) -> Self {
        let schemas = &api.schemas;
        let tracked =
            schemas.0.iter().any(|schema| schema.unevaluated_items.or(schema.unevaluated_properties).is_some());
        let mut validators = Validators { schemas, numbers: IndexMap::new(), tracked };

        let roots = api.operations.iter().filter(|operation| operation.validated).flat_map(|operation| {
            let bodies = operation.bodies.iter().filter(|body| body.kind != BodyKind::Binary);
            operation.parameters.iter().map(|parameter| parameter.schema).chain(bodies.map(|body| body.schema))
        });
        let mut reached: IndexSet<_> = roots.filter(|id| validators.built_in(*id).is_none()).collect();
        // Each schema's checks with a blank for every validator that they call, and who those are.
        let (mut shapes, mut callees) = (Vec::new(), Vec::new());
        while let Some(&id) = reached.get_index(shapes.len()) {
            let mut called = Vec::new();
            let mut blank = |id| {
                validators.built_in(id).unwrap_or_else(|| {
                    called.push(reached.insert_full(id).0);
                    BLANK
                })
            };
            shapes.push(Checks::of(&schemas[id], tracked, &mut blank));
            callees.push(called);
        }
        validators.numbers = reached.into_iter().zip(classes(shapes, &callees)).collect();
        validators
    }

    /// The function that checks a request schema.
    pub fn of_schema(&self, id: SchemaId) -> Validator {
        self.built_in(id).unwrap_or_else(|| Validator::Own(self.numbers[&id]))
    }

    /// The checks of each generated validator, in the order of their numbers.
    pub fn bodies(&self) -> Vec<Checks<'a>> {
        let mut bodies = Vec::new();
        for (&id, &number) in &self.numbers {
            // Validators are numbered in this order, so any lower number is there already.
            if number == bodies.len() {
                bodies.push(Checks::of(&self.schemas[id], self.tracked, &mut |id| self.of_schema(id)));
            }
        }
        bodies
    }

    /// The runtime's own validator for a schema that accepts everything, or nothing.
    fn built_in(&self, id: SchemaId) -> Option<Validator> {
        match &self.schemas[id] {
            schema if schema.never && !schema.nullable => Some(Validator::Never),
            schema if !schema.types.is_empty() => None,
            schema => Checks::of(schema, true, &mut |_| BLANK).is_empty().then_some(Validator::Any),
        }
    }
}

/// Numbers the nodes of a graph so that two share a number exactly if they have one shape and their
/// callees share numbers in turn. Refining the classes until they hold also settles cycles.
fn classes(shapes: Vec<Checks>, callees: &[Vec<usize>]) -> Vec<usize> {
    /// Real schemas differ within a few levels, so only a contrived chain needs more rounds.
    const MOST_ROUNDS: usize = 100;
    let mut classes = numbered(shapes);
    for _ in 0..MOST_ROUNDS {
        let with_callees = |(node, called): (usize, &Vec<usize>)| {
            (classes[node], called.iter().map(|callee| classes[*callee]).collect::<Vec<_>>())
        };
        let refined = numbered(callees.iter().enumerate().map(with_callees));
        if refined == classes {
            return classes;
        }
        classes = refined;
    }
    (0..classes.len()).collect()
}

/// Gives equal keys one number, counting up in order of first appearance.
fn numbered<K: Hash + Eq>(keys: impl IntoIterator<Item = K>) -> Vec<usize> {
    let mut numbers = HashMap::new();
    let number = |key| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    };
    keys.into_iter().map(number).collect()
}
