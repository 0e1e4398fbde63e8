//! The record of calls, with filters, and one call in detail.

use std::sync::Arc;

use askama::Template;
use axum::Extension;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use serde::Deserialize;

use super::session::Visit;
use super::words::{self, Badge};
use super::{Console, PAGE_SIZE, link};
use crate::guard::activity::{self, Filter, Outcome, Record, Text, reason};
use crate::serve::http::pages::{Page, Shown, Trouble, html};
use crate::store::now;
use crate::table::{Api, Operation, Permission};

/// The value of `outcome` that stands for every kind of failure.
pub(super) const WENT_WRONG: &str = "failure";
/// The most operations that a filter's words stand for.
const MOST_OPERATIONS: usize = 1000;

/// The filters as the form sends them, where empty means any.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Filters {
    caller: String,
    operation: String,
    outcome: String,
    effect: String,
    hours: String,
    connection: String,
    script: String,
    before: String,
}

impl Filters {
    fn of(&self, console: &Console, caller: Option<&str>) -> Filter {
        let given = |value: &str| Some(value.trim().to_owned()).filter(|value| !value.is_empty());
        Filter {
            caller: caller.map(str::to_owned),
            credential: given(&self.caller).map(Text::Holding),
            operation: given(&self.operation).map(|words| match console.operation(&words) {
                Some(operation) => Text::OneOf(vec![operation.id.into()]),
                None => operations_with(console.host.service.api, words),
            }),
            connection: given(&self.connection),
            script: given(&self.script),
            outcome: Outcome::named(&self.outcome),
            went_wrong: self.outcome == WENT_WRONG,
            writes: given(&self.effect).map(|effect| effect == "write"),
            since: self.hours.parse::<u16>().ok().map(|hours| now() - i64::from(hours) * 3_600_000),
            before: given(&self.before),
        }
    }

    fn link_before(&self, id: &str) -> String {
        let Filters { caller, operation, outcome, effect, hours, connection, script, .. } = self;
        link(&[
            ("caller", caller),
            ("operation", operation),
            ("outcome", outcome),
            ("effect", effect),
            ("hours", hours),
            ("connection", connection),
            ("script", script),
            ("before", id),
        ])
    }
}

/// The operations whose id or summary has each of the words. Failing that, they may be part of an unknown one.
fn operations_with(api: &Api, words: String) -> Text {
    let wanted = words.to_lowercase();
    let has_all = |operation: &&Operation| {
        let text = format!("{} {}", operation.id, operation.summary).to_lowercase();
        wanted.split_whitespace().all(|word| text.contains(word))
    };
    let ids: Vec<String> = api.operations.iter().filter(has_all).map(|operation| operation.id.into()).collect();
    if (1..=MOST_OPERATIONS).contains(&ids.len()) { Text::OneOf(ids) } else { Text::Holding(words) }
}

/// A call on record, in a person's words.
struct Row<'a> {
    record: &'a Record,
    title: String,
    badge: Badge,
    refusal: Option<String>,
    /// The words for its script, and a link to that script's calls.
    script: Option<(String, String)>,
}

impl<'a> Row<'a> {
    fn new(console: &Console, page: &Page, record: &'a Record) -> Row<'a> {
        let title = match record.operation.as_str() {
            _ if record.facts.error.as_deref() == Some(reason::COUNTED) => page.fill(page.t.counted, record.count),
            "" => page.t.unread_request.into(),
            id => console.title(id).into(),
        };
        let script =
            record.facts.script.as_ref().map(|id| {
                (words::script(page, id), page.path(&format!("/console/activity{}", link(&[("script", id)]))))
            });
        Row { record, title, badge: words::standing(page, record), refusal: words::refusal(page, record), script }
    }
}

#[derive(Template)]
#[template(path = "activity.html", config = "src/serve/http/askama.toml")]
struct ListPage<'a> {
    page: &'a Page,
    visit: &'a Visit,
    filters: &'a Filters,
    /// Each choice's value and words.
    outcomes: Vec<(&'static str, &'static str)>,
    rows: Vec<Row<'a>>,
    older: Option<String>,
}

/// `GET /console/activity`
pub(super) async fn list(
    State(console): State<Arc<Console>>,
    Extension(visit): Extension<Visit>,
    Query(filters): Query<Filters>,
) -> Shown {
    let mut records = Vec::new();
    for caller in console.reach(&visit, Permission::Activity).await?.0 {
        let filter = filters.of(&console, caller);
        records.extend(activity::list(&console.host.service.store, &filter, PAGE_SIZE as u32 + 1, false).await?);
    }
    records.sort_by(|a, b| b.id.cmp(&a.id));
    let older = (records.len() > PAGE_SIZE).then(|| filters.link_before(&records[PAGE_SIZE - 1].id));
    let page = &visit.page;
    let rows = records.iter().take(PAGE_SIZE).map(|record| Row::new(&console, page, record)).collect();
    let outcomes = Outcome::ALL.map(|outcome| (outcome.name(), words::outcome(page, outcome).0));
    let outcomes = [(WENT_WRONG, page.t.went_wrong)].into_iter().chain(outcomes).collect();
    Ok(html(StatusCode::OK, ListPage { page, visit: &visit, filters: &filters, outcomes, rows, older }))
}

#[derive(Template)]
#[template(path = "call.html", config = "src/serve/http/askama.toml")]
struct CallPage<'a> {
    page: &'a Page,
    visit: &'a Visit,
    row: Row<'a>,
    story: String,
    /// Absent where there is no such operation.
    effect: Option<Badge>,
    with_payloads: bool,
}

/// `GET /console/activity/{id}`
pub(super) async fn detail(
    State(console): State<Arc<Console>>,
    Extension(visit): Extension<Visit>,
    Path(id): Path<String>,
) -> Shown {
    let (store, page) = (&console.host.service.store, &visit.page);
    let payloads = console.reach(&visit, Permission::Payloads).await.map(|reach| reach.0).unwrap_or_default();
    for caller in console.reach(&visit, Permission::Activity).await?.0 {
        let with_payloads = payloads.contains(&caller);
        if let Some(record) = activity::find(store, &id, caller, with_payloads).await? {
            let effect = console.operation(&record.operation).map(|operation| words::effect(page, operation.effect));
            let (row, story) = (Row::new(&console, page, &record), story(page, &record));
            return Ok(html(StatusCode::OK, CallPage { page, visit: &visit, row, story, effect, with_payloads }));
        }
    }
    Err(Trouble::NotFound)
}

/// What happened, and whether anything was done.
fn story(page: &Page, record: &Record) -> String {
    let (t, status) = (page.t, record.facts.status);
    let fill = |sentence| page.fill(sentence, page.service);
    match (record.outcome, status) {
        (Outcome::Ok, _) => fill(t.was_done),
        (Outcome::Replayed, _) => t.was_replayed.into(),
        (Outcome::Held, _) => t.was_held.into(),
        (Outcome::Refused, _) => t.was_refused.into(),
        (Outcome::Unknown, _) => format!("{} {}", words::failure(page, status), fill(t.may_be_done)),
        (Outcome::Error, None) => fill(t.was_unreachable),
        (Outcome::Error, _) if record.facts.is_in_doubt => {
            format!("{} {}", words::failure(page, status), fill(t.may_be_done))
        }
        (Outcome::Error, _) => words::failure(page, status),
    }
}
