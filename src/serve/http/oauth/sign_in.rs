//! How a person proves who they are: at the API's provider, or with a pasted key.

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::{RawQuery, State};
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::client::is_invisible;
use super::consent::{Draft, Problem};
use super::last_step::Consent;
use super::provider::ApiCredential;
use super::{Issuer, Parameters, notice};
use crate::call::identity::Identity;
use crate::serve::http::console::session;
use crate::serve::http::pages::{Page, Shown, Trouble};
use crate::serve::http::{Refusal, secrets};
use crate::text::excerpt;

/// How long a person may stay with the provider.
const ERRAND_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
/// Browsers drop a longer cookie without a word.
const MAX_COOKIE_BYTES: usize = 4000;

/// The ways to sign in that a server offers.
#[derive(Clone, Copy, Default)]
pub(in crate::serve::http) struct Ways {
    pub provider: bool,
    pub key: bool,
}

impl Ways {
    pub fn any(self) -> bool {
        self.provider || self.key
    }
}

/// What a person signs in for.
#[derive(Serialize, Deserialize)]
pub(in crate::serve::http) enum Errand {
    Connect(Draft),
    Console { next: String },
}

/// `GET /oauth/callback`
pub(super) async fn returned(
    State(issuer): State<Arc<Issuer>>,
    Extension(mut page): Extension<Page>,
    RawQuery(query): RawQuery,
) -> Response {
    let query = Parameters::parse(query.unwrap_or_default().as_bytes());
    let state = query.first("state").unwrap_or_default();
    let Some(errand) = issuer.take_back(&page, &format!("errand {state}"), page.cookie("errand")) else {
        return notice::stray(&page);
    };
    let forget = AppendHeaders([page.set_cookie("errand", "", Duration::ZERO)]);
    // The provider's code works once, so this page cannot be asked for again.
    page.translation = None;
    let response = match errand {
        Errand::Connect(draft) => issuer.resume_consent(page, draft, state, &query).await,
        Errand::Console { next } => match issuer.redeem(state, &query).await {
            Ok((_, identity, _)) => {
                session::open_for_person(&issuer.host, &page, &identity, &next).await.into_response()
            }
            Err(refusal) => Trouble::from(refusal).into_response(),
        },
    };
    (forget, response).into_response()
}

impl Issuer {
    pub(in crate::serve::http) fn ways(&self) -> Ways {
        let provider = self.host.service.api.hosting.provider.as_ref();
        Ways { provider: provider.is_some(), key: provider.is_none_or(|provider| provider.paste_key) }
    }

    /// Accepts a pasted key once the API has said whose it is.
    pub(in crate::serve::http) async fn prove_key(&self, key: &str) -> Result<(ApiCredential, Identity), Refusal> {
        if !self.ways().key {
            return Err(Refusal::Forbidden("this server takes no pasted keys".into()));
        }
        // Copying from a page or a chat brings along characters that nobody sees.
        let credential = ApiCredential::pasted(key.replace(is_invisible, "").trim());
        let identity = self.identify(&credential).await?;
        Ok((credential, identity))
    }

    pub(super) async fn identify(&self, credential: &ApiCredential) -> Result<Identity, Refusal> {
        self.host.callers.identify(&credential.secret).await
    }

    /// Sends the person to sign in. The errand waits in a cookie that only this `state` opens.
    pub(in crate::serve::http) fn send_to_provider<'a>(
        &self,
        page: &Page,
        errand: Errand,
        scopes: impl Iterator<Item = &'a str>,
    ) -> Shown {
        let provider = self.provider.as_ref().ok_or_else(|| Trouble::BadRequest("an API key is needed".into()))?;
        let state = secrets::random();
        let sealed = self.entrust(page, &format!("errand {state}"), &errand);
        if sealed.len() > MAX_COOKIE_BYTES {
            return Err(Trouble::BadRequest(
                "the client's state and address, with the ticked areas, do not fit in a cookie".into(),
            ));
        }
        let url = provider.sign_in_url(&state, &self.verifier(&state), scopes);
        Ok(([page.set_cookie("errand", &sealed, ERRAND_LIFETIME)], Redirect::to(url.as_str())).into_response())
    }

    async fn resume_consent(&self, mut page: Page, draft: Draft, state: &str, query: &Parameters) -> Response {
        page.prefer(&draft.request.language);
        if query.first("error") == Some("access_denied") {
            return self.cancel(page, &draft).await;
        }
        match self.redeem(state, query).await {
            Ok((credential, identity, scopes)) => {
                let withheld = self.chosen(&draft).filter(|choice| {
                    !self.provider.as_ref().is_some_and(|provider| provider.grants(choice, scopes.as_deref()))
                });
                let withheld = withheld.map(|choice| choice.name().into()).collect();
                self.signed_in(page, Consent::new(draft, credential, withheld), &identity).await
            }
            Err(refusal) => self.consent_page(page, &draft, Some(Problem::of(refusal, Problem::SignIn))).await,
        }
    }

    /// The credential that a person has brought back from the provider, whose it is, and its scopes if those are told.
    async fn redeem(
        &self,
        state: &str,
        query: &Parameters,
    ) -> Result<(ApiCredential, Identity, Option<Vec<String>>), Refusal> {
        let (Some(provider), Some(code), None) = (&self.provider, query.first("code"), query.first("error")) else {
            let error = excerpt(query.first("error").unwrap_or("with no code"));
            return Err(Refusal::Invalid(format!("the API's provider answered {error}")));
        };
        let (credential, scopes) = provider.redeem(code, &self.verifier(state)).await?;
        let identity = self.identify(&credential).await?;
        Ok((credential, identity, scopes))
    }

    /// The PKCE verifier of a sign-in at the provider.
    fn verifier(&self, state: &str) -> String {
        self.key.sign("verifier", state)
    }

    /// Seals a value for this browser to bring back. No other browser can, so a form that holds
    /// one cannot be forged by another site.
    pub(super) fn entrust(&self, page: &Page, purpose: &str, value: &impl Serialize) -> String {
        self.key.seal(&format!("browser {} {purpose}", secrets::hash(&page.browser)), value)
    }

    pub(super) fn take_back<T: DeserializeOwned>(&self, page: &Page, purpose: &str, sealed: Option<&str>) -> Option<T> {
        self.key.open(&format!("browser {} {purpose}", secrets::hash(&page.browser)), sealed?)
    }
}
