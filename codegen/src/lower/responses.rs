//! An operation's documented responses.

use serde_json::Value;

use super::endpoint::Endpoint;
use super::operation::Context;
use super::source::Lenient;
use super::{annotations, fields, media, text};
use crate::ir::{Operation, Response, SchemaId};

impl<'a> Context<'_, 'a> {
    pub fn add_responses(&mut self, endpoint: &Endpoint<'a>, operation: &mut Operation) {
        let responses = endpoint.own("responses").members();
        for (status, node) in responses.filter(|(status, _)| !status.starts_with("x-")) {
            let Ok(response) = self.source.require(node) else {
                continue;
            };
            let mut content = Vec::new();
            for (media_type, node) in contents(response) {
                let node = self.source.resolve(node).unwrap_or(node);
                let schema = node.get("schema").or(node.get("itemSchema"));
                content.push((media_type, schema.map(|schema| self.schemas.lower(schema))));
            }
            operation.responses.push(Response {
                status: match status.eq_ignore_ascii_case("default") {
                    true => "default".into(),
                    false => text::one_line(status).to_ascii_uppercase(),
                },
                description: annotations::description(self.source, node).unwrap_or_default(),
                content,
            });
        }
    }

    /// Whether some success is JSON, and none can be an HTML page, as a file to download can.
    pub fn promises_json(&self, responses: &[Response]) -> bool {
        let contents = || successes(responses).flat_map(|response| &response.content);
        let is_file = |schema: SchemaId| self.schemas.parts(schema).into_iter().any(fields::is_binary);
        contents().any(|(media_type, _)| media::is_json(media_type))
            && !contents().any(|(media_type, schema)| media::admits_html(media_type) || schema.is_some_and(is_file))
    }
}

/// A response's media type objects. A schema says which fields to cut, so one counts even if its
/// key is no media type, or if it stands on the response itself, as in Swagger.
fn contents(response: &Value) -> Vec<(String, &Value)> {
    let mut contents = media::offered(&response["content"]);
    let holders = response["content"].members().map(|(_, node)| node).chain([response]);
    for node in holders.filter(|node| node["schema"].is_object()) {
        if !contents.iter().any(|(_, known)| std::ptr::eq(*known, node)) {
            contents.push(("*/*".into(), node));
        }
    }
    contents
}

/// The 2xx responses, else the default one.
pub fn successes(responses: &[Response]) -> impl Iterator<Item = &Response> {
    let is_success = |response: &Response| response.status.starts_with('2');
    let documents_success = responses.iter().any(is_success);
    responses.iter().filter(move |response| is_success(response) || !documents_success && response.status == "default")
}

/// The concrete media types that a success may have, the preferred first.
pub fn success_types(responses: &[Response]) -> Vec<String> {
    let types = successes(responses).flat_map(|response| &response.content);
    let concrete = types.filter(|(media_type, _)| !media_type.contains('*'));
    let distinct: indexmap::IndexSet<_> = concrete.map(|(t, _)| t.clone()).collect();
    let mut types = Vec::from_iter(distinct);
    types.sort_by_key(|media_type| !media::is_json(media_type));
    types
}
