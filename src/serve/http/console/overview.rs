//! Calls and failures over time, and the operations that fail most.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use askama::Template;
use axum::Extension;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use serde::Deserialize;

use super::activity::WENT_WRONG;
use super::session::Visit;
use super::{Console, link};
use crate::guard::activity::totals::{self, Totals};
use crate::serve::http::pages::{Page, Shown, html};
use crate::store::{now, timestamp};
use crate::table::Permission;

/// The hours of each period, and how many bars it has. The first is the default.
const PERIODS: [(i64, i64); 4] = [(24, 24), (1, 30), (168, 28), (720, 30)];
const MOST_LISTED: usize = 10;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Period {
    hours: String,
}

struct Bar {
    start: String,
    totals: Totals,
}

struct Failing {
    title: String,
    link: String,
    totals: Totals,
}

#[derive(Template)]
#[template(path = "overview.html", config = "src/serve/http/askama.toml")]
struct OverviewPage<'a> {
    page: &'a Page,
    visit: &'a Visit,
    hours: String,
    all: Totals,
    bars: Vec<Bar>,
    tallest: i64,
    failing: Vec<Failing>,
}

impl OverviewPage<'_> {
    /// The height of a bar, out of 100. A single call can still be seen.
    fn height(&self, count: &i64) -> i64 {
        (count * 100 / self.tallest.max(1)).max(2 * count.signum())
    }

    fn share(&self) -> i64 {
        (self.all.failures * 100 + self.all.calls / 2) / self.all.calls.max(1)
    }
}

/// `GET /console/overview`
pub(super) async fn show(
    State(console): State<Arc<Console>>,
    Extension(visit): Extension<Visit>,
    Query(period): Query<Period>,
) -> Shown {
    let (store, page) = (&console.host.service.store, &visit.page);
    let reach = console.reach(&visit, Permission::Activity).await?;
    let (hours, count) =
        PERIODS.into_iter().find(|(hours, _)| period.hours.parse() == Ok(*hours)).unwrap_or(PERIODS[0]);
    let width = hours * 3_600_000 / count;
    let first = (now() / width + 1 - count) * width;
    let (mut all, mut bars, mut operations) = (Totals::default(), Vec::new(), BTreeMap::<_, Totals>::new());
    // A query for each bar keeps each of them short, however long the record is.
    for bar in 0..count {
        let (start, mut sum) = (first + bar * width, Totals::default());
        for &caller in &reach.0 {
            for (operation, totals) in totals::by_operation(store, caller, start..start + width).await? {
                *operations.entry(operation).or_default() += totals;
                sum += totals;
            }
        }
        all += sum;
        bars.push(Bar { start: timestamp(start), totals: sum });
    }

    let hours = hours.to_string();
    let mut operations: Vec<_> = operations.into_iter().filter(|(_, totals)| totals.failures > 0).collect();
    operations.sort_by_key(|(_, totals)| Reverse(totals.failures));
    let failing = operations.iter().take(MOST_LISTED).map(|(id, totals)| Failing {
        title: if id.is_empty() { page.t.other_requests } else { console.title(id) }.into(),
        link: link(&[("operation", id), ("outcome", WENT_WRONG), ("hours", &hours)]),
        totals: *totals,
    });
    let (failing, tallest) = (failing.collect(), bars.iter().map(|bar| bar.totals.calls).max().unwrap_or(0));
    Ok(html(StatusCode::OK, OverviewPage { page, visit: &visit, hours, all, bars, tallest, failing }))
}
