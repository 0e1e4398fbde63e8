//! What `params` takes: declared parameters, those that a path implies, and the choice of media type.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::Value;

use super::endpoint::Endpoint;
use super::markers::{self, FieldMarkers};
use super::operation::Context;
use super::path::QueryPart;
use super::source::{Lenient, Source};
use super::{credential, fields, headers, media, responses, segments, text};
use crate::config::Rule;
use crate::ir::{Encoding, Location, Operation, Parameter, Placement, Schema, Style, Type};

/// Parameter objects by place and name. A header's name is in lower case here.
type Declared<'a> = IndexMap<(Location, String), &'a Value>;

impl<'a> Context<'_, 'a> {
    /// Needs the operation's bodies and responses, whose media types a call may choose among.
    pub fn add_parameters(
        &mut self,
        endpoint: &Endpoint<'a>,
        rules: &[&Rule],
        operation: &mut Operation,
    ) -> Result<(), String> {
        let mut declared = declared(self.source, endpoint)?;
        let mut take_header = |name: &str| declared.shift_remove(&(Location::Header, name.into()));
        operation.fixed_headers.iter().for_each(|(name, _)| _ = take_header(name));
        if let Some(key) = take_header("idempotency-key") {
            let schema = self.parameter(name_of(key), Location::Header, key).schema;
            let limits = self.schemas.parts(schema).into_iter().filter_map(|part| part.length.max);
            operation.longest_idempotency_key = limits.min().filter(|&longest| longest > 0);
            operation.honours_idempotency_key = true;
        }
        let content_type = take_header("content-type");
        let accept = take_header("accept");

        let mut parameters = self.in_path(endpoint, rules, &mut declared);
        parameters.extend(self.in_key_query(endpoint, &mut declared, operation));
        for ((location, _), node) in declared {
            let name = name_of(node);
            if self.takes_argument(&name, location, node, operation)? {
                let parameter = self.parameter(name, location, node);
                parameters.push(self.map_for(&parameter).unwrap_or(parameter));
            }
        }

        let body_types = operation.bodies.iter().map(|body| body.media_type.clone());
        parameters.extend(self.choice("Content-Type", "The body's", body_types.collect()));
        let answer_types = (accept.map(|accept| self.declared_types(accept)))
            .filter(|types| !types.is_empty())
            .unwrap_or_else(|| responses::success_types(&operation.responses));
        // OpenAPI says to ignore these headers, but nothing else would let a call send them.
        let unsent = [content_type.filter(|_| operation.bodies.is_empty()), accept.filter(|_| answer_types.is_empty())];
        for node in unsent.into_iter().flatten().filter(|node| node["required"].is_true()) {
            parameters.push(Parameter { required: false, ..self.parameter(name_of(node), Location::Header, node) });
        }
        operation.accept = answer_types.first().cloned().unwrap_or_default();
        if !operation.fixed_headers.iter().any(|(name, _)| name == "accept") {
            parameters.extend(self.choice("Accept", "The answer's", answer_types));
        }

        assign_keys(&mut parameters);
        operation.parameters = parameters;
        Ok(())
    }

    /// One parameter for each variable of the path, declared or not.
    fn in_path(&mut self, endpoint: &Endpoint<'a>, rules: &[&Rule], declared: &mut Declared<'a>) -> Vec<Parameter> {
        let spanning = segments::spanning(self.source, endpoint, rules);
        let mut parameters = Vec::new();
        for variable in &endpoint.template.variables {
            let name = &variable.name;
            let node = declared.shift_remove(&(Location::Path, name.clone()));
            let node = node.unwrap_or_else(|| {
                let message = format!("the path parameter `{name}` is not declared");
                let remedy = "Declare the parameter. Until then it takes any value.";
                self.source.warn(endpoint.levels[0], message, remedy);
                &Value::Null
            });
            let mut parameter = self.parameter(name.clone(), Location::Path, node);
            parameter.required = !segments::is_optional(self.source, endpoint, name, node);
            if spanning.contains(name) {
                parameter.multi_segment = true;
                parameter.schema = segments::anchored(&mut self.schemas, parameter.schema);
            }
            parameters.push(parameter);
        }
        parameters
    }

    /// Sets the fixed query of the path key, and returns the parameters that the key's query names.
    fn in_key_query(
        &mut self,
        endpoint: &Endpoint<'a>,
        declared: &mut Declared<'a>,
        operation: &mut Operation,
    ) -> Vec<Parameter> {
        let (mut fixed, mut parameters) = (Vec::new(), Vec::new());
        for part in &endpoint.template.query {
            match part {
                QueryPart::Fixed { name, text } => {
                    let key = (Location::Query, name.clone());
                    let has_value = text.split_once('=').is_some_and(|(_, v)| !v.is_empty());
                    if has_value || !declared.contains_key(&key) {
                        declared.shift_remove(&key);
                        fixed.push(text.as_str());
                    }
                }
                QueryPart::Variable { name, variable } => {
                    let mut take = |at, name: &String| declared.shift_remove(&(at, name.clone()));
                    let as_path = take(Location::Path, variable);
                    let node = (take(Location::Query, name).or(as_path))
                        .or_else(|| take(Location::Query, variable))
                        .unwrap_or(&Value::Null);
                    if self.takes_argument(name, Location::Query, node, operation) == Ok(true) {
                        parameters.push(self.parameter(name.clone(), Location::Query, node));
                    }
                }
            }
        }
        operation.fixed_query = fixed.join("&");
        parameters
    }

    /// Whether a call may give this parameter. An error if it must and cannot.
    fn takes_argument(
        &self,
        name: &str,
        location: Location,
        node: &Value,
        operation: &mut Operation,
    ) -> Result<bool, String> {
        let required = node["required"].is_true();
        let left_out = |why: &str, remedy| {
            let message = format!("the parameter `{name}` is left out, because {why}");
            self.source.warn(node, message, remedy);
            Ok(false)
        };
        let place = match location {
            _ if !required && markers::is_internal(self.source, node) => {
                operation.internal_parameters.push(name.into());
                return Ok(false);
            }
            Location::Path => {
                return left_out("its path lacks it", "Put the parameter in the path.");
            }
            Location::Header | Location::Cookie if !media::is_token(name) => {
                return match required {
                    true => Err(format!("the required `{name}` has a name that HTTP forbids")),
                    false => left_out("HTTP forbids its name", "Correct the parameter's name."),
                };
            }
            Location::QueryString => return Ok(true),
            Location::Header => credential::in_header(name),
            Location::Cookie => Placement::Cookie(name.into()),
            Location::Query => Placement::Query(name.into()),
        };
        if (self.credentials).claims(place, required, &mut operation.credential) {
            return Ok(false);
        }
        let reserved = match location {
            Location::Header => headers::is_reserved(name),
            _ => name == "_method",
        };
        match reserved {
            true => left_out(
                "it could change the request's method, route or framing",
                "Remove the parameter from the document.",
            ),
            false => Ok(true),
        }
    }

    fn parameter(&mut self, name: String, location: Location, node: &'a Value) -> Parameter {
        let mut encoding = encoding(self.source, location, node);
        let schema = match media::offered(&node["content"]).first() {
            Some((media_type, content)) => {
                if media::is_json(media_type) {
                    encoding.style = Style::Json;
                }
                &self.source.resolve(content).unwrap_or(content)["schema"]
            }
            // Swagger's way, which some OpenAPI 3 documents keep.
            None if node.get("schema").is_none() && node.get("type").is_some() => node,
            None => &node["schema"],
        };
        let schema = self.schemas.lower(schema);
        let parts = self.schemas.parts(schema);
        let description = Some(text::description(node)).filter(|text| !text.is_empty());
        Parameter {
            key: name.clone(),
            name,
            location,
            encoding,
            required: node["required"].is_true(),
            closed_fields: fields::closed(&self.schemas, schema),
            multi_segment: false,
            sensitive: FieldMarkers::read(self.source, node).sensitive || parts.iter().any(|part| part.sensitive),
            deprecated: node["deprecated"].is_true(),
            description: description.unwrap_or_else(|| parts[0].description.clone()),
            example: None,
            schema,
        }
    }

    /// The whole map, where a query parameter is declared as one entry of it.
    fn map_for(&mut self, entry: &Parameter) -> Option<Parameter> {
        let name = map_name(&entry.name, &entry.description).filter(|_| entry.location == Location::Query)?;
        let mut schema = entry.schema;
        if !self.schemas.get(schema).types.contains(&Type::Object) {
            schema =
                self.schemas.add(Schema { types: vec![Type::Object], additional: Some(schema), ..Schema::default() });
        }
        let encoding = Encoding { style: Style::DeepObject, explode: true, ..entry.encoding };
        Some(Parameter { key: name.into(), name: name.into(), encoding, schema, ..entry.clone() })
    }

    /// The media types that a declared `Accept` header offers, its default first.
    fn declared_types(&self, accept: &'a Value) -> Vec<String> {
        let schema = self.source.resolve(&accept["schema"]).unwrap_or(accept);
        let types = [schema["default"].texts(), schema["enum"].texts()].concat();
        let usable = |t: &String| t.contains('/') && media::fits_header(t);
        let distinct: indexmap::IndexSet<_> = types.into_iter().filter(usable).collect();
        distinct.into_iter().collect()
    }

    /// An optional header that picks one of several media types.
    fn choice(&mut self, header: &str, whose: &str, types: Vec<String>) -> Option<Parameter> {
        let [preferred, _, ..] = &types[..] else {
            return None;
        };
        let schema = self.schemas.add(Schema {
            types: vec![Type::String],
            default: Some(preferred.as_str().into()),
            allowed: Some(types.iter().map(|t| t.as_str().into()).collect()),
            ..Schema::default()
        });
        Some(Parameter {
            description: format!("{whose} media type."),
            schema,
            ..self.parameter(header.into(), Location::Header, &Value::Null)
        })
    }
}

/// The name of the map that a query parameter stands for. grpc-gateway writes `labels[string]`, or says so in
/// words, and others write `labels[{key}]`.
fn map_name<'n>(name: &'n str, description: &str) -> Option<&'n str> {
    match name.strip_suffix(']').and_then(|name| name.split_once('[')) {
        Some((map, key)) => {
            let is_blank = key.starts_with(['{', '<']) && key.ends_with(['}', '>']) && !key.contains('[');
            (is_blank || ["string", "integer", "boolean"].contains(&key)).then_some(map)
        }
        None => description.contains("request variable of the map type").then_some(name),
    }
}

/// The parameters that the operation and its path item declare. The operation's win.
fn declared<'a>(source: &Source<'a>, endpoint: &Endpoint<'a>) -> Result<Declared<'a>, String> {
    let mut declared = Declared::new();
    for node in endpoint.parameters() {
        if node["$ref"].is_string() {
            markers::refuse_beside_reference(source, node);
        }
        let node = source.require(node)?;
        let name = name_of(node);
        let place = node["in"].text().unwrap_or_default().to_ascii_lowercase();
        let key = match place.as_str() {
            _ if name.is_empty() => None,
            "path" => Some((Location::Path, name)),
            "query" => Some((Location::Query, name)),
            "querystring" => Some((Location::QueryString, name)),
            "header" => Some((Location::Header, name.to_ascii_lowercase())),
            "cookie" => Some((Location::Cookie, name)),
            _ => None,
        };
        let fault = || format!("a parameter has the name {} in {}", node["name"], node["in"]);
        match key {
            Some(key) => _ = declared.insert(key, node),
            None if node["required"].is_true() => return Err(fault()),
            None => source.warn(
                node,
                fault() + ", so it is left out",
                "Give it a name, and put it in path, query, header or cookie.",
            ),
        }
    }
    Ok(declared)
}

fn name_of(parameter: &Value) -> String {
    parameter["name"].text().unwrap_or_default().trim().into()
}

/// The notation of a parameter, or of a form field as if it were in the query.
pub fn encoding(source: &Source, location: Location, node: &Value) -> Encoding {
    use Location::{Cookie, Header, Path, Query, QueryString};
    let usual = match location {
        Path | Header => Style::Simple,
        Query | QueryString | Cookie => Style::Form,
    };
    let style = match (node["style"].as_str(), location) {
        (Some("cookie"), Cookie) => Style::Cookie,
        (None, _) | (Some("simple"), Path | Header) | (Some("form" | "cookie"), _) => usual,
        (Some("label"), Path) => Style::Label,
        (Some("matrix"), Path) => Style::Matrix,
        (Some("spaceDelimited"), _) => Style::SpaceDelimited,
        (Some("pipeDelimited"), _) => Style::PipeDelimited,
        (Some("tabDelimited"), _) => Style::TabDelimited,
        (Some("deepObject"), Query) => Style::DeepObject,
        (Some(other), _) => {
            let message = format!("the style `{other}` does not apply here, so it is ignored");
            source.warn(&node["style"], message, "Use a style that suits the place.");
            usual
        }
    };
    let explodes = matches!(style, Style::Form | Style::DeepObject | Style::Cookie) && node["style"] != "simple";
    Encoding {
        style,
        explode: node["explode"].flag().unwrap_or(explodes),
        allow_reserved: matches!(location, Path | Query | Cookie) && node["allowReserved"].is_true(),
    }
}

/// Where a name is used twice, the place that comes first in a request keeps it.
fn assign_keys(parameters: &mut [Parameter]) {
    let mut taken: HashSet<_> = parameters.iter().map(|p| p.name.clone()).collect();
    let mut owned = HashSet::new();
    for (location, qualifier) in [
        (Location::Path, "path"),
        (Location::Query, "query"),
        (Location::QueryString, "querystring"),
        (Location::Header, "header"),
        (Location::Cookie, "cookie"),
    ] {
        for parameter in parameters.iter_mut().filter(|p| p.location == location) {
            if !owned.insert(parameter.name.clone()) {
                while !taken.insert(parameter.key.clone()) {
                    parameter.key = format!("{qualifier}.{}", parameter.key);
                }
            }
        }
    }
}
