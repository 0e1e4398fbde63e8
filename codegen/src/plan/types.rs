//! The JSON types that a valid value of each schema can have.

use serde_json::Value;
use wholeapi_model::table::Types;

use crate::ir::{Schema, SchemaId, Schemas, Type};

pub fn set(types: &[Type]) -> Types {
    let one = |kind: &Type| match kind {
        Type::Null => Types::NULL,
        Type::Boolean => Types::BOOLEAN,
        Type::Integer => Types::INTEGER,
        Type::Number => Types::NUMBER,
        Type::String => Types::STRING,
        Type::Array => Types::ARRAY,
        Type::Object => Types::OBJECT,
    };
    types.iter().map(one).fold(Types::NONE, Types::or)
}

/// The types of every schema, and of its items. A set may be too wide, but never too narrow.
pub struct TypeSets {
    values: Vec<Types>,
    items: Vec<Types>,
}

/// How far `allOf` and unions are followed. What lies further off could only narrow a set.
const REACH: usize = 8;

impl TypeSets {
    pub fn of(schemas: &Schemas) -> Self {
        let values = spread(schemas, own_types, Types::NULL);
        let own_item_types = |schema: &Schema| match schema.items {
            Some(items) if schema.prefix_items.is_empty() => values[items.0],
            _ if !own_types(schema).includes(Types::ARRAY) => Types::NONE,
            _ => Types::ANY,
        };
        let items = spread(schemas, own_item_types, Types::NONE);
        TypeSets { values, items }
    }

    pub fn values(&self, id: SchemaId) -> Types {
        self.values[id.0]
    }

    pub fn items(&self, id: SchemaId) -> Types {
        self.items[id.0]
    }
}

/// Narrows each schema's own set by those of its parts and branches.
fn spread(schemas: &Schemas, own: impl Fn(&Schema) -> Types, if_nullable: Types) -> Vec<Types> {
    let mut sets = vec![Types::ANY; schemas.0.len()];
    for _ in 0..REACH {
        for (at, schema) in schemas.0.iter().enumerate() {
            let parts = schema.all_of.iter().map(|id| sets[id.0]);
            let union = |branches: &Vec<SchemaId>| branches.iter().map(|id| sets[id.0]).fold(Types::NONE, Types::or);
            let narrowed = parts.chain(schema.unions.iter().map(union)).fold(own(schema), Types::and);
            sets[at] = if schema.nullable { narrowed.or(if_nullable) } else { narrowed };
        }
    }
    sets
}

fn own_types(schema: &Schema) -> Types {
    let type_of = |value: &Value| match value {
        Value::Number(number) if !number.is_i64() => Types::NUMBER,
        _ => Types::of(value),
    };
    match &schema.allowed {
        _ if !schema.types.is_empty() => set(&schema.types),
        Some(values) => values.iter().map(type_of).fold(Types::NONE, Types::or),
        None => Types::ANY,
    }
}
