//! From a sign-in to a grant. A person who must pick a workspace, or would get less than they
//! ticked, first sees exactly what the assistant will have.

use std::sync::Arc;
use std::time::Duration;

use askama::Template;
use axum::Extension;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use serde::{Deserialize, Serialize};

use super::consent::{Draft, Problem};
use super::grants::{self, Connection, Terms};
use super::provider::ApiCredential;
use super::request::{Decision, Request};
use super::{Issuer, Parameters, notice};
use crate::call::identity::{Identity, Member, Profile};
use crate::serve::http::Refusal;
use crate::serve::http::areas::{self, Choice};
use crate::serve::http::callers::Applicant;
use crate::serve::http::pages::{Page, html};
use crate::store::{after, now};
use crate::table::Operation;

/// How long a browser may hold someone's credential, sealed, and still make a grant of it.
const LIFETIME: Duration = Duration::from_secs(15 * 60);

/// A draft whose person has signed in.
#[derive(Serialize, Deserialize)]
pub(super) struct Consent {
    draft: Draft,
    credential: ApiCredential,
    /// The names of the ticked choices that the provider did not grant.
    withheld: Vec<String>,
    until: i64,
}

impl Consent {
    pub fn new(draft: Draft, credential: ApiCredential, withheld: Vec<String>) -> Consent {
        Consent { draft, credential, withheld, until: after(LIFETIME) }
    }
}

/// What comes of one ticked box.
struct Share<'a> {
    choice: &'a Choice,
    /// The writes that the assistant gets.
    operations: Vec<&'static Operation>,
    shortfall: Option<Shortfall>,
}

/// What keeps some or all of a box from the assistant.
#[derive(Clone, Copy, PartialEq)]
enum Shortfall {
    Provider,
    Role,
    /// Workspaces of this kind have none of its operations.
    Vertical,
}

#[derive(Template)]
#[template(path = "last_step.html", config = "src/serve/http/askama.toml")]
struct LastStepPage<'a> {
    page: &'a Page,
    request: &'a Request,
    sealed: String,
    identity: &'a Identity,
    /// One for each workspace that can be picked, or a single one.
    offers: Vec<Offer<'a>>,
    is_withheld: bool,
}

/// What the assistant would have in one workspace.
struct Offer<'a> {
    workspace: Option<&'a Profile>,
    is_picked: bool,
    shares: Vec<Share<'a>>,
}

/// `POST /oauth/finish`
pub(super) async fn finish(
    State(issuer): State<Arc<Issuer>>,
    Extension(mut page): Extension<Page>,
    body: Bytes,
) -> Response {
    let form = Parameters::parse(&body);
    let Some(consent) = issuer.take_back::<Consent>(&page, "consent", form.first("consent")) else {
        return notice::stray(&page);
    };
    page.prefer(&consent.draft.request.language);
    let (decision, workspace) = (form.first("decision").unwrap_or("allow"), form.first("workspace"));
    let problem = match decision {
        "allow" | "translate" if consent.until <= now() => Some(Problem::Late),
        "allow" | "translate" => match issuer.identify(&consent.credential).await {
            Ok(identity) if decision == "allow" => return issuer.conclude(page, &consent, &identity, workspace).await,
            Ok(identity) => return issuer.last_step_page(page, &consent, &identity, workspace),
            Err(refusal) => Some(Problem::of(refusal, Problem::SignIn)),
        },
        "change" => None,
        _ => return issuer.cancel(page, &consent.draft).await,
    };
    issuer.consent_page(page, &consent.draft, problem).await
}

impl Issuer {
    /// Makes the grant, unless the person has something to choose or to learn first.
    pub(super) async fn signed_in(&self, page: Page, consent: Consent, identity: &Identity) -> Response {
        let is_short = |member| self.shares(&consent, &member).iter().any(|share| share.shortfall.is_some());
        match identity.has_choice() || identity.member(None).is_ok_and(is_short) {
            true => self.last_step_page(page, &consent, identity, None),
            false => self.conclude(page, &consent, identity, None).await,
        }
    }

    fn last_step_page(&self, mut page: Page, consent: &Consent, identity: &Identity, picked: Option<&str>) -> Response {
        page.translation = None;
        let offers = identity.members().into_iter().map(|member| Offer {
            workspace: member.workspace,
            is_picked: member.workspace_id() == picked,
            shares: self.shares(consent, &member),
        });
        let template = LastStepPage {
            page: &page,
            request: &consent.draft.request,
            sealed: self.entrust(&page, "consent", consent),
            identity,
            offers: offers.collect(),
            is_withheld: !consent.withheld.is_empty(),
        };
        html(StatusCode::OK, template)
    }

    async fn conclude(&self, page: Page, consent: &Consent, identity: &Identity, workspace: Option<&str>) -> Response {
        let Consent { draft, .. } = consent;
        match self.grant(&page, consent, identity, workspace.filter(|_| identity.has_choice())).await {
            Ok(code) => self.answer(&page, &draft.request, &Decision::Allowed { code }),
            Err(refusal) => self.consent_page(page, draft, Some(Problem::of(refusal, Problem::Workspace))).await,
        }
    }

    /// Records a grant, and gives its code.
    async fn grant(
        &self,
        page: &Page,
        consent: &Consent,
        identity: &Identity,
        workspace: Option<&str>,
    ) -> Result<String, Refusal> {
        let (request, member) = (&consent.draft.request, identity.member(workspace)?);
        let (person, workspace) = (&member.person.id, member.workspace_id());
        let writes: Vec<_> = self.shares(consent, &member).into_iter().flat_map(|share| share.operations).collect();
        let areas: Vec<_> = areas::areas_of(&writes).into_iter().map(str::to_owned).collect();
        if workspace.is_some() {
            // The API may list a workspace that no request can name, or that it then refuses.
            let applicant = Applicant::Person { id: person, secret: &consent.credential.secret, workspace, areas: &[] };
            self.host.callers.look_up(applicant).await?;
        }
        let (_, client_host, _) = request.destination();
        let terms = Terms {
            person: person.clone(),
            workspace: workspace.map(str::to_owned),
            caller_name: member.name(),
            client: request.client.clone(),
            client_name: request.client_name.clone(),
            client_host,
            areas,
        };
        let id = grants::new_id(&request.mark(page));
        let code = self.code(&id, request);
        let caller = self.host.callers.person_key(person, workspace);
        let credential = self.seal_credential(&id, &terms, &consent.credential);
        self.grants.add(&Connection { id, caller, terms, credential, created_at: now() }, &code).await?;
        Ok(code)
    }

    fn shares<'a>(&'a self, consent: &'a Consent, member: &Member) -> Vec<Share<'a>> {
        let ceiling = self.host.callers.ceiling(Some(member));
        let share = |choice: &'a Choice| {
            let mut operations = choice.operations.clone();
            operations.retain(|operation| ceiling.is_in_vertical(operation.verticals));
            let in_vertical = operations.len();
            operations.retain(|operation| ceiling.allows(operation));
            let shortfall = if in_vertical == 0 {
                Some(Shortfall::Vertical)
            } else if !operations.is_empty() && consent.withheld.iter().any(|name| name == choice.name()) {
                operations.clear();
                Some(Shortfall::Provider)
            } else {
                (operations.len() < in_vertical).then_some(Shortfall::Role)
            };
            Share { choice, operations, shortfall }
        };
        self.chosen(&consent.draft).map(share).collect()
    }
}

impl Share<'_> {
    /// The class of its line.
    fn extent(&self) -> &'static str {
        match self.shortfall {
            None => "whole",
            Some(_) if self.operations.is_empty() => "none",
            Some(_) => "part",
        }
    }

    fn title(&self, page: &Page) -> String {
        let text = match self.shortfall {
            None => page.t.changes_all,
            Some(_) if self.operations.is_empty() => page.t.changes_none,
            Some(_) => page.t.changes_some,
        };
        page.fill(text, self.choice.label(page))
    }

    fn explanation(&self, page: &Page) -> String {
        match self.shortfall {
            None => self.choice.description(page),
            Some(Shortfall::Provider) => page.fill(page.t.beyond_sign_in, page.service),
            Some(Shortfall::Vertical) => page.t.beyond_workspace.into(),
            Some(Shortfall::Role) if self.operations.is_empty() => page.t.beyond_role.into(),
            Some(Shortfall::Role) => page.fill(page.t.partly_beyond_role, areas::examples(page, &self.operations)),
        }
    }
}
