//! The assistants that have access, and the way to end it. No permission is needed for one's own.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::{Extension, Form};

use super::session::{Confirmation, Viewer, Visit};
use super::{Console, PAGE_SIZE, Paging};
use crate::serve::http::oauth::grants::Connection;
use crate::serve::http::pages::{Page, Shown, Trouble, html};

#[derive(Template)]
#[template(path = "grants.html", config = "src/serve/http/askama.toml")]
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
        Viewer::Person { id, .. } => {
            let mut own = grants.of_person(id).await?;
            own.retain(|connection| console.may_revoke(&visit.viewer, connection));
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
    let found = grants.find(&crate::store::plain(&id)).await?;
    let connection = found.filter(|found| console.may_revoke(&visit.viewer, found)).ok_or(Trouble::NotFound)?;
    grants.revoke(&connection.id).await?;
    Ok(visit.page.redirect("/console/grants"))
}

impl Console {
    /// A person's own include those of workspaces that they have left, and may come back to. The key
    /// tells them from someone with the same id at another API in the same store.
    fn may_revoke(&self, viewer: &Viewer, connection: &Connection) -> bool {
        match viewer {
            Viewer::Operator { .. } => true,
            Viewer::Person { id, .. } => {
                connection.caller == self.host.callers.person_key(id, connection.terms.workspace.as_deref())
            }
        }
    }
}
