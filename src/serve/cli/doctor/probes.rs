//! The reads that show whether the address and the credential are right.

use std::time::Duration;

use serde_json::Map;

use super::{Problem, report};
use crate::call::Service;
use crate::catalogue::Catalogue;
use crate::guard::secrets;
use crate::request;
use crate::table::{Operation, Placement};
use crate::text::excerpt;
use crate::upstream::{Caller, Content, Reply, is_web_page};

/// How many reads are tried, in search of one that needs the credential.
const MOST_PROBES: usize = 8;
/// How long one of several reads may take before the next is tried.
const PATIENCE: Duration = Duration::from_secs(4);
/// The last words of paths that usually name the signed-in user.
const SELF_NAMES: [&str; 7] = ["me", "user", "whoami", "account", "self", "current", "profile"];

/// Reads that take no arguments: those about the signed-in user first, then those with JSON and a short path.
pub(super) fn choose(catalogue: &Catalogue) -> Vec<&'static Operation> {
    let plain = |operation: &&Operation| {
        !operation.writes()
            && operation.outside.is_none()
            && !operation.deprecated
            && !operation.body_required
            && !operation.parameters.iter().any(|parameter| parameter.required)
    };
    let mut probes: Vec<_> = catalogue.operations().filter(plain).collect();
    probes.sort_by_key(|operation| {
        let path = operation.path.trim_end_matches('/');
        let name = path.rsplit(['/', '-']).next().unwrap_or_default();
        let is_about_user = SELF_NAMES.contains(&name) && !path.contains("pprof");
        (!is_about_user, name.is_empty(), !operation.promises_json, path.matches('/').count())
    });
    probes.truncate(MOST_PROBES);
    probes
}

pub(super) struct Trial<'a> {
    pub service: &'a Service,
    pub caller: &'a Caller,
    /// The same without the credential.
    pub stranger: Caller,
    /// Whether `--base-url` lacks the document's prefix, so that a success may be that of some other page.
    pub doubts_address: bool,
}

impl Trial<'_> {
    /// A success proves the credential only if the same read fails without it.
    pub async fn run(&self, probes: &[&'static Operation]) -> Result<(), Problem> {
        let Trial { service, caller, stranger, .. } = self;
        let held = caller.credential.is_held();
        let (mut open, mut refusal, mut failure, mut slow) = (None, None, None, None);
        // An answer such as a wrong address gives.
        let mut astray = None;
        for (position, operation) in probes.iter().enumerate() {
            let is_last_hope = position + 1 == probes.len() && open.is_none();
            let limit = if is_last_hope { Duration::MAX } else { PATIENCE };
            let Ok(reply) = tokio::time::timeout(limit, self.read(caller, operation)).await else {
                slow = slow.or(Some(operation.route()));
                continue;
            };
            let reply = reply?;
            let said = said(operation, &reply);
            match reply.status {
                401 | 403 if !held => {
                    return Err(Problem::NoCredential { variable: service.api.variable("TOKEN"), said });
                }
                // A few more tries would prove nothing, and may lock the account.
                401 if refusal.is_some() => break,
                401 | 403 => refusal = refusal.or(Some(said)),
                300..=399 | 404 | 405 => astray = astray.or(Some(said)),
                _ if is_page(operation, &reply) && reply.status < 300 => astray = astray.or(Some(said)),
                _ if reply.failed => failure = failure.or(Some(said)),
                _ if held && is_refusal(operation, &self.read(stranger, operation).await?) => {
                    report("ok", &format!("the credential in {} was accepted by {}", caller.name, operation.route()));
                    return Ok(());
                }
                _ => open = open.or(Some(operation.route())),
            }
        }
        let doubts_address = self.doubts_address && astray.is_some();
        match (refusal, open, astray.or(failure), slow) {
            (Some(said), ..) => return Err(Problem::Refused { place: caller.name.clone(), said }),
            (_, open, Some(said), _) if open.is_none() || doubts_address => {
                return Err(Problem::NoSuccess { said });
            }
            (_, Some(route), ..) if held => report(
                "?",
                &format!(
                    "the API does not refuse {route} without a credential, so that is not proved. Name a read that needs one"
                ),
            ),
            (_, Some(route), ..) => report("ok", &format!("the API answers {route} without a credential")),
            (.., Some(route)) => return Err(Problem::NoAnswer(format!("{route} got no answer in time"))),
            _ => return Err(Problem::NothingToTry),
        }
        Ok(())
    }

    async fn read(&self, caller: &Caller, operation: &'static Operation) -> Result<Reply, Problem> {
        let Service { api, upstream, .. } = self.service;
        let request = request::build(api, operation, &caller.credential.headers, &mut Map::new(), &mut None);
        let request = request.map_err(|faults| Problem::TakesArguments { id: operation.id, faults })?;
        let reply = secrets::fetch(upstream, caller, operation, &request, None).await;
        reply.map_err(|failure| Problem::NoAnswer(failure.message))
    }
}

/// What the API answered, and the scheme that it asks for.
fn said(operation: &Operation, reply: &Reply) -> String {
    let header = |name: &str| reply.headers.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str());
    let detail = match (&reply.content, header("location")) {
        (_, Some(location)) => format!(", a redirect to {}", excerpt(location)),
        _ if is_page(operation, reply) => ", a web page".into(),
        (Content::Text(text), _) => format!(": {}", excerpt(text.trim())),
        (Content::File { .. }, _) => String::new(),
    };
    let scheme = header("www-authenticate").and_then(|challenge| challenge.split([' ', ',']).next());
    let hint = scheme.map(|scheme| hint(&excerpt(scheme), operation.credential)).unwrap_or_default();
    format!("{} answered {}{detail}{hint}", operation.route(), reply.status)
}

fn hint(scheme: &str, places: &[Placement]) -> String {
    let remedy = match (scheme.to_lowercase().as_str(), places.first()) {
        ("basic", Some(Placement::Basic)) => ": give the credential as user:password".into(),
        ("bearer", Some(Placement::Bearer)) => String::new(),
        ("basic", _) => ": choose the document's basic scheme under [credential], and give user:password".into(),
        ("digest" | "negotiate" | "ntlm", _) => ", which this server does not speak".into(),
        (_, Some(Placement::Bearer | Placement::Basic | Placement::Header("Authorization", _))) => {
            format!(": give the credential as `{scheme} KEY`")
        }
        _ => format!(": set header = \"Authorization\" and prefix = \"{scheme}\" under [credential]"),
    };
    format!(". It asks for the scheme {scheme}{remedy}")
}

/// Many sites answer any unknown path with their front page, whatever the document promises.
fn is_page(operation: &Operation, reply: &Reply) -> bool {
    matches!(&reply.content, Content::Text(text) if is_web_page(text, "json") && !operation.accept.contains("html"))
}

/// A busy or broken API says nothing about a credential.
fn is_refusal(operation: &Operation, reply: &Reply) -> bool {
    (reply.failed || is_page(operation, reply)) && !matches!(reply.status, 429 | 500..)
}
