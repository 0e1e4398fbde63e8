//! How to tell a failure that the API answers with a success status.

use super::{media, responses, source};
use crate::config::{self, Config};
use crate::diagnostics::Diagnostics;
use crate::ir::{Api, Failure, Response, SchemaId, Schemas, Type};

/// The config's mark, else `"ok": false` if the document's successes declare that field.
pub fn lower(config: &Config, api: &Api, diagnostics: &mut Diagnostics) -> Option<Failure> {
    let unset = config::Failure::default();
    let settings = config.failure.as_deref().unwrap_or(&unset);
    let mark = match &settings.field {
        Some(field) => Some((source::pointer(field), settings.equals.clone())),
        None => (settings.guess != Some(false) && answers_with_ok(api)).then(|| ("/ok".into(), Some(false.into()))),
    };
    if let Some(written) = &config.failure {
        let has_codes = written.error.is_some() || !written.unknown.is_empty() || !written.refusals.is_empty();
        if written.field.is_none() && (written.equals.is_some() || has_codes && mark.is_none()) {
            diagnostics.error(written.place(), "nothing says which field marks a failure", "Add `field`.");
        }
        if let Some(code) = written.unknown.iter().find(|code| written.refusals.contains(code)) {
            let message = format!("`{code}` is in both `unknown` and `refusals`");
            diagnostics.error(written.place(), message, "Keep it in one list.");
        }
    }
    mark.map(|(pointer, equals)| Failure {
        pointer,
        equals,
        error: source::pointer(settings.error.as_deref().unwrap_or("error")),
        unknown: settings.unknown.clone(),
        refusals: settings.refusals.clone(),
        guessed: settings.field.is_none(),
    })
}

/// Whether the successes that could hold a boolean `ok` declare one. One in ten may lack it, since
/// long documents have slips: Slack's own has four.
fn answers_with_ok(api: &Api) -> bool {
    let successes = api.operations.iter().flat_map(|operation| responses::successes(&operation.responses));
    let (mut with, mut without) = (0, 0);
    for response in successes.filter(|response| could_be_json(response)) {
        let mut schemas = response.content.iter().filter_map(|(_, schema)| *schema);
        match schemas.any(|schema| declares_ok(&api.schemas, schema)) {
            true => with += 1,
            false => without += 1,
        }
    }
    with > 0 && with >= 9 * without
}

fn could_be_json(response: &Response) -> bool {
    let mut types = response.content.iter().map(|(media_type, _)| media_type);
    response.status != "204" && (response.content.is_empty() || types.any(|t| media::is_json(t) || t.contains('*')))
}

fn declares_ok(schemas: &Schemas, body: SchemaId) -> bool {
    let fields = schemas.facets(body).into_iter().filter_map(|facet| schemas[facet].properties.get("ok"));
    fields.flat_map(|&ok| schemas.facets(ok)).any(|ok| schemas[ok].types.contains(&Type::Boolean))
}
