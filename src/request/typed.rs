//! What the generated parameter structs implement, and the Rust types of their fields.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::table::Operation;

/// The parameters of one operation: a struct of the module `api` that `include_api!` defines.
pub trait TypedCall {
    /// Its row in the table.
    #[doc(hidden)]
    fn operation() -> &'static Operation
    where
        Self: Sized;

    /// Hands over every field.
    #[doc(hidden)]
    fn write(&self, _: &mut dyn Sink) {}
}

/// Takes the fields of a [`TypedCall`].
pub trait Sink {
    /// The parameter at a position of the operation's row.
    fn put(&mut self, position: usize, field: &dyn ToValue);
    /// The body.
    fn put_body(&mut self, field: &dyn ToValue);
}

/// A field as JSON.
pub trait ToValue {
    /// There is none if the field is not set.
    fn to_value(&self) -> Option<Cow<'_, Value>>;
}

/// A field from JSON.
pub trait FromValue<'a>: Sized {
    /// The field of a parameter that is not given.
    const UNSET: Option<Self> = None;

    /// There is none if the type cannot hold the value exactly.
    fn from_value(value: &'a Value) -> Option<Self>;
}

/// A generated enum.
pub trait Choice: Copy + 'static {
    /// Every variant, in order.
    const ALL: &[Self];
    /// What each of those sends.
    const TEXTS: &[&str];
    /// The variant's place in both.
    fn position(self) -> usize;
}

macro_rules! fields {
    ($($rust_type:ty { |$value:ident| $read:expr, |$field:ident| $write:expr })*) => {$(
        impl<'a> FromValue<'a> for $rust_type {
            fn from_value($value: &'a Value) -> Option<Self> {
                $read
            }
        }

        #[allow(clippy::extra_unused_lifetimes, reason = "some of the types have one")]
        impl<'a> ToValue for $rust_type {
            fn to_value(&self) -> Option<Cow<'_, Value>> {
                let $field = *self;
                Some($write)
            }
        }
    )*};
}

fields! {
    bool { |value| value.as_bool(), |flag| owned(flag) }
    i64 { |value| value.as_i64().filter(|read| read.to_value().as_deref() == Some(value)), |number| owned(number) }
    f64 { |value| value.as_f64().filter(|read| read.to_value().as_deref() == Some(value)), |number| float(number) }
    &'a str { |value| value.as_str(), |text| owned(text) }
    &'a Map<String, Value> { |value| value.as_object(), |members| owned(members.clone()) }
    &'a Value { |value| Some(value), |value| Cow::Borrowed(value) }
}

fn owned(value: impl Into<Value>) -> Cow<'static, Value> {
    Cow::Owned(value.into())
}

/// JSON has no NaN or infinity. As text they are refused, where null would pass for no value.
fn float(number: f64) -> Cow<'static, Value> {
    let text = number.to_string();
    Cow::Owned(text.parse().map_or(Value::String(text), Value::Number))
}

impl<C: Choice> FromValue<'_> for C {
    fn from_value(value: &Value) -> Option<Self> {
        Some(C::ALL[position_of(value, C::TEXTS)?])
    }
}

impl<C: Choice> ToValue for C {
    fn to_value(&self) -> Option<Cow<'_, Value>> {
        C::TEXTS[self.position()].to_value()
    }
}

/// Apart from its caller, which is compiled once for each enum.
fn position_of(value: &Value, texts: &[&str]) -> Option<usize> {
    texts.iter().position(|text| value == text)
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Option<T> {
    const UNSET: Option<Self> = Some(None);

    fn from_value(value: &'a Value) -> Option<Self> {
        Some(Some(T::from_value(value)?))
    }
}

impl<T: ToValue> ToValue for Option<T> {
    fn to_value(&self) -> Option<Cow<'_, Value>> {
        self.as_ref()?.to_value()
    }
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Vec<T> {
    fn from_value(value: &'a Value) -> Option<Self> {
        let mut items = Vec::new();
        for item in value.as_array()? {
            items.push(T::from_value(item)?);
        }
        Some(items)
    }
}

impl<T: ToValue> ToValue for Vec<T> {
    fn to_value(&self) -> Option<Cow<'_, Value>> {
        let mut items = Vec::new();
        for item in self {
            items.push(item.to_value()?.into_owned());
        }
        Some(owned(items))
    }
}
