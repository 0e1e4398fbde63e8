//! The body of one validator: a step for each keyword that the schema has.

use serde_json::{Number, Value};
use wholeapi_model::table::Types;

use super::types;
use crate::ir::{Bound, Count, Pattern, Schema, SchemaId};

/// A function that checks a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Validator {
    /// The runtime's, which accepts everything.
    Any,
    /// The runtime's, which accepts nothing.
    Never,
    /// A generated one, by its number.
    Own(usize),
}

#[derive(PartialEq, Eq, Hash)]
pub struct Checks<'a> {
    /// Whether null passes without them.
    pub nullable: bool,
    /// The steps run only on a value of these types.
    pub types: Option<Types>,
    pub steps: Vec<Step<'a>>,
    /// For the items and the members that no step has looked at.
    pub unevaluated: [Option<Validator>; 2],
}

/// One call into the runtime's `Check`, whose methods say what each means.
#[derive(PartialEq, Eq, Hash)]
pub enum Step<'a> {
    Allowed(&'a [Value]),
    Minimum(&'a Bound),
    Maximum(&'a Bound),
    MultipleOf(&'a Number),
    Length(Count),
    Pattern(&'a Pattern),
    PrefixItems(Vec<Validator>),
    Items { skip: usize, each: Validator },
    ItemCount(Count),
    UniqueItems,
    Contains(Validator, Count),
    Required(&'a [String]),
    Properties(Vec<(&'a str, Validator)>),
    PatternProperties(&'a Pattern, Validator),
    Additional { names: Vec<&'a str>, patterns: Vec<&'a Pattern>, others: Option<Validator> },
    PropertyNames(Validator),
    PropertyCount(Count),
    RequiredWith(&'a str, &'a [String]),
    SchemaWith(&'a str, Validator),
    All(Validator),
    Union(Vec<Validator>),
    Not(Validator),
    Conditional([Validator; 3]),
}

impl<'a> Checks<'a> {
    /// The checks of `schema`, where `validator` gives that of another.
    ///
    /// Unless `tracked`, a keyword whose schema accepts everything is left out.
    pub fn of(schema: &'a Schema, tracked: bool, validator: &mut dyn FnMut(SchemaId) -> Validator) -> Self {
        let mut lister = Lister { schema, tracked, validator, steps: Vec::new() };
        lister.scalars();
        lister.arrays();
        lister.objects();
        lister.combinators();
        let Lister { steps, validator, .. } = lister;
        let unevaluated = [schema.unevaluated_items, schema.unevaluated_properties].map(|id| id.map(&mut *validator));
        let types = (!schema.types.is_empty()).then(|| types::set(&schema.types));
        Checks { nullable: schema.nullable, types, steps, unevaluated }
    }

    /// Whether every value passes.
    pub fn is_empty(&self) -> bool {
        self.types.is_none() && self.steps.is_empty() && self.unevaluated == [None; 2]
    }
}

struct Lister<'a, 'b> {
    schema: &'a Schema,
    tracked: bool,
    validator: &'b mut dyn FnMut(SchemaId) -> Validator,
    steps: Vec<Step<'a>>,
}

impl Lister<'_, '_> {
    fn scalars(&mut self) {
        let schema = self.schema;
        let steps = [
            schema.never.then_some(Step::All(Validator::Never)),
            schema.allowed.as_deref().map(Step::Allowed),
            schema.minimum.as_ref().map(Step::Minimum),
            schema.maximum.as_ref().map(Step::Maximum),
            schema.multiple_of.as_ref().map(Step::MultipleOf),
            limiting(schema.length).map(Step::Length),
            schema.pattern.as_ref().map(Step::Pattern),
        ];
        self.steps.extend(steps.into_iter().flatten());
    }

    fn arrays(&mut self) {
        let schema = self.schema;
        let skip = schema.prefix_items.len();
        let steps = [
            (skip > 0).then(|| Step::PrefixItems(self.each(&schema.prefix_items))),
            self.needed(schema.items).map(|each| Step::Items { skip, each }),
            limiting(schema.item_count).map(Step::ItemCount),
            schema.unique_items.then_some(Step::UniqueItems),
            schema.contains.map(|(id, count)| Step::Contains((self.validator)(id), count)),
        ];
        self.steps.extend(steps.into_iter().flatten());
    }

    fn objects(&mut self) {
        let schema = self.schema;
        if !schema.required.is_empty() {
            self.steps.push(Step::Required(&schema.required));
        }
        let mut sorted = Vec::from_iter(schema.properties.iter().map(|(name, id)| (name.as_str(), *id)));
        sorted.sort();
        let checked = Vec::from_iter(sorted.iter().filter_map(|&(name, id)| Some((name, self.needed(Some(id))?))));
        if !checked.is_empty() {
            self.steps.push(Step::Properties(checked));
        }
        for (pattern, id) in &schema.pattern_properties {
            self.steps.push(Step::PatternProperties(pattern, (self.validator)(*id)));
        }
        if let Some(others) = self.needed(schema.additional) {
            self.steps.push(Step::Additional {
                names: sorted.iter().map(|(name, _)| *name).collect(),
                patterns: schema.pattern_properties.iter().map(|(pattern, _)| pattern).collect(),
                others: (others != Validator::Never).then_some(others),
            });
        }
        let names = self.needed(schema.property_names);
        self.steps.extend(names.map(Step::PropertyNames));
        self.steps.extend(limiting(schema.property_count).map(Step::PropertyCount));
        self.steps.extend(schema.dependent_required.iter().map(|(given, names)| Step::RequiredWith(given, names)));
        for (given, id) in &schema.dependent_schemas {
            self.steps.push(Step::SchemaWith(given, (self.validator)(*id)));
        }
    }

    fn combinators(&mut self) {
        let schema = self.schema;
        for id in &schema.all_of {
            let part = self.needed(Some(*id));
            self.steps.extend(part.map(Step::All));
        }
        for branches in &schema.unions {
            let branches = self.each(branches);
            self.steps.push(Step::Union(branches));
        }
        self.steps.extend(schema.not.map(&mut *self.validator).map(Step::Not));
        if let Some(conditional) = schema.conditional {
            let ids = [Some(conditional.condition), conditional.then, conditional.otherwise];
            self.steps.push(Step::Conditional(ids.map(|id| id.map_or(Validator::Any, &mut *self.validator))));
        }
    }

    /// The validator of `id`, unless running it could change nothing.
    fn needed(&mut self, id: Option<SchemaId>) -> Option<Validator> {
        id.map(&mut *self.validator).filter(|validator| self.tracked || *validator != Validator::Any)
    }

    fn each(&mut self, ids: &[SchemaId]) -> Vec<Validator> {
        ids.iter().map(|id| (self.validator)(*id)).collect()
    }
}

fn limiting(count: Count) -> Option<Count> {
    (count != Count::default()).then_some(count)
}
