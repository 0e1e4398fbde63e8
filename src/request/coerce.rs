//! Reads arguments as clients really send them: numbers in quotes, objects as JSON text.
//!
//! A value that already has a fitting type keeps it, and one that cannot be made to fit is left
//! for the validator to refuse.

use serde_json::{Map, Value};

use super::{file, media};
use crate::table::{Body, BodyKind, Operation, Style, Types};
use crate::validate::Decimal;

/// What a parameter's value is made to fit.
#[derive(Clone, Copy)]
pub enum Fit {
    /// These types, which hold no list.
    Single(Types),
    /// The first types, and the second for the items of a list.
    List(Types, Types),
}

/// Moves each `labels[colour]` into `labels`, where that is a map which the query writes so.
pub(super) fn gather_maps(params: &mut Map<String, Value>, operation: &Operation) {
    let maps = operation.parameters.iter().filter(|parameter| {
        parameter.encoding.style == Style::DeepObject
            && parameter.closed_fields.is_none()
            && parameter.types == Types::OBJECT
    });
    for map in maps {
        let Value::Object(mut entries) = params.get(map.key).cloned().unwrap_or(Map::new().into()) else {
            continue;
        };
        params.retain(|name, value| {
            let key = name.strip_prefix(map.name).and_then(|rest| rest.strip_prefix('[')?.strip_suffix(']'));
            let is_declared = operation.parameters.iter().any(|parameter| parameter.key == name);
            let key = key.filter(|key| !is_declared && !value.is_null() && !entries.contains_key(*key));
            entries.extend(key.map(|key| (key.into(), value.take())));
            key.is_none()
        });
        if !entries.is_empty() {
            params.insert(map.key.into(), entries.into());
        }
    }
}

pub(super) fn parameter(value: &mut Value, wanted: Fit, style: Style) {
    let (types, item_types) = match wanted {
        Fit::Single(types) => (types, Types::ANY),
        Fit::List(types, item_types) => (types, item_types),
    };
    let is_json = style == Style::Json;
    if is_json
        && types == Types::ANY
        && let Some(parsed) = structure_in(value)
    {
        *value = parsed;
    }
    fit(value, types);
    // A member's type is not known here, and `5` is read wherever `5.0` is.
    for member in value.as_object_mut().filter(|_| !is_json).into_iter().flat_map(|members| members.values_mut()) {
        spell_plainly(member, true);
    }
    let lone_item = !value.is_array() && !types.accepts(value);
    if lone_item && types.includes(Types::ARRAY) {
        *value = Value::Array(vec![value.take()]);
    }
    for item in value.as_array_mut().into_iter().flatten() {
        fit(item, item_types);
    }
}

fn fit(value: &mut Value, types: Types) {
    if !types.accepts(value) {
        let reading = match &*value {
            Value::String(text) => crate::json::parse(text).ok().filter(|read: &Value| !read.is_null()),
            Value::Number(_) | Value::Bool(_) => Some(value.to_string().into()),
            _ => None,
        };
        if let Some(reading) = reading.filter(|reading| types.accepts(reading)) {
            *value = reading;
        }
    }
    spell_plainly(value, !types.includes(Types::NUMBER));
}

/// Few servers read `1e3` from a URL, or `5.0` as an integer.
fn spell_plainly(value: &mut Value, may_be_integer: bool) {
    if let Value::Number(number) = value {
        let digits = number.to_string();
        if (digits.contains('e') || digits.contains('.') && may_be_integer)
            && let Some(plain) = Decimal::parse(&digits).plain().and_then(|plain| plain.parse().ok())
        {
            *number = plain;
        }
    }
}

/// The object or list that a value holds as JSON text.
pub(super) fn structure_in(value: &Value) -> Option<Value> {
    crate::json::parse(value.as_str().filter(|text| text.trim_start().starts_with(['{', '[']))?).ok()
}

pub(super) fn body(value: &mut Value, media: &Body, types: Types) -> Result<(), String> {
    if media.kind == BodyKind::Binary {
        return unwrap_file(value);
    } else if media.kind == BodyKind::Text && media::is_json(media.media_type) && !value.is_string() {
        *value = value.to_string().into();
    }
    parse_text(value, media, types).map_err(|error| format!("is text, but not valid JSON: {error}"))?;
    // On the wire, one file and a list of one are the same.
    for field in media.fields.iter().filter(|field| field.list) {
        if let Some(file) = value.get_mut(field.name).filter(|file| file.is_object() || file.is_string()) {
            *file = Value::Array(vec![file.take()]);
        }
    }
    Ok(())
}

/// Some clients turn every `body` into text, also the object that stands for a file.
fn unwrap_file(value: &mut Value) -> Result<(), String> {
    match structure_in(value) {
        Some(parsed) if file::is_meant(&parsed) => *value = parsed,
        Some(Value::Object(members)) if members.keys().eq(["text"]) => {
            return Err(
                r#"could be a file's text or the object around it. Give the object, with "text" and "filename""#.into(),
            );
        }
        _ => {}
    }
    Ok(())
}

/// Parses a body that came as JSON text, unless the body is itself a string.
fn parse_text(value: &mut Value, media: &Body, types: Types) -> Result<(), serde_json::Error> {
    let Value::String(text) = value else {
        return Ok(());
    };
    let structured = text.trim_start().starts_with(['{', '[']);
    let parsed = match media.kind {
        BodyKind::Text | BodyKind::Binary => return Ok(()),
        BodyKind::Json if types == Types::ANY && structured => crate::json::parse(text),
        BodyKind::Json if types.includes(Types::STRING) => return Ok(()),
        _ => crate::json::parse(text),
    };
    *value = parsed?;
    Ok(())
}
