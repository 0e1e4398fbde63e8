//! Finds the credential among the parameters and form fields that operations declare.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::Value;

use crate::config;
use crate::lower::endpoint::Endpoint;
use crate::lower::source::{Lenient, Source};
use crate::lower::{media, rules, text};

/// Names that documents give the credential, in lower case and without separators.
const USUAL_NAMES: [&str; 8] =
    ["token", "accesstoken", "authtoken", "oauthtoken", "apitoken", "apikey", "xapikey", "xauthtoken"];

/// Refuses a name in the config that nothing has, since the real one would stay open to calls.
pub fn check<'a>(source: &Source<'a>, endpoints: &[Endpoint<'a>], settings: &config::Credential) -> Result<(), String> {
    let Some(wanted) = &settings.parameters else {
        return Ok(());
    };
    let inputs = endpoints.iter().flat_map(|endpoint| inputs(source, endpoint));
    let known: BTreeSet<_> = inputs.map(|(name, ..)| name).collect();
    match wanted.iter().find(|name| !known.contains(name.as_str())) {
        Some(name) => {
            Err(format!("no operation has the parameter or form field `{name}`{}", rules::nearest(name, known.iter())))
        }
        None => Ok(()),
    }
}

/// The parameters that stand for the credential though no scheme says so, and whether any operation
/// requires each. A name is not enough, since a `token` may be a page's or an invitation's: most
/// operations must take it, or every use must be described as authentication.
pub fn likely<'a>(source: &Source<'a>, endpoints: &[Endpoint<'a>]) -> impl Iterator<Item = (String, bool)> {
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
    let parameters = (endpoint.parameters().filter_map(|node| source.resolve(node)))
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
