//! A key that is given twice in one map.

use serde_json::Value;

use super::Fault;

/// Vendors' documents do repeat keys, and other tools take the last. So do we, with a warning,
/// unless that would drop an operation, its parameters or what may be a safety marker.
pub fn repeated_key(key: &str, dropped: &Value) -> Result<Fault, Fault> {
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
    let message = format!("`{key}` is given twice, with different values");
    if matters(key, dropped) {
        Err(Fault::new(message, "Join the two, or remove one."))
    } else {
        Ok(Fault::new(message, "Remove one; the last is used."))
    }
}
