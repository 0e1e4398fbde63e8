//! A tool's arguments, read more leniently than its schema announces them.

use serde_json::{Map, Value};

use crate::call::Answer;
use crate::text::{excerpt, undeclared};

/// The arguments of one tool call. Each is taken out as it is read.
pub(crate) struct Input {
    arguments: Map<String, Value>,
    declared: Vec<&'static str>,
    faults: Vec<String>,
}

impl Input {
    pub fn new(arguments: Map<String, Value>) -> Self {
        Input { arguments, declared: Vec::new(), faults: Vec::new() }
    }

    /// An argument exactly as it was given.
    pub fn raw(&mut self, name: &'static str) -> Option<Value> {
        self.declared.push(name);
        self.arguments.shift_remove(name)
    }

    /// An argument, unless it is null or `""`, as far as `read` understands it.
    fn read<T>(&mut self, name: &'static str, expected: &str, read: impl FnOnce(Value) -> Option<T>) -> Option<T> {
        let value = read(self.raw(name).filter(|value| !value.is_null() && value != "")?);
        if value.is_none() {
            self.fault(format!("{name}: must be {expected}"));
        }
        value
    }

    pub fn string(&mut self, name: &'static str) -> Option<String> {
        self.read(name, "a string", |value| match value {
            Value::String(text) => Some(text),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        })
    }

    pub fn required_string(&mut self, name: &'static str) -> String {
        let faults = self.faults.len();
        self.string(name).unwrap_or_else(|| {
            if self.faults.len() == faults {
                self.fault(format!("{name}: is required"));
            }
            String::new()
        })
    }

    pub fn count(&mut self, name: &'static str) -> Option<usize> {
        self.read(name, "a whole number, 0 or more", |value| {
            let number = parsed(value).as_f64()?;
            (number >= 0.0 && number.fract() == 0.0).then_some(number as usize)
        })
    }

    pub fn object(&mut self, name: &'static str) -> Map<String, Value> {
        let object = self.read(name, "an object, or its JSON text", |value| match parsed(value) {
            Value::Object(members) => Some(members),
            Value::Null => Some(Map::new()),
            _ => None,
        });
        object.unwrap_or_default()
    }

    /// A list of strings, its JSON text, or one string with commas.
    pub fn strings(&mut self, name: &'static str) -> Vec<String> {
        let strings = self.read(name, "a list of strings", |value| match parsed(value) {
            Value::String(text) => Some(text.split(',').map(|piece| piece.trim().to_owned()).collect()),
            list => serde_json::from_value(list).ok(),
        });
        strings.unwrap_or_default()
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

/// What JSON text stands for. Any other value stays as it is.
fn parsed(value: Value) -> Value {
    value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(value)
}
