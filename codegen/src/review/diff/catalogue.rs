//! Works out which operation became which, and reports those that came, went or were uncovered.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::api::origin_and_path;
use super::operation::Comparer;
use super::{Change, Notes, Rule, paired};
use crate::ir::{Api, Effect, Operation, Route};
use crate::review::words::{self, quoted};

pub fn compare(old: &Api, new: &Api) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut comparer = Comparer::new(old, new);
    let (was_left_out, is_left_out) = (left_out(old), left_out(new));
    let hosts = Hosts::of(old);
    let hidden_by_id = HashMap::<_, _>::from_iter(was_left_out.values().map(|was| (was.id, was)));
    for (before, after) in succession(old, new) {
        let mut notes = Notes::default();
        // It may have moved, or have been renamed, in the change that uncovered it.
        let was_hidden = after.and_then(|after| {
            let was = [was_left_out.get(&address(after)), hidden_by_id.get(&*after.id).copied()];
            was.into_iter().flatten().find(|was| was.is_hidden).map(|was| &was.why)
        });
        match (before, after, was_hidden) {
            (Some(before), Some(after), _) => comparer.compare(before, after, &mut notes),
            (Some(before), None, _) => {
                let message = match is_left_out.get(&address(before)) {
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
            && before.is_none_or(|before| address(before) != address(after))
        {
            let message = format!("was {why} and is now a served {}", kind(after));
            notes.add("operation", Rule::MarkerRemoved, message);
        }
        if let (None, Some(after)) = (before, after) {
            hosts.check(after, &mut notes);
        }
        // A caller knows a renamed operation by its old id.
        let subject = before.or(after).expect("a pair has a side");
        changes.extend(notes.about(Some(&subject.id), Some(&subject.route)));
    }

    let served = |api: &Api, at: &Address| api.operations.iter().any(|other| address(other) == *at);
    for (at, before, after) in paired(&was_left_out, &is_left_out) {
        let mut notes = Notes::default();
        match (before, after) {
            (Some(before), Some(after)) => notes.value("operation", Rule::SettingChanged, &before.why, &after.why),
            (None, Some(after)) if !served(old, at) => {
                notes.add("operation", Rule::SettingChanged, format!("is new, and {}", after.why));
            }
            (Some(before), None) if !served(new, at) => unlisted(before, new, &mut notes),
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
                let route = (stray.route.on_the_wire(), &stray.fixed_query);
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

/// What tells an operation's requests from those of others: its route on the wire, and its selector.
type Address<'a> = (Route, &'a str);

fn address(operation: &Operation) -> Address<'_> {
    (operation.route.on_the_wire(), &operation.selector)
}

/// The origins that an API calls, each with whether it gets the credential.
struct Hosts(HashSet<(String, bool)>);

impl Hosts {
    fn of(api: &Api) -> Self {
        let own = api.operations.iter().filter_map(|o| Some((o.server.as_ref()?, sends_credential(o))));
        Hosts(own.chain([(&api.server, true)]).map(|(server, sends)| (origin_and_path(server).0, sends)).collect())
    }

    fn check(&self, added: &Operation, notes: &mut Notes) {
        let Some(server) = &added.server else { return };
        let knows = |with_credential| self.0.contains(&(origin_and_path(server).0, with_credential));
        let news = match (knows(true), knows(false)) {
            (false, false) => "no operation called",
            (false, true) if sends_credential(added) => "never got the credential",
            _ => return,
        };
        notes.add("server", Rule::HostChanged, format!("is {}, which {news}", quoted(&server.url)));
    }
}

fn sends_credential(operation: &Operation) -> bool {
    operation.outside.is_none() && !operation.credential.is_empty()
}

/// An operation that is in the document and not in the server.
struct LeftOut<'a> {
    /// Its id. A skipped operation has none, and goes by its path.
    id: &'a str,
    route: &'a Route,
    selector: &'a str,
    is_hidden: bool,
    why: String,
}

fn left_out(api: &Api) -> BTreeMap<Address<'_>, LeftOut<'_>> {
    let skipped = api.skipped.iter().map(|skipped| LeftOut {
        id: &skipped.route.path,
        route: &skipped.route,
        selector: "",
        is_hidden: false,
        why: format!("skipped: {}", skipped.reason),
    });
    let hidden = api.hidden.iter().map(|hidden| LeftOut {
        id: &hidden.id,
        route: &hidden.route,
        selector: &hidden.selector,
        is_hidden: true,
        why: words::hidden(hidden.reason).into(),
    });
    skipped.chain(hidden).map(|entry| ((entry.route.on_the_wire(), entry.selector), entry)).collect()
}

/// The server keeps path values from leading to a hidden route only while it knows the route.
fn unlisted(gone: &LeftOut, new: &Api, notes: &mut Notes) {
    let message = format!("was {} and is no longer in the document", gone.why);
    let ways_in = new.operations.iter().filter(|operation| gone.is_hidden && may_lead_to(operation, gone));
    match ways_in.map(|operation| &operation.id).min() {
        Some(id) => notes.add("operation", Rule::MarkerRemoved, format!("{message}, so {id} can reach its path")),
        None => notes.add("operation", Rule::SettingChanged, message),
    }
}

fn may_lead_to(operation: &Operation, target: &LeftOut) -> bool {
    let routes = [&operation.route, target.route].map(Route::on_the_wire);
    let [own, wanted] = routes.each_ref().map(|route| Vec::from_iter(route.path.split('/')));
    let may_be = |(own, wanted): (&&str, &&str)| own.contains('{') || own == wanted;
    let spans = operation.parameters.iter().any(|parameter| parameter.multi_segment);
    // A call cannot change what the operation's own query fixes.
    let [fixed, selected] = [&*operation.fixed_query, target.selector]
        .map(|query| Vec::from_iter(query.split('&').filter_map(|pair| pair.split_once('='))));
    let selects_another = fixed.iter().any(|own| selected.iter().any(|wanted| own.0 == wanted.0 && own.1 != wanted.1));
    operation.route.method == target.route.method
        && (own.len() == wanted.len() || (spans && own.len() < wanted.len()))
        && own.iter().zip(&wanted).all(may_be)
        && !selects_another
}

fn kind(operation: &Operation) -> String {
    match operation.effect {
        Effect::Read => "read".into(),
        Effect::Write => format!("write in the area {}", quoted(&operation.area)),
        Effect::Destroy => format!("destructive write in the area {}", quoted(&operation.area)),
    }
}
