//! Compares what two operations answer.

use super::walk::Walker;
use super::{Notes, Rule, paired};
use crate::ir::{Operation, Response, SchemaId};
use crate::words::listed;

pub fn compare(walker: &mut Walker, old: &Operation, new: &Operation, notes: &mut Notes) {
    let rule = match old.accept.is_empty() || new.accept.is_empty() {
        true => Rule::SettingChanged,
        false => Rule::OutputRetyped,
    };
    notes.value("Accept header", rule, &old.accept, &new.accept);

    let [olds, news] = [old, new].map(|operation| operation.responses.iter().map(|r| (&r.status, r)));
    for (status, before, after) in paired(olds, news) {
        let place = format!("response.{status}");
        match (before, after) {
            (Some(before), Some(after)) => {
                notes.description(&place, &before.description, &after.description);
                content(walker, &place, before, after, notes);
            }
            (Some(before), None) => {
                let schemas = before.content.iter().map(|(_, schema)| *schema);
                gone(walker, &place, before, schemas, notes);
            }
            (None, _) => notes.add(place, Rule::Added, "is new"),
        }
    }
}

fn content(walker: &mut Walker, place: &str, old: &Response, new: &Response, notes: &mut Notes) {
    let [olds, news] =
        [old, new].map(|response| response.content.iter().map(|(media_type, schema)| (media_type, *schema)));
    let mut others = Vec::new();
    for (media_type, before, after) in paired(olds, news) {
        let own_place = format!("{place}({media_type})");
        match (before, after) {
            (Some(before), Some(after)) if *media_type == old.content[0].0 => {
                walker.compare(place, [before, after], notes);
            }
            (Some(before), Some(after)) => others.push((own_place, [before, after])),
            (Some(before), None) => gone(walker, &own_place, old, [before], notes),
            (None, _) => notes.add(own_place, Rule::Added, "is new"),
        }
    }
    for (own_place, schemas) in others {
        let mut own = Notes::default();
        walker.compare(&own_place, schemas, &mut own);
        notes.extend_unless_said(own, &own_place, place);
    }
}

/// Nobody relies on an error, but fields are cut from an answer only while its schema is known.
fn gone(
    walker: &Walker,
    place: &str,
    response: &Response,
    schemas: impl IntoIterator<Item = Option<SchemaId>>,
    notes: &mut Notes,
) {
    let rule = match response.status.starts_with(['2', '3']) {
        true => Rule::OutputGone,
        false => Rule::OutputChanged,
    };
    notes.add(place, rule, "is gone");
    let roots = schemas.into_iter().map(|schema| walker.old.root(schema));
    let cut = walker.old.marked_fields(roots, |flat| flat.sensitive || flat.identity);
    if !cut.is_empty() {
        let message = format!("is gone, so {} may no longer be cut", listed(cut));
        notes.add(place, Rule::MarkerRemoved, message);
    }
}
