//! A key that is given twice in one map.

use serde_json::{Map, Value};

use super::{Fault, METHODS};

/// Puts `value` under `key`, with a warning or an error if another value is there.
///
/// Vendors' documents do repeat keys, and other tools take the last. So do we, unless that would drop
/// an operation, its parameters or what may be a safety marker. The two halves of a path are joined.
pub fn insert(map: &mut Map<String, Value>, key: String, value: Value) -> Option<Result<Fault, Fault>> {
    let Some(earlier) = map.get_mut(&key).filter(|earlier| **earlier != value) else {
        map.insert(key, value);
        return None;
    };
    let message = format!("`{key}` is given twice, with different values");
    Some(match key.starts_with('/').then(|| joined(earlier, &value)).flatten() {
        Some(item) => {
            *earlier = item.into();
            Ok(Fault::new(message, "Write the path once. Until then it has the operations of both."))
        }
        None if matters(&key, earlier) => Err(Fault::new(message, "Join the two, or remove one.")),
        None => {
            *earlier = value;
            Ok(Fault::new(message, "Remove one; the last is used."))
        }
    })
}

fn matters(key: &str, value: &Value) -> bool {
    key.starts_with(['/'])
        || key.starts_with("x-")
        || matches!(key, "operationId" | "parameters" | "requestBody" | "responses" | "security" | "tags")
        || match value {
            Value::Array(items) => items.iter().any(|item| matters("", item)),
            Value::Object(map) => map.iter().any(|(key, value)| matters(key, value)),
            _ => false,
        }
}

/// One path item for two, unless they differ on a method, a marker or a reference.
fn joined(first: &Value, second: &Value) -> Option<Map<String, Value>> {
    let mut joined = Map::new();
    for (item, other) in [(first, second), (second, first)] {
        let mut own = item.as_object()?.clone();
        for (key, value) in item.as_object()?.iter().filter(|(key, value)| other[*key] != **value) {
            match key.as_str() {
                "parameters" | "servers" | "summary" | "description" => hand_down(&mut own, key, value),
                method if METHODS.contains(&method) && other.get(method).is_none() => {}
                _ => return None,
            }
        }
        joined.extend(own);
    }
    Some(joined)
}

/// Moves what a path item says into its operations, so that it does not reach those of the other half.
fn hand_down(item: &mut Map<String, Value>, key: &str, shared: &Value) {
    item.shift_remove(key);
    let operations = item.iter_mut().filter(|(method, _)| METHODS.contains(&method.as_str()));
    for operation in operations.filter_map(|(_, operation)| operation.as_object_mut()) {
        match (operation.get_mut(key), shared) {
            (Some(Value::Array(own)), Value::Array(shared)) if key == "parameters" => {
                own.splice(..0, shared.iter().cloned());
            }
            (Some(_), _) => {}
            (None, _) => _ = operation.insert(key.into(), shared.clone()),
        }
    }
}
