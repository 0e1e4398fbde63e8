//! The assistants that have access, and the way to end it. No permission is needed for one's own.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::{Extension, Form};

use super::session::{Confirmation, Viewer, Visit};
use super::{Console, PAGE_SIZE, Paging};
use crate::host::oauth::grants::Connection;
use crate::host::pages::{Page, Shown, Trouble, html};

#[derive(Template)]
#[template(path = "grants.html", config = "src/host/askama.toml")]
struct GrantsPage<'a> {
    page: &'a Page,
    visit: &'a Visit,
    connections: Vec<Connection>,
    more: Option<String>,
}

/// `GET /console/grants`
pub(super) async fn list(
    State(console): State<Arc<Console>>,
    Extension(visit): Extension<Visit>,
    Query(paging): Query<Paging>,
) -> Shown {
    let grants = &console.issuer.as_ref().ok_or(Trouble::NotFound)?.grants;
    let (connections, more) = match &visit.viewer {
        Viewer::Operator { .. } => paging.cut(grants.all(paging.from, PAGE_SIZE as u32 + 1).await?.into_iter(), &[]),
        Viewer::Person { seats, .. } => {
            let mut own = Vec::new();
            for seat in seats {
                own.extend(grants.of(&seat.caller).await?);
            }
            (own, None)
        }
    };
    Ok(html(StatusCode::OK, GrantsPage { page: &visit.page, visit: &visit, connections, more }))
}

/// `POST /console/grants/{id}/revoke`
pub(super) async fn revoke(
    State(console): State<Arc<Console>>,
    Extension(visit): Extension<Visit>,
    Path(id): Path<String>,
    Form(form): Form<Confirmation>,
) -> Shown {
    visit.check(&form.token)?;
    let grants = &console.issuer.as_ref().ok_or(Trouble::NotFound)?.grants;
    let is_own = |connection: &Connection| match &visit.viewer {
        Viewer::Operator { .. } => true,
        Viewer::Person { seats, .. } => seats.iter().any(|seat| seat.caller == connection.caller),
    };
    let connection = grants.find(&crate::store::plain(&id)).await?.filter(is_own).ok_or(Trouble::NotFound)?;
    grants.revoke(&connection.id).await?;
    Ok(visit.page.redirect("/console/grants"))
}
