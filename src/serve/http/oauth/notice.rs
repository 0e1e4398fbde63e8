//! The pages of a consent that have no form: how it ended, or why it cannot go on.

use askama::Template;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use url::Url;

use super::Fault;
use super::request::Decision;
use crate::serve::http::observe::explained;
use crate::serve::http::pages::{Page, html};

#[derive(Template)]
#[template(path = "consent_notice.html", config = "src/serve/http/askama.toml")]
struct Notice<'a> {
    page: &'a Page,
    /// The class that colours `text`.
    tone: &'a str,
    title: &'a str,
    text: &'a str,
    next_step: &'a str,
    /// The client's name, and the address that tells it the decision.
    client: Option<(&'a str, &'a str)>,
    /// For the client's developer.
    detail: Option<&'a str>,
}

/// Says what was decided, and leads back to the client.
pub(super) fn decided(page: &Page, client: &str, decision: &Decision, url: &Url) -> Response {
    let t = page.t;
    let (tone, title, text, next_step) = match decision {
        Decision::Allowed { .. } => ("good", t.access_allowed, t.access_allowed_help, t.opens_by_itself),
        Decision::Denied => ("", t.access_denied, t.nothing_connected, t.opens_by_itself),
        Decision::Withdrawn => ("good", t.access_withdrawn, t.access_withdrawn_help, t.connect_again),
    };
    // A client that was answered before may no longer be listening.
    let onward = (!matches!(decision, Decision::Withdrawn)).then(|| [(header::REFRESH, format!("0; url={url}"))]);
    let notice = Notice { page, tone, title, text, next_step, client: Some((client, url.as_str())), detail: None };
    (onward, html(StatusCode::OK, notice)).into_response()
}

/// Anyone can register any address, so a faulty request is shown here. Redirecting it would lend
/// this server's name to a link that leads anywhere.
pub(super) fn faulty(page: &Page, fault: &Fault) -> Response {
    let t = page.t;
    let (title, next_step) = match fault.code {
        "invalid_client" => (t.unknown_client, t.unknown_client_help),
        _ => (t.faulty_request, t.faulty_request_help),
    };
    let detail = format!("{}: {}", fault.code, fault.description);
    let text = t.nothing_connected;
    let notice = Notice { page, tone: "bad", title, text, next_step, client: None, detail: Some(&detail) };
    let response = html(StatusCode::BAD_REQUEST, notice);
    explained(response, detail)
}

/// For a step that this browser did not begin, or has finished.
pub(super) fn stray(page: &Page) -> Response {
    let t = page.t;
    let (title, text, next_step) = (t.stray_step, t.stray_step_help, t.stray_step_remedy);
    let notice = Notice { page, tone: "warn", title, text, next_step, client: None, detail: None };
    explained(html(StatusCode::FORBIDDEN, notice), "the step is finished, or was begun in another browser".into())
}
