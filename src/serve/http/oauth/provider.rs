//! The API's own OAuth provider, where people sign in. Here the server is the client.

use std::collections::BTreeSet;
use std::time::Duration;

use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use url::Url;

use super::scopes;
use crate::call::identity::words;
use crate::serve::http::areas::Choice;
use crate::serve::http::error::Error;
use crate::serve::http::settings::HttpSettings;
use crate::serve::http::site::is_secure;
use crate::serve::http::{Host, Refusal, fetch, secrets};
use crate::store::{after, now};
use crate::table;
use crate::text::{excerpt, with_causes};
use crate::upstream::{ClientAuth, OauthClient, ProviderAnswer, Secret};

const MAX_BYTES: usize = 64 * 1024;
/// A token is renewed this early, so that it does not expire on its way to the API.
const MARGIN: Duration = Duration::from_secs(60);

/// A person's credential for the API: a pasted key, or the provider's tokens.
#[derive(Clone, Serialize, Deserialize)]
pub(in crate::serve::http) struct ApiCredential {
    pub secret: String,
    pub refresh_token: Option<String>,
    renew_at: Option<i64>,
    expires_at: Option<i64>,
}

impl ApiCredential {
    pub fn pasted(key: &str) -> ApiCredential {
        ApiCredential { secret: key.into(), refresh_token: None, renew_at: None, expires_at: None }
    }

    pub fn is_due(&self) -> bool {
        self.refresh_token.is_some() && self.renew_at.is_some_and(|time| time <= now())
    }

    /// Whether it is due for renewal, and good for a little longer.
    pub fn is_in_margin(&self) -> bool {
        self.is_due() && self.expires_at.is_some_and(|time| time > now())
    }

    fn issued(answer: &ProviderAnswer) -> Result<ApiCredential, Refusal> {
        let missing = || Refusal::Unavailable("the API's provider answered with no access_token".into());
        Ok(ApiCredential {
            secret: answer.text("access_token").ok_or_else(missing)?.into(),
            refresh_token: answer.text("refresh_token").map(str::to_owned),
            renew_at: answer.lifetime().map(|lifetime| after(lifetime - MARGIN.min(lifetime / 2))),
            expires_at: answer.lifetime().map(after),
        })
    }
}

pub(super) struct Provider {
    client: OauthClient,
    http: reqwest::Client,
    authorize_url: Url,
    token_url: Url,
    introspection_url: Option<Url>,
    callback: String,
    facts: &'static table::Provider,
    /// Whether a box that names no scope would give writes that the API refuses.
    boxes_need_scopes: bool,
}

impl Provider {
    /// The provider's URLs may be relative to the API's.
    pub fn new(facts: &'static table::Provider, host: &Host, settings: &HttpSettings) -> Result<Provider, Error> {
        let upstream = &host.service.upstream;
        let base = upstream.address.of(&upstream.api.server, &[]).map_err(Error::address)?;
        let (id, secret) = settings.provider_client()?;
        let locate = |address| {
            let url = base.join(address).ok().filter(is_secure);
            url.ok_or(Error::InsecureProvider(address))
        };
        let auth = if facts.secret_in_body { ClientAuth::Body } else { ClientAuth::Basic };
        Ok(Provider {
            client: OauthClient { id, secret: secret.as_deref().map(Secret::new), auth },
            http: fetch::client(&upstream.clients, |client| client)?,
            authorize_url: locate(facts.authorize_url)?,
            token_url: locate(facts.token_url)?,
            introspection_url: facts.introspection_url.map(locate).transpose()?,
            callback: host.site.url("/oauth/callback"),
            facts,
            boxes_need_scopes: scopes::writes_need_more(&upstream.api.hosting, facts.scopes),
        })
    }

    /// Takes away the boxes that nobody could get, and tells the operator.
    pub fn drop_unobtainable(&self, choices: &mut Vec<Choice>) {
        let dropped = choices.extract_if(.., |choice| !self.facts.paste_key && !self.grants(choice, None));
        let areas = Vec::from_iter(dropped.flat_map(|choice| choice.areas)).join(", ");
        if !areas.is_empty() {
            let reason = "these areas get no box until a [[consent]] names the scopes that their writes need";
            tracing::warn!(areas, reason, "consent");
        }
    }

    /// Whether a sign-in with the `given` scopes can make a box's writes. Untold scopes are as asked (RFC 6749, 5.1).
    pub fn grants(&self, choice: &Choice, given: Option<&[String]>) -> bool {
        let is_given =
            |wanted: &&str| given.is_none_or(|given| given.iter().any(|held| scopes::includes(held, wanted)));
        if choice.scopes.is_empty() { !self.boxes_need_scopes } else { choice.scopes.iter().all(is_given) }
    }

    /// Where to send a person, to ask for the basic scopes and `more`.
    pub fn sign_in_url<'a>(&self, state: &str, verifier: &str, more: impl Iterator<Item = &'a str>) -> Url {
        let scopes = BTreeSet::from_iter(more.chain(self.facts.scopes.iter().copied()));
        let query = [
            ("response_type", "code"),
            ("client_id", &self.client.id),
            ("redirect_uri", &self.callback),
            ("state", state),
            ("code_challenge", &secrets::hash(verifier)),
            ("code_challenge_method", "S256"),
            ("scope", &Vec::from_iter(scopes).join(" ")),
        ];
        let mut url = self.authorize_url.clone();
        url.query_pairs_mut().extend_pairs(query.iter().filter(|(_, value)| !value.is_empty()));
        url
    }

    /// The credential that a code stands for, and its scopes if the provider tells them.
    pub async fn redeem(&self, code: &str, verifier: &str) -> Result<(ApiCredential, Option<Vec<String>>), Refusal> {
        let form = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", verifier),
            ("redirect_uri", &self.callback),
        ];
        let answer = self.ask(&self.token_url, &form).await?;
        let credential = ApiCredential::issued(&answer)?;
        let scopes = match (scopes_in(&answer), &self.introspection_url) {
            (None, Some(url)) => scopes_in(&self.ask(url, &[("token", &credential.secret)]).await?),
            (None, None) if self.boxes_need_scopes => self.discover_scopes(&credential.secret).await,
            (told, _) => told,
        };
        Ok((credential, scopes))
    }

    /// Asks the introspection endpoint in the provider's metadata, if there is one. Gitea keeps the scopes
    /// of a person's first sign-in, and admits it only there.
    async fn discover_scopes(&self, token: &str) -> Option<Vec<String>> {
        let place = self.token_url.join("/.well-known/openid-configuration").ok()?;
        let metadata = ProviderAnswer::parse(fetch::get(&self.http, place, MAX_BYTES).await.ok()?.body());
        let url = Url::parse(metadata.text("introspection_endpoint")?).ok()?;
        let url = Some(url).filter(|url| url.origin() == self.token_url.origin())?;
        scopes_in(&self.ask(&url, &[("token", token)]).await.ok()?)
    }

    /// The credential that follows one whose time is up.
    pub async fn renew(&self, refresh_token: &str) -> Result<ApiCredential, Refusal> {
        let form = [("grant_type", "refresh_token"), ("refresh_token", refresh_token)];
        let mut credential = ApiCredential::issued(&self.ask(&self.token_url, &form).await?)?;
        credential.refresh_token.get_or_insert_with(|| refresh_token.into());
        Ok(credential)
    }

    async fn ask(&self, url: &Url, form: &[(&str, &str)]) -> Result<ProviderAnswer, Refusal> {
        let failed = |cause| Refusal::Unavailable(format!("the API's provider failed: {cause}"));
        let request = self.client.post(&self.http, url, form).build().map_err(|error| failed(with_causes(&error)))?;
        let response = fetch::send(&self.http, request, MAX_BYTES).await.map_err(|error| failed(error.to_string()))?;
        let answer = ProviderAnswer::parse(response.body());
        match response.status().is_success() && answer.text("error").is_none() {
            true => Ok(answer),
            false => Err(refusal(response.status(), &answer)),
        }
    }
}

/// An empty list tells nothing: the tokens of a GitHub App always have one, and permissions of another kind.
fn scopes_in(ProviderAnswer(answer): &ProviderAnswer) -> Option<Vec<String>> {
    Some(words(&answer["scope"])).filter(|scopes| !scopes.is_empty())
}

/// Only the provider's word on the token itself ends a grant. A fault of ours or theirs may pass.
fn refusal(status: StatusCode, answer: &ProviderAnswer) -> Refusal {
    let code = answer.text("error").unwrap_or_default();
    let description = answer.text("error_description").unwrap_or_default().to_lowercase();
    let blames_token = match code {
        "invalid_grant" | "bad_refresh_token" | "invalid_refresh_token" | "token_revoked" => true,
        // Gitea's code for a bad refresh token, and Keycloak's for a wrong client secret.
        "unauthorized_client" => description.contains("token") && !description.contains("client"),
        _ => false,
    };
    // The description could quote a token.
    let reason = format!("the API's provider answered {} {}", status.as_u16(), excerpt(code)).trim_end().into();
    if blames_token && !status.is_server_error() { Refusal::Invalid(reason) } else { Refusal::Unavailable(reason) }
}
