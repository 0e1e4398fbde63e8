//! Finds the writes that each `[[approval]]` holds. A rule that holds none is an error, since its
//! author would take them to be guarded.

use super::hosting::in_each_language;
use super::rules::nearest;
use super::source;
use crate::config::{self, Config, Located};
use crate::diagnostics::Diagnostics;
use crate::ir::{Api, Approval, Effect, Lookup, Operation};

const WINDOW: u32 = 10 * 60;
const EXPIRES: u32 = 24 * 60 * 60;

pub fn all(config: &Config, api: &Api, diagnostics: &mut Diagnostics) -> Vec<Approval> {
    let lower = |rule: &Located<config::Approval>| {
        let (subject, covered) = covered(rule, api, diagnostics)?;
        let distinct = rule.distinct.as_ref();
        let distinct = distinct
            .map(|path| steps(path, "Correct the path: every call that lacks it is held.", &covered, api, diagnostics));
        Some(Approval {
            subject,
            operations: covered.iter().map(|write| write.id.clone()).collect(),
            distinct: distinct.unwrap_or_default(),
            free: rule.free,
            window: rule.window.map_or(WINDOW, |span| span.seconds),
            expires: rule.expires.map_or(EXPIRES, |span| span.seconds),
            ask_client: rule.ask_client,
            reason: rule.reason.as_ref().map(in_each_language),
            lookups: rule.lookups.iter().filter_map(|settings| lookup(settings, &covered, api, diagnostics)).collect(),
        })
    };
    config.approvals.iter().filter_map(lower).collect()
}

/// The rule's subject as messages name it, and its writes.
fn covered<'a>(
    rule: &Located<config::Approval>,
    api: &'a Api,
    diagnostics: &mut Diagnostics,
) -> Option<(String, Vec<&'a Operation>)> {
    let writes = || (api.operations.iter()).filter(|operation| operation.effect != Effect::Read);
    let (label, wanted, names): (_, _, fn(&Operation) -> Vec<&String>) = match (&rule.area, &rule.operation) {
        (Some(area), None) if **area == "*" => {
            return Some(("any area".into(), writes().collect()));
        }
        (Some(area), None) => ("area", area, |write| vec![&write.area]),
        (None, Some(id)) => ("id", id, |write| [&write.id].into_iter().chain(&write.aliases).collect()),
        _ => {
            let message = "an approval rule needs either `area` or `operation`";
            diagnostics.error(rule.place(), message, "Give one of the two.");
            return None;
        }
    };
    let is_wanted = |name: &&String| name.to_lowercase() == wanted.to_lowercase();
    let covered: Vec<_> = writes().filter(|write| names(write).iter().any(is_wanted)).collect();
    let Some(first) = covered.first() else {
        let hint = nearest(wanted, writes().flat_map(names));
        let message = format!("no write that is served has the {label} `{}`{hint}", **wanted);
        diagnostics.error(wanted.place(), message, "Correct the name, or remove it.");
        return None;
    };
    Some((names(first)[0].clone(), covered))
}

fn lookup(
    settings: &config::Lookup,
    writes: &[&Operation],
    api: &Api,
    diagnostics: &mut Diagnostics,
) -> Option<Lookup> {
    let field = steps(&settings.field, "Correct the path, or no record is named.", writes, api, diagnostics);
    let name: &String = &settings.operation;
    let mut refuse = |fault: String| {
        diagnostics.error(settings.operation.place(), fault, "Correct the lookup.");
        None
    };
    let reads = || api.operations.iter().enumerate().filter(|(_, known)| known.effect == Effect::Read);
    let Some((operation, read)) = reads().find(|(_, read)| read.id == *name || read.aliases.contains(name)) else {
        let hint = nearest(name, reads().map(|(_, read)| &read.id));
        return refuse(format!("no read that is served has the id `{name}`{hint}"));
    };
    let parameter = match &settings.parameter {
        Some(key) => read.parameters.iter().find(|parameter| parameter.key == *key),
        None => {
            let last = read.route.path.rsplit_once('{').and_then(|(_, rest)| rest.split_once('}'));
            read.parameters.iter().find(|parameter| last.is_some_and(|(last, _)| parameter.name == last))
        }
    };
    let Some(parameter) = parameter.map(|parameter| parameter.key.clone()) else {
        return refuse(format!("`parameter` must name the parameter of `{name}` that takes the id"));
    };
    let is_given = |key: &String| writes.iter().flat_map(|write| &write.parameters).any(|own| own.key == *key);
    let mut others = read.parameters.iter().filter(|other| other.required && other.key != parameter);
    if let Some(other) = others.find(|other| !is_given(&other.key)) {
        return refuse(format!("`{name}` also needs `{}`, which none of these writes has", other.key));
    }
    let show = settings.show.iter().map(|path| source::pointer(path)).collect();
    Some(Lookup { field, label: settings.label.as_ref().map(in_each_language), operation, parameter, show })
}

/// The steps of a path into a call. A slip in it lets nothing out, so it is only a warning.
fn steps(
    path: &Located<String>,
    remedy: &'static str,
    writes: &[&Operation],
    api: &Api,
    diagnostics: &mut Diagnostics,
) -> Vec<String> {
    let (root, rest) = path.split_once('.').unwrap_or_default();
    let mut known: Vec<&str> = Vec::new();
    match root {
        "params" => known.extend(writes.iter().flat_map(|write| &write.parameters).map(|parameter| &*parameter.key)),
        "body" => {
            let facets = |id| api.schemas.facets(id).into_iter().map(|id| &api.schemas[id]);
            let bodies = writes.iter().flat_map(|write| &write.bodies).flat_map(|body| facets(body.schema));
            let objects = bodies.flat_map(|body| body.items.into_iter().flat_map(facets).chain([body]));
            known.extend(objects.flat_map(|object| object.properties.keys()).map(String::as_str));
        }
        _ => {
            let message = format!("`{}` starts with neither `body.` nor `params.`", **path);
            diagnostics.error(path.place(), message, "Give a path such as `body.contact_id`.");
            return Vec::new();
        }
    }
    // A name may hold dots of its own.
    let steps: Vec<_> = if known.contains(&rest) { vec![rest] } else { rest.split('.').collect() };
    if !known.contains(&steps[0]) {
        let hint = nearest(steps[0], known.iter());
        let message = format!("none of these writes declares `{root}.{}`{hint}", steps[0]);
        diagnostics.warn(path.place(), message, remedy);
    }
    [root].into_iter().chain(steps).map(str::to_owned).collect()
}
