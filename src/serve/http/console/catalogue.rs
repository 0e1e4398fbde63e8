//! The operations that one assistant has, found by the search that it uses.

use std::sync::Arc;

use askama::Template;
use axum::Extension;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use serde::Deserialize;

use super::session::{Viewer, Visit};
use super::words::{self, Badge};
use super::{Console, Paging, link};
use crate::catalogue::{Catalogue, Grant};
use crate::serve::http::Refusal;
use crate::serve::http::pages::{Page, Shown, Trouble, html};
use crate::table::Operation;
use crate::tools::search;

/// The value of `of` for all that the server's options allow, before a seat's key.
const CEILING: &str = "all";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Filters {
    /// A connection's id, or [`CEILING`].
    of: String,
    words: String,
    area: String,
}

struct Row<'a> {
    operation: &'static Operation,
    title: &'a str,
    area: &'a str,
    effect: Badge,
}

#[derive(Template)]
#[template(path = "catalogue.html", config = "src/serve/http/askama.toml")]
struct CataloguePage<'a> {
    page: &'a Page,
    visit: &'a Visit,
    filters: &'a Filters,
    /// Each choice's value and words.
    owners: Vec<(String, String)>,
    areas: Vec<(&'a str, &'a str)>,
    rows: Vec<Row<'a>>,
    /// What each row's link ends with.
    query: String,
    more: Option<String>,
}

/// `GET /console/catalogue`
pub(super) async fn list(
    State(console): State<Arc<Console>>,
    Extension(visit): Extension<Visit>,
    Query(mut filters): Query<Filters>,
    Query(paging): Query<Paging>,
) -> Shown {
    let (api, page) = (console.host.service.api, &visit.page);
    let owners = console.owners(&visit, &mut filters.of).await?;
    let (catalogue, offered) = console.offered(&visit, &filters.of).await?;
    let in_offer = || api.operations.iter().filter(|operation| offered[operation.position]);
    let named = |operation: &Operation| (words::area_key(api, operation.area), words::area(page, api, operation.area));
    let mut areas: Vec<_> = in_offer().map(named).collect();
    areas.sort_by_key(|&(key, label)| (label, key));
    areas.dedup();

    let in_area = |operation: &Operation| filters.area.is_empty() || filters.area == named(operation).0;
    let wanted: Vec<_> =
        api.operations.iter().map(|operation| offered[operation.position] && in_area(operation)).collect();
    let found = match filters.words.trim() {
        "" => (0..wanted.len()).filter(|&position| wanted[position]).collect(),
        query => search::ranked(&catalogue, query, &wanted),
    };
    let rows = found.into_iter().skip(paging.from as usize).map(|position| {
        let operation = &api.operations[position];
        let effect = words::effect(page, operation.effect);
        Row { operation, title: console.title(operation.id), area: named(operation).1, effect }
    });
    let (rows, more) = paging.cut(rows, &[("of", &filters.of), ("words", &filters.words), ("area", &filters.area)]);
    let query = link(&[("of", &filters.of)]);
    Ok(html(StatusCode::OK, CataloguePage { page, visit: &visit, filters: &filters, owners, areas, rows, query, more }))
}

impl Console {
    /// Whose catalogues the viewer may pick. If none is `chosen`, the first is.
    pub(super) async fn owners(&self, visit: &Visit, chosen: &mut String) -> Result<Vec<(String, String)>, Trouble> {
        let page = &visit.page;
        let (rows, _) = self.connections(visit, &Paging { from: 0 }).await?;
        let mut connections: Vec<_> = rows.into_iter().map(|row| row.connection).collect();
        if !chosen.is_empty() && !chosen.starts_with(CEILING) && connections.iter().all(|known| known.id != *chosen) {
            connections.extend(self.connection(visit, chosen).await?);
        }
        let name = |terms| words::assistant(page, terms);
        let assistants =
            connections.iter().map(|it| (it.id.clone(), format!("{} · {}", name(&it.terms), it.terms.caller_name)));
        let owners: Vec<_> = match &visit.viewer {
            Viewer::Operator { .. } => {
                [(CEILING.into(), page.t.could_be_given.into())].into_iter().chain(assistants).collect()
            }
            Viewer::Person { seats, .. } => {
                let roles = seats.iter().map(|seat| {
                    let workspace = seat.workspace.as_ref().map(|name| format!(" · {name}")).unwrap_or_default();
                    (format!("{CEILING}{}", seat.caller), format!("{}{workspace}", page.t.could_be_given))
                });
                assistants.chain(roles).collect()
            }
        };
        if chosen.is_empty() {
            chosen.clone_from(&owners.first().ok_or(Trouble::Forbidden)?.0);
        }
        Ok(owners)
    }

    /// The catalogue of one of the [`owners`](Self::owners), and whether it has each operation.
    pub(super) async fn offered(&self, visit: &Visit, owner: &str) -> Result<(Arc<Catalogue>, Vec<bool>), Trouble> {
        let (callers, api) = (&self.host.callers, self.host.service.api);
        let ceiling = callers.ceiling(None);
        let catalogue = match (owner.strip_prefix(CEILING), &visit.viewer) {
            (Some(_), Viewer::Operator { .. }) => {
                let mut offered = vec![false; api.operations.len()];
                callers.within_reach(&ceiling).iter().for_each(|operation| offered[operation.position] = true);
                return Ok((callers.anonymous().catalogue.clone(), offered));
            }
            (Some(key), Viewer::Person { seats, .. }) => {
                let seat = seats.iter().find(|seat| seat.caller == key).ok_or(Trouble::NotFound)?;
                let grant = Grant { scopes: seat.scopes.clone(), vertical: seat.vertical.clone(), ..ceiling };
                Arc::new(Catalogue::new(api, grant))
            }
            (None, _) => {
                let connection = self.connection(visit, owner).await?;
                let (issuer, connection) = self.issuer.as_ref().zip(connection).ok_or(Trouble::NotFound)?;
                match issuer.caller(connection).await {
                    Ok(caller) => caller.catalogue.clone(),
                    Err(outage @ Refusal::Unavailable(_)) => return Err(outage.into()),
                    // Its person has left the workspace, so it has nothing.
                    Err(_) => return Ok((callers.anonymous().catalogue.clone(), vec![false; api.operations.len()])),
                }
            }
        };
        let offered = catalogue.offered().to_vec();
        Ok((catalogue, offered))
    }
}
