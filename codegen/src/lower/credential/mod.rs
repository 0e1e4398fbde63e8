//! Where the credential goes, and which declared parameters stand for it.

mod parameters;
mod prefix;

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::Value;

use super::endpoint::Endpoint;
use super::source::{Lenient, Source};
use super::{media, rules};
use crate::config::{self, Config};
use crate::diagnostics::Diagnostics;
use crate::ir::Placement;

/// What a document and its config say about the credential.
pub struct Credentials {
    /// Its places where an operation's security says nothing. There is at least one.
    pub default: Vec<Placement>,
    /// Whether the config chose those places, for every operation.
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
            .filter_map(|(name, node)| {
                let scheme = source.resolve(node).filter(|scheme| !is_unsupported(scheme))?;
                let place = placement(scheme)?;
                let guesses = settings.is_none_or(|settings| settings.prefix.is_none());
                let prefixed = guesses.then(|| with_stated_prefix(source, scheme, &place)).flatten();
                Some((name.into(), prefixed.unwrap_or(place)))
            })
            .collect();
        let configured = config.credential.as_ref().and_then(|settings| {
            let remedy = "Correct the [credential] section.";
            parameters::check(source, endpoints, settings)
                .and_then(|()| configured_placements(settings, &schemes))
                .map_err(|fault| diagnostics.error(settings.place(), fault, remedy))
                .ok()
                .filter(|places| !places.is_empty())
        });
        let parameters = match settings.and_then(|settings| settings.parameters.as_ref()) {
            Some(names) => names.iter().map(|name| (name.clone(), true)).collect(),
            None => (parameters::likely(source, endpoints, !schemes.is_empty()).into_iter())
                .map(|parameters::Likely { name, guessed_at, required }| {
                    // These two only stand in for the `Authorization` header, which is sent anyway.
                    let is_spare = matches!(name, "access_token" | "oauth_token");
                    let is_needed = required || schemes.is_empty() && !is_spare;
                    let is_filled = is_needed && configured.is_none();
                    let is_scheme = schemes.values().any(|place| self::name(place).eq_ignore_ascii_case(name));
                    if let Some(node) = guessed_at.filter(|_| is_filled && !is_scheme) {
                        let remedy = "Set `parameters` under [credential]: to this name to agree, or else to `[]`.";
                        source.warn(node, format!("`{name}` is taken for the credential, and filled in"), remedy);
                    }
                    (name.into(), is_filled)
                })
                .collect(),
        };
        let mut credentials = Credentials {
            default: Vec::new(),
            configured: configured.is_some(),
            prefix: settings.and_then(|settings| settings.prefix.clone()),
            schemes,
            parameters,
        };
        let any_scheme = credentials.schemes.values().min_by_key(|place| rank(place));
        let default = configured
            .or_else(|| credentials.best(&source.root["security"]))
            .unwrap_or_else(|| vec![any_scheme.cloned().unwrap_or_default()]);
        credentials.default = credentials.with_prefix(default);
        credentials
    }

    /// Where the credential goes under a list of security requirements.
    pub fn placements(&self, security: &Value, has_own_server: bool) -> Vec<Placement> {
        let is_public = security.as_array().is_some_and(Vec::is_empty);
        match self.best(security) {
            None if is_public && has_own_server => Vec::new(),
            Some(best) if !self.configured => self.with_prefix(best),
            _ => self.default.clone(),
        }
    }

    /// Warns of the schemes that leave a list of security requirements with none that can be met.
    pub fn check_support(&self, source: &Source, security: &Value) {
        let declared = &source.root["components"]["securitySchemes"];
        let unsupported = |names: &Value| {
            let schemes = names.members().filter_map(|(name, _)| Some((name, source.resolve(&declared[name])?)));
            schemes.filter(|(_, scheme)| is_unsupported(scheme)).map(|(name, scheme)| (name.to_owned(), scheme)).next()
        };
        let obstacles: Option<Vec<_>> = match security.items() {
            [] => self.schemes.is_empty().then(|| Vec::from_iter(unsupported(declared))),
            requirements => requirements.iter().map(unsupported).collect(),
        };
        for (name, scheme) in obstacles.into_iter().flatten().filter(|_| !self.configured) {
            let message = format!("the security scheme `{name}` is not supported, so the API may refuse every call");
            let remedy = "Name another way under [credential], or use a proxy that signs requests as --base-url.";
            source.warn(scheme, message, remedy);
        }
    }

    /// Whether a parameter or form field at `place` is the credential, and so takes no argument.
    /// If the request needs the credential there, `placements` gains that place.
    pub fn claims(&self, place: Placement, required: bool, placements: &mut Vec<Placement>) -> bool {
        if placements.iter().any(|known| same_place(known, &place)) {
            return true;
        }
        let is_scheme =
            same_place(&place, &Placement::Bearer) || self.schemes.values().any(|known| same_place(known, &place));
        let filled = match self.parameters.get(name(&place)) {
            Some(&filled) => filled,
            None if is_scheme => required && !self.configured,
            None => return false,
        };
        placements.extend(filled.then_some(place));
        true
    }

    /// The places of the requirement that needs the fewest secrets, then has the preferred ones.
    fn best(&self, security: &Value) -> Option<Vec<Placement>> {
        let places = |requirement: &Value| {
            let schemes = requirement.members().filter_map(|(name, _)| self.schemes.get(name));
            let mut places: Vec<_> = schemes.cloned().collect();
            places.sort_by_key(rank);
            together(places)
        };
        (security.items().iter().map(places))
            .filter(|places| !places.is_empty())
            .min_by_key(|places| (places.len(), rank(&places[0])))
    }

    /// Gives the first place the config's prefix, if it is a header.
    fn with_prefix(&self, mut places: Vec<Placement>) -> Vec<Placement> {
        if let (Some(prefix), Placement::Bearer | Placement::Header { .. }) = (&self.prefix, &places[0]) {
            let space = prefix.ends_with(|c: char| c.is_ascii_alphanumeric());
            places[0] = Placement::Header {
                name: name(&places[0]).into(),
                prefix: format!("{prefix}{}", if space { " " } else { "" }),
            };
        }
        places
    }
}

/// Places that are used at once. A header has room for only one.
fn together(places: Vec<Placement>) -> Vec<Placement> {
    let mut distinct: Vec<Placement> = Vec::new();
    for place in places {
        if !distinct.iter().any(|known| same_place(known, &place)) {
            distinct.push(place);
        }
    }
    distinct
}

/// The placement for a key in the header of this name.
pub fn in_header(name: &str) -> Placement {
    match name.eq_ignore_ascii_case("authorization") {
        true => Placement::Bearer,
        false => Placement::Header { name: name.into(), prefix: String::new() },
    }
}

/// Whether a scheme needs a challenge answered or each request signed, so that no fixed text will do.
fn is_unsupported(scheme: &Value) -> bool {
    let name = scheme["scheme"].text().or_else(|| scheme["x-amazon-apigateway-authtype"].text());
    let name = name.unwrap_or_default().to_ascii_lowercase();
    ["digest", "negotiate", "ntlm", "hoba", "mutual", "scram", "hawk", "hmac", "sigv4", "signature"]
        .iter()
        .any(|kind| name.contains(kind))
}

/// The place of a key in a header, if its scheme's description gives it a prefix.
fn with_stated_prefix(source: &Source, scheme: &Value, place: &Placement) -> Option<Placement> {
    let is_key = scheme["type"].as_str()?.eq_ignore_ascii_case("apikey") && is_header(place);
    let prefix = prefix::stated(name(place), scheme["description"].as_str().filter(|_| is_key)?)?;
    let prefixed = match (place, prefix.to_ascii_lowercase().as_str()) {
        (Placement::Bearer, "bearer ") => return None,
        (Placement::Bearer, "basic ") => Placement::Basic,
        _ => Placement::Header { name: name(place).into(), prefix: prefix.clone() },
    };
    let message = format!("the credential is sent after `{}`, as the scheme's description says", prefix.trim_end());
    source.warn(scheme, message, "Set `prefix` under [credential], to agree or to send another.");
    media::fits_header(&prefix).then_some(prefixed)
}

/// Where a security scheme puts the credential, if it is in the request at all.
fn placement(scheme: &Value) -> Option<Placement> {
    let lower = |key: &str| scheme[key].text().unwrap_or_default().to_ascii_lowercase();
    let name = scheme["name"].as_str().unwrap_or_default().trim();
    Some(match (&*lower("type"), &*lower("scheme"), &*lower("in")) {
        ("basic", ..) | ("http", "basic", _) => Placement::Basic,
        ("oauth2" | "openidconnect", ..) | ("http", "bearer" | "oauth", _) => Placement::Bearer,
        ("http", other, _) if media::is_token(other) => {
            Placement::Header { name: "Authorization".into(), prefix: format!("{} ", scheme["scheme"].text()?) }
        }
        ("apikey", _, "header") if media::is_token(name) => in_header(name),
        ("apikey", _, "cookie") if media::is_token(name) => Placement::Cookie(name.into()),
        ("apikey", _, "query") if !name.is_empty() => Placement::Query(name.into()),
        _ => return None,
    })
}

/// The places that the config names, if any.
fn configured_placements(
    settings: &config::Credential,
    schemes: &IndexMap<String, Placement>,
) -> Result<Vec<Placement>, String> {
    if !settings.prefix.as_deref().is_none_or(media::fits_header) {
        return Err("the prefix has a character that a header cannot hold".into());
    }
    let scheme = |name: &String| {
        schemes.get(name).cloned().ok_or_else(|| {
            let hint = rules::nearest(name, schemes.keys());
            format!("the document has no usable security scheme `{name}`{hint}")
        })
    };
    match (&settings.scheme, &settings.header, &settings.query) {
        (None, None, None) => Ok(Vec::new()),
        (Some(names), None, None) => names.iter().map(scheme).collect::<Result<_, _>>().map(together),
        (None, Some(name), None) if media::is_token(name) => Ok(vec![in_header(name)]),
        (None, None, Some(name)) if !name.is_empty() => Ok(vec![Placement::Query(name.clone())]),
        (None, Some(name), None) | (None, None, Some(name)) => Err(format!("`{name}` is not a valid name")),
        _ => Err("only one of `scheme`, `header` and `query` may be given".into()),
    }
}

/// Lower is preferred. A query comes last because URLs end up in logs.
fn rank(placement: &Placement) -> u8 {
    match placement {
        Placement::Bearer => 0,
        Placement::Header { name, .. } if name == "Authorization" => 1,
        Placement::Header { .. } => 2,
        Placement::Basic => 3,
        Placement::Cookie(_) | Placement::BodyField(_) => 4,
        Placement::Query(_) => 5,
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

fn is_header(placement: &Placement) -> bool {
    rank(placement) <= rank(&Placement::Basic)
}

fn same_place(a: &Placement, b: &Placement) -> bool {
    a == b || (is_header(a) && is_header(b) && name(a).eq_ignore_ascii_case(name(b)))
}
