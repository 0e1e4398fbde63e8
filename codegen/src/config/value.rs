//! Kinds of value that several sections of the config share.

use std::borrow::Cow;
use std::ops::Deref;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

use crate::diagnostics::Place;

/// A value that knows its place in the config, so that a later stage can point at it.
#[derive(Debug, Clone, Deserialize)]
#[serde(transparent)]
pub struct Located<T>(toml::Spanned<T>);

impl<T> Located<T> {
    /// Where the value is written.
    pub fn place(&self) -> Place {
        Place::Config(self.0.span())
    }
}

impl<T> Deref for Located<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get_ref()
    }
}

impl<T: JsonSchema> JsonSchema for Located<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

/// A string, or a list of strings.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum List {
    /// One string.
    One(String),
    /// Any number of strings.
    Many(Vec<String>),
}

impl Deref for List {
    type Target = [String];

    fn deref(&self) -> &[String] {
        match self {
            List::One(one) => std::slice::from_ref(one),
            List::Many(many) => many,
        }
    }
}

/// A number of seconds: more than zero, and at most a day.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Seconds(pub f64);

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        (seconds > 0.0 && seconds <= 86_400.0)
            .then_some(Seconds(seconds))
            .ok_or("expected more than 0 and at most 86400 seconds")
    }
}
