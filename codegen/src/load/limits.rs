//! How large a document may be. Each limit is several times what the largest public API needs.

use serde_json::Value;

use super::Fault;

/// The size of all of a document's files together.
pub const MAX_BYTES: usize = 128 << 20;
/// How deep values may nest. serde_json stops at the same depth.
pub const MAX_DEPTH: usize = 127;
/// How many values a loaded document may hold.
const MAX_VALUES: usize = 8_000_000;
/// How many of those may be copies, made for a YAML alias or a reference to another file.
const MAX_COPIES: usize = 2_000_000;
/// Text counts as one more value for each this many bytes, which is about what a value costs.
const BYTES_PER_VALUE: usize = 64;

/// What a document has used of the limits so far.
#[derive(Debug, Default)]
pub struct Budget {
    values: usize,
    copies: usize,
}

impl Budget {
    /// Accounts for `count` more values.
    pub fn spend(&mut self, count: usize) -> Result<(), Fault> {
        self.values += count;
        if self.values > MAX_VALUES {
            let message = format!("the document holds more than {MAX_VALUES} values");
            return Err(Fault::new(message, "Split the API into several documents."));
        }
        Ok(())
    }

    /// Copies `value` for a place that is `depth` levels deep.
    pub fn copy(&mut self, value: &Value, depth: usize) -> Result<Value, Fault> {
        let size = Size::of(value);
        check_depth(depth + size.depth)?;
        self.copies += size.values;
        if self.copies > MAX_COPIES {
            return Err(Fault::new(
                format!("aliases and references expand to more than {MAX_COPIES} values"),
                "Put what is shared under `components`, and refer to it with `$ref`.",
            ));
        }
        self.spend(size.values)?;
        Ok(value.clone())
    }

    /// Whether a limit has been passed, so that going on would only repeat the refusal.
    pub fn is_spent(&self) -> bool {
        self.values > MAX_VALUES || self.copies > MAX_COPIES
    }
}

/// What a value counts for.
pub struct Size {
    pub values: usize,
    pub depth: usize,
}

impl Size {
    pub fn of(value: &Value) -> Self {
        let leaf = |text: &str| Self { values: 1 + text.len() / BYTES_PER_VALUE, depth: 0 };
        let empty = Self { values: 1, depth: 1 };
        match value {
            Value::Array(items) => items.iter().fold(empty, |size, item| size.with("", item)),
            Value::Object(map) => map.iter().fold(empty, |size, (key, item)| size.with(key, item)),
            Value::String(text) => leaf(text),
            Value::Number(number) => leaf(number.as_str()),
            Value::Null | Value::Bool(_) => leaf(""),
        }
    }

    fn with(self, key: &str, child: &Value) -> Self {
        let child = Self::of(child);
        Self {
            values: self.values + child.values + key.len() / BYTES_PER_VALUE,
            depth: self.depth.max(child.depth + 1),
        }
    }
}

/// Refuses nesting past [`MAX_DEPTH`].
pub fn check_depth(depth: usize) -> Result<(), Fault> {
    if depth > MAX_DEPTH {
        return Err(Fault::new(
            format!("values nest more than {MAX_DEPTH} levels deep"),
            "Move inner schemas under `components`, and refer to them with `$ref`.",
        ));
    }
    Ok(())
}
