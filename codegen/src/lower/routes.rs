//! The config's routes: reads that the API's host serves with the same credential, and that its document omits.

use super::ids;
use super::operation::Context;
use super::path::Template;
use super::text;
use crate::config::{self, Config};
use crate::diagnostics::Diagnostics;
use crate::ir::{Encoding, Location, Operation, Parameter, Route, Schema, Style, Type};

impl Context<'_, '_> {
    pub fn add_routes(&mut self, config: &Config, operations: &mut Vec<Operation>, diagnostics: &mut Diagnostics) {
        for route in &config.routes {
            let config::Route { name, path, .. } = route;
            let rest = path.trim_start_matches("../");
            let template = Template::parse(rest, &[]);
            // With a variable first, a value could lead back into the API and past its guards.
            let first = template.path[1..].split('/').next().unwrap_or_default();
            let is_sound = template.fault.is_none() && template.query.is_empty() && !rest.contains("://");
            if !ids::is_snake_case(name) || operations.iter().any(|it| it.id == **name || it.aliases.contains(name)) {
                let remedy = "Give it a name of its own, in lower-case letters and digits with `_` between words.";
                diagnostics.error(name.place(), format!("`{}` cannot be this route's id", **name), remedy);
            } else if !is_sound || rest.starts_with('/') || first.is_empty() || first.contains('{') {
                let remedy = "Write it relative to the base URL and start with fixed text, as in `../../files/{id}`.";
                diagnostics.error(path.place(), "this is not a route's path", remedy);
            } else {
                operations.push(self.route(route, &template, (path.len() - rest.len()) / "../".len()));
            }
        }
    }

    fn route(&mut self, route: &config::Route, template: &Template, above_base: usize) -> Operation {
        let schema = self.schemas.add(Schema { types: vec![Type::String], ..Schema::default() });
        let parameters = template.variables.iter().map(|variable| Parameter {
            key: variable.name.clone(),
            name: variable.name.clone(),
            location: Location::Path,
            encoding: Encoding { style: Style::Simple, explode: false, allow_reserved: false },
            required: true,
            closed_fields: None,
            multi_segment: variable.multi_segment,
            sensitive: false,
            deprecated: false,
            description: String::new(),
            example: None,
            schema,
        });
        let tag = template.path[1..].split('/').next().unwrap_or_default();
        Operation {
            id: route.name.to_string(),
            route: Route { method: "GET".into(), path: template.path.clone() },
            above_base,
            credential: self.credentials.default[..1].into(),
            summary: Some(text::first_sentence(&route.description))
                .filter(|summary| !summary.is_empty())
                .unwrap_or(route.name.to_string()),
            description: route.description.clone(),
            tags: vec![tag.into()],
            area: tag.into(),
            scopes: Vec::from_iter(route.scopes.as_ref().map(|scopes| scopes.to_vec())),
            parameters: parameters.collect(),
            validated: true,
            ..Operation::default()
        }
    }
}
