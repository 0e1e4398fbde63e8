//! `/authorize`: a client's request, the person's consent, and the grant that comes of them.

use std::sync::Arc;

use askama::Template;
use axum::body::Bytes;
use axum::extract::{RawQuery, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use serde::{Deserialize, Serialize};
use url::{Position, Url};

use super::grants::{Connection, Terms};
use super::provider::ApiCredential;
use super::sign_in::{Errand, Ways};
use super::{Fault, Issuer, Parameters, client};
use crate::call::identity::Identity;
use crate::serve::http::areas::Choice;
use crate::serve::http::pages::{Page, Shown, Trouble, html};
use crate::serve::http::site::is_local;
use crate::serve::http::{Refusal, secrets};
use crate::store;

/// The request travels in a cookie while the person is with the provider.
const MAX_STATE_BYTES: usize = 1536;

/// An authorization request that has passed every check.
#[derive(Serialize, Deserialize)]
pub(in crate::serve::http) struct Request {
    /// The hash of the client's id.
    client: String,
    client_name: String,
    /// The host of the client's metadata document.
    publisher: Option<String>,
    pub(super) redirect: String,
    state: Option<String>,
    pub(super) challenge: String,
}

impl Request {
    fn redirect(&self) -> Url {
        Url::parse(&self.redirect).expect("it was a URL when it was sealed")
    }

    /// The redirect address, split around its host.
    fn destination(&self) -> (String, String, String) {
        let url = self.redirect();
        (
            url[..Position::BeforeHost].into(),
            url[Position::BeforeHost..Position::AfterPort].into(),
            url[Position::AfterPort..].into(),
        )
    }

    fn stays_on_device(&self) -> bool {
        let url = self.redirect();
        is_local(&url) || url.scheme() != "https"
    }
}

/// `GET /authorize`
///
/// Anyone can register any address, so a fault is shown here. Redirecting it would lend this
/// server's name to a link that leads anywhere.
pub(super) async fn ask(
    State(issuer): State<Arc<Issuer>>,
    Extension(page): Extension<Page>,
    RawQuery(query): RawQuery,
) -> Shown {
    let query = Parameters::parse(query.unwrap_or_default().as_bytes());
    let request = issuer.check(&query).await?;
    Ok(issuer.consent_page(page, &request, &[], false))
}

/// `POST /authorize`
pub(super) async fn decide(State(issuer): State<Arc<Issuer>>, Extension(page): Extension<Page>, body: Bytes) -> Shown {
    let form = Parameters::parse(&body);
    let request: Request = issuer.take_back(&page, "request", form.required("request")?)?;
    if form.required("decision")? != "allow" {
        return Ok(issuer.deny(&request));
    }
    let choices = issuer.choices.iter().filter(|choice| form.all("area").any(|name| name == choice.name()));
    let ticked: Vec<_> = choices.clone().map(Choice::name).collect();
    let names = ticked.iter().map(|&name| name.to_owned()).collect();
    let Some(key) = form.optional("key")? else {
        let scopes = choices.flat_map(|choice| choice.scopes.iter().copied());
        return issuer.send_to_provider(&page, Errand::Connect { request, ticked: names }, scopes);
    };
    match issuer.prove_key(key).await {
        Ok((credential, identity)) => {
            issuer.consented(page, Consent { request, ticked: names, credential }, &identity, None).await
        }
        Err(Refusal::Invalid(_)) => Ok(issuer.consent_page(page, &request, &ticked, true)),
        Err(refusal) => Err(refusal.into()),
    }
}

#[derive(Deserialize)]
pub(super) struct LastStep {
    consent: String,
    workspace: Option<String>,
}

/// `POST /oauth/finish`
pub(super) async fn finish(
    State(issuer): State<Arc<Issuer>>,
    Extension(page): Extension<Page>,
    Form(form): Form<LastStep>,
) -> Shown {
    let consent: Consent = issuer.take_back(&page, "consent", &form.consent)?;
    let identity = issuer.identify(&consent.credential).await?;
    issuer.grant(consent, &identity, form.workspace.as_deref()).await
}

/// A request, what the person allowed, and their credential.
#[derive(Serialize, Deserialize)]
pub(super) struct Consent {
    pub request: Request,
    /// The names of the ticked choices.
    pub ticked: Vec<String>,
    pub credential: ApiCredential,
}

#[derive(Template)]
#[template(path = "consent.html", config = "src/serve/http/askama.toml")]
struct ConsentPage<'a> {
    page: Page,
    request: &'a Request,
    sealed: String,
    choices: &'a [Choice],
    ticked: &'a [&'a str],
    ways: Ways,
    wrong_key: bool,
}

impl ConsentPage<'_> {
    fn client(&self) -> &str {
        match self.request.client_name.as_str() {
            "" => self.page.t.unnamed_client,
            name => name,
        }
    }
}

#[derive(Template)]
#[template(path = "last_step.html", config = "src/serve/http/askama.toml")]
struct LastStepPage<'a> {
    page: Page,
    sealed: String,
    identity: &'a Identity,
    withheld: Vec<String>,
}

impl Issuer {
    async fn check(&self, query: &Parameters) -> Result<Request, Fault> {
        let invalid = |description: &str| Fault::new("invalid_request", description);
        if query.required("response_type")? != "code" {
            return Err(Fault::new("unsupported_response_type", "response_type must be code"));
        }
        let challenge = query.required("code_challenge")?;
        if query.optional("code_challenge_method")? != Some("S256") || challenge.len() != 43 {
            return Err(invalid("code_challenge must be of the code_challenge_method S256"));
        }
        let state = query.optional("state")?;
        if state.is_some_and(|state| state.len() > MAX_STATE_BYTES) {
            return Err(invalid(&format!("state is longer than {MAX_STATE_BYTES} bytes")));
        }
        self.check_resource(query)?;

        let id = query.required("client_id")?;
        let client = self.client(id).await?;
        let redirect = client.redirect(query.optional("redirect_uri")?).filter(|url| self.may_redirect_to(url));
        let document = client::is_url(id).then(|| Url::parse(id).ok()).flatten();
        Ok(Request {
            client: secrets::hash(id),
            client_name: client.name,
            publisher: document.and_then(|url| url.host_str().map(str::to_owned)),
            redirect: redirect
                .ok_or_else(|| {
                    invalid(&format!(
                        "redirect_uri is not a usable address of the client. {}",
                        client::USABLE_ADDRESSES
                    ))
                })?
                .into(),
            state: state.map(str::to_owned),
            challenge: challenge.into(),
        })
    }

    fn consent_page(&self, page: Page, request: &Request, ticked: &[&str], wrong_key: bool) -> Response {
        let status = if wrong_key { StatusCode::FORBIDDEN } else { StatusCode::OK };
        let sealed = self.entrust(&page, "request", request);
        html(
            status,
            ConsentPage { page, request, sealed, choices: &self.choices, ticked, ways: self.ways(), wrong_key },
        )
    }

    /// Makes the grant, unless the person must first pick a workspace, or learn that the provider's
    /// `scopes` fall short of what they ticked.
    pub(super) async fn consented(
        &self,
        page: Page,
        mut consent: Consent,
        identity: &Identity,
        scopes: Option<Vec<String>>,
    ) -> Shown {
        let lacks = |scope: &&str| scopes.as_ref().is_some_and(|given| !given.iter().any(|given| given == scope));
        let (short, whole): (Vec<_>, Vec<_>) =
            self.chosen(&consent).partition(|choice| choice.scopes.iter().any(lacks));
        consent.ticked = whole.iter().map(|choice| choice.name().into()).collect();
        if short.is_empty() && !identity.has_choice() {
            return self.grant(consent, identity, None).await;
        }
        let withheld = short.iter().map(|choice| choice.label(&page)).collect();
        let sealed = self.entrust(&page, "consent", &consent);
        Ok(html(StatusCode::OK, LastStepPage { page, sealed, identity, withheld }))
    }

    async fn grant(&self, consent: Consent, identity: &Identity, workspace: Option<&str>) -> Shown {
        let member = identity.member(workspace)?;
        let id = store::random_id();
        let (_, client_host, _) = consent.request.destination();
        let mut areas = self.host.callers.writable_areas(&member);
        areas.retain(|area| self.chosen(&consent).any(|choice| choice.areas.contains(area)));
        let terms = Terms {
            person: member.person.id.clone(),
            workspace: member.workspace_id().map(str::to_owned),
            caller_name: member.name(),
            client: consent.request.client.clone(),
            client_name: consent.request.client_name.clone(),
            client_host,
            areas: areas.into_iter().map(str::to_owned).collect(),
        };
        let code = self.code(&id, &consent.request);
        let caller = self.host.callers.person_key(&terms.person, terms.workspace.as_deref());
        let credential = self.seal_credential(&id, &terms, &consent.credential);
        self.grants.add(&Connection { id, caller, terms, credential, created_at: store::now() }, &code).await?;
        Ok(self.answer(&consent.request, "code", &code))
    }

    fn chosen(&self, consent: &Consent) -> impl Iterator<Item = &Choice> + use<'_> {
        let ticked = consent.ticked.clone();
        self.choices.iter().filter(move |choice| ticked.iter().any(|name| name == choice.name()))
    }

    pub(super) fn deny(&self, request: &Request) -> Response {
        self.answer(request, "error", "access_denied")
    }

    /// Sends the person back to the client, naming the issuer as RFC 9207 asks.
    fn answer(&self, request: &Request, name: &str, value: &str) -> Response {
        let mut url = request.redirect();
        let state = request.state.iter().map(|state| ("state", state));
        url.query_pairs_mut().append_pair(name, value).extend_pairs(state).append_pair("iss", &self.host.site.url(""));
        Redirect::to(url.as_str()).into_response()
    }
}

impl From<Fault> for Trouble {
    fn from(fault: Fault) -> Trouble {
        Trouble::BadRequest(format!("{}: {}", fault.code, fault.description))
    }
}
