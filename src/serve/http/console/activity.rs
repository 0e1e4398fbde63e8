//! The record of calls, with filters, and one call in detail.

use std::sync::Arc;

use askama::Template;
use axum::Extension;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use serde::Deserialize;

use super::session::Visit;
use super::{Console, PAGE_SIZE, link};
use crate::guard::activity::{self, Filter, Outcome, Record};
use crate::serve::http::pages::{Page, Shown, Trouble, html};
use crate::store::now;
use crate::table::Permission;

/// The filters as the form sends them, where empty means any.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Filters {
    caller: String,
    operation: String,
    outcome: String,
    effect: String,
    hours: String,
    before: String,
}

impl Filters {
    fn of(&self, caller: Option<&str>) -> Filter {
        let given = |value: &str| Some(value.trim().to_owned()).filter(|value| !value.is_empty());
        Filter {
            caller: caller.map(str::to_owned),
            credential: given(&self.caller),
            operation: given(&self.operation),
            outcome: Outcome::named(&self.outcome),
            writes: given(&self.effect).map(|effect| effect == "write"),
            since: self.hours.parse::<u16>().ok().map(|hours| now() - i64::from(hours) * 3_600_000),
            before: given(&self.before),
        }
    }

    fn link_before(&self, id: &str) -> String {
        let Filters { caller, operation, outcome, effect, hours, .. } = self;
        link(&[
            ("caller", caller),
            ("operation", operation),
            ("outcome", outcome),
            ("effect", effect),
            ("hours", hours),
            ("before", id),
        ])
    }
}

#[derive(Template)]
#[template(path = "activity.html", config = "src/serve/http/askama.toml")]
struct ListPage<'a> {
    page: &'a Page,
    visit: &'a Visit,
    filters: &'a Filters,
    records: &'a [Record],
    older: Option<String>,
}

/// `GET /console/activity`
pub(super) async fn list(
    State(console): State<Arc<Console>>,
    Extension(visit): Extension<Visit>,
    Query(filters): Query<Filters>,
) -> Shown {
    let mut records = Vec::new();
    for caller in visit.viewer.require(Permission::Activity)? {
        let filter = filters.of(caller);
        records.extend(activity::list(&console.host.service.store, &filter, PAGE_SIZE as u32 + 1, false).await?);
    }
    records.sort_by(|a, b| b.id.cmp(&a.id));
    let older = (records.len() > PAGE_SIZE).then(|| filters.link_before(&records[PAGE_SIZE - 1].id));
    records.truncate(PAGE_SIZE);
    Ok(html(StatusCode::OK, ListPage { page: &visit.page, visit: &visit, filters: &filters, records: &records, older }))
}

#[derive(Template)]
#[template(path = "call.html", config = "src/serve/http/askama.toml")]
struct CallPage<'a> {
    page: &'a Page,
    visit: &'a Visit,
    record: &'a Record,
    with_payloads: bool,
}

/// `GET /console/activity/{id}`
pub(super) async fn detail(
    State(console): State<Arc<Console>>,
    Extension(visit): Extension<Visit>,
    Path(id): Path<String>,
) -> Shown {
    for caller in visit.viewer.require(Permission::Activity)? {
        let with_payloads = visit.viewer.callers(Permission::Payloads).contains(&caller);
        if let Some(record) = activity::find(&console.host.service.store, &id, caller, with_payloads).await? {
            return Ok(html(
                StatusCode::OK,
                CallPage { page: &visit.page, visit: &visit, record: &record, with_payloads },
            ));
        }
    }
    Err(Trouble::NotFound)
}

/// An outcome's name and tone.
fn badge(page: &Page, outcome: &Outcome) -> (&'static str, &'static str) {
    match outcome {
        Outcome::Ok => (page.t.succeeded, "good"),
        Outcome::Error => (page.t.failed, "bad"),
        Outcome::Refused => (page.t.not_sent, "bad"),
        Outcome::Replayed => (page.t.replayed, ""),
        Outcome::Held => (page.t.held, "warn"),
        Outcome::Unknown => (page.t.unknown, "warn"),
    }
}
