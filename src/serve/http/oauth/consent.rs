//! `/authorize`: the page on which a person says what an assistant may do.
//!
//! Whatever goes wrong later leads back here with their boxes kept, so that they can try again or cancel.

use std::sync::Arc;

use askama::Template;
use axum::Extension;
use axum::body::Bytes;
use axum::extract::{RawQuery, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};

use super::last_step::Consent;
use super::request::{Decision, Request};
use super::sign_in::{Errand, Ways};
use super::{Issuer, Parameters, notice};
use crate::serve::http::Refusal;
use crate::serve::http::areas::Choice;
use crate::serve::http::observe::explained;
use crate::serve::http::pages::{Page, html};

/// A request, and what the person would allow.
#[derive(Serialize, Deserialize)]
pub(in crate::serve::http) struct Draft {
    pub(super) request: Request,
    /// The names of the ticked choices.
    pub(super) ticked: Vec<String>,
}

/// Why a person is back on the page.
pub(super) enum Problem {
    Key(Refusal),
    SignIn(Refusal),
    Workspace(Refusal),
    /// They stayed too long on the last step.
    Late,
    /// The store, the API or its provider is away.
    Unavailable(String),
}

#[derive(Template)]
#[template(path = "consent.html", config = "src/serve/http/askama.toml")]
struct ConsentPage<'a> {
    page: &'a Page,
    request: &'a Request,
    sealed: String,
    /// Each with whether it is ticked.
    choices: Vec<(&'a Choice, bool)>,
    ways: Ways,
    is_allowed_already: bool,
    /// Shown at the top.
    problem: Option<String>,
    /// Shown at the key's field.
    key_problem: Option<String>,
}

/// `GET /authorize`
pub(super) async fn ask(
    State(issuer): State<Arc<Issuer>>,
    Extension(page): Extension<Page>,
    RawQuery(query): RawQuery,
) -> Response {
    let query = Parameters::parse(query.unwrap_or_default().as_bytes());
    match issuer.check(&page, &query).await {
        Ok(request) => issuer.consent_page(page, &Draft { request, ticked: Vec::new() }, None).await,
        Err(fault) => notice::faulty(&page, &fault),
    }
}

/// `POST /authorize`
pub(super) async fn decide(
    State(issuer): State<Arc<Issuer>>,
    Extension(mut page): Extension<Page>,
    body: Bytes,
) -> Response {
    let form = Parameters::parse(&body);
    let Some(request) = issuer.take_back::<Request>(&page, "request", form.first("request")) else {
        return notice::stray(&page);
    };
    page.prefer(&request.language);
    let ticked = issuer.choices.iter().map(Choice::name).filter(|name| form.all("area").any(|area| area == *name));
    let draft = Draft { request, ticked: ticked.map(str::to_owned).collect() };
    match (form.first("decision"), form.first("key")) {
        (Some("allow"), None) if issuer.provider.is_some() => {
            let scopes: Vec<_> = issuer.chosen(&draft).flat_map(|choice| choice.scopes).copied().collect();
            issuer.send_to_provider(&page, Errand::Connect(draft), scopes.into_iter()).into_response()
        }
        (Some("allow"), key) => match issuer.prove_key(key.unwrap_or_default()).await {
            Ok((credential, identity)) => {
                issuer.signed_in(page, Consent::new(draft, credential, Vec::new()), &identity).await
            }
            Err(refusal) => issuer.consent_page(page, &draft, Some(Problem::of(refusal, Problem::Key))).await,
        },
        (Some("translate"), _) => issuer.consent_page(page, &draft, None).await,
        _ => issuer.cancel(page, &draft).await,
    }
}

impl Issuer {
    pub(super) async fn consent_page(&self, mut page: Page, draft: &Draft, problem: Option<Problem>) -> Response {
        // A link would clear the boxes, so the form has a button for this.
        page.translation = None;
        let words = problem.as_ref().map(|problem| problem.words(&page));
        let is_of_key = matches!(problem, Some(Problem::Key(_))) && self.ways().key;
        let earlier = self.grants.marked(&draft.request.mark(&page)).await;
        let template = ConsentPage {
            page: &page,
            request: &draft.request,
            sealed: self.entrust(&page, "request", &draft.request),
            choices: self.choices.iter().map(|choice| (choice, draft.has(choice))).collect(),
            ways: self.ways(),
            is_allowed_already: earlier.is_ok_and(|grants| !grants.is_empty()),
            problem: words.clone().filter(|_| !is_of_key),
            key_problem: words.filter(|_| is_of_key),
        };
        let (status, reason) = match problem {
            None => return html(StatusCode::OK, template),
            Some(Problem::Unavailable(reason)) => (StatusCode::SERVICE_UNAVAILABLE, reason),
            Some(Problem::Late) => (StatusCode::FORBIDDEN, "the last step has expired".into()),
            Some(Problem::Key(refusal) | Problem::SignIn(refusal) | Problem::Workspace(refusal)) => {
                (StatusCode::FORBIDDEN, refusal.to_string())
            }
        };
        explained(html(status, template), reason)
    }

    /// Denies the request. Someone who had allowed it and came back means that access to end.
    pub(super) async fn cancel(&self, page: Page, draft: &Draft) -> Response {
        let withdraw = async {
            let earlier = self.grants.marked(&draft.request.mark(&page)).await?;
            for grant in &earlier {
                self.grants.revoke(grant).await?;
            }
            Ok::<_, Refusal>(if earlier.is_empty() { Decision::Denied } else { Decision::Withdrawn })
        };
        match withdraw.await {
            Ok(decision) => self.answer(&page, &draft.request, &decision),
            Err(outage) => self.consent_page(page, draft, Some(Problem::Unavailable(outage.to_string()))).await,
        }
    }

    pub(super) fn chosen<'a>(&'a self, draft: &'a Draft) -> impl Iterator<Item = &'a Choice> {
        self.choices.iter().filter(|choice| draft.has(choice))
    }
}

impl Draft {
    fn has(&self, choice: &Choice) -> bool {
        self.ticked.iter().any(|name| name == choice.name())
    }
}

impl Problem {
    /// An outage is no fault of the step that met it.
    pub fn of(refusal: Refusal, step: fn(Refusal) -> Problem) -> Problem {
        match refusal {
            Refusal::Unavailable(reason) => Problem::Unavailable(reason),
            refusal => step(refusal),
        }
    }

    fn words(&self, page: &Page) -> String {
        let text = match self {
            Problem::Key(Refusal::Forbidden(_)) => page.t.key_forbidden,
            Problem::Key(_) => page.t.key_invalid,
            Problem::SignIn(Refusal::Forbidden(_)) => page.t.account_forbidden,
            Problem::SignIn(_) => page.t.sign_in_failed,
            Problem::Workspace(_) => page.t.workspace_unusable,
            Problem::Late => page.t.consent_late,
            Problem::Unavailable(_) => page.t.consent_unavailable,
        };
        page.fill(text, page.service)
    }
}
