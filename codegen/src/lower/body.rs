//! An operation's request body, in each media type that it offers.

use serde_json::Value;

use super::endpoint::Endpoint;
use super::operation::Context;
use super::source::Lenient;
use super::{annotations, fields, media, text};
use crate::ir::{Body, BodyKind, Operation, Placement, Schema, SchemaId, Type};

impl<'a> Context<'_, 'a> {
    pub fn add_bodies(&mut self, endpoint: &Endpoint<'a>, operation: &mut Operation) -> Result<(), String> {
        let request = self.source.require(endpoint.own("requestBody"))?;
        let required = request["required"].is_true();
        let mut offered = media::offered(&request["content"]);
        if offered.is_empty() {
            // A body with no usable media type is taken to be JSON.
            let first = request["content"].members().next().map(|(_, node)| node);
            let content = first.or(required.then_some(&Value::Null));
            offered.extend(content.map(|content| (media::JSON.into(), content)));
        }

        for (pattern, content) in offered {
            let content = self.source.require(content)?;
            let schema = self.schemas.lower(&content["schema"]);
            let is_file = self.schemas.parts(schema).into_iter().any(fields::is_binary);
            let is_batch = media::essence(&pattern) == "multipart/mixed";
            let is_raw = (!is_file || is_batch) && self.is_raw_text(&pattern, content, schema);
            let mut media_types =
                if is_raw && !is_range(&pattern) { vec![pattern.clone()] } else { concrete(&pattern, is_file) };
            if pattern == "*/*" && (is_raw || *self.schemas.get(schema) == Schema::default()) {
                media_types.push("text/plain".into());
            }
            for media_type in media_types {
                if !(operation.bodies.iter()).any(|body| body.media_type == media_type) {
                    let (kind, schema) = match is_raw {
                        true => (BodyKind::Text, schema),
                        false => self.interpret(endpoint, &media_type, schema, is_file),
                    };
                    operation.bodies.push(Body {
                        media_type,
                        kind,
                        description: text::description(request),
                        example: annotations::body_example(self.source, request, content).cloned(),
                        schema,
                        closed_fields: None,
                        fields: self.form_fields(kind, schema, &content["encoding"]),
                    });
                }
            }
        }

        // JSON cannot carry the files of a schema that it shares with a multipart body.
        let has_files = |body: &Body| body.fields.iter().any(|field| field.file && !field.or_plain);
        if let Some(upload) = operation.bodies.iter().position(has_files)
            && fields::has_binary(&self.schemas, operation.bodies[0].schema)
        {
            operation.bodies[..=upload].rotate_right(1);
        }
        // Stripe gives every GET a body that can hold nothing.
        if !required && matches!(endpoint.method.as_str(), "GET" | "HEAD" | "DELETE") {
            (operation.bodies).retain(|body| !fields::holds_nothing(&self.schemas, body.schema));
        }
        operation.body_required = required && !operation.bodies.is_empty();
        for body in &mut operation.bodies {
            if operation.validated && !matches!(body.kind, BodyKind::Text | BodyKind::Binary) {
                body.closed_fields = fields::closed(&self.schemas, body.schema);
            }
        }
        self.hide_credential_fields(operation);
        if endpoint.method == "PATCH" {
            operation.bodies.iter_mut().for_each(|body| self.make_partial(body));
        }
        Ok(())
    }

    /// Whether a string stands for the whole body as it is written, and not for a JSON value or a part.
    fn is_raw_text(&self, media_type: &str, content: &'a Value, schema: SchemaId) -> bool {
        let is_string = self.schemas.parts(schema).iter().any(|part| part.types == [Type::String]);
        // Postman keeps a body that it cannot parse as the example of a string.
        let example = content["example"].as_str().or(content["schema"]["example"].as_str());
        let shows_json = example.is_some_and(|text| text.trim_start().trim_start_matches('"').starts_with(['{', '[']));
        is_string
            && match media::essence(media_type).as_str() {
                "*/*" | "application/*" => true,
                "multipart/form-data" | "multipart/*" => false,
                other => media::is_multipart(other) || media::is_json(other) && shows_json,
            }
    }

    /// Documents give a PATCH the schema of the whole resource, whose required fields a call would have to invent.
    fn make_partial(&mut self, body: &mut Body) {
        let parts = self.schemas.parts(body.schema);
        let is_read_only = |name: &String| {
            parts.iter().filter_map(|part| part.properties.get(name)).any(|&field| self.schemas.get(field).read_only)
        };
        let required = parts.iter().flat_map(|part| &part.required).filter(|name| !is_read_only(name)).cloned();
        let required = Vec::from_iter(indexmap::IndexSet::<_>::from_iter(required));
        let partial = self.schemas.partial(body.schema, media::essence(&body.media_type).contains("merge-patch"));
        if partial != std::mem::replace(&mut body.schema, partial) && !required.is_empty() {
            let note = format!("Give what is to change. The API may also want: {}.", required.join(", "));
            body.description = format!("{} {note}", body.description).trim_start().into();
        }
    }

    /// How a call's `body` is written in this media type, and the schema of what the call gives.
    fn interpret(
        &mut self,
        endpoint: &Endpoint,
        media_type: &str,
        schema: SchemaId,
        is_file: bool,
    ) -> (BodyKind, SchemaId) {
        let parts = self.schemas.parts(schema);
        let is_only = |only: Type| parts.iter().any(|part| part.types == [only]);
        let is_string = is_only(Type::String);
        let is_step =
            parts.iter().all(|p| p.properties.is_empty()) || parts.iter().any(|p| p.properties.contains_key("op"));
        let is_json_patch = media::essence(media_type) == media::JSON_PATCH && endpoint.method == "PATCH";

        if media::is_multipart(media_type) && (is_file || is_string || is_only(Type::Array)) {
            (BodyKind::Multipart, self.unnamed_parts())
        } else if media::is_multipart(media_type) {
            // Its files will lose their checks, which other users of the schema must keep.
            (BodyKind::Multipart, self.schemas.unshare(schema))
        } else if is_file {
            (BodyKind::Binary, schema)
        } else if is_json_patch && is_only(Type::Object) {
            // Swagger has one schema for all media types, and a JSON Patch is never an object.
            let patch = Schema {
                description: "JSON Patch operations, each with `op` and `path`.".into(),
                types: vec![Type::Array],
                items: is_step.then_some(schema),
                ..Schema::default()
            };
            let patch = self.schemas.add(patch);
            // Some servers take the resource itself under this type too.
            let either = Schema { unions: vec![vec![patch, schema]], ..Schema::default() };
            (BodyKind::Json, if is_step { patch } else { self.schemas.add(either) })
        } else if media::is_json(media_type) || (media::is_yaml(media_type) && !is_string) {
            // JSON is valid YAML.
            (BodyKind::Json, schema)
        } else if media::is_form(media_type) && !is_string {
            (BodyKind::Form, schema)
        } else if !media::is_text(media_type) && !media::is_form(media_type) {
            (BodyKind::Binary, schema)
        } else if is_string {
            (BodyKind::Text, schema)
        } else {
            // The schema describes what the text means, as for XML, so it is shown and not checked.
            let described = *self.schemas.get(schema) != Schema::default();
            let text = Schema {
                description: format!("The whole body, as {} text.", media::essence(media_type)),
                types: vec![Type::String],
                subtypes: Vec::from_iter(described.then_some(schema)),
                ..Schema::default()
            };
            (BodyKind::Text, self.schemas.add(text))
        }
    }

    /// The schema for a multipart body whose own describes a file, and not the parts that carry it.
    fn unnamed_parts(&mut self) -> SchemaId {
        let file = self.schemas.add(Schema { format: Some("binary".into()), ..Schema::default() });
        let other = self.schemas.add(Schema::default());
        self.schemas.add(Schema {
            description: "The parts by name. The document names none; most APIs call an upload `file`.".into(),
            types: vec![Type::Object],
            properties: [("file".into(), file)].into(),
            additional: Some(other),
            ..Schema::default()
        })
    }

    /// Takes a form field that is the credential out of every body.
    fn hide_credential_fields(&mut self, operation: &mut Operation) {
        let is_form = |body: &&Body| matches!(body.kind, BodyKind::Form | BodyKind::Multipart);
        let Some(form) = operation.bodies.iter().find(is_form) else {
            return;
        };
        let form = self.schemas.get(form.schema);
        let mut hidden: Vec<_> = form.properties.keys().cloned().collect();
        hidden.retain(|name| {
            let (place, required) = (Placement::BodyField(name.clone()), form.required.contains(name));
            (self.credentials).claims(place, required, &mut operation.credential)
        });
        if hidden.is_empty() {
            return;
        }
        operation.body_required &= form.required.iter().any(|name| !hidden.contains(name));
        for body in &mut operation.bodies {
            let mut schema = self.schemas.get(body.schema).clone();
            schema.name = None;
            schema.properties.retain(|name, _| !hidden.contains(name));
            schema.required.retain(|name| !hidden.contains(name));
            body.schema = self.schemas.add(schema);
            if let Some(Value::Object(example)) = &mut body.example {
                example.retain(|name, _| !hidden.contains(name));
            }
            if let Some(allowed) = &mut body.closed_fields {
                allowed.retain(|name| !hidden.contains(name));
            }
        }
    }
}

fn is_range(media_type: &str) -> bool {
    media::essence(media_type).contains('*')
}

/// The types to offer for a media type that may be a range.
fn concrete(media_type: &str, is_file: bool) -> Vec<String> {
    let essence = media::essence(media_type);
    let types: &[&str] = match essence.as_str() {
        "*/*" | "application/*" | "application/*+json" if !is_file => &[media::JSON],
        "text/*" => &["text/plain"],
        "multipart/*" => &["multipart/form-data"],
        "image/*" => &[media::BYTES, "image/png", "image/jpeg", "image/gif", "image/webp"],
        range if range.contains('*') => &[media::BYTES],
        // The boundary is ours to choose.
        multipart if media::is_multipart(multipart) => &[multipart],
        _ => &[media_type],
    };
    types.iter().map(|&media_type| media_type.into()).collect()
}
