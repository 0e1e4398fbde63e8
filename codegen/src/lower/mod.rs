//! Lowers one OpenAPI 3.x document and its config to the [`ir`](crate::ir).
//!
//! Documents are read leniently: a fault that costs only a check is a warning, one that would make
//! a wrong request skips its operation, and one that could expose an operation is an error.

mod annotations;
mod approvals;
mod base64;
mod body;
mod credential;
mod effect;
mod endpoint;
mod failure;
mod fields;
mod headers;
mod hiding;
mod hosting;
mod identity;
mod ids;
mod markers;
mod media;
mod operation;
mod outside;
mod paging;
mod parameters;
mod path;
mod pattern;
pub(crate) mod published;
mod reach;
mod remote;
mod responses;
mod routes;
mod rules;
mod schema;
mod secrets;
mod segments;
mod server;
mod sign_in;
mod source;
mod strays;
mod text;
mod uploads;
mod verbs;
mod verticals;
mod wording;

use serde_json::Value;

use crate::config::Config;
use crate::diagnostics::{Diagnostics, Place};
use crate::ir::{Api, Hidden, HiddenReason, Skipped};
use credential::Credentials;
use markers::Markers;
use operation::Context;
pub(crate) use rules::nearest;
use schema::SchemaTable;
use source::{Lenient, Source};

/// Lowers a document whose `$ref`s are all internal. The caller fills in [`Api::hash`].
pub fn lower(root: &Value, config: &Config, diagnostics: &mut Diagnostics) -> Api {
    let source = Source::new(root);
    let endpoints = endpoint::all(&source);
    let mut names = ids::assign(&source, &endpoints);
    let verdicts = rules::apply(config, &endpoints, &mut names, diagnostics);
    config.rules.iter().for_each(|rule| headers::check(&source, rule, diagnostics));
    let mut context = Context {
        source: &source,
        server: server::first(&source, &root["servers"]).unwrap_or_default(),
        credentials: Credentials::new(&source, config, &endpoints, diagnostics),
        schemas: SchemaTable::new(&source, config, diagnostics),
    };

    let login = config.login.as_ref().and_then(|it| sign_in::password(&source, it, &endpoints, &names, diagnostics));
    let mut api = Api { oauth: sign_in::oauth(&source, config), login, ..Api::default() };
    let (mut wanted, mut served, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
    for ((endpoint, name), verdict) in endpoints.iter().zip(names).zip(verdicts) {
        let route = endpoint.route();
        let markers = Markers::of(endpoint, &verdict.rules);
        let signs_in = sign_in::is_login(config, &name).then_some(HiddenReason::Sensitive);
        if let Some(reason) = signs_in.or(markers.hidden).or(verdict.exclusion()) {
            let spanning = segments::spanning(&source, endpoint, &verdict.rules);
            api.hidden.push(Hidden { id: name.id, route, selector: endpoint.selector(), spanning, reason });
            left_out.push(endpoint);
            continue;
        }
        wanted.push(endpoint);
        match context.operation(endpoint, name, markers, &verdict.rules) {
            Ok(operation) => {
                served.push(endpoint);
                api.operations.push(operation);
            }
            Err(reason) => api.skipped.push(Skipped { route, reason }),
        }
    }

    remote::check(&source, &context.schemas, &wanted);
    strays::check(&source, &context.schemas, &Vec::from_iter(served.into_iter().zip(&api.operations)));
    hiding::check(&source, &endpoints, &api, diagnostics);
    context.add_routes(config, &mut api.operations, diagnostics);
    (api.operations).extend(outside::all(config, &mut context.schemas, diagnostics));

    if api.operations.is_empty() {
        let remedy = "Check the document's `paths`, and what its markers and the config leave out.";
        diagnostics.warn(Place::Nowhere, "no operation is served", remedy);
    }

    api.name = (config.name.as_deref().cloned())
        .or_else(|| root["info"]["title"].text())
        .map(|name| text::one_line(&name))
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| "api".into());
    api.version = text::one_line(&root["info"]["version"].text().unwrap_or_default());
    api.server = context.server;
    api.credential = context.credentials.default[0].clone();
    api.schemas = context.schemas.finish(&left_out, diagnostics);
    secrets::guess(&mut api);
    base64::find(&mut api);
    api.redirect_hosts = server::redirect_hosts(config, diagnostics);
    api.failure = failure::lower(config, &api, diagnostics);
    api.synonyms.clone_from(&config.synonyms);
    api.cut_identity_in = verticals::cutting_identity(config, &api, diagnostics);
    api.identity = (config.identity.as_ref()).and_then(|settings| identity::lower(settings, &api, diagnostics));
    let title = root["info"]["title"].text().map(|title| text::one_line(&title));
    let title = title.filter(|title| !title.is_empty()).unwrap_or_else(|| api.name.clone());
    api.hosting = hosting::lower(title, config, &api, diagnostics);
    api.approvals = approvals::all(config, &api, diagnostics);
    api.markers = source.finish(diagnostics);
    api
}
