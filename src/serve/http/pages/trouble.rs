//! The error page: what happened, whether anything was done, and where to go from here.

use askama::Template;
use axum::Extension;
use axum::extract::Request;
use axum::http::{Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use url::form_urlencoded;

use super::{Page, html};
use crate::serve::http::Refusal;
use crate::serve::http::observe::explained;

/// What a page's handler gives.
pub(in crate::serve::http) type Shown = Result<Response, Trouble>;

/// Why a page cannot be shown.
#[derive(Clone)]
pub(in crate::serve::http) enum Trouble {
    BadRequest(String),
    /// A form or a sign-in is too old, or from another browser.
    Expired,
    Refused(Refusal),
    /// The API cannot say what the person's role is now, so their decision was not taken.
    Unconfirmed(String),
    Forbidden,
    NotFound,
}

impl<T: Into<Refusal>> From<T> for Trouble {
    fn from(refusal: T) -> Trouble {
        Trouble::Refused(refusal.into())
    }
}

impl IntoResponse for Trouble {
    /// Leaves the rendering to [`frame`](super::frame), which knows the language.
    fn into_response(self) -> Response {
        Extension(self).into_response()
    }
}

/// The request that ran into trouble.
pub(super) struct Attempt {
    is_form: bool,
    /// The route and query of the page: the one asked for, or the one that had the form.
    page: Option<String>,
    is_consent: bool,
}

impl Attempt {
    pub fn of(page: &Page, request: &Request) -> Attempt {
        let route = |uri: &Uri, prefix: &str| {
            let route = uri.path_and_query()?.as_str().strip_prefix(prefix)?;
            // A browser would take `//` or `/\` for another host.
            let is_own = route.strip_prefix('/').is_some_and(|rest| !rest.starts_with(['/', '\\']));
            is_own.then(|| route.to_owned())
        };
        // The router has taken the prefix off this one.
        let asked = route(request.uri(), "");
        let referrer =
            || route(&request.headers().get(header::REFERER)?.to_str().ok()?.parse().ok()?, &page.host.site.prefix);
        let is_form = request.method() == Method::POST;
        let is_consent = asked.as_ref().is_some_and(|it| it.starts_with("/authorize") || it.starts_with("/oauth/"));
        let page = if is_form { referrer() } else { asked };
        // The provider's code works once.
        Attempt { is_form, page: page.filter(|route| !route.starts_with("/oauth/callback")), is_consent }
    }
}

#[derive(Template)]
#[template(path = "trouble.html", config = "src/serve/http/askama.toml")]
struct TroublePage<'a> {
    page: Page,
    title: &'a str,
    help: &'a str,
    effect: &'a str,
    is_consent: bool,
    /// Each route with its words, the best first.
    steps: Vec<(String, &'a str)>,
    detail: Option<&'a str>,
}

impl Trouble {
    /// What a handler ended with, or why axum did not call it.
    pub(super) fn of(response: &mut Response) -> Option<Trouble> {
        let kind = response.headers().get(header::CONTENT_TYPE);
        let is_page = kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"));
        let status = response.status();
        let rejection = (status.is_client_error() && !is_page).then(|| Trouble::BadRequest(status.to_string()));
        response.extensions_mut().remove().or(rejection)
    }

    pub(super) fn render(self, page: Page, attempt: Attempt) -> Response {
        let t = page.t;
        let is_unsure = attempt.is_form && matches!(self, Trouble::Refused(Refusal::Unavailable(_)));
        let steps = self.next_steps(&page, &attempt);
        let (status, title, help, reason) = match self {
            Trouble::BadRequest(reason) => (StatusCode::BAD_REQUEST, t.bad_request, t.bad_request_help, Some(reason)),
            Trouble::Expired => (StatusCode::FORBIDDEN, t.expired, t.expired_help, None),
            Trouble::Refused(Refusal::Unavailable(reason)) | Trouble::Unconfirmed(reason) => {
                (StatusCode::SERVICE_UNAVAILABLE, t.unavailable, t.unavailable_help, Some(reason))
            }
            Trouble::Refused(Refusal::Invalid(reason) | Refusal::Forbidden(reason)) => {
                (StatusCode::FORBIDDEN, t.refused, t.refused_help, Some(reason))
            }
            Trouble::Forbidden => (StatusCode::FORBIDDEN, t.forbidden, t.forbidden_help, None),
            Trouble::NotFound => (StatusCode::NOT_FOUND, t.not_found, t.not_found_help, None),
        };
        // The server's own faults name its database and hosts, so only the log has them.
        let detail = reason.as_deref().filter(|_| !status.is_server_error());
        let effect = if is_unsure { t.maybe_done } else { t.nothing_done };
        let shown = TroublePage { page, title, help, effect, is_consent: attempt.is_consent, steps, detail };
        explained(html(status, shown), reason.unwrap_or_else(|| title.into()))
    }

    fn next_steps(&self, page: &Page, attempt: &Attempt) -> Vec<(String, &'static str)> {
        let t = page.t;
        let is_lasting = matches!(self, Trouble::BadRequest(_) | Trouble::Forbidden | Trouble::NotFound);
        let again = attempt.page.clone().filter(|_| attempt.is_form || !is_lasting);
        let again = again.map(|route| (route, if attempt.is_form { t.go_back } else { t.try_again }));
        let in_console = attempt.page.as_ref().filter(|route| route.starts_with("/console/") && page.has_console());
        let other = in_console.filter(|_| matches!(self, Trouble::Forbidden | Trouble::NotFound)).map(|route| {
            let next: String = form_urlencoded::byte_serialize(route.as_bytes()).collect();
            (format!("/console/sign-in?next={next}"), t.switch_account)
        });
        let (home, words) = if page.has_console() { ("/console", t.open_console) } else { ("/", t.front_page) };
        [again, other, Some((home.into(), words))].into_iter().flatten().collect()
    }
}
