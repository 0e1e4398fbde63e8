//! A call's arguments. Its match arm checks them one by one, and then reads them into the operation's struct.

use reqwest::header::HeaderName;
use serde_json::{Map, Value};

use super::{Draft, Field, Fit, FromValue, Presets, Sink, TypedCall, coerce, filters};
use crate::table::{Body, BodyKind, Location, Operation, Parameter, Types};
use crate::text::{excerpt, undeclared};
use crate::validate::{self, Validator};

/// A call's arguments, and the faults found in them so far.
pub struct Arguments<'a> {
    operation: &'static Operation,
    presets: &'a Presets,
    params: &'a mut Map<String, Value>,
    body: &'a mut Option<Value>,
    /// The positions of the parameters whose values are not valid.
    invalid: Vec<usize>,
    has_valid_body: bool,
    /// Which of the operation's bodies the call chose.
    media: usize,
    /// What is missing, or should not be there.
    misplaced: Vec<String>,
    /// What is wrong with the values.
    faults: Vec<String>,
}

/// More undeclared names than this are one fault: the whole argument is wrong.
const MOST_UNDECLARED: usize = 20;

impl<'a> Arguments<'a> {
    pub(super) fn new(
        operation: &'static Operation,
        presets: &'a Presets,
        params: &'a mut Map<String, Value>,
        body: &'a mut Option<Value>,
    ) -> Self {
        let declared: Vec<_> = operation.parameters.iter().map(|parameter| parameter.key).collect();
        let misplaced = undeclared_names(&"params", params, &declared);
        let (invalid, faults) = (Vec::new(), Vec::new());
        Arguments { operation, presets, params, body, invalid, has_valid_body: false, media: 0, misplaced, faults }
    }

    /// Checks a required parameter, by its position in the operation's row.
    pub fn require(&mut self, position: usize, fit: Fit, validator: Validator) {
        self.check(position, true, fit, validator);
    }

    /// Checks an optional parameter.
    pub fn allow(&mut self, position: usize, fit: Fit, validator: Validator) {
        self.check(position, false, fit, validator);
    }

    /// Checks a required body. Each media type has its types and its validator.
    pub fn require_body(&mut self, media: &[(Types, Validator)]) {
        self.check_body(true, media);
    }

    /// Checks an optional body.
    pub fn allow_body(&mut self, media: &[(Types, Validator)]) {
        self.check_body(false, media);
    }

    /// A parameter as its field, unless a required one is missing or its type cannot hold the value.
    pub fn get<'b, T: FromValue<'b>>(&'b self, position: usize) -> Option<T> {
        match self.value(position) {
            Some(value) => T::from_value(value),
            None => T::UNSET,
        }
    }

    /// The body, if it was given and is valid.
    pub fn body(&self) -> Option<&Value> {
        self.body.as_ref().filter(|_| self.has_valid_body)
    }

    /// The request of the operation's struct.
    pub fn draft(&self, call: &dyn TypedCall) -> Option<Draft> {
        let mut draft = self.empty_draft();
        call.write(&mut draft);
        Some(draft)
    }

    /// The request of the valid values, for a call that the struct cannot hold: a faulty one, whose
    /// other faults are still to be found, or one with an integer beyond 64 bits.
    pub(super) fn draft_as_given(&self) -> Draft {
        let mut draft = self.empty_draft();
        (0..self.operation.parameters.len()).for_each(|position| draft.put(position, &self.value(position)));
        draft.put_body(&self.body());
        draft
    }

    fn empty_draft(&self) -> Draft {
        Draft::new(self.operation, self.operation.bodies.get(self.media).copied())
    }

    pub(super) fn into_faults(mut self) -> Vec<String> {
        if self.operation.bodies.is_empty() && self.body.take().is_some_and(|body| !is_nothing(&body)) {
            self.misplaced.push("body: this operation takes none. Parameters go in `params`".into());
        }
        [self.misplaced, self.faults].concat()
    }

    fn value(&self, position: usize) -> Option<&Value> {
        self.params.get(self.operation.parameters[position].key).filter(|_| !self.invalid.contains(&position))
    }

    fn check(&mut self, position: usize, is_required: bool, fit: Fit, validator: Validator) {
        let parameter = self.operation.parameters[position];
        let Parameter { key, closed_fields, .. } = *parameter;
        let null = self.params.get(key).is_some_and(Value::is_null).then(|| self.params.shift_remove(key)).flatten();
        if self.is_preset(parameter) {
            return;
        }
        let Some(value) = self.params.get_mut(key) else {
            let fault = match is_required {
                true => Some("is required".into()),
                false => null.and_then(|null| filters::fault(self.operation, parameter, &null)),
            };
            return self.misplaced.extend(fault.map(|fault| format!("params.{key}: {fault}")));
        };
        coerce::parameter(value, fit, parameter.encoding.style);
        let place = format_args!("params.{key}");
        let mut faults = validate::faults(value, validator, &place);
        if faults.is_empty() {
            let fault = filters::fault(self.operation, parameter, value).map(|fault| match value.as_array() {
                Some(items) if is_required && items.is_empty() => "is required, and so cannot be empty".into(),
                _ => fault,
            });
            faults.extend(fault.map(|fault| format!("{place}: {fault}")));
        }
        if !faults.is_empty() {
            self.invalid.push(position);
        }
        self.faults.extend(with_strays(faults, value, closed_fields, &place));
    }

    /// Whether the server sets this header. A given value is taken out even if it agrees, so that a
    /// write is the same write with it and without.
    fn is_preset(&mut self, parameter: &Parameter) -> bool {
        let is_this = |(name, _): &&(HeaderName, _)| parameter.location == Location::Header && name == parameter.name;
        let Some((_, preset)) = self.presets.iter().rfind(is_this) else {
            return false;
        };
        // With another value, the call would act elsewhere than it says.
        if self.params.shift_remove(parameter.key).is_some_and(|given| *preset != *Field::from(&given).text()) {
            self.misplaced.push(format!("params.{}: the server sets it to another value. Leave it out", parameter.key));
        }
        true
    }

    fn check_body(&mut self, is_required: bool, checks: &[(Types, Validator)]) {
        let chosen = chosen_media(self.operation, self.params);
        self.media = chosen.unwrap_or(0);
        let (media, (types, _)) = (self.operation.bodies[self.media], checks[self.media]);
        // Clients that must fill in every argument send an empty one for none.
        self.body.take_if(|body| body.is_null() || body == "" && !(is_required && takes_text(media, types)));
        let Some(body) = self.body else {
            return self.misplaced.extend(is_required.then(|| "body: is required".into()));
        };
        if let Err(fault) = coerce::body(body, media, types) {
            return self.misplaced.push(format!("body: {fault}"));
        }
        self.media = chosen.or_else(|| json_without_files(self.operation, body)).unwrap_or(0);
        let faults = validate::faults(body, checks[self.media].1, &"body");
        self.has_valid_body = faults.is_empty();
        self.faults.extend(with_strays(faults, body, self.operation.bodies[self.media].closed_fields, &"body"));
    }
}

/// `faults`, and one for each member that a closed list lacks.
fn with_strays(
    mut faults: Vec<String>,
    value: &Value,
    closed_fields: Option<&[&str]>,
    place: &dyn std::fmt::Display,
) -> Vec<String> {
    if let (Some(declared), Value::Object(fields)) = (closed_fields, value) {
        let mut strays = undeclared_names(place, fields, declared);
        // `additionalProperties: false` may have said the same.
        strays.retain(|stray| !faults.contains(stray));
        faults.extend(strays);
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

/// What clients that must fill in every argument send for no body.
fn is_nothing(body: &Value) -> bool {
    match body {
        Value::String(text) => matches!(text.trim(), "" | "{}"),
        Value::Object(fields) => fields.is_empty(),
        _ => body.is_null(),
    }
}

fn takes_text(media: &Body, types: Types) -> bool {
    match media.kind {
        BodyKind::Text | BodyKind::Binary => true,
        _ => types != Types::ANY && types.includes(Types::STRING),
    }
}
