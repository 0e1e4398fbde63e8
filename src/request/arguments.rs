//! A call's arguments. Its match arm checks them one by one, and then reads them into the operation's struct.

use reqwest::header::HeaderName;
use serde_json::{Map, Value};

use super::{Compiled, Draft, Field, Fit, FromValue, Presets, Request, Sink, TypedCall};
use super::{coerce, filters, media, path, unchecked};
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
    /// How the body is to be written.
    media: Option<&'static Body>,
    /// Whether the server's owner has said that the operation's document is wrong.
    is_unchecked: bool,
    /// Whether a fault rests on the document alone.
    blames_document: bool,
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
        is_unchecked: bool,
    ) -> Self {
        coerce::gather_maps(params, operation);
        let declared: Vec<_> = operation.parameters.iter().map(|parameter| parameter.key).collect();
        let misplaced = if is_unchecked { Vec::new() } else { undeclared_names(&"params", params, &declared) };
        Arguments {
            operation,
            presets,
            params,
            body,
            invalid: Vec::new(),
            has_valid_body: false,
            media: None,
            is_unchecked,
            blames_document: !misplaced.is_empty(),
            misplaced,
            faults: Vec::new(),
        }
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

    /// The request, or every fault of the arguments.
    pub(super) fn into_request(mut self, api: &Compiled) -> Result<Request, Vec<String>> {
        if self.operation.bodies.is_empty() {
            self.body.take_if(|body| is_nothing(body));
            match self.is_unchecked {
                true => self.check_body(false, &[]),
                false if self.body.take().is_some() => {
                    self.misplaced.push("body: this operation takes none. Parameters go in `params`".into());
                    self.blames_document = true;
                }
                false => {}
            }
        }
        let draft = (api.dispatch)(self.operation.position, &mut self).filter(|_| !self.is_unchecked);
        let draft = draft.unwrap_or_else(|| self.draft_as_given());
        let hint = (self.blames_document && !self.is_unchecked).then(|| unchecked::hint(self.operation));
        let request = draft.finish([self.misplaced, self.faults].concat());
        request.map_err(|faults| faults.into_iter().chain(hint).collect())
    }

    /// The request of the valid values, for a call that the struct cannot hold: a faulty one, whose
    /// other faults are still to be found, an unchecked one, or one with an integer beyond 64 bits.
    fn draft_as_given(&self) -> Draft {
        let mut draft = self.empty_draft();
        (0..self.operation.parameters.len()).for_each(|position| draft.put(position, &self.value(position)));
        for (name, value) in self.params.iter().filter(|_| self.is_unchecked) {
            if !self.operation.parameters.iter().any(|parameter| parameter.key == name) {
                draft.put_undeclared(name, value);
            }
        }
        draft.put_body(&self.body());
        draft
    }

    fn empty_draft(&self) -> Draft {
        Draft::new(self.operation, self.media, self.is_unchecked)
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
        if self.params.get(key).is_none_or(|value| value == "") {
            if path::may_be_empty(self.operation, parameter, self.is_unchecked) {
                return;
            }
            self.blames_document |=
                self.params.contains_key(key) && path::may_be_empty(self.operation, parameter, true);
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
        // The pattern of a value that spans segments is all that keeps it to its own route.
        let is_checked = !self.is_unchecked || parameter.multi_segment;
        let mut faults = if is_checked { validate::faults(value, validator, &place) } else { Vec::new() };
        self.blames_document |= !faults.is_empty() && !parameter.multi_segment;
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
        // The members of an exploded object go under names of their own, which must not be reserved ones.
        let mut names = value.as_object().into_iter().flat_map(Map::keys);
        let is_closed = is_checked || names.any(|name| unchecked::is_reserved(self.operation, name));
        self.faults.extend(with_strays(faults, value, closed_fields.filter(|_| is_closed), &place));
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
        let operation = self.operation;
        let named = media::named(operation, self.params);
        let offered =
            |named: &str| operation.bodies.iter().position(|body| body.media_type.eq_ignore_ascii_case(named));
        let chosen = named.and_then(offered);
        let mut types = checks.get(chosen.unwrap_or(0)).map_or(Types::ANY, |(types, _)| *types);
        let is_undeclared = self.is_unchecked && chosen.is_none() && (named.is_some() || checks.is_empty());
        let media = match self.body.as_ref().filter(|_| is_undeclared) {
            Some(body) => Some(media::undeclared(named, body)),
            None => operation.bodies.get(chosen.unwrap_or(0)).copied(),
        };
        self.media = media;
        let Some(media) = media else {
            return;
        };
        // Clients that must fill in every argument send an empty one for none.
        self.body.take_if(|body| body.is_null() || body == "" && !(is_required && takes_text(media, types)));
        let Some(body) = self.body else {
            return self.misplaced.extend(is_required.then(|| "body: is required".into()));
        };
        if self.is_unchecked {
            types = Types::ANY;
        }
        if let Err(fault) = coerce::body(body, media, types) {
            return self.misplaced.push(format!("body: {fault}"));
        }
        let position = chosen.or_else(|| media::fitting(operation, body, types)).unwrap_or(0);
        if !is_undeclared {
            self.media = Some(operation.bodies[position]);
        }
        if self.is_unchecked {
            let names = body.as_object().into_iter().flat_map(Map::keys);
            let overrides = names.filter(|name| name.starts_with('_') && unchecked::overrides_method(name));
            self.faults
                .extend(overrides.map(|name| format!("body.{}: could change the request's method", excerpt(name))));
            self.has_valid_body = true;
            return;
        }
        let faults = validate::faults(body, checks[position].1, &"body");
        self.has_valid_body = faults.is_empty();
        let faults = with_strays(faults, body, operation.bodies[position].closed_fields, &"body");
        self.blames_document |= !faults.is_empty();
        self.faults.extend(faults);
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
