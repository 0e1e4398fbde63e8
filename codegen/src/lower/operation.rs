//! Lowers one operation that is to be served.

use serde_json::Value;

use super::credential::Credentials;
use super::endpoint::Endpoint;
use super::ids::Name;
use super::markers::Markers;
use super::schema::SchemaTable;
use super::source::{Lenient, Source};
use super::{annotations, effect, headers, server, text};
use crate::config::Rule;
use crate::ir::{Operation, Secrets, Server};

/// What all operations of a document share while they are lowered.
pub struct Context<'s, 'a> {
    pub source: &'s Source<'a>,
    pub server: Server,
    pub credentials: Credentials,
    pub schemas: SchemaTable<'s, 'a>,
}

impl<'a> Context<'_, 'a> {
    /// The operation, or the reason why it cannot be supported. `rules` has the winning one first.
    pub fn operation(
        &mut self,
        endpoint: &Endpoint<'a>,
        name: Name,
        markers: Markers,
        rules: &[&Rule],
    ) -> Result<Operation, String> {
        endpoint.check_shape()?;
        let security = match endpoint.own("security") {
            own @ Value::Array(_) => own,
            _ => &self.source.root["security"],
        };
        let server = (endpoint.levels.iter())
            .find_map(|level| server::first(self.source, &level["servers"]))
            .map(|own| server::at_origin_of(&self.server, own))
            .filter(|server| *server != self.server);
        self.credentials.check_support(self.source, security);
        let mut operation = Operation {
            route: endpoint.route(),
            selector: endpoint.selector(),
            fixed_headers: headers::fixed(self.source, rules),
            credential: self.credentials.placements(security, server.is_some()),
            server,
            summary: summary(endpoint, &name.stem),
            description: inherited_text(endpoint, "description").unwrap_or_default(),
            tags: endpoint.tags.clone(),
            deprecated: endpoint.own("deprecated").is_true(),
            scopes: scopes(security, &markers, rules),
            secrets: if markers.not_secret { Secrets::Shown } else { Secrets::Cut },
            keywords: markers.keywords.clone(),
            tier: markers.tier.clone(),
            area: markers.area.clone().unwrap_or_else(|| endpoint.tags[0].clone()),
            verticals: markers.verticals.clone().unwrap_or_default(),
            connect_timeout: rules.iter().find_map(|rule| Some(rule.connect_timeout?.0)),
            timeout: rules.iter().find_map(|rule| Some(rule.timeout?.0)),
            validated: rules.iter().find_map(|rule| rule.validate) != Some(false),
            id: name.id,
            aliases: name.aliases,
            ..Operation::default()
        };
        let schemes = operation.credential.len();
        self.add_bodies(endpoint, &mut operation)?;
        self.add_responses(endpoint, &mut operation);
        self.add_parameters(endpoint, rules, &mut operation)?;
        annotations::add_to_parameters(self.source, endpoint, &mut operation.parameters);
        // The parameters have added places that take the credential itself. These take other secrets.
        operation.companions = operation.credential.drain(schemes.min(1)..schemes).collect();
        if let Some(honours) = rules.iter().find_map(|rule| rule.idempotency_key) {
            operation.honours_idempotency_key = honours;
        }
        let promises_json = rules.iter().find_map(|rule| rule.promises_json);
        operation.promises_json = promises_json.unwrap_or_else(|| self.promises_json(&operation.responses));
        effect::add(self.source, endpoint, &markers, rules, &mut operation);
        operation.paging = self.paging(endpoint, rules, &operation);
        Ok(operation)
    }
}

fn own_text(node: &Value) -> Option<String> {
    Some(text::plain(&node.text()?)).filter(|text| !text.is_empty())
}

fn inherited_text(endpoint: &Endpoint, key: &str) -> Option<String> {
    (endpoint.levels.iter()).find_map(|level| own_text(&level[key]))
}

fn summary(endpoint: &Endpoint, id: &str) -> String {
    let line = |text: Option<String>, cut: fn(&str) -> String| Some(cut(&text?)).filter(|line| !line.is_empty());
    let written = line(own_text(endpoint.own("summary")), text::headline)
        .or_else(|| line(own_text(endpoint.own("description")), text::first_sentence))
        .or_else(|| line(inherited_text(endpoint, "summary"), text::headline));
    written.unwrap_or_else(|| id[..1].to_uppercase() + &id[1..].replace('_', " "))
}

/// The config's scopes, else those of `security`, else those of `x-scopes`.
fn scopes(security: &Value, markers: &Markers, rules: &[&Rule]) -> Vec<Vec<String>> {
    let mut alternatives = indexmap::IndexSet::new();
    for requirement in security.items() {
        let all = requirement.members().flat_map(|(_, scopes)| scopes.texts());
        let all: indexmap::IndexSet<_> = all.filter(|scope| !scope.is_empty()).collect();
        alternatives.insert(Vec::from_iter(all));
    }
    let needs_none = alternatives.is_empty() || alternatives.contains(&Vec::new());
    if needs_none || rules.iter().any(|rule| rule.scopes.is_some()) {
        return Vec::from_iter(markers.scopes.clone().filter(|scopes| !scopes.is_empty()));
    }
    alternatives.into_iter().collect()
}
