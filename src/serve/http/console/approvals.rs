//! Held calls, to approve or deny, singly or together, and what came of them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use askama::Template;
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Form};
use serde::Deserialize;
use url::form_urlencoded;

use super::card::Card;
use super::permissions::Reach;
use super::session::{Viewer, Visit};
use super::{Console, PAGE_SIZE, Paging, link, words};
use crate::call::{approved, lookup};
use crate::guard::approval::{self, Decision, Hold, Progress, Selection};
use crate::serve::http::pages::{Page, Shown, Trouble, html};
use crate::table::Permission;

/// A list shows a larger call only as a link.
const LARGEST_LISTED: i64 = 256 * 1024;
/// How long a decision waits for the API, before its page says that the call is on its way.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct View {
    decided: bool,
    /// The holds that were just decided, with commas. Their page has no other, so a double click decides no other.
    ids: String,
    /// Those of them for which the decision came too late.
    late: String,
    none_ticked: bool,
}

/// The holds of one script, or those of none.
struct Group<'a> {
    title: Option<String>,
    cards: Vec<Card<'a>>,
}

impl Group<'_> {
    fn has_ticks(&self) -> bool {
        self.cards.iter().filter(|card| card.can_approve()).count() > 1
    }
}

#[derive(Template)]
#[template(path = "approvals.html", config = "src/serve/http/askama.toml")]
struct HoldsPage<'a> {
    page: &'a Page,
    visit: &'a Visit,
    view: &'a View,
    /// Whether this is a list, and not the page of certain calls.
    is_list: bool,
    groups: Vec<Group<'a>>,
    /// How many of the calls that were just decided had expired.
    lapsed: usize,
    more: Option<String>,
}

/// `GET /console/approvals`
pub(super) async fn list(
    State(console): State<Arc<Console>>,
    Extension(visit): Extension<Visit>,
    Query(view): Query<View>,
    Query(paging): Query<Paging>,
) -> Shown {
    let reach = console.reach(&visit, Permission::Approvals).await?;
    if !view.ids.is_empty() {
        let holds = console.holds(&reach, view.ids.split(',')).await?;
        return Ok(console.show(&visit, &view, holds, None).await);
    }
    let mut holds = Vec::new();
    for &caller in &reach.0 {
        let (limit, largest) = (paging.from as usize + PAGE_SIZE + 1, if view.decided { 0 } else { LARGEST_LISTED });
        let is_open = Some(!view.decided);
        let selection =
            Selection { caller, is_open, limit: Some(limit), largest: Some(largest), ..Selection::default() };
        holds.extend(approval::list(&console.host.service.store, selection).await?);
    }
    holds.sort_by(|a, b| if view.decided { b.held_at.cmp(&a.held_at) } else { a.held_at.cmp(&b.held_at) });
    let decided = if view.decided { "true" } else { "" };
    let (holds, more) = paging.cut(holds.into_iter().skip(paging.from as usize), &[("decided", decided)]);
    Ok(console.show(&visit, &view, holds, Some(more)).await)
}

/// `GET /console/approvals/{id}`, which `pending_approval` links to. A script's call comes with its others.
pub(super) async fn detail(
    State(console): State<Arc<Console>>,
    Extension(visit): Extension<Visit>,
    Path(id): Path<String>,
    Query(view): Query<View>,
) -> Shown {
    let store = &console.host.service.store;
    let reach = console.reach(&visit, Permission::Approvals).await?;
    let hold =
        approval::find(store, &id).await?.filter(|hold| reach.includes(&hold.caller)).ok_or(Trouble::NotFound)?;
    let mut holds = Vec::new();
    if hold.script.is_some() && hold.state == approval::State::Pending {
        let (caller, script) = (Some(hold.caller.as_str()), hold.script.as_deref());
        let (limit, largest) = (Some(PAGE_SIZE - 1), Some(LARGEST_LISTED));
        holds =
            approval::list(store, Selection { caller, script, is_open: Some(true), limit, largest, id: None }).await?;
        holds.retain(|other| other.id != hold.id);
    }
    holds.push(hold);
    holds.sort_by(|a, b| a.held_at.cmp(&b.held_at));
    Ok(console.show(&visit, &view, holds, None).await)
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
    let reach = console.reach(&visit, Permission::Approvals).await?;
    let holds = console.holds(&reach, std::iter::once(id.as_str())).await?;
    if holds.is_empty() {
        return Err(Trouble::NotFound);
    }
    let late = console.decide(&visit, &holds, form.approve).await?;
    let query = if late.is_empty() { String::new() } else { link(&[("late", &late)]) };
    Ok(visit.page.redirect(&format!("/console/approvals/{id}{query}")))
}

/// `POST /console/approvals`, with an `id` for each ticked call.
pub(super) async fn decide_many(
    State(console): State<Arc<Console>>,
    Extension(visit): Extension<Visit>,
    body: Bytes,
) -> Shown {
    let form: Vec<(String, String)> = form_urlencoded::parse(&body).into_owned().collect();
    let all = |name: &str| Vec::from_iter(form.iter().filter(|field| field.0 == name).map(|field| field.1.as_str()));
    visit.check(&all("token").concat())?;
    let approve = all("approve").concat().parse().map_err(|_| Trouble::BadRequest("approve is missing".into()))?;
    let ids = all("id");
    if ids.is_empty() {
        return Ok(visit.page.redirect("/console/approvals?none_ticked=true"));
    }
    let reach = console.reach(&visit, Permission::Approvals).await?;
    let holds = console.holds(&reach, ids.iter().copied()).await?;
    let late = console.decide(&visit, &holds, approve).await?;
    Ok(visit.page.redirect(&format!("/console/approvals{}", link(&[("ids", &ids.join(",")), ("late", &late)]))))
}

impl Console {
    /// Those of the holds with these ids that are within `reach`.
    async fn holds(&self, reach: &Reach<'_>, ids: impl Iterator<Item = &str>) -> Result<Vec<Hold>, Trouble> {
        let mut holds = Vec::new();
        for id in ids.take(PAGE_SIZE) {
            let selection = Selection { id: Some(id), largest: Some(LARGEST_LISTED), ..Selection::default() };
            holds.extend(approval::list(&self.host.service.store, selection).await?);
        }
        holds.retain(|hold| reach.includes(&hold.caller));
        Ok(holds)
    }

    /// Records a decision, and sends what it approves. It gives the ids for which it came too late.
    async fn decide(self: &Arc<Self>, visit: &Visit, holds: &[Hold], approve: bool) -> Result<String, Trouble> {
        let store = &self.host.service.store;
        let mut callers: Vec<_> = holds.iter().filter(|_| approve).map(|hold| hold.caller.clone()).collect();
        callers.sort();
        callers.dedup();
        // Looking and denying are safe while the API is away. Approving is not.
        for caller in callers.iter().filter(|_| matches!(visit.viewer, Viewer::Person { .. })) {
            let confirmed = self.still_has(Some(caller), Permission::Approvals).await;
            if !confirmed.map_err(|outage| Trouble::Unconfirmed(outage.to_string()))? {
                return Err(Trouble::Forbidden);
            }
        }
        let decision = if approve { Decision::Approve } else { Decision::Deny };
        let mut late = Vec::new();
        for hold in holds {
            if !approval::decide(store, hold, decision, visit.name()).await? {
                // The second click of a double click is not late: it asks for what the first has done.
                let is_as_asked = approval::find(store, &hold.id).await?.is_some_and(|now| match now.state {
                    approval::State::Approved | approval::State::Sent => approve,
                    approval::State::Denied => !approve,
                    _ => false,
                });
                late.extend((!is_as_asked).then_some(hold.id.as_str()));
            }
        }
        tokio::time::timeout(PATIENCE, tokio::spawn(self.clone().send(callers))).await.ok();
        Ok(late.join(","))
    }

    /// Sends the approved calls of these callers, through each of their grants in turn.
    async fn send(self: Arc<Self>, callers: Vec<String>) {
        for key in callers {
            while let Some(caller) = self.auth.clone().sender(key.clone()).await
                && approved::send(&self.host.service, &caller).await.unwrap_or(false)
            {}
        }
    }

    async fn name_records(&self, holds: &mut [Hold]) {
        let mut callers = HashMap::new();
        let has_lookups = self.host.service.api.approvals.iter().any(|rule| !rule.lookups.is_empty());
        for hold in holds.iter() {
            let whose = (hold.caller.clone(), hold.connection.clone());
            if has_lookups && hold.state.is_open() && !callers.contains_key(&whose) {
                let caller = self.auth.caller(&hold.caller, hold.connection.as_deref()).await;
                callers.insert(whose, caller);
            }
        }
        let mut readable = Vec::new();
        for hold in holds {
            if let Some(Some(caller)) = callers.get(&(hold.caller.clone(), hold.connection.clone())) {
                readable.push((&**caller, hold));
            }
        }
        lookup::refresh_all(&self.host.service, readable).await;
    }

    /// `list` is present for a list, with its link to the next page.
    async fn show(&self, visit: &Visit, view: &View, mut holds: Vec<Hold>, list: Option<Option<String>>) -> Response {
        self.name_records(&mut holds).await;
        let page = &visit.page;
        let mut groups: Vec<Group> = Vec::new();
        for hold in &holds {
            let card = Card { is_late: view.late.split(',').any(|id| id == hold.id), ..Card::new(self, page, hold) };
            match groups.iter_mut().find(|group| view.decided || group.cards[0].hold.script == hold.script) {
                Some(group) => group.cards.push(card),
                None => groups
                    .push(Group { title: hold.script.as_ref().map(|id| words::script(page, id)), cards: vec![card] }),
            }
        }
        let lapsed = view.ids.split_terminator(',').count().saturating_sub(holds.len());
        let is_sending = list.is_none() && holds.iter().any(|hold| hold.delivery.outcome == Some(Progress::Sending));
        let shown = HoldsPage { page, visit, view, is_list: list.is_some(), groups, lapsed, more: list.flatten() };
        (is_sending.then_some([(header::REFRESH, "3")]), html(StatusCode::OK, shown)).into_response()
    }
}
