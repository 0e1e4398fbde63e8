//! Works out which operation became which, and reports those that came, went or were uncovered.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::api::origin_and_path;
use super::operation::Comparer;
use super::{Change, Notes, Rule, paired};
use crate::ir::{Api, Effect, Operation, Route};
use crate::words::{self, quoted};

pub fn compare(old: &Api, new: &Api) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut comparer = Comparer::new(old, new);
    let (was_left_out, is_left_out) = (left_out(old), left_out(new));
    let servers = old.operations.iter().filter_map(|operation| operation.server.as_ref());
    let origins = HashSet::<_>::from_iter(servers.chain([&old.server]).map(|server| origin_and_path(server).0));
    for (before, after) in succession(old, new) {
        let mut notes = Notes::default();
        let was = after.and_then(|after| was_left_out.get(&pattern(&after.route)));
        let was_hidden = was.filter(|was| was.is_hidden).map(|was| &was.why);
        match (before, after, was_hidden) {
            (Some(before), Some(after), _) => comparer.compare(before, after, &mut notes),
            (Some(before), None, _) => {
                let message = match is_left_out.get(&pattern(&before.route)) {
                    Some(now) => format!("is now {}", now.why),
                    None => "is gone".into(),
                };
                notes.add("operation", Rule::OperationGone, message);
            }
            (None, Some(after), None) => match after.effect {
                Effect::Read => notes.add("operation", Rule::Added, "is a new read"),
                _ => notes.add("operation", Rule::NewWrite, format!("is a new {}", kind(after))),
            },
            _ => {}
        }
        if let (Some(after), Some(why)) = (after, was_hidden)
            && before.is_none_or(|before| pattern(&before.route) != pattern(&after.route))
        {
            let message = format!("was {why} and is now a served {}", kind(after));
            notes.add("operation", Rule::MarkerRemoved, message);
        }
        if let (None, Some(server)) = (before, after.and_then(|after| after.server.as_ref()))
            && !origins.contains(&origin_and_path(server).0)
        {
            let message = format!("is {}, which no operation called", quoted(&server.url));
            notes.add("server", Rule::HostChanged, message);
        }
        // A caller knows a renamed operation by its old id.
        let subject = before.or(after).expect("a pair has a side");
        changes.extend(notes.about(Some(&subject.id), Some(&subject.route)));
    }

    let served = |api: &Api, route| api.operations.iter().any(|other| pattern(&other.route) == route);
    for (route, before, after) in paired(&was_left_out, &is_left_out) {
        let mut notes = Notes::default();
        match (before, after) {
            (Some(before), Some(after)) => notes.value("operation", Rule::SettingChanged, &before.why, &after.why),
            (None, Some(after)) if !served(old, route.clone()) => {
                notes.add("operation", Rule::SettingChanged, format!("is new, and {}", after.why));
            }
            (Some(before), None) if !served(new, route.clone()) => unlisted(before, new, &mut notes),
            _ => {}
        }
        let subject = before.or(after).expect("a pair has a side");
        changes.extend(notes.about(Some(subject.id), Some(subject.route)));
    }
    changes.extend(comparer.finish().about(None, None));
    changes
}

/// Each old operation with the new one that has its id, or else its route.
fn succession<'a>(old: &'a Api, new: &'a Api) -> Vec<(Option<&'a Operation>, Option<&'a Operation>)> {
    let by_id = |api: &'a Api| api.operations.iter().map(|operation| (&operation.id, operation));
    let mut pairs = Vec::new();
    let mut strays = HashMap::<_, [Vec<_>; 2]>::new();
    for (_, before, after) in paired(by_id(old), by_id(new)) {
        match (before, after) {
            (Some(stray), None) | (None, Some(stray)) => {
                let route = (pattern(&stray.route), &stray.fixed_query);
                strays.entry(route).or_default()[usize::from(after.is_some())].push(stray);
            }
            both => pairs.push(both),
        }
    }
    for [olds, news] in strays.into_values() {
        pairs.extend((0..olds.len().max(news.len())).map(|at| (olds.get(at).copied(), news.get(at).copied())));
    }
    pairs
}

/// An operation that is in the document and not in the server.
struct LeftOut<'a> {
    /// Its id. A skipped operation has none, and goes by its path.
    id: &'a str,
    route: &'a Route,
    is_hidden: bool,
    why: String,
}

fn left_out(api: &Api) -> BTreeMap<Route, LeftOut<'_>> {
    let skipped = api.skipped.iter().map(|skipped| LeftOut {
        id: &skipped.route.path,
        route: &skipped.route,
        is_hidden: false,
        why: format!("skipped: {}", skipped.reason),
    });
    let hidden = api.hidden.iter().map(|hidden| LeftOut {
        id: &hidden.id,
        route: &hidden.route,
        is_hidden: true,
        why: words::hidden(hidden.reason).into(),
    });
    skipped.chain(hidden).map(|entry| (pattern(entry.route), entry)).collect()
}

/// The server keeps path values from leading to a hidden route only while it knows the route.
fn unlisted(gone: &LeftOut, new: &Api, notes: &mut Notes) {
    let message = format!("was {} and is no longer in the document", gone.why);
    let ways_in = new.operations.iter().filter(|operation| gone.is_hidden && may_lead_to(operation, gone.route));
    match ways_in.map(|operation| &operation.id).min() {
        Some(id) => notes.add("operation", Rule::MarkerRemoved, format!("{message}, so {id} can reach its path")),
        None => notes.add("operation", Rule::SettingChanged, message),
    }
}

fn may_lead_to(operation: &Operation, target: &Route) -> bool {
    let [own, wanted] = [&operation.route, target].map(|route| Vec::from_iter(route.path.split('/')));
    let may_be = |(own, wanted): (&&str, &&str)| own.contains('{') || own.eq_ignore_ascii_case(wanted);
    let spans = operation.parameters.iter().any(|parameter| parameter.multi_segment);
    operation.route.method == target.method
        && (own.len() == wanted.len() || (spans && own.len() < wanted.len()))
        && own.iter().zip(&wanted).all(may_be)
}

/// A route without the names of its variables, which are not on the wire.
pub fn pattern(route: &Route) -> Route {
    Route { method: route.method.clone(), path: Vec::from_iter(route.path.split(['{', '}']).step_by(2)).join("{}") }
}

fn kind(operation: &Operation) -> String {
    match operation.effect {
        Effect::Read => "read".into(),
        Effect::Write => format!("write in the area {}", quoted(&operation.area)),
        Effect::Destroy => format!("destructive write in the area {}", quoted(&operation.area)),
    }
}
