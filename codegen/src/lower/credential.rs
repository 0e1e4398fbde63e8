//! Where the credential goes, and which declared parameters stand for it.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde_json::Value;

use super::endpoint::Endpoint;
use super::source::{Lenient, Source};
use super::{media, rules, text};
use crate::config::{self, Config};
use crate::diagnostics::Diagnostics;
use crate::ir::Placement;

/// Names that documents give the credential, in lower case and without separators.
const USUAL_NAMES: [&str; 8] = [
    "token",
    "accesstoken",
    "authtoken",
    "oauthtoken",
    "apitoken",
    "apikey",
    "xapikey",
    "xauthtoken",
];

/// What a document and its config say about the credential.
pub struct Credentials {
    /// Its place where an operation's security says nothing.
    pub default: Placement,
    /// Whether the config chose that place, for every operation.
    configured: bool,
    prefix: Option<String>,
    schemes: IndexMap<String, Placement>,
    /// The names of parameters that are the credential, and whether each is filled in.
    parameters: HashMap<String, bool>,
}

impl Credentials {
    pub fn new<'a>(
        source: &Source<'a>,
        config: &Config,
        endpoints: &[Endpoint<'a>],
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let settings = config.credential.as_deref();
        let schemes: IndexMap<_, _> = (source.root["components"]["securitySchemes"].members())
            .filter_map(|(name, node)| Some((name.into(), placement(source.resolve(node)?)?)))
            .collect();
        let configured = config.credential.as_ref().and_then(|settings| {
            let remedy = "Correct the [credential] section.";
            configured_placement(settings, &schemes)
                .map_err(|fault| diagnostics.error(settings.place(), fault, remedy))
                .ok()?
        });
        let parameters = match settings.and_then(|settings| settings.parameters.as_ref()) {
            Some(names) => names.iter().map(|name| (name.clone(), true)).collect(),
            None => (likely_parameters(source, endpoints))
                .map(|(name, required)| {
                    let filled = configured.is_none() && (required || schemes.is_empty());
                    (name, filled)
                })
                .collect(),
        };
        let mut credentials = Credentials {
            default: Placement::Bearer,
            configured: configured.is_some(),
            prefix: settings.and_then(|settings| settings.prefix.clone()),
            schemes,
            parameters,
        };
        let default = configured
            .or_else(|| credentials.best(&source.root["security"]))
            .or_else(|| credentials.schemes.values().min_by_key(rank).cloned());
        credentials.default = credentials.with_prefix(default.unwrap_or_default());
        credentials
    }

    /// Where the credential goes under a list of security requirements.
    pub fn placements(&self, security: &Value, has_own_server: bool) -> Vec<Placement> {
        let is_public = security.as_array().is_some_and(Vec::is_empty);
        match self.best(security) {
            None if is_public && has_own_server => Vec::new(),
            Some(best) if !self.configured => vec![self.with_prefix(best)],
            _ => vec![self.default.clone()],
        }
    }

    /// Whether a parameter or form field at `place` is the credential, and so takes no argument.
    /// If the request needs the credential there, `placements` gains that place.
    pub fn claims(
        &self,
        place: Placement,
        required: bool,
        placements: &mut Vec<Placement>,
    ) -> bool {
        if placements.iter().any(|known| same_place(known, &place)) {
            return true;
        }
        let is_scheme = same_place(&place, &Placement::Bearer)
            || self.schemes.values().any(|known| same_place(known, &place));
        let filled = match self.parameters.get(name(&place)) {
            Some(&filled) => filled,
            None if is_scheme => required && !self.configured,
            None => return false,
        };
        placements.extend(filled.then_some(place));
        true
    }

    fn best(&self, security: &Value) -> Option<Placement> {
        let names = security.items().iter().flat_map(Lenient::members);
        let known = names.filter_map(|(name, _)| self.schemes.get(name));
        known.min_by_key(rank).cloned()
    }

    fn with_prefix(&self, placement: Placement) -> Placement {
        match (&self.prefix, &placement) {
            (Some(prefix), Placement::Bearer | Placement::Header { .. }) => {
                let space = prefix.ends_with(|c: char| c.is_ascii_alphanumeric());
                Placement::Header {
                    name: name(&placement).into(),
                    prefix: format!("{prefix}{}", if space { " " } else { "" }),
                }
            }
            _ => placement,
        }
    }
}

/// The placement for a key in the header of this name.
pub fn in_header(name: &str) -> Placement {
    match name.eq_ignore_ascii_case("authorization") {
        true => Placement::Bearer,
        false => Placement::Header {
            name: name.into(),
            prefix: String::new(),
        },
    }
}

/// Where a security scheme puts the credential, if it is in the request at all.
fn placement(scheme: &Value) -> Option<Placement> {
    let lower = |key: &str| scheme[key].text().unwrap_or_default().to_ascii_lowercase();
    let name = scheme["name"].as_str().unwrap_or_default().trim();
    Some(match (&*lower("type"), &*lower("scheme"), &*lower("in")) {
        ("basic", ..) | ("http", "basic", _) => Placement::Basic,
        ("oauth2" | "openidconnect", ..) | ("http", "bearer" | "oauth", _) => Placement::Bearer,
        ("http", other, _) if media::is_token(other) && other != "digest" => Placement::Header {
            name: "Authorization".into(),
            prefix: format!("{} ", scheme["scheme"].text()?),
        },
        ("apikey", _, "header") if media::is_token(name) => in_header(name),
        ("apikey", _, "cookie") if media::is_token(name) => Placement::Cookie(name.into()),
        ("apikey", _, "query") if !name.is_empty() => Placement::Query(name.into()),
        _ => return None,
    })
}

fn configured_placement(
    settings: &config::Credential,
    schemes: &IndexMap<String, Placement>,
) -> Result<Option<Placement>, String> {
    let printable = |c: char| c == ' ' || c.is_ascii_graphic();
    if !(settings.prefix.iter()).all(|prefix| prefix.chars().all(printable)) {
        return Err("the prefix has a character that a header cannot hold".into());
    }
    let scheme = settings.scheme.as_ref().and_then(|names| names.first());
    match (scheme, &settings.header, &settings.query) {
        (None, None, None) => Ok(None),
        (Some(name), None, None) => schemes.get(name).cloned().map(Some).ok_or_else(|| {
            let hint = rules::nearest(name, schemes.keys());
            format!("the document has no usable security scheme `{name}`{hint}")
        }),
        (None, Some(name), None) if media::is_token(name) => Ok(Some(in_header(name))),
        (None, Some(name), None) => Err(format!("`{name}` is not a header's name")),
        (None, None, Some(name)) => Ok(Some(Placement::Query(name.clone()))),
        _ => Err("only one of `scheme`, `header` and `query` may be given".into()),
    }
}

/// Lower is preferred. A query comes last because URLs end up in logs.
fn rank(placement: &&Placement) -> u8 {
    match placement {
        Placement::Bearer => 0,
        Placement::Header { .. } => 1,
        Placement::Basic => 2,
        Placement::Cookie(_) | Placement::BodyField(_) => 3,
        Placement::Query(_) => 4,
    }
}

fn name(placement: &Placement) -> &str {
    match placement {
        Placement::Bearer | Placement::Basic => "Authorization",
        Placement::Header { name, .. }
        | Placement::Query(name)
        | Placement::Cookie(name)
        | Placement::BodyField(name) => name,
    }
}

fn same_place(a: &Placement, b: &Placement) -> bool {
    let is_header = |placement| rank(&placement) <= rank(&&Placement::Basic);
    a == b || (is_header(a) && is_header(b) && name(a).eq_ignore_ascii_case(name(b)))
}

/// The parameters that stand for the credential though no scheme says so, and whether any operation
/// requires each. A name is not enough, since a `token` may be a page's or an invitation's: most
/// operations must take it, or every use must be described as authentication.
fn likely_parameters<'a>(
    source: &Source<'a>,
    endpoints: &[Endpoint<'a>],
) -> impl Iterator<Item = (String, bool)> {
    #[derive(Default)]
    struct Uses {
        operations: HashSet<usize>,
        required: bool,
        undescribed: bool,
        pages: bool,
    }
    let mut found: HashMap<String, Uses> = HashMap::new();
    for (index, endpoint) in endpoints.iter().enumerate() {
        for (name, node, required) in inputs(source, endpoint) {
            if !USUAL_NAMES.contains(&name.to_ascii_lowercase().replace(['-', '_'], "").as_str()) {
                continue;
            }
            let words = text::words(&text::first_sentence(&text::description(node)));
            let says = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
            let uses = found.entry(name.into()).or_default();
            uses.operations.insert(index);
            uses.required |= required;
            uses.undescribed |= !words.starts_with(&["authentication".into(), "token".into()]);
            uses.pages |= says(&["page", "pagination", "paging", "continuation", "cursor"]);
        }
    }
    let most = (endpoints.len() / 2).max(1);
    (found.into_iter())
        .filter(move |(_, uses)| !uses.undescribed || (uses.operations.len() > most && !uses.pages))
        .map(|(name, uses)| (name, uses.required))
}

/// An operation's parameters outside the path and its form fields: name, node, and if required.
fn inputs<'a>(source: &Source<'a>, endpoint: &Endpoint<'a>) -> Vec<(&'a str, &'a Value, bool)> {
    let parameters = (endpoint
        .parameters()
        .filter_map(|node| source.resolve(node)))
    .filter(|node| node["in"] != "path")
    .filter_map(|node| Some((node["name"].as_str()?, node, node["required"].is_true())));
    let body = source.resolve(endpoint.own("requestBody"));
    let fields = (body.iter().flat_map(|body| body["content"].members()))
        .filter(|(media_type, _)| media::is_form(media_type) || media::is_multipart(media_type))
        .filter_map(|(_, content)| source.resolve(&content["schema"]))
        .flat_map(|schema| {
            let required = |name: &str| schema["required"].items().iter().any(|r| r == name);
            (schema["properties"].members()).map(move |(name, node)| (name, node, required(name)))
        });
    parameters.chain(fields).collect()
}
