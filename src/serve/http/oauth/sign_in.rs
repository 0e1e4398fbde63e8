//! How a person proves who they are: at the API's provider, or with a pasted key.

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::{RawQuery, State};
use axum::response::{AppendHeaders, IntoResponse, Redirect};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::authorize::{Consent, Request};
use super::provider::ApiCredential;
use super::{Issuer, Parameters};
use crate::call::identity::Identity;
use crate::serve::http::console::session;
use crate::serve::http::pages::{Page, Shown, Trouble};
use crate::serve::http::{Refusal, secrets};
use crate::store::{after, now};
use crate::text::excerpt;

/// How long a person has for each step.
const STEP_LIFETIME: Duration = Duration::from_secs(15 * 60);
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
    Connect { request: Request, ticked: Vec<String> },
    Console { next: String },
}

/// `GET /oauth/callback`
pub(super) async fn returned(
    State(issuer): State<Arc<Issuer>>,
    Extension(mut page): Extension<Page>,
    RawQuery(query): RawQuery,
) -> Shown {
    let query = Parameters::parse(query.unwrap_or_default().as_bytes());
    let state = query.required("state")?;
    let sealed = page.cookie("errand").ok_or(Trouble::Expired)?;
    let errand = issuer.take_back(&page, &format!("errand {state}"), sealed)?;
    let forget = AppendHeaders([page.set_cookie("errand", "", Duration::ZERO)]);
    // The provider's code works once, so this page cannot be asked for again.
    page.translation = None;
    Ok((forget, issuer.resume(page, errand, state, &query).await).into_response())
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
        let credential = ApiCredential::pasted(key.trim());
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
        Ok(([page.set_cookie("errand", &sealed, STEP_LIFETIME)], Redirect::to(url.as_str())).into_response())
    }

    async fn resume(&self, page: Page, errand: Errand, state: &str, query: &Parameters) -> Shown {
        match (query.optional("error")?, &errand) {
            (Some("access_denied"), Errand::Connect { request, .. }) => {
                return Ok(self.deny(request));
            }
            (Some(error), _) => {
                return Err(Refusal::Invalid(format!("the API's provider answered {}", excerpt(error))).into());
            }
            (None, _) => {}
        }
        let provider = self.provider.as_ref().ok_or(Trouble::Expired)?;
        let (credential, scopes) = provider.redeem(query.required("code")?, &self.verifier(state)).await?;
        let identity = self.identify(&credential).await?;
        match errand {
            Errand::Connect { request, ticked } => {
                self.consented(page, Consent { request, ticked, credential }, &identity, scopes).await
            }
            Errand::Console { next } => session::open_for_person(&self.host, &page, &identity, &next).await,
        }
    }

    /// The PKCE verifier of a sign-in at the provider.
    fn verifier(&self, state: &str) -> String {
        self.key.sign("verifier", state)
    }

    /// Seals a value for this browser to bring back soon. No other browser can, so a form that
    /// holds one cannot be forged by another site.
    pub(super) fn entrust(&self, page: &Page, purpose: &str, value: &impl Serialize) -> String {
        self.key.seal(purpose, &(secrets::hash(&page.browser), after(STEP_LIFETIME), value))
    }

    pub(super) fn take_back<T: DeserializeOwned>(
        &self,
        page: &Page,
        purpose: &str,
        sealed: &str,
    ) -> Result<T, Trouble> {
        let opened = self.key.open::<(String, i64, T)>(purpose, sealed);
        let valid = opened.filter(|(browser, until, _)| *browser == secrets::hash(&page.browser) && *until > now());
        valid.map(|(_, _, value)| value).ok_or(Trouble::Expired)
    }
}
