//! Sets of JSON Schema types.

use serde_json::Value;

use crate::decimal::Decimal;

/// A set of JSON Schema types.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Types(u8);

#[expect(missing_docs, reason = "the names are JSON Schema's own")]
impl Types {
    pub const NONE: Types = Types(0);
    pub const NULL: Types = Types(1);
    pub const BOOLEAN: Types = Types(2);
    pub const INTEGER: Types = Types(4);
    /// Includes the integers.
    pub const NUMBER: Types = Types(4 | 8);
    pub const STRING: Types = Types(16);
    pub const ARRAY: Types = Types(32);
    pub const OBJECT: Types = Types(64);
    pub const ANY: Types = Types(127);

    /// The union of both sets.
    pub const fn or(self, other: Types) -> Types {
        Types(self.0 | other.0)
    }

    /// What both sets hold.
    pub const fn and(self, other: Types) -> Types {
        Types(self.0 & other.0)
    }

    pub fn includes(self, other: Types) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn accepts(self, value: &Value) -> bool {
        match value {
            Value::Number(_) if self.includes(Types::NUMBER) => true,
            _ => self.includes(Types::of(value)),
        }
    }

    /// The narrowest type of `value`. `5.0` is an integer.
    pub fn of(value: &Value) -> Types {
        match value {
            Value::Null => Types::NULL,
            Value::Bool(_) => Types::BOOLEAN,
            Value::Number(n) if n.is_i64() || Decimal::from(n).is_integer() => Types::INTEGER,
            Value::Number(_) => Types::NUMBER,
            Value::String(_) => Types::STRING,
            Value::Array(_) => Types::ARRAY,
            Value::Object(_) => Types::OBJECT,
        }
    }
}

impl std::fmt::Display for Types {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let number = match self.includes(Types::NUMBER) {
            true => "a number",
            false => "an integer",
        };
        let names = [
            (Types::STRING, "a string"),
            (Types::INTEGER, number),
            (Types::BOOLEAN, "a boolean"),
            (Types::ARRAY, "an array"),
            (Types::OBJECT, "an object"),
            (Types::NULL, "null"),
        ];
        let held = names.iter().filter(|(kind, _)| self.includes(*kind));
        f.write_str(&held.map(|(_, name)| *name).collect::<Vec<_>>().join(" or "))
    }
}
