//! Ids and aliases. An id depends on its own operation alone, so it never moves to another.

use std::collections::{HashMap, HashSet};

use sha2::{Digest, Sha256};
pub(super) use wholeapi_model::words::singular;

use super::endpoint::Endpoint;
use super::path::literal_text;
use super::source::Source;
use super::text::words;

/// What an operation is called.
pub struct Name {
    pub id: String,
    /// The id before any suffix or pin.
    pub stem: String,
    pub aliases: Vec<String>,
}

/// A name for each endpoint, hidden or not: hiding one must not rename another.
pub fn assign(source: &Source, endpoints: &[Endpoint]) -> Vec<Name> {
    let stems: Vec<_> = endpoints.iter().map(stem).collect();
    let stem_uses = count(stems.iter().cloned());
    let routes = endpoints.iter().map(|e| e.route().to_string());
    let route_uses = count(routes);
    let mut taken: HashSet<_> = stems.iter().cloned().collect();

    let mut names = Vec::new();
    for (endpoint, stem) in endpoints.iter().zip(stems) {
        let mut id = stem.clone();
        if stem_uses[&stem] > 1 {
            id = with_suffix(&stem, endpoint, &mut taken);
            source.warn(
                endpoint.levels[0],
                format!("several operations would be `{stem}`, so this one is `{id}`"),
                "Give each its own operationId, or pin an id with a rule in wholeapi.toml.",
            );
        }
        let route = Some(endpoint.route().to_string()).filter(|route| route_uses[route] == 1);
        let aliases = vec![route.unwrap_or_else(|| endpoint.full_route())];
        names.push(Name { id, stem, aliases });
    }

    taken.extend(names.iter().map(|name| name.aliases[0].clone()));
    let original_uses = count(endpoints.iter().filter_map(Endpoint::operation_id));
    for (endpoint, name) in endpoints.iter().zip(&mut names) {
        let original = endpoint.operation_id();
        (name.aliases).extend(original.filter(|id| original_uses[id] == 1 && !taken.contains(id)));
    }
    names
}

/// Whether a pinned id has the form that derived ids have.
pub fn is_snake_case(id: &str) -> bool {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    (id.split('_')).all(|word| !word.is_empty() && word.chars().all(allowed))
}

fn count(names: impl Iterator<Item = String>) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    counts
}

fn stem(endpoint: &Endpoint) -> String {
    let given = words(&endpoint.operation_id().unwrap_or_default());
    match given.is_empty() {
        true => from_route(endpoint).join("_"),
        false => given.join("_"),
    }
}

fn from_route(endpoint: &Endpoint) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    let (mut after_literal, mut names_one) = (false, false);
    for segment in endpoint.template.segments() {
        if let Some(noun) = parts.last_mut()
            && after_literal
            && segment.starts_with('{')
        {
            *noun = singular(noun);
        }
        parts.extend(words(&literal_text(segment)));
        names_one = segment.contains('{');
        after_literal = !names_one;
    }
    if parts.is_empty() {
        parts.push("root".into());
    }
    parts.extend(words(match endpoint.method.as_str() {
        "GET" if names_one => "get",
        "GET" => "list",
        "POST" => "create",
        "PUT" => "replace",
        "PATCH" => "update",
        other => other,
    }));
    parts
}

/// The stem and the start of the route's hash, as much of it as makes the id unique.
fn with_suffix(stem: &str, endpoint: &Endpoint, taken: &mut HashSet<String>) -> String {
    let mut id = format!("{stem}_");
    for bytes in Sha256::digest(endpoint.full_route()).chunks(3) {
        id.extend(bytes.iter().map(|byte| format!("{byte:02x}")));
        if taken.insert(id.clone()) {
            break;
        }
    }
    id
}
