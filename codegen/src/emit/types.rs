//! The JSON types that a valid value of each schema can have.

use proc_macro2::TokenStream;
use quote::quote;
use serde_json::Value;

use crate::ir::{Schema, SchemaId, Schemas, Type};

/// A set of types. `Number` includes `Integer`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TypeSet(u8);

impl TypeSet {
    pub const ANY: TypeSet = TypeSet(0x7f);

    pub fn of(types: &[Type]) -> TypeSet {
        let bits = |kind: &Type| match kind {
            Type::Number => 1 << Type::Number as u8 | 1 << Type::Integer as u8,
            _ => 1 << *kind as u8,
        };
        TypeSet(types.iter().fold(0, |set, kind| set | bits(kind)))
    }

    /// Whether every value that is not null is of this type.
    pub fn is_only(self, kind: Type) -> bool {
        self.0 & !TypeSet::of(&[kind, Type::Null]).0 == 0
    }

    pub fn tokens(self) -> TokenStream {
        use Type::*;
        let has = |kind: &Type| self.0 & 1 << *kind as u8 != 0;
        let kinds = [String, Number, Integer, Boolean, Array, Object, Null].into_iter();
        let kinds = kinds.filter(|kind| has(kind) && !(*kind == Integer && has(&Number)));
        let constants =
            kinds.map(|kind| quote::format_ident!("{}", kind.name().to_uppercase())).map(|name| quote!(Types::#name));
        let union = constants.reduce(|all, one| quote!(#all.or(#one)));
        union.filter(|_| self != TypeSet::ANY).unwrap_or_else(|| quote!(Types::ANY))
    }
}

/// The types of every schema, and of its items. A set may be too wide, but never too narrow.
pub struct TypeSets {
    values: Vec<TypeSet>,
    items: Vec<TypeSet>,
}

/// How far `allOf` and unions are followed. What lies further off could only narrow a set.
const REACH: usize = 8;

impl TypeSets {
    pub fn of(schemas: &Schemas) -> Self {
        let values = spread(schemas, own_types, TypeSet::of(&[Type::Null]));
        let own_item_types = |schema: &Schema| match schema.items {
            Some(items) if schema.prefix_items.is_empty() => values[items.0],
            _ if own_types(schema).0 & TypeSet::of(&[Type::Array]).0 == 0 => TypeSet(0),
            _ => TypeSet::ANY,
        };
        let items = spread(schemas, own_item_types, TypeSet(0));
        TypeSets { values, items }
    }

    pub fn values(&self, id: SchemaId) -> TypeSet {
        self.values[id.0]
    }

    pub fn items(&self, id: SchemaId) -> TypeSet {
        self.items[id.0]
    }
}

/// Narrows each schema's own set by those of its parts and branches.
fn spread(schemas: &Schemas, own: impl Fn(&Schema) -> TypeSet, if_nullable: TypeSet) -> Vec<TypeSet> {
    let mut sets = vec![TypeSet::ANY; schemas.0.len()];
    for _ in 0..REACH {
        for (at, schema) in schemas.0.iter().enumerate() {
            let parts = schema.all_of.iter().map(|id| sets[id.0].0);
            let unions = schema.unions.iter().map(|branches| branches.iter().fold(0, |set, id| set | sets[id.0].0));
            let narrowed = parts.chain(unions).fold(own(schema).0, |set, other| set & other);
            sets[at] = TypeSet(narrowed | if schema.nullable { if_nullable.0 } else { 0 });
        }
    }
    sets
}

fn own_types(schema: &Schema) -> TypeSet {
    let type_of = |value: &Value| match value {
        Value::Null => Type::Null,
        Value::Bool(_) => Type::Boolean,
        Value::Number(number) if number.is_i64() => Type::Integer,
        Value::Number(_) => Type::Number,
        Value::String(_) => Type::String,
        Value::Array(_) => Type::Array,
        Value::Object(_) => Type::Object,
    };
    match &schema.allowed {
        _ if !schema.types.is_empty() => TypeSet::of(&schema.types),
        Some(values) => TypeSet::of(&values.iter().map(type_of).collect::<Vec<_>>()),
        None => TypeSet::ANY,
    }
}
