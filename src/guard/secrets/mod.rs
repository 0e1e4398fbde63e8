//! Cuts marked fields from replies before anything else sees them, and masks them in logged inputs.

mod edit;
mod guessed;

use serde_json::{Map, Value, json};

use edit::{MASK, Treatment, edit};

use crate::request::{Call, Request};
use crate::table::{Api, IDENTITY, Marks, Operation, PASSWORD, SECRET, SENSITIVE, Secrets, ShapeId};
use crate::upstream::Caller;
use crate::upstream::{Content, Destination, Exchange, Failure, Reply, Upstream};

const WITHHELD: &str = "The response is withheld: it may hold sensitive fields, and they cannot be cut from it. Its status is the API's own.";
const MARKED: &str = "These fields are sensitive, so they are left out.";
const GUESSED: &str = "These fields are sensitive or look like secrets, so they are left out. A server with `--allow-secrets` shows those that only look so.";
const IF_GUESSED: &str = " They only look like secrets, so a server with `--allow-secrets` shows it.";

/// Sends a request, and cuts the reply before anything else sees it. `call` says what becomes of a file.
pub(crate) async fn fetch(
    upstream: &Upstream,
    caller: &Caller,
    operation: &'static Operation,
    request: &Request,
    call: Option<&Call>,
) -> Result<Reply, Failure> {
    let api = upstream.api;
    let is_edited = || (200..300).any(|status| roots(api, operation, caller, status).is_some());
    let (output, view) = call.map_or((None, false), |call| (call.output.as_deref(), call.view));
    let destination = Destination { output, view, is_edited: (output.is_some() || view) && is_edited() };
    let mut reply = upstream.send(&Exchange { caller, operation, request, destination }).await?;
    cut(api, operation, caller, &mut reply);
    Ok(reply)
}

/// Cuts from `reply` what `caller` may not see, and says so in its notice.
pub(crate) fn cut(api: &Api, operation: &Operation, caller: &Caller, reply: &mut Reply) {
    let (Some(roots), Content::Text(text)) = (roots(api, operation, caller, reply.status), &mut reply.content) else {
        return;
    };
    if text.trim().is_empty() {
        return;
    }
    let redaction = &api.redaction;
    let mut marks = redaction.reached(&roots) & marks_for(api, operation, caller);
    if marks & SECRET != 0 && !guessed::may_be_in(text, redaction, &roots, reply.status < 300) {
        marks &= !SECRET;
    }
    if marks == 0 {
        return;
    }
    match crate::json::size::aside(text.len(), || edit(text, redaction.shapes, &roots, marks, Treatment::Cut)) {
        Some(edited) if edited.places.is_empty() => {}
        Some(edited) => {
            *text = edited.text;
            let note = if edited.by_guess { GUESSED } else { MARKED };
            reply.notice.insert("cut".into(), json!({"fields": edited.places, "note": note}));
        }
        None => {
            text.clear();
            let remedy = if marks == SECRET { IF_GUESSED } else { "" };
            reply.notice.insert("withheld".into(), format!("{WITHHELD}{remedy}").into());
            // A write that worked must not read as an error, or it would be made again.
            reply.failed |= !operation.writes();
        }
    }
}

/// The shapes of an answer with this status, if it could hold something that `caller` may not see.
fn roots(api: &Api, operation: &Operation, caller: &Caller, status: u16) -> Option<Vec<ShapeId>> {
    let roots = api.redaction.of(operation)?.response(status);
    (api.redaction.reached(&roots) & marks_for(api, operation, caller) != 0).then_some(roots)
}

/// Whether any answer of `operation` could lose a field for `caller` because it looks like a secret.
pub(crate) fn cuts_guesses(api: &Api, operation: &Operation, caller: &Caller) -> bool {
    let responses = api.redaction.of(operation).map_or(&[][..], |marked| marked.responses);
    responses.iter().any(|(_, roots)| api.redaction.reached(roots) & marks_for(api, operation, caller) & SECRET != 0)
}

/// A hash of what decides the cuts for `caller`. An answer that was kept under other terms is not shown.
pub(crate) fn terms(caller: &Caller) -> String {
    let grant = &caller.catalogue.grant;
    let secrets = if grant.secrets { "with secrets" } else { "without secrets" };
    crate::digest::sha256([grant.vertical.as_deref().unwrap_or_default(), secrets])
}

/// The call's `params` and `body` as a log may keep them.
pub(crate) fn mask(api: &Api, operation: &Operation, caller: &Caller, call: &Call) -> Value {
    let marked = api.redaction.of(operation);
    let marks = marks_for(api, operation, caller) | PASSWORD | SECRET;
    let masked = |value: &Value, roots: &[ShapeId]| {
        // Text such as XML may hold the marked fields in a form that cannot be read here.
        if value.is_string() && api.redaction.reached(roots) & marks != 0 {
            return MASK.into();
        }
        let edited = edit(&value.to_string(), api.redaction.shapes, roots, marks, Treatment::Mask);
        (edited.and_then(|edited| crate::json::parse(&edited.text).ok())).unwrap_or(Value::from(MASK))
    };
    let mut params = Map::new();
    for parameter in operation.parameters {
        let Some(value) = call.params.get(parameter.key) else {
            continue;
        };
        let shapes = marked.iter().flat_map(|marked| marked.params).filter(|(key, _)| *key == parameter.key);
        let roots: Vec<_> = shapes.map(|(_, id)| *id).collect();
        params.insert(parameter.key.into(), if parameter.sensitive { MASK.into() } else { masked(value, &roots) });
    }
    let body = call.body.as_ref().map(|body| masked(body, marked.map_or(&[], |marked| marked.bodies)));
    json!({"params": params, "body": body})
}

/// The marks of what `caller` may not see in an answer of `operation`.
fn marks_for(api: &Api, operation: &Operation, caller: &Caller) -> Marks {
    let (grant, verticals) = (&caller.catalogue.grant, api.redaction.cut_identity_in);
    let identity = if !verticals.is_empty() && grant.is_in_vertical(verticals) { IDENTITY } else { 0 };
    let secret = if grant.secrets || operation.secrets == Secrets::Shown { 0 } else { SECRET };
    SENSITIVE | identity | secret
}
