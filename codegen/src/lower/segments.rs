//! Which path values may span segments, and which may be left out.

use serde_json::Value;
use wholeapi_model::table::is_last_segment;

use super::endpoint::Endpoint;
use super::schema::SchemaTable;
use super::source::{Lenient, Source};
use crate::config::Rule;
use crate::ir::SchemaId;

/// The variables of the path whose values may span segments.
pub fn spanning<'a>(source: &Source<'a>, endpoint: &Endpoint<'a>, rules: &[&Rule]) -> Vec<String> {
    let configured = Vec::from_iter(rules.iter().filter_map(|rule| rule.multi_segment.as_ref()));
    let says_so = |node: &'a Value| {
        let pattern = schema_of(source, node)["pattern"].as_str().filter(|_| configured.is_empty());
        ["x-multi-segment", "x-ms-skip-url-encoding", "allowReserved"].iter().any(|key| node[key].is_true())
            || pattern.is_some_and(lists_segments)
    };
    let is_declared = |name: &str| {
        let mut declared = endpoint.parameters().filter_map(|node| source.resolve(node));
        declared.any(|node| node["name"] == name && node["in"] == "path" && says_so(node))
    };
    let is_configured = |name: &String| configured.iter().any(|names| names.contains(name));
    let variables = endpoint.template.variables.iter();
    let spanning = variables.filter(|it| it.multi_segment || is_configured(&it.name) || is_declared(&it.name));
    spanning.map(|variable| variable.name.clone()).collect()
}

/// Whether the document lets a call leave this path parameter out. Many forget `required`, so it must say so.
pub fn is_optional<'a>(source: &Source<'a>, endpoint: &Endpoint, name: &str, node: &'a Value) -> bool {
    let says_so = node["required"].flag() == Some(false)
        || node["allowEmptyValue"].is_true()
        || schema_of(source, node)["default"] == ""
        || endpoint.key.contains(&format!("{{{name}?}}"));
    says_so && is_last_segment(&endpoint.template.path, name)
}

/// The schema of a value that spans segments. Its pattern is a route, which grpc-gateway writes without
/// anchors. Left so, it would pass a value that goes on to the route of another operation.
pub fn anchored(schemas: &mut SchemaTable, id: SchemaId) -> SchemaId {
    let mut schema = schemas.get(id).clone();
    let is_whole_route = |source: &str| lists_segments(source) && !source.starts_with('^') && !source.ends_with('/');
    match schema.pattern.as_mut().filter(|pattern| is_whole_route(&pattern.source)) {
        Some(pattern) => pattern.regex = format!("^(?:{})$", pattern.regex),
        None => return id,
    }
    schemas.add(schema)
}

fn schema_of<'a>(source: &Source<'a>, parameter: &'a Value) -> &'a Value {
    parameter.get("schema").and_then(|schema| source.resolve(schema)).unwrap_or(parameter)
}

/// Whether a pattern is as `shelves/[^/]+`. With a colon before the slash it is that of a URL or an ARN, which
/// goes escaped.
fn lists_segments(pattern: &str) -> bool {
    let outside_classes = pattern.split('[').map(|piece| piece.rsplit(']').next().unwrap_or_default());
    let fixed = Vec::from_iter(outside_classes).join("_").replace("(?:", "(");
    fixed.split_once('/').is_some_and(|(before, _)| !before.contains(':') && !matches!(before, "" | "^" | r"^\"))
}
