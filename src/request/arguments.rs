//! A call's arguments, bound to an operation. Generated arms read them into typed fields.

use std::cell::RefCell;

use reqwest::header::HeaderName;
use serde_json::{Map, Number, Value};

use super::{Field, Presets, coerce};
use crate::table::{Body, BodyKind, Location, Operation, Parameter, Types};
use crate::text::{excerpt, undeclared};
use crate::validate::{self, Validator};

/// A call's arguments, and the faults found in them so far.
pub struct Arguments<'a> {
    operation: &'static Operation,
    params: &'a Map<String, Value>,
    body: Option<&'a Value>,
    /// Which of the operation's bodies the call chose.
    media: usize,
    faults: RefCell<Vec<String>>,
}

/// More undeclared names than this are one fault: the whole argument is wrong.
const MOST_UNDECLARED: usize = 20;

impl<'a> Arguments<'a> {
    pub(super) fn bind(
        operation: &'static Operation,
        presets: &Presets,
        params: &'a mut Map<String, Value>,
        body: &'a mut Option<Value>,
    ) -> Self {
        let mut faults = bind_params(operation, presets, params);
        let chosen = chosen_media(operation, params);
        let body = bind_body(operation, chosen.unwrap_or(0), body).unwrap_or_else(|fault| {
            faults.push(fault);
            None
        });
        let media = chosen.or_else(|| json_without_files(operation, body?)).unwrap_or(0);
        Arguments { operation, params, body, media, faults: faults.into() }
    }

    pub(super) fn media(&self) -> Option<&'static Body> {
        self.operation.bodies.get(self.media).copied()
    }

    pub(super) fn into_faults(self) -> Vec<String> {
        self.faults.into_inner()
    }

    /// The parameter at a position of the operation's row, if it was given and is valid.
    pub fn value(&self, position: usize, validator: Validator) -> Option<&'a Value> {
        let Parameter { key, closed_fields, .. } = *self.operation.parameters[position];
        self.valid(self.params.get(key)?, validator, closed_fields, &format_args!("params.{key}"))
    }

    /// [`Arguments::value`], where the validator allows only strings.
    pub fn string(&self, position: usize, validator: Validator) -> Option<&'a str> {
        self.value(position, validator)?.as_str()
    }

    /// [`Arguments::value`], where the validator allows only numbers.
    pub fn number(&self, position: usize, validator: Validator) -> Option<&'a Number> {
        self.value(position, validator)?.as_number()
    }

    /// [`Arguments::value`], where the validator allows only booleans.
    pub fn boolean(&self, position: usize, validator: Validator) -> Option<bool> {
        self.value(position, validator)?.as_bool()
    }

    /// [`Arguments::value`], where the validator allows only arrays.
    pub fn array(&self, position: usize, validator: Validator) -> Option<&'a [Value]> {
        self.value(position, validator)?.as_array().map(Vec::as_slice)
    }

    /// [`Arguments::value`], where the validator allows only objects.
    pub fn object(&self, position: usize, validator: Validator) -> Option<&'a Map<String, Value>> {
        self.value(position, validator)?.as_object()
    }

    /// The body, if it was given and is valid. There is a validator for each media type.
    pub fn body(&self, validators: &[Validator]) -> Option<&'a Value> {
        self.valid(self.body?, validators[self.media], self.media()?.closed_fields, &"body")
    }

    fn valid(
        &self,
        value: &'a Value,
        validator: Validator,
        closed_fields: Option<&[&str]>,
        place: &dyn std::fmt::Display,
    ) -> Option<&'a Value> {
        let mut faults = validate::faults(value, validator, place);
        let valid = faults.is_empty();
        if let (Some(declared), Value::Object(fields)) = (closed_fields, value) {
            let mut strays = undeclared_names(place, fields, declared);
            // `additionalProperties: false` may have said the same.
            strays.retain(|stray| !faults.contains(stray));
            faults.extend(strays);
        }
        self.faults.borrow_mut().extend(faults);
        valid.then_some(value)
    }
}

fn bind_params(operation: &Operation, presets: &Presets, params: &mut Map<String, Value>) -> Vec<String> {
    let declared: Vec<_> = operation.parameters.iter().map(|parameter| parameter.key).collect();
    let mut faults = undeclared_names(&"params", params, &declared);
    params.retain(|_, value| !value.is_null());
    for parameter in operation.parameters {
        let is_this = |(name, _): &&(HeaderName, _)| parameter.location == Location::Header && name == parameter.name;
        if let Some((_, preset)) = presets.iter().rfind(is_this) {
            // Taken out even if it agrees, so that a write is the same write with it and without. With
            // another value, the call would act elsewhere than it says.
            if params.shift_remove(parameter.key).is_some_and(|given| *preset != *Field::from(&given).text()) {
                faults.push(format!("params.{}: the server sets it to another value. Leave it out", parameter.key));
            }
            continue;
        }
        match params.get_mut(parameter.key) {
            Some(value) => coerce::parameter(value, parameter),
            None if parameter.required => faults.push(format!("params.{}: is required", parameter.key)),
            None => {}
        }
    }
    faults
}

fn undeclared_names(place: &dyn std::fmt::Display, given: &Map<String, Value>, declared: &[&str]) -> Vec<String> {
    let names = given.keys().filter(|name| !declared.contains(&name.as_str()));
    let fault = |name: &String| format!("{place}.{}: {}", excerpt(name), undeclared(name, declared));
    names.take(MOST_UNDECLARED).map(fault).collect()
}

fn chosen_media(operation: &Operation, params: &Map<String, Value>) -> Option<usize> {
    let chooser = operation.parameters.iter().find(|parameter| is_content_type(parameter));
    let chosen = chooser.and_then(|parameter| params.get(parameter.key)?.as_str());
    let offered = |chosen: &str| operation.bodies.iter().position(|body| body.media_type.eq_ignore_ascii_case(chosen));
    chosen.and_then(offered)
}

/// Multipart is preferred to JSON only for the sake of files, since it cannot say null or an empty list.
fn json_without_files(operation: &Operation, body: &Value) -> Option<usize> {
    let preferred = operation.bodies.first().filter(|media| media.kind == BodyKind::Multipart)?;
    let has_file = preferred.fields.iter().any(|field| field.file && !body[field.name].is_null());
    operation.bodies.iter().position(|media| media.kind == BodyKind::Json && !has_file)
}

pub(super) fn is_content_type(parameter: &Parameter) -> bool {
    parameter.location == Location::Header && parameter.name.eq_ignore_ascii_case("content-type")
}

fn bind_body<'a>(
    operation: &Operation,
    media: usize,
    body: &'a mut Option<Value>,
) -> Result<Option<&'a Value>, String> {
    let media = operation.bodies.get(media);
    // Clients that must fill in every argument send an empty one for none.
    body.take_if(|body| match (&*body, media) {
        (Value::Null, _) => true,
        (Value::String(text), Some(media)) => text.is_empty() && !(operation.body_required && takes_text(media)),
        (Value::String(text), None) => matches!(text.trim(), "" | "{}"),
        (Value::Object(fields), None) => fields.is_empty(),
        _ => false,
    });
    match (body, media) {
        (None, _) if operation.body_required => Err("body: is required".into()),
        (None, _) => Ok(None),
        (Some(_), None) => Err("body: this operation takes none. Parameters go in `params`".into()),
        (Some(body), Some(media)) => match coerce::body(body, media) {
            Ok(()) => Ok(Some(body)),
            Err(fault) => Err(format!("body: {fault}")),
        },
    }
}

fn takes_text(media: &Body) -> bool {
    match media.kind {
        BodyKind::Text | BodyKind::Binary => true,
        _ => media.types != Types::ANY && media.types.includes(Types::STRING),
    }
}
