//! Rewrites a Swagger 2.0 document in the shape of OpenAPI 3, so that lowering knows one shape.
//!
//! Schemas stay as they are, and `definitions` stays where it is.

mod operation;

use serde_json::{Map, Value, json};

use super::sources::{Moves, Origin};
use super::{Loader, pointer};
use crate::diagnostics::Place;

/// Where the paths are kept in their first shape, for references that point into them.
const OLD_PATHS: &str = "x-swagger-paths";

/// Normalises `root` in place. Fails only past a limit.
pub fn normalise(loader: &mut Loader, root: &mut Value) -> Option<()> {
    let refers_into_paths = retarget(root);
    let mut converter =
        operation::Converter { root, budget: &mut loader.budget, moves: Moves::new(), joined_bodies: Vec::new() };
    let paths = converter.paths();
    let mut moves = converter.moves;
    for at in converter.joined_bodies {
        let message = "there are several body parameters, so each is taken for a field of the body";
        loader.diagnostics.warn(Place::Document(at), message, "Declare one, whose schema is the whole body.");
    }
    let paths = match paths {
        Ok(paths) => paths,
        Err(fault) => {
            loader.refuse(Place::Document("/paths".into()), fault);
            return None;
        }
    };
    let mut moved = |to: &str, from: &str| moves.insert(to.into(), Origin::Moved(from.into()));

    let old_paths = std::mem::replace(&mut root["paths"], paths);
    if refers_into_paths {
        root[OLD_PATHS] = old_paths;
        moved(&pointer::child("", OLD_PATHS), "/paths");
    }
    root["openapi"] = "3.0.3".into();
    if let Some(servers) = servers(root, &root["schemes"]) {
        root["servers"] = servers;
        moved("/servers", "/host");
    }
    if let Some(definitions) = root["securityDefinitions"].as_object() {
        let schemes: Map<_, _> =
            definitions.iter().map(|(name, scheme)| (name.clone(), security_scheme(scheme))).collect();
        if !root["components"].is_object() {
            root["components"] = json!({});
        }
        root["components"]["securitySchemes"] = schemes.into();
        moved("/components/securitySchemes", "/securityDefinitions");
    }
    loader.sources.record(moves);
    Some(())
}

/// Points references into `paths` at [`OLD_PATHS`], and says whether there were any.
fn retarget(value: &mut Value) -> bool {
    let mut found = false;
    if let Some(Value::String(reference)) = value.get_mut("$ref")
        && let Some(rest) = reference.strip_prefix("#/paths/")
    {
        *reference = format!("#/{OLD_PATHS}/{rest}");
        found = true;
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| found |= retarget(item)),
        Value::Object(map) => map.values_mut().for_each(|item| found |= retarget(item)),
        _ => {}
    }
    found
}

/// The one server that `host`, `basePath` and `schemes` describe. HTTPS is used unless only plain
/// HTTP is offered.
fn servers(root: &Value, schemes: &Value) -> Option<Value> {
    let base_path = root["basePath"].as_str().unwrap_or_default().trim_matches('/');
    let offers = |scheme| texts(schemes).any(|offered| offered.eq_ignore_ascii_case(scheme));
    let scheme = if offers("http") && !offers("https") { "http" } else { "https" };
    let origin = match root["host"].as_str().unwrap_or_default().trim_end_matches('/') {
        "" if base_path.is_empty() => return None,
        "" => String::new(),
        host if host.contains("://") => host.to_owned(),
        host => format!("{scheme}://{host}"),
    };
    Some(json!([{ "url": format!("{origin}/{base_path}").trim_end_matches('/') }]))
}

fn security_scheme(old: &Value) -> Value {
    let mut scheme = old.clone();
    match old["type"].as_str() {
        Some("basic") => {
            scheme["type"] = "http".into();
            scheme["scheme"] = "basic".into();
        }
        Some("oauth2") => {
            let flow = match old["flow"].as_str().unwrap_or("implicit") {
                "application" => "clientCredentials",
                "accessCode" => "authorizationCode",
                same => same,
            };
            let fields = pick(old, |key| ["authorizationUrl", "tokenUrl", "scopes"].contains(&key));
            scheme = pick(old, |key| key != "flow" && fields.get(key).is_none());
            scheme["flows"] = json!({ flow: fields });
        }
        _ => {}
    }
    scheme
}

/// An object with those fields of `value` that are `wanted`.
fn pick(value: &Value, wanted: impl Fn(&str) -> bool) -> Value {
    let fields = value.as_object().into_iter().flatten().filter(|(key, _)| wanted(key));
    fields.map(|(key, value)| (key.clone(), value.clone())).collect()
}

/// The strings of a list, or the one string that stands in its place.
fn texts(value: &Value) -> impl Iterator<Item = &str> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str)
}
