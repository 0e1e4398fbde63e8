//! The config's outside endpoints, as operations with a server of their own.

use serde_json::Value;
use url::{Host, Url};

use super::path::{QueryPart, Template};
use super::schema::SchemaTable;
use super::source::Lenient;
use super::{credential, fields, ids, media, text};
use crate::config::{Config, Endpoint};
use crate::diagnostics::{Diagnostics, Place};
use crate::ir::{
    Body, BodyKind, Effect, Encoding, Location, Operation, Outside, Parameter, Route, Schema, Server, Style,
};

/// Where the config is wrong, how, and what to do about it.
type Fault = (Place, String, &'static str);

pub fn all<'a>(config: &'a Config, schemas: &mut SchemaTable<'_, 'a>, diagnostics: &mut Diagnostics) -> Vec<Operation> {
    let lower = |endpoint: &'a Endpoint| {
        let report = |(place, message, remedy)| diagnostics.error(place, message, remedy);
        operation(endpoint, schemas).map_err(report).ok()
    };
    config.endpoints.iter().filter_map(lower).collect()
}

fn operation<'a>(endpoint: &'a Endpoint, schemas: &mut SchemaTable<'_, 'a>) -> Result<Operation, Fault> {
    let Endpoint { name, description, secret_header, .. } = endpoint;
    let method = endpoint.method.to_ascii_uppercase();
    if !ids::is_snake_case(name) {
        return Err((
            name.place(),
            format!("`{}` is not in snake case", **name),
            "Use lower-case ASCII letters and digits, with `_` between words.",
        ));
    } else if !["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"].contains(&method.as_str()) {
        return Err((
            endpoint.method.place(),
            format!("`{method}` is not a method that an endpoint can have"),
            "Use GET, HEAD, POST, PUT, PATCH or DELETE.",
        ));
    } else if let Some(header) = secret_header.as_ref().filter(|header| !media::is_token(header)) {
        return Err((
            header.place(),
            format!("`{}` is not a header's name", **header),
            "Give only the name, such as `X-Api-Key`.",
        ));
    } else if endpoint.read_only == Some(true) && endpoint.destructive == Some(true) {
        return Err((
            name.place(),
            format!("`{}` is both read-only and destructive", **name),
            "Remove one of the two.",
        ));
    }
    let remedy = "Write it as `https://host/path`, with any `{argument}` in the path.";
    let (origin, template) =
        address(&endpoint.url).map_err(|fault| (endpoint.url.place(), format!("this address {fault}"), remedy))?;
    let fixed = template.query.iter().filter_map(|part| match part {
        QueryPart::Fixed { text, .. } => Some(text.as_str()),
        QueryPart::Variable { .. } => None,
    });
    let mut operation = Operation {
        id: name.to_string(),
        effect: match endpoint.read_only.unwrap_or(matches!(method.as_str(), "GET" | "HEAD")) {
            true => Effect::Read,
            false if endpoint.destructive.unwrap_or(method == "DELETE") => Effect::Destroy,
            false => Effect::Write,
        },
        route: Route { method, path: template.path.clone() },
        fixed_query: fixed.collect::<Vec<_>>().join("&"),
        server: Some(Server { url: origin, variables: Vec::new() }),
        credential: vec![credential::in_header(secret_header.as_ref().map_or("authorization", |header| header))],
        outside: Some(Outside { active: endpoint.active }),
        summary: Some(text::first_sentence(description))
            .filter(|summary| !summary.is_empty())
            .unwrap_or(name.to_string()),
        description: description.clone(),
        tags: vec!["Outside".into()],
        area: endpoint.area.clone().unwrap_or(name.to_string()),
        scopes: Vec::from_iter(endpoint.scopes.as_ref().map(|scopes| scopes.to_vec())),
        timeout: endpoint.timeout.map(|seconds| seconds.0),
        validated: true,
        ..Operation::default()
    };
    add_inputs(&mut operation, endpoint, &template, schemas)?;
    Ok(operation)
}

/// An address's origin, and what follows it.
fn address(url: &str) -> Result<(String, Template), &'static str> {
    let host_start = url.find("://").ok_or("has no scheme")? + 3;
    let (origin, rest) = url.split_at(url[host_start..].find(['/', '?']).map_or(url.len(), |at| host_start + at));
    let origin = Url::parse(origin).ok().filter(|_| !origin.contains('{')).ok_or("has no valid host")?;
    let is_loopback = match origin.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    let template = Template::parse(rest, &[]);
    if !(origin.scheme() == "https" || origin.scheme() == "http" && is_loopback) {
        Err("is not HTTPS, so the secret would cross the network in the clear")
    } else if !origin.username().is_empty() || origin.password().is_some() {
        Err("holds a credential, which would be compiled in")
    } else if template.fault.is_some() || template.query.iter().any(|part| matches!(part, QueryPart::Variable { .. })) {
        Err("has a `..` segment, or a brace that is not part of an `{argument}` in its path")
    } else {
        Ok((origin.origin().ascii_serialization(), template))
    }
}

fn add_inputs<'a>(
    operation: &mut Operation,
    endpoint: &'a Endpoint,
    template: &Template,
    schemas: &mut SchemaTable<'_, 'a>,
) -> Result<(), Fault> {
    let mut rest = Schema::default();
    if let Some(given) = &endpoint.schema {
        if !given["properties"].is_object() || has_reference(given) {
            let remedy = "Write the schema of an object that lists its `properties`, with no `$ref`.";
            return Err((given.place(), "this schema does not spell out the arguments".into(), remedy));
        }
        let id = schemas.lower(given);
        rest = schemas.get(id).clone();
    }
    let parameter = |name: &str, location, required, schema| {
        let style = if location == Location::Path { Style::Simple } else { Style::Form };
        Parameter {
            key: name.into(),
            name: name.into(),
            location,
            encoding: Encoding { style, explode: style == Style::Form, allow_reserved: false },
            required,
            closed_fields: fields::closed(schemas, schema),
            multi_segment: false,
            sensitive: schemas.get(schema).sensitive,
            deprecated: false,
            description: String::new(),
            example: None,
            schema,
        }
    };
    for variable in &template.variables {
        let name = &variable.name;
        let undeclared =
            || (endpoint.url.place(), format!("`{name}` is not among the schema's properties"), "Declare it there.");
        let schema = rest.properties.shift_remove(name).ok_or_else(undeclared)?;
        rest.required.retain(|required| required != name);
        operation.parameters.push(parameter(name, Location::Path, true, schema));
    }
    if !matches!(operation.route.method.as_str(), "POST" | "PUT" | "PATCH") {
        let in_query =
            |(name, schema): (&String, &_)| parameter(name, Location::Query, rest.required.contains(name), *schema);
        operation.parameters.extend(rest.properties.iter().map(in_query));
    } else if !rest.properties.is_empty() {
        let schema = schemas.add(rest);
        operation.body_required = true;
        operation.bodies.push(Body {
            media_type: media::JSON.into(),
            kind: BodyKind::Json,
            description: String::new(),
            example: None,
            schema,
            closed_fields: fields::closed(schemas, schema),
            fields: Vec::new(),
        });
    }
    Ok(())
}

fn has_reference(node: &Value) -> bool {
    node["$ref"].is_string() || node.members().map(|(_, member)| member).chain(node.items()).any(has_reference)
}
