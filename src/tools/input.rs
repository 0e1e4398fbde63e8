//! A tool's arguments: one struct gives both the schema that announces them and a more lenient reader.

use rmcp::model::JsonObject;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

use crate::call::Answer;
use crate::json;
use crate::text::{excerpt, undeclared};

/// Declares a tool's arguments. A field's documentation is its description, and its type is an [`Argument`].
///
/// Serde is not the reader, since it would stop at the first fault, and copy and respell a body.
macro_rules! arguments {
    (struct $name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty,)* }) => {
        #[derive(schemars::JsonSchema)]
        struct $name { $($(#[$attribute])* $field: $type,)* }

        impl $name {
            fn read(input: &mut $crate::tools::Input) -> Self {
                $name { $($field: input.take(stringify!($field)),)* }
            }
        }
    };
}
pub(super) use arguments;

/// The schema of a struct of [`arguments!`], in the few keywords that every client accepts.
pub(super) fn schema<T: JsonSchema>() -> JsonObject {
    let plain = |schema: &mut Schema| {
        let keywords = schema.ensure_object();
        keywords.retain(|keyword, _| ["type", "properties", "required", "items", "description"].contains(&&**keyword));
        // An optional argument is left out, so null need not be announced.
        if let Some(Value::Array(types)) = keywords.get("type") {
            keywords["type"] = types[0].clone();
        }
    };
    let settings = SchemaSettings::draft2020_12().with_transform(schemars::transform::RecursiveTransform(plain));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    std::mem::take(schema.ensure_object())
}

/// The arguments of one tool call. Each is taken out as it is read.
pub(crate) struct Input {
    arguments: JsonObject,
    declared: Vec<&'static str>,
    faults: Vec<String>,
}

impl Input {
    pub fn new(arguments: JsonObject) -> Self {
        Input { arguments, declared: Vec::new(), faults: Vec::new() }
    }

    /// One argument. A faulty one is noted for [`finish`](Self::finish), and reads as its default.
    pub(super) fn take<T: Argument>(&mut self, name: &'static str) -> T {
        self.declared.push(name);
        T::read(self.arguments.shift_remove(name)).unwrap_or_else(|fault| {
            self.fault(format!("{name}: {fault}"));
            T::default()
        })
    }

    pub fn fault(&mut self, fault: String) {
        self.faults.push(fault);
    }

    /// Refuses the call if an argument was faulty or is left over: one that is dropped in silence
    /// may be a filter that the assistant believes was applied.
    pub fn finish(mut self, tool: &str) -> Result<(), Answer> {
        let remedy =
            if self.declared.contains(&"params") { " (an operation's own parameters go in `params`)" } else { "" };
        for (name, _) in self.arguments.iter().filter(|(_, value)| !value.is_null()).take(20) {
            self.faults.push(format!("{}: {}{remedy}", excerpt(name), undeclared(name, &self.declared)));
        }
        match self.faults.is_empty() {
            true => Ok(()),
            false => Err(Answer::refusal(tool, &self.faults)),
        }
    }
}

/// A type that an argument can have.
pub(super) trait Argument: Default {
    fn read(given: Option<Value>) -> Result<Self, Fault>;
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("is required")]
    Missing,
    #[error("must be {0}")]
    Expected(&'static str),
}

/// Exactly as it was given.
impl Argument for Option<Value> {
    fn read(given: Option<Value>) -> Result<Self, Fault> {
        Ok(given)
    }
}

impl Argument for String {
    fn read(given: Option<Value>) -> Result<Self, Fault> {
        Option::<String>::read(given)?.ok_or(Fault::Missing)
    }
}

impl Argument for Option<String> {
    fn read(given: Option<Value>) -> Result<Self, Fault> {
        optional(given, "a string", |value| match value {
            Value::String(text) => Some(text),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        })
    }
}

impl Argument for Option<bool> {
    fn read(given: Option<Value>) -> Result<Self, Fault> {
        optional(given, "true or false", |value| parsed(value).as_bool())
    }
}

impl Argument for Option<usize> {
    fn read(given: Option<Value>) -> Result<Self, Fault> {
        optional(given, "a whole number, 0 or more", |value| {
            let number = parsed(value).as_f64()?;
            (number >= 0.0 && number.fract() == 0.0).then_some(number as usize)
        })
    }
}

impl Argument for Option<JsonObject> {
    fn read(given: Option<Value>) -> Result<Self, Fault> {
        optional(given, "an object, or its JSON text", |value| match parsed(value) {
            Value::Object(members) => Some(members),
            Value::Null => Some(JsonObject::new()),
            _ => None,
        })
    }
}

/// A list of strings, its JSON text, or one string with commas.
impl Argument for Option<Vec<String>> {
    fn read(given: Option<Value>) -> Result<Self, Fault> {
        optional(given, "a list of strings", |value| match parsed(value) {
            Value::String(text) => Some(text.split(',').map(|piece| piece.trim().to_owned()).collect()),
            list => serde_json::from_value(list).ok(),
        })
    }
}

/// What `read` makes of a value. Null and `""` stand for none.
fn optional<T>(
    given: Option<Value>,
    expected: &'static str,
    read: impl FnOnce(Value) -> Option<T>,
) -> Result<Option<T>, Fault> {
    let given = given.filter(|value| !value.is_null() && value != "");
    given.map(|value| read(value).ok_or(Fault::Expected(expected))).transpose()
}

/// What JSON text stands for. Any other value stays as it is.
fn parsed(value: Value) -> Value {
    value.as_str().and_then(|text| json::parse(text).ok()).unwrap_or(value)
}
