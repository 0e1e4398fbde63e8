//! What is said of a parameter, a body or a response only to be shown.

use serde_json::Value;

use super::endpoint::Endpoint;
use super::source::{Lenient, Source};
use super::text;
use crate::ir::Parameter;

/// The most bytes of an example that is shown.
const EXAMPLE_SIZE: usize = 80;

/// A description beside a `$ref` replaces that of its target.
pub fn description<'a>(source: &Source<'a>, node: &'a Value) -> Option<String> {
    source.chain(node).map(text::description).find(|text| !text.is_empty())
}

/// Gives parameters their examples, and the descriptions beside the references to them.
pub fn add_to_parameters<'a>(source: &Source<'a>, endpoint: &Endpoint<'a>, parameters: &mut [Parameter]) {
    let declared = endpoint.parameters().filter_map(|node| Some((node, source.resolve(node)?)));
    let declared = Vec::from_iter(declared.map(|(node, end)| ([end["name"].as_str(), end["in"].as_str()], node, end)));
    for parameter in parameters {
        let wanted = [Some(&*parameter.name), Some(parameter.location.name())];
        let Some(&(_, node, end)) = declared.iter().rfind(|(place, ..)| *place == wanted) else {
            continue;
        };
        if let Some(description) = description(source, node) {
            parameter.description = description;
        }
        parameter.example = example(source, end).filter(|_| !parameter.sensitive).cloned();
    }
}

/// The first example of a body in one media type. Swagger documents have theirs in `x-examples`, by media type.
pub fn body_example<'a>(source: &Source<'a>, request: &'a Value, content: &'a Value) -> Option<&'a Value> {
    let extended = request["x-examples"].members().map(|(_, example)| example.get("value").unwrap_or(example));
    examples(source, content).chain(extended).find(|example| !example.is_blank() && **example != "")
}

/// Only an example that adds to the schema is worth its room: not a flag, a number or a listed value.
fn example<'a>(source: &Source<'a>, parameter: &'a Value) -> Option<&'a Value> {
    source.resolve(&parameter["schema"]).filter(|schema| schema.get("enum").is_none())?;
    examples(source, parameter).find(|example| {
        let says_little = example.is_blank() || example.is_boolean() || example.is_number() || **example == "";
        !says_little && example.to_string().len() <= EXAMPLE_SIZE
    })
}

/// What stands in each place where a parameter or a media type may have an example, its schema's last.
fn examples<'a>(source: &Source<'a>, node: &'a Value) -> impl Iterator<Item = &'a Value> {
    let named = node["examples"].members().filter_map(|(_, example)| source.resolve(example));
    ([&node["example"], &node["x-example"]].into_iter())
        .chain(named.map(|example| example.get("dataValue").unwrap_or(&example["value"])))
        .chain(source.chain(&node["schema"]).flat_map(|schema| [&schema["example"], &schema["examples"][0]]))
}
