//! Compares what two operations answer.

use std::collections::BTreeSet;

use super::walk::Walker;
use super::{Notes, Rule, media, paired};
use crate::ir::{Operation, Response, SchemaId};
use crate::review::shape::{ShapeId, Shapes};
use crate::review::words::listed;

pub fn compare(walker: &mut Walker, old: &Operation, new: &Operation, notes: &mut Notes) {
    let rule = match old.accept.is_empty() || new.accept.is_empty() || media::is_alike(&old.accept, &new.accept) {
        true => Rule::SettingChanged,
        false => Rule::OutputRetyped,
    };
    notes.value("Accept header", rule, &old.accept, &new.accept);

    let [olds, news] = [old, new].map(|operation| operation.responses.iter().map(|r| (&r.status, r)));
    for (status, before, after) in paired(olds, news) {
        let place = format!("response.{status}");
        let mut own = Notes::default();
        match (before, after) {
            (Some(before), Some(after)) => {
                own.description(&place, &before.description, &after.description);
                content(walker, &place, before, after, &mut own);
            }
            (Some(before), None) => removed(walker, &place, [old, new], before, &mut own),
            (None, Some(after)) => {
                own.add(&place, Rule::Added, "is new");
                if let Some(before) = covering(old, status) {
                    content(walker, &place, before, after, &mut own);
                }
            }
            (None, None) => {}
        }
        let had_schema = before.is_some_and(|before| schemas(before).next().is_some());
        if let Some(after) = after.filter(|after| !had_schema && after.status != "default") {
            first_described(walker, &place, old, after, &mut own);
        }
        if !is_success(old, status) {
            forgive_losses(walker, before.or_else(|| covering(old, status)), &mut own);
        }
        notes.0.extend(own.0);
    }
}

/// Nobody relies on the fields of an error. But where some are cut, a loss may uncover one unnoticed.
fn forgive_losses(walker: &Walker, error: Option<&Response>, notes: &mut Notes) {
    if exposes(notes) || cut(&walker.old, error).is_empty() {
        let losses = notes.0.iter_mut().filter(|note| matches!(note.rule, Rule::OutputGone | Rule::OutputRetyped));
        losses.for_each(|note| note.rule = Rule::OutputChanged);
    }
}

fn exposes(notes: &Notes) -> bool {
    notes.0.iter().any(|note| note.rule == Rule::MarkerRemoved)
}

/// `default` is the success of an operation that documents no other.
fn is_success(operation: &Operation, status: &str) -> bool {
    let has_success = || operation.responses.iter().any(|response| response.status.starts_with('2'));
    status.starts_with(['2', '3']) || status == "default" && !has_success()
}

/// The range or the default that describes a status which is not listed itself.
fn covering<'o>(operation: &'o Operation, status: &str) -> Option<&'o Response> {
    let named = |name: &str| operation.responses.iter().find(|response| response.status == name);
    let default = || named("default").filter(|_| !is_success(operation, status) || is_success(operation, "default"));
    named(&format!("{}XX", status.get(..1)?)).or_else(default)
}

fn removed(walker: &mut Walker, place: &str, [old, new]: [&Operation; 2], before: &Response, notes: &mut Notes) {
    if let Some(after) = covering(new, &before.status) {
        notes.add(place, Rule::OutputChanged, format!("now falls under {}", after.status));
        return content(walker, place, before, after, notes);
    }
    // The statuses that take its place are compared with it, as new ones.
    let is_heir = |after: &Response| {
        old.responses.iter().all(|known| known.status != after.status)
            && is_success(new, &after.status)
            && covering(old, &after.status).is_some_and(|cover| cover.status == before.status)
    };
    let rule = if new.responses.iter().any(is_heir) { Rule::OutputChanged } else { Rule::OutputGone };
    gone(walker, place, rule, schemas(before), notes);
}

/// An answer whose status has no schema loses the marked fields of all the others. Once it has
/// one, it loses only its own.
fn first_described(walker: &Walker, place: &str, old: &Operation, after: &Response, notes: &mut Notes) {
    let was_cut = cut(&walker.old, &old.responses);
    if was_cut.is_empty() || exposes(notes) {
        return;
    }
    let shown = walker.new.names_where(roots(&walker.new, [after]), |shape| !shape.is_marked(|flat| flat.is_cut()));
    let uncovered = Vec::from_iter(was_cut.intersection(&shown));
    if !uncovered.is_empty() {
        notes.add(place, Rule::MarkerRemoved, format!("shows {}, which was cut", listed(uncovered)));
    }
}

fn content(walker: &mut Walker, place: &str, old: &Response, new: &Response, notes: &mut Notes) {
    let mut successors = BTreeSet::new();
    for (position, (media_type, before)) in old.content.iter().enumerate() {
        let own_place = format!("{place}({media_type})");
        let find = |fits: fn(&str, &str) -> bool| new.content.iter().position(|(other, _)| fits(media_type, other));
        // A media type may be listed twice.
        let twin = (0..new.content.len()).find(|at| new.content[*at].0 == *media_type && !successors.contains(at));
        let Some(successor) = twin.or_else(|| find(media::is_alike)).or_else(|| find(media::overlap)) else {
            gone(walker, &own_place, Rule::OutputGone, *before, notes);
            continue;
        };
        successors.insert(successor);
        let pair = [*before, new.content[successor].1];
        if position == 0 {
            walker.compare(place, pair, notes);
        } else {
            let mut own = Notes::default();
            walker.compare(&own_place, pair, &mut own);
            notes.extend_unless_said(own, &own_place, place);
        }
    }
    for (_, (media_type, _)) in new.content.iter().enumerate().filter(|(at, _)| !successors.contains(at)) {
        notes.add(format!("{place}({media_type})"), Rule::Added, "is new");
    }
}

/// Fields are cut from an answer only while its schema is known.
fn gone(walker: &Walker, place: &str, rule: Rule, schemas: impl IntoIterator<Item = SchemaId>, notes: &mut Notes) {
    notes.add(place, rule, "is gone");
    let cut = walker.old.marked_fields(schemas.into_iter().map(|id| walker.old.root(Some(id))), |flat| flat.is_cut());
    if !cut.is_empty() {
        notes.add(place, Rule::MarkerRemoved, format!("is gone, so {} may no longer be cut", listed(cut)));
    }
}

fn cut<'a, 'r>(shapes: &Shapes<'a>, responses: impl IntoIterator<Item = &'r Response>) -> BTreeSet<&'a str> {
    shapes.marked_fields(roots(shapes, responses), |flat| flat.is_cut())
}

fn roots<'r>(shapes: &Shapes, responses: impl IntoIterator<Item = &'r Response>) -> Vec<ShapeId> {
    responses.into_iter().flat_map(schemas).map(|id| shapes.root(Some(id))).collect()
}

fn schemas(response: &Response) -> impl Iterator<Item = SchemaId> {
    response.content.iter().filter_map(|(_, schema)| *schema)
}
