//! The assistants that have access, and the way to end it. No permission is needed for one's own.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::{Extension, Form};
use serde::Deserialize;

use super::session::{Viewer, Visit};
use super::{Console, PAGE_SIZE, Paging, link, words};
use crate::serve::http::last_used::Usage;
use crate::serve::http::oauth::grants::Connection;
use crate::serve::http::pages::{Page, Shown, Trouble, html};
use crate::serve::http::secrets;
use crate::store::{plain, timestamp};

/// A connection in a person's words.
pub(super) struct Row {
    pub connection: Connection,
    pub name: String,
    areas: Vec<String>,
    since: String,
    last_used: Option<String>,
}

#[derive(Template)]
#[template(path = "grants.html", config = "src/serve/http/askama.toml")]
struct GrantsPage<'a> {
    page: &'a Page,
    visit: &'a Visit,
    rows: Vec<Row>,
    revoked: Option<&'a str>,
    more: Option<String>,
}

/// The assistant that was just revoked. `proof` keeps another's link from claiming that.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Done {
    revoked: String,
    proof: String,
}

fn proof(visit: &Visit, name: &str) -> String {
    secrets::hash(&format!("revoked {} {name}", visit.form_token))
}

/// `GET /console/grants`
pub(super) async fn list(
    State(console): State<Arc<Console>>,
    Extension(visit): Extension<Visit>,
    Query(paging): Query<Paging>,
    Query(done): Query<Done>,
) -> Shown {
    console.issuer.as_ref().ok_or(Trouble::NotFound)?;
    let (rows, more) = console.connections(&visit, &paging).await?;
    let revoked = secrets::same(&done.proof, &proof(&visit, &done.revoked)).then_some(done.revoked.as_str());
    Ok(html(StatusCode::OK, GrantsPage { page: &visit.page, visit: &visit, rows, revoked, more }))
}

#[derive(Template)]
#[template(path = "revoke.html", config = "src/serve/http/askama.toml")]
struct RevokePage<'a> {
    page: &'a Page,
    visit: &'a Visit,
    row: Row,
}

/// `GET /console/grants/{id}/revoke`. The list itself revokes nothing, so no click can hit a row that has moved.
pub(super) async fn confirm(
    State(console): State<Arc<Console>>,
    Extension(visit): Extension<Visit>,
    Path(id): Path<String>,
) -> Shown {
    let connection = console.connection(&visit, &id).await?.ok_or(Trouble::NotFound)?;
    let row = console.row(&visit.page, connection).await?.ok_or(Trouble::NotFound)?;
    Ok(html(StatusCode::OK, RevokePage { page: &visit.page, visit: &visit, row }))
}

#[derive(Deserialize)]
pub(super) struct Revocation {
    token: String,
    /// For a second click, which finds the grant gone.
    name: Option<String>,
}

/// `POST /console/grants/{id}/revoke`
pub(super) async fn revoke(
    State(console): State<Arc<Console>>,
    Extension(visit): Extension<Visit>,
    Path(id): Path<String>,
    Form(form): Form<Revocation>,
) -> Shown {
    visit.check(&form.token)?;
    let grants = &console.issuer.as_ref().ok_or(Trouble::NotFound)?.grants;
    let name = match console.connection(&visit, &id).await? {
        Some(connection) => {
            grants.revoke(&connection.id).await?;
            words::assistant(&visit.page, &connection.terms)
        }
        None => form.name.ok_or(Trouble::NotFound)?,
    };
    let done = link(&[("revoked", &name), ("proof", &proof(&visit, &name))]);
    Ok(visit.page.redirect(&format!("/console/grants{done}")))
}

impl Console {
    /// A page of the viewer's connections, newest first, and the link to the next.
    pub(super) async fn connections(
        &self,
        visit: &Visit,
        paging: &Paging,
    ) -> Result<(Vec<Row>, Option<String>), Trouble> {
        let (connections, more) = match (&self.issuer, &visit.viewer) {
            (None, _) => (Vec::new(), None),
            (Some(issuer), Viewer::Operator { .. }) => {
                paging.cut(issuer.grants.all(paging.from, PAGE_SIZE as u32 + 1).await?.into_iter(), &[])
            }
            (Some(issuer), Viewer::Person { id, .. }) => (issuer.grants.of_person(id).await?, None),
        };
        let mut rows = Vec::new();
        for connection in connections {
            if self.is_theirs(&visit.viewer, &connection) {
                rows.extend(self.row(&visit.page, connection).await?);
            }
        }
        Ok((rows, more))
    }

    /// The grant with this id, if there is one. Someone else's is not found.
    pub(super) async fn connection(&self, visit: &Visit, id: &str) -> Result<Option<Connection>, Trouble> {
        match self.issuer.as_ref().ok_or(Trouble::NotFound)?.grants.find(&plain(id)).await? {
            Some(connection) if !self.is_theirs(&visit.viewer, &connection) => Err(Trouble::NotFound),
            found => Ok(found),
        }
    }

    /// There is none for a code that was never redeemed.
    async fn row(&self, page: &Page, connection: Connection) -> Result<Option<Row>, Trouble> {
        let last_used = match self.host.last_used.of(&connection.id).await? {
            Usage::Unredeemed => return Ok(None),
            Usage::Never => None,
            Usage::At(time) => Some(timestamp(time)),
        };
        let names = connection.terms.areas.iter().map(|area| words::area(page, self.host.service.api, area));
        let mut areas: Vec<_> = names.map(str::to_owned).collect();
        areas.sort();
        areas.dedup();
        let (name, since) = (words::assistant(page, &connection.terms), timestamp(connection.created_at));
        Ok(Some(Row { connection, name, areas, since, last_used }))
    }

    /// A person's own include those of workspaces that they have left, and may come back to. The key
    /// tells them from someone with the same id at another API in the same store.
    fn is_theirs(&self, viewer: &Viewer, connection: &Connection) -> bool {
        match viewer {
            Viewer::Operator { .. } => true,
            Viewer::Person { id, .. } => {
                connection.caller == self.host.callers.person_key(id, connection.terms.workspace.as_deref())
            }
        }
    }
}
