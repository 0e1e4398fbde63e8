//! An operation's documented responses.

use super::endpoint::Endpoint;
use super::operation::Context;
use super::source::Lenient;
use super::{markers, media, text};
use crate::ir::{Operation, Response};

impl<'a> Context<'_, 'a> {
    pub fn add_responses(&mut self, endpoint: &Endpoint<'a>, operation: &mut Operation) {
        let responses = endpoint.own("responses").members();
        for (status, node) in responses.filter(|(status, _)| !status.starts_with("x-")) {
            let Ok(response) = self.source.require(node) else {
                continue;
            };
            markers::refuse_on_wrapper(self.source, response);
            for (_, header) in response["headers"].members() {
                markers::refuse_on_wrapper(self.source, self.source.resolve(header).unwrap_or(header));
            }
            let mut content = Vec::new();
            for (media_type, node) in media::offered(&response["content"]) {
                let node = self.source.resolve(node).unwrap_or(node);
                markers::refuse_on_wrapper(self.source, node);
                let schema = node.get("schema").or(node.get("itemSchema"));
                content.push((media_type, schema.map(|schema| self.schemas.lower(schema))));
            }
            operation.responses.push(Response {
                status: match status.eq_ignore_ascii_case("default") {
                    true => "default".into(),
                    false => text::one_line(status).to_ascii_uppercase(),
                },
                description: text::description(response),
                content,
            });
        }
    }
}

/// The concrete media types that a success may have, the preferred first.
pub fn success_types(responses: &[Response]) -> Vec<String> {
    let is_success = |response: &&Response| response.status.starts_with('2');
    let documents_success = responses.iter().any(|response| is_success(&response));
    let successes = (responses.iter()).filter(|r| is_success(r) || (!documents_success && r.status == "default"));
    let types = successes.flat_map(|response| &response.content);
    let concrete = types.filter(|(media_type, _)| !media_type.contains('*'));
    let distinct: indexmap::IndexSet<_> = concrete.map(|(t, _)| t.clone()).collect();
    let mut types = Vec::from_iter(distinct);
    types.sort_by_key(|media_type| !media::is_json(media_type));
    types
}
