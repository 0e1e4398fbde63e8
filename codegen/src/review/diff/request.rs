//! Compares what two operations take.

use super::walk::Walker;
use super::{Notes, Rule, media, paired};
use crate::ir::{Body, BodyKind, Operation, Parameter};
use crate::review::shape::{field_notation, notation};

pub fn compare(walker: &mut Walker, old: &Operation, new: &Operation, notes: &mut Notes) {
    let [olds, news] = [old, new].map(|operation| operation.parameters.iter().map(|p| (&p.key, p)));
    for (key, before, after) in paired(olds, news) {
        let place = format!("params.{key}");
        match (before, after) {
            (Some(before), Some(after)) => parameter(walker, &place, before, after, notes),
            (_, Some(after)) if old.internal_parameters.contains(&after.name) => {
                notes.add(&place, Rule::MarkerRemoved, "is no longer internal");
                notes.new_input(&place, after.required);
            }
            (_, Some(after)) => notes.new_input(&place, after.required),
            (_, None) => notes.input_gone(&place),
        }
    }
    match (old.bodies.first(), new.bodies.first()) {
        (None, None) => {}
        (None, Some(_)) => notes.new_input("body", new.body_required),
        (Some(_), None) => notes.input_gone("body"),
        (Some(before), Some(after)) => {
            notes.required("body", [old.body_required, new.body_required]);
            let is_alike = media::is_alike(&before.media_type, &after.media_type);
            let rule = if is_alike { Rule::SettingChanged } else { Rule::EncodingChanged };
            notes.value("body media type", rule, &before.media_type, &after.media_type);
            body(walker, "body", before, after, notes);
            other_bodies(walker, &old.bodies, &new.bodies, notes);
        }
    }
}

fn parameter(walker: &mut Walker, place: &str, old: &Parameter, new: &Parameter, notes: &mut Notes) {
    let Parameter {
        key: _,
        name,
        location,
        encoding,
        required,
        multi_segment,
        closed_fields,
        sensitive,
        deprecated,
        description,
        example: _,
        schema,
    } = old;

    let sent_as = |name, location: crate::ir::Location| format!("{name} in the {}", location.name());
    notes.value(place, Rule::EncodingChanged, sent_as(name, *location), sent_as(&new.name, new.location));
    // What counts is how the values that were taken are now written.
    let types = walker.old[walker.old.root(Some(*schema))].types();
    let [before, after] = [*encoding, new.encoding].map(|encoding| notation(encoding, &types));
    notes.notation(place, &before, &after);
    notes.required(place, [*required, new.required]);
    let set = (Rule::Widened, "may now hold slashes");
    notes.flag(place, [*multi_segment, new.multi_segment], set, (Rule::Narrowed, "may no longer hold slashes"));
    notes.closed(place, [closed_fields.is_some(), new.closed_fields.is_some()]);
    notes.masked(place, [*sensitive, new.sensitive]);
    notes.deprecated(place, [*deprecated, new.deprecated]);
    notes.description(place, description, &new.description);
    walker.compare(place, [Some(*schema), Some(new.schema)], notes);
}

/// The media types that a call has to ask for.
fn other_bodies(walker: &mut Walker, olds: &[Body], news: &[Body], notes: &mut Notes) {
    let preferred = [&olds[0], &news[0]];
    let is_preferred = |body: &Body| preferred.iter().any(|&first| std::ptr::eq(first, body));
    let [olds, news] = [olds, news].map(|bodies| bodies.iter().map(|body| (&body.media_type, body)));
    for (media_type, before, after) in paired(olds, news) {
        let place = format!("body({media_type})");
        match (before, after) {
            (Some(before), Some(after)) if !(is_preferred(before) && is_preferred(after)) => {
                let mut own = Notes::default();
                body(walker, &place, before, after, &mut own);
                notes.extend_unless_said(own, &place, "body");
            }
            (Some(before), None) if !is_preferred(before) => notes.input_gone(&place),
            (None, Some(after)) if !is_preferred(after) => notes.new_input(&place, false),
            _ => {}
        }
    }
}

fn body(walker: &mut Walker, place: &str, old: &Body, new: &Body, notes: &mut Notes) {
    let Body { media_type, kind, description, schema, closed_fields, fields: _, example: _ } = old;

    notes.description(place, description, &new.description);
    if *media_type == new.media_type && *kind != new.kind {
        return notes.notation(place, &format!("{kind:?}"), &format!("{:?}", new.kind));
    }
    if [*kind, new.kind].contains(&BodyKind::Binary) {
        return;
    }
    notes.closed(place, [closed_fields.is_some(), new.closed_fields.is_some()]);
    walker.compare(place, [Some(*schema), Some(new.schema)], notes);
    // A closed body refuses other fields, whatever its schema says of them.
    if closed_fields.is_some() || new.closed_fields.is_some() {
        let others = format!("{place}.*");
        notes.0.retain(|note| note.place != others);
    }

    let kept = walker.new.field_types(walker.new.root(Some(new.schema)));
    for (name, types) in walker.old.field_types(walker.old.root(Some(*schema))) {
        if *kind == new.kind && kept.contains_key(name) {
            let [before, after] = [old, new].map(|body| field_notation(body, name, &types));
            notes.notation(&format!("{place}.{name}"), &before, &after);
        }
    }
}
