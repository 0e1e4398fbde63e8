//! What all pages share: a language, cookies, protective headers, and a way to say what went wrong.
//!
//! Pages are rendered here, and run no script.

mod front;
mod text;
mod trouble;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use askama::Template;
use askama::filters::Escaper;
use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderMap, HeaderName};
use axum::http::{Method, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{AppendHeaders, Html, IntoResponse, Redirect, Response};
use axum::routing::{MethodRouter, get};
use cookie::{Cookie, SameSite};
use url::form_urlencoded;

use super::gate::{self, Origins};
use super::{Host, secrets};
use crate::table::Wording;
use crate::text::printable;
pub(super) use front::router as front;
pub(super) use text::Text;
use text::{ENGLISH, SPANISH};
use trouble::Attempt;
pub(super) use trouble::{Shown, Trouble};

/// `form-action` is left out: browsers apply it to the redirect that ends a consent.
const PROTECTION: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'self'; base-uri 'none'; frame-ancestors 'none'"),
    (header::X_FRAME_OPTIONS, "DENY"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
];
const STYLE: &str = concat!(include_str!("style.css"), include_str!("consent.css"));
const YEAR: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// Serves `routes` as pages: their handlers find a [`Page`] among the request's extensions.
pub(super) fn router(host: &Arc<Host>, routes: Router) -> Router {
    let routes = routes.layer(from_fn_with_state(host.clone(), frame));
    gate::guard(routes.route("/console/style.css", stylesheet()), host, Origins::Own)
}

fn stylesheet() -> MethodRouter {
    get(([(header::CONTENT_TYPE, "text/css"), (header::CACHE_CONTROL, "max-age=600")], STYLE))
}

async fn frame(State(host): State<Arc<Host>>, mut request: Request, next: Next) -> Response {
    let (page, cookies) = Page::new(host, &request);
    request.extensions_mut().insert(page.clone());
    let attempt = Attempt::of(&page, &request);
    let mut response = next.run(request).await;
    if let Some(trouble) = Trouble::of(&mut response) {
        response = trouble.render(page, attempt);
    }
    response.headers_mut().entry(header::CACHE_CONTROL).or_insert(header::HeaderValue::from_static("no-store"));
    (PROTECTION, AppendHeaders(cookies), response).into_response()
}

/// One browser's request for a page.
#[derive(Clone)]
pub(super) struct Page {
    host: Arc<Host>,
    /// The words of the browser's language.
    pub t: &'static Text,
    /// The API's title.
    pub service: &'static str,
    /// A link to the same page in the other language, where it can be asked for again.
    pub translation: Option<String>,
    /// A secret of this browser. A form that is bound to it cannot be sent from another site.
    pub browser: String,
    /// Whether the person has picked the language themselves.
    is_language_theirs: bool,
    cookies: Vec<Cookie<'static>>,
}

/// A `Set-Cookie` header.
pub(super) type SetCookie = (HeaderName, String);

impl Page {
    fn new(host: Arc<Host>, request: &Request) -> (Page, Vec<SetCookie>) {
        let query = form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
        let (chosen, others): (Vec<_>, Vec<_>) = query.partition(|(name, _)| name == "lang");
        let mut page = Page {
            t: &ENGLISH,
            service: host.service.api.hosting.title,
            translation: None,
            browser: secrets::random(),
            is_language_theirs: false,
            cookies: cookies(request.headers()),
            host,
        };
        let mut new_cookies = Vec::new();
        match page.cookie("browser") {
            Some(known) => page.browser = known.into(),
            None => new_cookies.push(page.set_cookie("browser", &page.browser, YEAR)),
        }
        let chosen = chosen.first().and_then(|(_, tag)| language(tag));
        new_cookies.extend(chosen.map(|text| page.set_cookie("language", text.language, YEAR)));
        let remembered = page.cookie("language").and_then(language);
        page.is_language_theirs = chosen.or(remembered).is_some();
        page.t = chosen.or(remembered).or_else(|| preferred(request.headers())).unwrap_or(&ENGLISH);
        if let Some((_, tags)) = others.iter().find(|(name, _)| name == "ui_locales") {
            page.prefer(tags);
        }
        if request.method() == Method::GET {
            let mut query = form_urlencoded::Serializer::new(String::new());
            let query = query.extend_pairs(others).append_pair("lang", page.t.other_language);
            page.translation = Some(format!("?{}", query.finish()));
        }
        (page, new_cookies)
    }

    /// Takes the first known language of a client's `ui_locales`, unless the person has picked one.
    pub fn prefer(&mut self, tags: &str) {
        self.t = tags.split(' ').find_map(language).filter(|_| !self.is_language_theirs).unwrap_or(self.t);
    }

    /// A route as a link.
    pub fn path(&self, route: &str) -> String {
        self.host.site.path(route)
    }

    pub fn has_console(&self) -> bool {
        self.host.service.approval_page.is_some()
    }

    /// Sends the browser to a route.
    pub fn redirect(&self, route: &str) -> Response {
        Redirect::to(&self.path(route)).into_response()
    }

    /// `text` with `name` in the place of its `{}`.
    pub fn fill(&self, text: &str, name: impl std::fmt::Display) -> String {
        text.replacen("{}", &name.to_string(), 1)
    }

    /// `text` with a name in the place of each `{}`.
    pub fn fill_each(&self, text: &str, names: &[&dyn fmt::Display]) -> String {
        let names = names.iter().map(ToString::to_string).chain(std::iter::repeat(String::new()));
        text.split("{}").zip(names).map(|(words, name)| format!("{words}{name}")).collect()
    }

    /// Words from the config, in the page's language.
    pub fn say(&self, wording: &Wording) -> &'static str {
        if std::ptr::eq(self.t, &SPANISH) { wording.es } else { wording.en }
    }

    pub fn cookie(&self, name: &str) -> Option<&str> {
        let name = self.cookie_name(name);
        self.cookies.iter().find(|cookie| cookie.name() == name && !cookie.value().is_empty()).map(Cookie::value)
    }

    /// A lifetime of zero deletes the cookie. `Lax` lets it come back from the provider's sign-in.
    pub fn set_cookie(&self, name: &str, value: &str, lifetime: Duration) -> SetCookie {
        let cookie = Cookie::build((self.cookie_name(name), value))
            .max_age(lifetime.try_into().expect("a lifetime is a year at most"))
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(self.host.site.is_https());
        (header::SET_COOKIE, cookie.to_string())
    }

    /// With `__Host-`, a neighbouring subdomain cannot plant the cookie. It then goes to every path and
    /// port of the host, so only its name keeps the servers there apart.
    fn cookie_name(&self, name: &str) -> String {
        let site = &self.host.site;
        let prefix = if site.is_https() { "__Host-" } else { "" };
        format!("{prefix}wholeapi-{name}-{}", &secrets::hash(&site.resource())[..8])
    }
}

fn cookies(headers: &HeaderMap) -> Vec<Cookie<'static>> {
    // Another application's cookie need not be UTF-8.
    let lines = headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    lines.flat_map(Cookie::split_parse).flatten().map(Cookie::into_owned).collect()
}

fn language(tag: &str) -> Option<&'static Text> {
    let primary = tag.trim().split('-').next()?;
    [&ENGLISH, &SPANISH].into_iter().find(|text| text.language.eq_ignore_ascii_case(primary))
}

/// The known language with the greatest weight in `Accept-Language`.
fn preferred(headers: &HeaderMap) -> Option<&'static Text> {
    let entries = headers.get(header::ACCEPT_LANGUAGE)?.to_str().ok()?.split(',');
    let weighed = entries.filter_map(|entry| {
        let (tag, weight) = entry.split_once(';').unwrap_or((entry, "q=1"));
        let weight: f32 = weight.trim().strip_prefix("q=")?.parse().ok().filter(|weight| *weight > 0.0)?;
        Some((language(tag)?, weight))
    });
    weighed.min_by(|a, b| b.1.total_cmp(&a.1)).map(|(text, _)| text)
}

/// A template as a response.
pub(super) fn html(status: StatusCode, template: impl Template) -> Response {
    (status, Html(template.render().expect("the templates only format text"))).into_response()
}

/// Escapes every value of a template, and spells out the characters that hide or turn text around.
#[derive(Clone, Copy)]
pub(super) struct Visible;

impl Escaper for Visible {
    fn write_escaped_str<W: fmt::Write>(&self, page: W, text: &str) -> fmt::Result {
        askama::filters::Html.write_escaped_str(page, &printable(text))
    }
}
