//! Guesses which fields hold secrets, and which operations exist to hand one out.
//!
//! Most documents have no markers, so this goes by their words. A marker, true or false, settles
//! what it is on.

mod fields;
mod names;
mod operations;

use crate::ir::{Api, Secrets};
use names::Name;
use operations::Topic;

/// Sets `secret` on schemas and `secrets` on operations. An operation that is marked as not
/// sensitive comes as [`Secrets::Shown`], and stays so only if that overrules a guess.
pub fn guess(api: &mut Api) {
    let Api { operations, schemas, .. } = api;
    fields::mark_by_name(schemas);

    let topics = Vec::from_iter(operations.iter().map(Topic::of));
    let about_secrets = Vec::from_iter(topics.iter().map(Topic::is_secret));
    fields::mark_in_answers(schemas, operations, &about_secrets, Name::is_carrier);

    // The config names each outside endpoint, so its author means it to be offered.
    for (operation, topic) in operations.iter_mut().zip(&topics).filter(|(operation, _)| operation.outside.is_none()) {
        operation.secrets = match topic.hands_out(operation, schemas) {
            Some(_) if operation.secrets == Secrets::Shown => Secrets::Shown,
            Some(reason) => Secrets::Withheld(reason),
            None => Secrets::Cut,
        };
    }
    // Beside a name in a list, a digest is no reason to withhold the list. It may still be the secret itself.
    fields::mark_in_answers(schemas, operations, &about_secrets, Name::is_digest);
    api.secret_fields = fields::in_answers(schemas, operations);
}
