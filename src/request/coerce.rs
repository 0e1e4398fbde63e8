//! Reads arguments as clients really send them: numbers in quotes, objects as JSON text.
//!
//! A value that already has a fitting type keeps it, and one that cannot be made to fit is left
//! for the validator to refuse.

use serde_json::Value;

use crate::table::{Body, BodyKind, Parameter};
use crate::validate::{Decimal, Types};

pub(super) fn parameter(value: &mut Value, parameter: &Parameter) {
    fit(value, parameter.types);
    let lone_item = !value.is_array() && !parameter.types.accepts(value);
    if lone_item && parameter.types.includes(Types::ARRAY) {
        *value = Value::Array(vec![value.take()]);
    }
    for item in value.as_array_mut().into_iter().flatten() {
        fit(item, parameter.item_types);
    }
}

fn fit(value: &mut Value, types: Types) {
    if !types.accepts(value) {
        let reading = match &*value {
            Value::String(text) => serde_json::from_str(text).ok().filter(|read: &Value| !read.is_null()),
            Value::Number(_) | Value::Bool(_) => Some(value.to_string().into()),
            _ => None,
        };
        if let Some(reading) = reading.filter(|reading| types.accepts(reading)) {
            *value = reading;
        }
    }
    if let Value::Number(number) = value {
        // Few servers read `1e3` from a URL, or `5.0` as an integer.
        let digits = number.to_string();
        if (digits.contains('e') || digits.contains('.') && !types.includes(Types::NUMBER))
            && let Some(plain) = Decimal::parse(&digits).plain().and_then(|plain| plain.parse().ok())
        {
            *number = plain;
        }
    }
}

pub(super) fn body(value: &mut Value, media: &Body) -> Result<(), serde_json::Error> {
    parse_text(value, media)?;
    // On the wire, one file and a list of one are the same.
    for field in media.fields.iter().filter(|field| field.list) {
        if let Some(file) = value.get_mut(field.name).filter(|file| file.is_object() || file.is_string()) {
            *file = Value::Array(vec![file.take()]);
        }
    }
    Ok(())
}

/// Parses a body that came as JSON text, unless the body is itself a string.
fn parse_text(value: &mut Value, media: &Body) -> Result<(), serde_json::Error> {
    let Value::String(text) = value else {
        return Ok(());
    };
    let structured = text.trim_start().starts_with(['{', '[']);
    let parsed = match media.kind {
        BodyKind::Text | BodyKind::Binary => return Ok(()),
        BodyKind::Json if media.types == Types::ANY && structured => serde_json::from_str(text),
        BodyKind::Json if media.types.includes(Types::STRING) => return Ok(()),
        _ => serde_json::from_str(text),
    };
    *value = parsed?;
    Ok(())
}
