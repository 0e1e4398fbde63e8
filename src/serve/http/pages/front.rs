//! The start page, and the answer to an unknown address. An application that mounts the server has its own.

use std::collections::BTreeSet;
use std::sync::Arc;

use askama::Template;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use axum::{Extension, Router};

use super::{Page, Trouble, frame, html, stylesheet};
use crate::serve::http::gate::{self, Origins};
use crate::serve::http::{Host, observe};

#[derive(Template)]
#[template(path = "front.html", config = "src/serve/http/askama.toml")]
struct FrontPage {
    page: Page,
    address: String,
}

pub(in crate::serve::http) fn router(host: &Arc<Host>) -> Router {
    let show = async |Extension(page): Extension<Page>| {
        html(StatusCode::OK, FrontPage { address: page.host.site.resource(), page })
    };
    let mut paths = BTreeSet::from(["/".into(), host.site.path("/"), host.site.path("")]);
    paths.remove("");
    let routes = paths.iter().fold(Router::new(), |routes, path| routes.route(path, get(show)));
    let mut routes = routes.fallback(async || Trouble::NotFound).layer(from_fn_with_state(host.clone(), frame));
    if host.service.approval_page.is_none() {
        routes = routes.route(&host.site.path("/console/style.css"), stylesheet());
    }
    gate::guard(routes, host, Origins::Any).layer(from_fn_with_state(host.clone(), observe::observe))
}
