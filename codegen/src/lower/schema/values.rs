//! The keywords of a schema whose values are data: types, listed values and limits.

use serde_json::{Number, Value};

use crate::ir::{Bound, Count, Type};
use crate::lower::source::Lenient;

/// The types allowed, which is empty for all. `None` if one is unknown.
pub fn types(node: &Value) -> Option<Vec<Type>> {
    if node["format"] == "int-or-string" || node["x-kubernetes-int-or-string"].is_true() {
        return Some(vec![Type::Integer, Type::String]);
    }
    let names = match &node["type"] {
        Value::Null => &[],
        Value::Array(names) => names.as_slice(),
        name => std::slice::from_ref(name),
    };
    let mut types = indexmap::IndexSet::new();
    for name in names {
        // YAML reads an unquoted `null` as no text at all.
        let name = name.as_str().or(name.is_null().then_some("null"))?;
        types.insert(match name.to_ascii_lowercase().as_str() {
            "null" => Type::Null,
            "boolean" | "bool" => Type::Boolean,
            "integer" | "int" | "long" => Type::Integer,
            "number" | "float" | "double" => Type::Number,
            "string" | "file" => Type::String,
            "array" => Type::Array,
            "object" => Type::Object,
            "any" => return Some(Vec::new()),
            _ => return None,
        });
    }
    Some(types.into_iter().collect())
}

/// The values of `const` or `enum` that can have one of `types`.
pub fn allowed(node: &Value, types: &[Type]) -> Option<Vec<Value>> {
    let listed = match node.get("const") {
        Some(only) => std::slice::from_ref(only),
        None => node["enum"].items(),
    };
    let values = listed.iter().filter_map(|value| with_type(value, types));
    (!listed.is_empty() || node["enum"].is_array()).then(|| values.collect())
}

/// A listed value as the type that its author meant: quotes are often missing, or there in error.
fn with_type(value: &Value, types: &[Type]) -> Option<Value> {
    let fits = |value: &Value| {
        types.iter().any(|kind| match kind {
            Type::Null => value.is_null(),
            Type::Boolean => value.is_boolean(),
            Type::Integer | Type::Number => value.is_number(),
            Type::String => value.is_string(),
            Type::Array => value.is_array(),
            Type::Object => value.is_object(),
        })
    };
    if types.is_empty() || fits(value) {
        return Some(value.clone());
    }
    let text = value.text()?;
    let unquoted = serde_json::from_str(&text).ok();
    unquoted.into_iter().chain([text.into()]).find(fits)
}

/// A finite number, quoted or not.
pub fn number(value: &Value) -> Option<Number> {
    let number = (value.as_number().cloned()).or_else(|| value.as_str()?.parse().ok());
    number.filter(|number| number.as_f64().is_some())
}

/// Whether a keyword is a limit, such as `maxLength`, with text that is no number for its value.
pub fn is_faulty_limit(keyword: &str, value: &Value) -> bool {
    const LIMITS: &str = "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength \
        maxLength minItems maxItems minContains maxContains minProperties maxProperties";
    value.is_string()
        && LIMITS.split(' ').any(|limit| limit == keyword)
        && number(value).is_none()
        && !matches!(value.as_str(), Some("true" | "false"))
}

/// The tighter of a limit and its exclusive twin, which older dialects write as a flag.
pub fn bound(node: &Value, inclusive: &str, exclusive: &str, as_tight: fn(&f64, &f64) -> bool) -> Option<Bound> {
    let bound = |key: &str, exclusive| Some(Bound { value: number(&node[key])?, exclusive });
    match (bound(inclusive, node[exclusive].is_true()), bound(exclusive, true)) {
        (Some(plain), Some(strict)) => {
            let strict_wins = as_tight(&strict.value.as_f64()?, &plain.value.as_f64()?);
            Some(if strict_wins { strict } else { plain })
        }
        (plain, strict) => plain.or(strict),
    }
}

pub fn count(node: &Value, min: &str, max: &str) -> Count {
    let limit = |key: &str| {
        let limit = number(&node[key])?.as_f64().filter(|limit| *limit >= 0.0);
        limit.map(|limit| limit as u64)
    };
    Count { min: limit(min).unwrap_or(0), max: limit(max) }
}
