//! The console: activity, held calls, grants and the catalogue, for the operator and for each person.

mod activity;
mod approvals;
mod card;
mod catalogue;
mod contract;
mod grants;
mod overview;
mod permissions;
pub(super) mod session;
mod words;

use std::sync::Arc;

use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};
use axum::{Extension, Router};
use serde::Deserialize;
use url::form_urlencoded;

use super::Host;
use super::auth::Auth;
use super::oauth::Issuer;
use super::pages::Text;
use crate::table::{Operation, Permission};
use session::{Viewer, Visit};

/// The most rows that one page lists.
const PAGE_SIZE: usize = 50;

pub(super) struct Console {
    host: Arc<Host>,
    auth: Arc<Auth>,
    /// Only with OAuth do people sign in. In the other modes their assistants hold the very key or
    /// token that they would sign in with.
    issuer: Option<Arc<Issuer>>,
    /// The operator's secret.
    operator: Option<String>,
}

impl Console {
    pub fn new(host: &Arc<Host>, auth: &Arc<Auth>, operator: Option<String>) -> Console {
        Console { host: host.clone(), auth: auth.clone(), issuer: auth.issuer().cloned(), operator }
    }

    pub fn pages(self) -> Router {
        let console = Arc::new(self);
        let home = async |Extension(visit): Extension<Visit>| visit.page.redirect(visit.sections[0].0);
        Router::new()
            .route("/console", get(home))
            .route("/console/", get(home))
            .route("/console/activity", get(activity::list))
            .route("/console/activity/{id}", get(activity::detail))
            .route("/console/overview", get(overview::show))
            .route("/console/approvals", get(approvals::list).post(approvals::decide_many))
            .route("/console/approvals/{id}", get(approvals::detail).post(approvals::decide))
            .route("/console/grants", get(grants::list))
            .route("/console/grants/{id}/revoke", get(grants::confirm).post(grants::revoke))
            .route("/console/catalogue", get(catalogue::list))
            .route("/console/catalogue/{id}", get(contract::show))
            .route("/console/sign-out", post(session::sign_out))
            .route_layer(from_fn_with_state(console.clone(), session::require))
            .route("/console/sign-in", get(session::ask).post(session::sign_in))
            .with_state(console)
    }

    /// The operation with this id, unless it is no longer compiled in.
    fn operation(&self, id: &str) -> Option<&'static Operation> {
        let api = self.host.service.api;
        let at = api.names.binary_search_by_key(&id, |(name, _)| name).ok()?;
        Some(&api.operations[api.names[at].1])
    }

    /// What an operation does, in the document's words.
    fn title<'a>(&self, id: &'a str) -> &'a str {
        self.operation(id).map(|operation| operation.summary).filter(|summary| !summary.is_empty()).unwrap_or(id)
    }

    /// Never empty, since everyone may read the catalogue.
    fn sections(&self, t: &Text, viewer: &Viewer) -> Vec<(&'static str, &'static str)> {
        let may = |permission| !viewer.callers(permission).is_empty();
        let sections = [
            may(Permission::Activity).then_some(("/console/activity", t.activity)),
            may(Permission::Activity).then_some(("/console/overview", t.overview)),
            may(Permission::Approvals).then_some(("/console/approvals", t.approvals)),
            self.issuer.is_some().then_some(("/console/grants", t.grants)),
            Some(("/console/catalogue", t.catalogue)),
        ];
        sections.into_iter().flatten().collect()
    }
}

/// Where in a list a page starts.
#[derive(Deserialize)]
pub(super) struct Paging {
    #[serde(default)]
    from: u32,
}

impl Paging {
    /// A page of the `rows` that start here, and a link to the next that keeps the `filters`.
    fn cut<T>(&self, mut rows: impl Iterator<Item = T>, filters: &[(&str, &str)]) -> (Vec<T>, Option<String>) {
        let page = rows.by_ref().take(PAGE_SIZE).collect();
        let next = (self.from as usize + PAGE_SIZE).to_string();
        (page, rows.next().map(|_| link(&[filters, &[("from", &next)]].concat())))
    }
}

/// A link to the same page with another query. Empty values are left out.
fn link(pairs: &[(&str, &str)]) -> String {
    let given = pairs.iter().filter(|(_, value)| !value.is_empty());
    format!("?{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish())
}

/// An RFC 3339 time in UTC, to the second.
fn clock(time: &str) -> String {
    time.get(..19).unwrap_or(time).replace('T', " ")
}
