//! A schema with its `allOf` parts merged: what it says about a value, however it was put together.
//!
//! Contracts, snapshots and the diff all read schemas in this form. Only one level is merged at a
//! time, so cycles are the reader's concern.

use std::cmp::Ordering;
use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use serde_json::{Number, Value, json};

use crate::ir::{Bound, Count, Schema, SchemaId, Schemas, Type};

/// Merging can make exponentially many combinations of schemas. A reader stops at this number.
pub const MAX_COMBINATIONS: usize = 100_000;

/// Schemas that one value must all match. None at all accept everything.
pub type All = Vec<SchemaId>;

/// Which way a value travels, which decides the fields that it has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Direction {
    Request,
    Response,
}

/// The merged keywords of some schemas. Fields mean what they do in [`Schema`].
#[derive(Debug, Default)]
pub struct Flat<'a> {
    pub name: Option<&'a str>,
    pub description: &'a str,
    pub format: Option<&'a str>,
    pub default: Option<&'a Value>,
    pub xml: Option<&'a Value>,
    pub deprecated: bool,
    pub read_only: bool,
    pub write_only: bool,
    pub sensitive: bool,
    pub secret: bool,
    pub identity: bool,
    pub file: bool,

    /// Sorted, with null among them where it passes. `None` allows all, and an empty list none.
    pub types: Option<Vec<Type>>,
    /// Whether null passes although `unions` or `clauses` may refuse it.
    pub nullable: bool,
    pub allowed: Option<Vec<&'a Value>>,
    pub minimum: Option<&'a Bound>,
    pub maximum: Option<&'a Bound>,
    pub length: Count,
    pub item_count: Count,
    pub property_count: Count,
    /// The other checks that hold no schema, by JSON Schema's keyword.
    pub checks: Vec<(&'static str, Value)>,

    pub items: All,
    pub properties: IndexMap<&'a str, All>,
    pub required: IndexSet<&'a str>,
    pub additional: All,
    /// Without those that the schema meets by being one of their branches.
    pub unions: Vec<&'a [SchemaId]>,
    pub discriminator: Option<&'a str>,
    pub discriminator_values: Vec<&'a (String, SchemaId)>,
    /// Those that name this very schema.
    pub own_values: IndexSet<&'a str>,
    pub subtypes: Vec<SchemaId>,
    /// The other keywords that hold a schema.
    pub clauses: Vec<Clause<'a>>,
}

/// A rare keyword with one of its schemas.
#[derive(Debug, Clone, Copy)]
pub struct Clause<'a> {
    pub keyword: &'static str,
    /// The schema's key, where the keyword holds a map.
    pub key: Option<&'a str>,
    pub schema: SchemaId,
}

impl<'a> Flat<'a> {
    /// Merges `all` and their parts. Where they differ in words, the outermost speaks.
    pub fn of(schemas: &'a Schemas, all: &[SchemaId]) -> Self {
        let mut flat = Flat::default();
        let mut parts = IndexSet::new();
        let mut takes_null = true;
        let mut pending: Vec<_> = all.iter().rev().map(|&id| (id, false)).collect();
        while let Some((id, under_nullable)) = pending.pop() {
            if !parts.insert(id) {
                continue;
            }
            let schema = &schemas[id];
            let mut nullable = under_nullable || schema.nullable;
            takes_null &= nullable || lists_null(schema);
            for branches in &schema.unions {
                if let Some(only) = only_branch(schemas, branches) {
                    pending.push((only, nullable || branches.len() > 1));
                }
            }
            let inner = schema.all_of.iter().rev();
            pending.extend(inner.map(|&part| (part, nullable)));
            nullable &= !(schema.unions.is_empty() && schema.not.is_none());
            flat.nullable |= nullable;
            flat.add(schema);
        }

        let is_open = |branches: &[SchemaId]| !branches.iter().any(|id| parts.contains(id));
        for schema in parts.iter().map(|&id| &schemas[id]) {
            let unions = schema.unions.iter().map(Vec::as_slice);
            flat.unions.extend(unions.filter(|union| is_open(union)));
            if is_open(&schema.subtypes) {
                flat.subtypes.extend(&schema.subtypes);
            }
        }
        let own = flat.discriminator_values.iter().filter(|(_, named)| parts.contains(named));
        flat.own_values = own.map(|(value, _)| value.as_str()).collect();
        flat.settle_null(takes_null);
        flat
    }

    /// Whether a field with this schema is absent from values that travel this way.
    pub fn is_absent_from(&self, direction: Direction) -> bool {
        match direction {
            Direction::Request => self.read_only,
            Direction::Response => self.write_only || self.sensitive,
        }
    }

    /// Whether answers lose it, always or under some settings.
    pub fn is_cut(&self) -> bool {
        self.sensitive || self.secret || self.identity
    }

    /// The fields that travel this way, each with its schemas and their merged form.
    pub fn fields(
        &self,
        schemas: &'a Schemas,
        direction: Direction,
    ) -> impl Iterator<Item = (&'a str, &All, Flat<'a>)> {
        (self.properties.iter())
            .map(|(&name, all)| (name, all, Flat::of(schemas, all)))
            .filter(move |(_, _, field)| !field.is_absent_from(direction))
    }

    /// The branches of every union, then the subtypes.
    pub fn alternatives(&self) -> impl Iterator<Item = SchemaId> {
        let branches = self.unions.iter().copied().flatten();
        branches.chain(&self.subtypes).copied()
    }

    /// The types that it states, or else that its values, fields or items imply. `None` is any.
    pub fn implied_types(&self) -> Option<Vec<Type>> {
        match (&self.types, &self.allowed) {
            (Some(stated), _) => Some(stated.clone()),
            (None, Some(values)) => Some(values.iter().map(|value| type_of(value)).collect()),
            _ if !self.properties.is_empty() => Some(vec![Type::Object]),
            _ => (!self.items.is_empty()).then(|| vec![Type::Array]),
        }
    }

    /// Whether no value passes.
    pub fn is_never(&self) -> bool {
        self.types.as_ref().is_some_and(Vec::is_empty)
    }

    /// The bounds and other checks that hold no schema, as JSON Schema writes them.
    pub fn limits(&self) -> Vec<(&'static str, Value)> {
        let mut limits = Vec::new();
        for (bound, keywords) in
            [(self.minimum, ["minimum", "exclusiveMinimum"]), (self.maximum, ["maximum", "exclusiveMaximum"])]
        {
            limits.extend(bound.map(|b| (keywords[usize::from(b.exclusive)], json!(b.value))));
        }
        for (count, least, most) in [
            (self.length, "minLength", "maxLength"),
            (self.item_count, "minItems", "maxItems"),
            (self.property_count, "minProperties", "maxProperties"),
        ] {
            limits.extend((count.min > 0).then(|| (least, count.min.into())));
            limits.extend(count.max.map(|max| (most, max.into())));
        }
        limits.extend(self.checks.iter().cloned());
        limits
    }

    fn add(&mut self, schema: &'a Schema) {
        let Schema {
            name,
            description,
            format,
            default,
            xml,
            deprecated,
            read_only,
            write_only,
            sensitive,
            secret,
            identity,
            file,
            never,
            types,
            allowed,
            minimum,
            maximum,
            multiple_of,
            length,
            pattern,
            prefix_items,
            items,
            item_count,
            unique_items,
            contains,
            unevaluated_items,
            properties,
            required,
            pattern_properties,
            additional,
            property_names,
            property_count,
            dependent_required,
            dependent_schemas,
            unevaluated_properties,
            not,
            conditional,
            discriminator,
            discriminator_values,
            // Lowering has heeded it.
            not_secret: _,
            // These depend on the other parts, so `of` reads them.
            nullable: _,
            all_of: _,
            unions: _,
            subtypes: _,
        } = schema;

        self.name = self.name.or(name.as_deref());
        if self.description.is_empty() {
            self.description = description;
        }
        // In any part, this one masks the value in logs.
        let password = format.as_deref().filter(|format| *format == "password");
        self.format = password.or(self.format).or(format.as_deref());
        self.default = self.default.or(default.as_ref());
        self.xml = self.xml.or(xml.as_ref());
        self.discriminator = self.discriminator.or(discriminator.as_deref());
        self.discriminator_values.extend(discriminator_values);
        self.deprecated |= deprecated;
        self.read_only |= read_only;
        self.write_only |= write_only;
        self.sensitive |= sensitive;
        self.secret |= secret;
        self.identity |= identity;
        self.file |= file;

        if *never || !types.is_empty() {
            self.keep_types(if *never { &[] } else { types });
        }
        if let Some(values) = allowed {
            self.keep_values(values);
        }
        let (lows, highs) = (self.minimum.into_iter(), self.maximum.into_iter());
        self.minimum = lows.chain(minimum).max_by(|a, b| order_minima(a, b));
        self.maximum = highs.chain(maximum).min_by(|a, b| order_maxima(a, b));
        self.length = both(self.length, *length);
        self.item_count = both(self.item_count, *item_count);
        self.property_count = both(self.property_count, *property_count);

        let contained = contains.map(|(_, count)| count);
        let needs = dependent_required.iter().cloned();
        let checks = [
            ("multipleOf", json!(multiple_of)),
            ("pattern", json!(pattern.as_ref().map(|p| &p.source))),
            ("uniqueItems", json!(unique_items.then_some(true))),
            ("minContains", json!(contained.map(|count| count.min))),
            ("maxContains", json!(contained.and_then(|count| count.max))),
            ("dependentRequired", needs.collect()),
        ];
        for check in checks {
            let is_stated = !check.1.is_null() && check.1 != json!({});
            if is_stated && !self.checks.contains(&check) {
                self.checks.push(check);
            }
        }

        self.items.extend(items);
        self.additional.extend(additional);
        self.required.extend(required.iter().map(String::as_str));
        for (name, id) in properties {
            let all = self.properties.entry(name).or_default();
            if !all.contains(id) {
                all.push(*id);
            }
        }

        let single = [
            ("contains", contains.map(|(id, _)| id)),
            ("unevaluatedItems", *unevaluated_items),
            ("propertyNames", *property_names),
            ("unevaluatedProperties", *unevaluated_properties),
            ("not", *not),
            ("if", conditional.map(|c| c.condition)),
            ("then", conditional.and_then(|c| c.then)),
            ("else", conditional.and_then(|c| c.otherwise)),
        ];
        for (keyword, id) in single {
            self.add_clauses(keyword, id.map(|id| (None, id)));
        }
        self.add_clauses("prefixItems", prefix_items.iter().map(|&id| (None, id)));
        let patterned = (pattern_properties.iter()).map(|(p, id)| (Some(&*p.source), *id));
        self.add_clauses("patternProperties", patterned);
        let dependent = (dependent_schemas.iter()).map(|(name, id)| (Some(&**name), *id));
        self.add_clauses("dependentSchemas", dependent);
    }

    fn add_clauses(&mut self, keyword: &'static str, schemas: impl IntoIterator<Item = (Option<&'a str>, SchemaId)>) {
        let clauses = schemas.into_iter().map(|(key, schema)| Clause { keyword, key, schema });
        self.clauses.extend(clauses);
    }

    fn keep_types(&mut self, types: &[Type]) {
        let known = self.types.take().unwrap_or_else(|| types.to_vec());
        let shared = known.iter().chain(types).copied();
        let mut shared: Vec<_> = shared.filter(|&kind| admits(&known, kind) && admits(types, kind)).collect();
        shared.sort();
        shared.dedup();
        self.types = Some(shared);
    }

    fn keep_values(&mut self, values: &'a [Value]) {
        match &mut self.allowed {
            None => self.allowed = Some(values.iter().collect()),
            Some(known) => {
                let listed: HashSet<_> = values.iter().map(canonical).collect();
                known.retain(|value| listed.contains(&canonical(value)));
            }
        }
    }

    /// Lists null among the types and values exactly where it passes.
    fn settle_null(&mut self, takes_null: bool) {
        self.nullable &= takes_null;
        if let Some(types) = &mut self.types {
            types.retain(|&kind| kind != Type::Null);
            types.splice(..0, takes_null.then_some(Type::Null));
        }
        if let Some(values) = &mut self.allowed {
            values.retain(|value| !value.is_null());
            values.extend(takes_null.then_some(&Value::Null));
        }
    }
}

/// Whether `types` allows every value of `kind`.
pub fn admits(types: &[Type], kind: Type) -> bool {
    types.contains(&kind) || (kind == Type::Integer && types.contains(&Type::Number))
}

/// The narrowest type of a value.
pub fn type_of(value: &Value) -> Type {
    match value {
        Value::Null => Type::Null,
        Value::Bool(_) => Type::Boolean,
        Value::Number(number) if number.as_i128().is_some() => Type::Integer,
        Value::Number(_) => Type::Number,
        Value::String(_) => Type::String,
        Value::Array(_) => Type::Array,
        Value::Object(_) => Type::Object,
    }
}

/// Orders lower bounds from loose to tight.
pub fn order_minima(a: &Bound, b: &Bound) -> Ordering {
    order_numbers(&a.value, &b.value).then(a.exclusive.cmp(&b.exclusive))
}

/// Orders upper bounds from tight to loose.
pub fn order_maxima(a: &Bound, b: &Bound) -> Ordering {
    order_numbers(&a.value, &b.value).then(b.exclusive.cmp(&a.exclusive))
}

/// JSON text that is the same for equal values, whatever their key order or trailing zeros.
pub fn canonical(value: &Value) -> String {
    match value {
        Value::Number(number) => match (number.as_i128(), number.as_f64()) {
            (None, Some(float)) if float.abs() < 1e21 => float.to_string(),
            _ => number.to_string(),
        },
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(canonical).collect();
            format!("[{}]", items.join(","))
        }
        Value::Object(members) => {
            let members = members.iter();
            let mut members: Vec<_> =
                members.map(|(key, value)| format!("{}:{}", json!(key), canonical(value))).collect();
            members.sort();
            format!("{{{}}}", members.join(","))
        }
        _ => value.to_string(),
    }
}

fn order_numbers(a: &Number, b: &Number) -> Ordering {
    if let (Some(a), Some(b)) = (a.as_i128(), b.as_i128()) {
        return a.cmp(&b);
    }
    // Parsing the digits gives an infinity, and not a failure, past the range of a float.
    let float = |number: &Number| number.as_str().parse::<f64>().ok();
    float(a).partial_cmp(&float(b)).unwrap_or(Ordering::Equal)
}

fn both(a: Count, b: Count) -> Count {
    Count { min: a.min.max(b.min), max: a.max.into_iter().chain(b.max).min() }
}

fn lists_null(schema: &Schema) -> bool {
    !schema.never
        && (schema.types.is_empty() || schema.types.contains(&Type::Null))
        && (schema.allowed.as_ref()).is_none_or(|values| values.contains(&Value::Null))
}

/// The branch of a union that offers no other but null.
fn only_branch(schemas: &Schemas, branches: &[SchemaId]) -> Option<SchemaId> {
    let is_null = |id: SchemaId| schemas[id].types == [Type::Null];
    match *branches {
        [only] => Some(only),
        [only, null] | [null, only] if is_null(null) => Some(only),
        _ => None,
    }
}
