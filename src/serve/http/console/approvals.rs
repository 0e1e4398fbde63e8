//! Held calls, shown as they will be sent, to approve or deny.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::{Extension, Form};
use serde::Deserialize;

use super::session::Visit;
use super::{Console, Paging};
use crate::guard::approval::{self, Decision, Hold, Preview};
use crate::serve::http::pages::{Page, Shown, Trouble, html};
use crate::table::Permission;
use crate::text::terminal;

#[derive(Template)]
#[template(path = "approvals.html", config = "src/serve/http/askama.toml")]
struct HoldsPage<'a> {
    page: &'a Page,
    visit: &'a Visit,
    console: &'a Console,
    holds: &'a [Hold],
    /// Whether this is the list, and not one call's own page.
    is_list: bool,
    more: Option<String>,
}

impl HoldsPage<'_> {
    fn summary(&self, hold: &Hold) -> &str {
        let mut operations = self.console.host.service.api.operations.iter();
        operations.find(|operation| operation.id == hold.operation).map_or("", |operation| operation.summary)
    }

    /// A state's name, tone and meaning.
    fn state(&self, hold: &Hold) -> (&str, &str, &str) {
        let t = self.page.t;
        match hold.state {
            approval::State::Pending => (t.pending, "warn", ""),
            approval::State::Approved => (t.approved, "good", t.approved_help),
            approval::State::Denied => (t.denied, "bad", t.denied_help),
            approval::State::Sent => (t.dispatched, "good", t.dispatched_help),
        }
    }
}

/// `GET /console/approvals`
pub(super) async fn list(
    State(console): State<Arc<Console>>,
    Extension(visit): Extension<Visit>,
    Query(paging): Query<Paging>,
) -> Shown {
    let mut holds = Vec::new();
    for caller in visit.viewer.require(Permission::Approvals)? {
        holds.extend(approval::list(&console.host.service.store, caller, false).await?);
    }
    holds.sort_by(|a, b| a.held_at.cmp(&b.held_at));
    let (holds, more) = paging.cut(holds.into_iter().skip(paging.from as usize), &[]);
    Ok(html(
        StatusCode::OK,
        HoldsPage { page: &visit.page, visit: &visit, console: &console, holds: &holds, is_list: true, more },
    ))
}

/// `GET /console/approvals/{id}`, which `pending_approval` links to.
pub(super) async fn detail(
    State(console): State<Arc<Console>>,
    Extension(visit): Extension<Visit>,
    Path(id): Path<String>,
) -> Shown {
    let holds = &[find(&console, &visit, &id).await?];
    Ok(html(
        StatusCode::OK,
        HoldsPage { page: &visit.page, visit: &visit, console: &console, holds, is_list: false, more: None },
    ))
}

#[derive(Deserialize)]
pub(super) struct Verdict {
    token: String,
    approve: bool,
}

/// `POST /console/approvals/{id}`. The page that follows says what came of it.
pub(super) async fn decide(
    State(console): State<Arc<Console>>,
    Extension(visit): Extension<Visit>,
    Path(id): Path<String>,
    Form(form): Form<Verdict>,
) -> Shown {
    visit.check(&form.token)?;
    let hold = find(&console, &visit, &id).await?;
    let decision = if form.approve { Decision::Approve } else { Decision::Deny };
    let decided =
        approval::decide(&console.host.service.store, &hold.id, Some(&hold.caller), decision, visit.name()).await?;
    if decided
        && form.approve
        && let Some(caller) = console.auth.clone().sender(hold.caller).await
    {
        crate::call::approved::send(&console.host.service, &caller).await?;
    }
    Ok(visit.page.redirect(&format!("/console/approvals/{}", hold.id)))
}

/// A request as text, with JSON indented and no character hidden from whoever approves it.
fn spelled_out(request: &Preview) -> String {
    let Preview { method, url, headers, body } = request;
    let is_json = |(name, value): &(String, String)| name == "Content-Type" && value.contains("json");
    let json = body.as_deref().filter(|_| headers.iter().any(is_json));
    let json = json.and_then(|body| crate::json::parse(body).ok());
    let body = json.map(|json| format!("{json:#}")).or(body.clone());
    let mut lines = vec![format!("{method} {url}")];
    lines.extend(headers.iter().map(|(name, value)| format!("{name}: {value}")));
    lines.extend(body.iter().flat_map(|body| [""].into_iter().chain(body.lines())).map(str::to_owned));
    lines.iter().map(|line| terminal::line(line)).collect::<Vec<_>>().join("\n")
}

async fn find(console: &Console, visit: &Visit, id: &str) -> Result<Hold, Trouble> {
    let callers = visit.viewer.require(Permission::Approvals)?;
    let hold = approval::find(&console.host.service.store, id, None).await?;
    hold.filter(|hold| callers.iter().any(|caller| caller.is_none_or(|caller| caller == hold.caller)))
        .ok_or(Trouble::NotFound)
}
