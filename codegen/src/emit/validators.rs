//! One validator for each distinct request schema.
//!
//! Two schemas are the same here if they check the same things, whatever their names and words.

use std::collections::HashMap;
use std::hash::Hash;

use indexmap::{IndexMap, IndexSet};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::{Pool, keywords};
use crate::ir::{Api, BodyKind, SchemaId, Schemas};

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
        // Each schema's code with a blank for every validator that it calls, and who those are.
        let (mut shapes, mut callees, mut scratch) = (Vec::new(), Vec::new(), Pool::default());
        while let Some(&id) = reached.get_index(shapes.len()) {
            let mut called = Vec::new();
            let mut blank = |id| {
                validators.built_in(id).unwrap_or_else(|| {
                    called.push(reached.insert_full(id).0);
                    format_ident!("blank")
                })
            };
            shapes.push(keywords::checks(&schemas[id], tracked, &mut blank, &mut scratch).to_string());
            callees.push(called);
        }
        validators.numbers = reached.into_iter().zip(classes(shapes, &callees)).collect();
        validators
    }

    /// The function that checks a request schema.
    pub fn name(&self, id: SchemaId) -> Ident {
        self.built_in(id).unwrap_or_else(|| format_ident!("check_{}", self.numbers[&id]))
    }

    pub fn functions(&self, pool: &mut Pool) -> Vec<TokenStream> {
        let mut functions = Vec::new();
        for (&id, &number) in &self.numbers {
            // Validators are numbered in this order, so any lower number has been emitted.
            if number == functions.len() {
                let name = self.name(id);
                let checks = keywords::checks(&self.schemas[id], self.tracked, &mut |id| self.name(id), pool);
                functions.push(match checks.is_empty() {
                    true => quote!(fn #name(_: &Value, _: &mut Check) {}),
                    false => quote!(fn #name(value: &Value, check: &mut Check) { #checks }),
                });
            }
        }
        functions
    }

    /// The runtime's own validator for a schema that accepts everything, or nothing.
    fn built_in(&self, id: SchemaId) -> Option<Ident> {
        match &self.schemas[id] {
            schema if schema.never && !schema.nullable => Some(format_ident!("never")),
            schema if !schema.types.is_empty() => None,
            schema => {
                let checks = keywords::checks(schema, true, &mut |_| format_ident!("blank"), &mut Pool::default());
                checks.is_empty().then(|| format_ident!("any"))
            }
        }
    }
}

/// Numbers the nodes of a graph so that two share a number exactly if they have one shape and their
/// callees share numbers in turn. Refining the classes until they hold also settles cycles.
fn classes(shapes: Vec<String>, callees: &[Vec<usize>]) -> Vec<usize> {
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
