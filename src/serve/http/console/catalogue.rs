//! The operations that the viewer's assistants can be given.

use std::sync::Arc;

use askama::Template;
use axum::Extension;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;

use super::session::{Seat, Viewer, Visit};
use super::{Console, Paging};
use crate::catalogue::Grant;
use crate::serve::http::areas::areas_of;
use crate::serve::http::pages::{Page, html};
use crate::table::{Effect, Operation};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Filters {
    words: String,
    area: String,
}

impl Filters {
    fn pass(&self, operation: &Operation) -> bool {
        let text = format!("{} {} {}", operation.id, operation.route(), operation.summary).to_lowercase();
        (self.area.is_empty() || self.area == operation.area)
            && self.words.to_lowercase().split_whitespace().all(|word| text.contains(word))
    }
}

#[derive(Template)]
#[template(path = "catalogue.html", config = "src/serve/http/askama.toml")]
struct CataloguePage<'a> {
    page: &'a Page,
    visit: &'a Visit,
    filters: &'a Filters,
    areas: Vec<&'static str>,
    operations: Vec<&'static Operation>,
    more: Option<String>,
}

/// `GET /console/catalogue`
pub(super) async fn list(
    State(console): State<Arc<Console>>,
    Extension(visit): Extension<Visit>,
    Query(filters): Query<Filters>,
    Query(paging): Query<Paging>,
) -> Response {
    let (callers, api) = (&console.host.callers, console.host.service.api);
    let ceiling = callers.ceiling(None);
    let offered = match &visit.viewer {
        Viewer::Operator { .. } => callers.within_reach(&ceiling),
        Viewer::Person { seats, .. } => {
            let grant =
                |seat: &Seat| Grant { scopes: seat.scopes.clone(), vertical: seat.vertical.clone(), ..ceiling.clone() };
            let grants: Vec<_> = seats.iter().map(grant).collect();
            api.operations.iter().filter(|operation| grants.iter().any(|grant| grant.allows(operation))).collect()
        }
    };
    let areas = areas_of(&offered);
    let found = offered.into_iter().filter(|operation| filters.pass(operation));
    let (operations, more) =
        paging.cut(found.skip(paging.from as usize), &[("words", &filters.words), ("area", &filters.area)]);
    html(StatusCode::OK, CataloguePage { page: &visit.page, visit: &visit, filters: &filters, areas, operations, more })
}
