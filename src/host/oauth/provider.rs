//! The API's own OAuth provider, where people sign in. Here the server is the client.

use std::io;
use std::time::Duration;

use oauth2::basic::{BasicClient, BasicErrorResponse, BasicErrorResponseType, BasicTokenResponse};
use oauth2::{
    AuthType, AuthUrl, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet,
    EndpointSet, HttpRequest, HttpResponse, IntrospectionUrl, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl,
    RefreshToken, RequestTokenError, Scope, TokenIntrospectionResponse, TokenResponse, TokenUrl,
};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::host::site::is_secure;
use crate::host::{Host, Options, Refusal, fetch};
use crate::store::{after, now};
use crate::table;
use crate::text::with_causes;

const MAX_BYTES: usize = 64 * 1024;
/// A token is renewed this early, so that it does not expire on its way to the API.
const MARGIN: Duration = Duration::from_secs(60);

/// A person's credential for the API: a pasted key, or the provider's tokens.
#[derive(Clone, Serialize, Deserialize)]
pub(in crate::host) struct ApiCredential {
    pub secret: String,
    pub refresh_token: Option<String>,
    pub renew_at: Option<i64>,
}

impl ApiCredential {
    pub fn pasted(key: &str) -> ApiCredential {
        ApiCredential { secret: key.into(), refresh_token: None, renew_at: None }
    }

    pub fn is_due(&self) -> bool {
        self.refresh_token.is_some() && self.renew_at.is_some_and(|time| time <= now())
    }

    fn from_response(response: &BasicTokenResponse) -> ApiCredential {
        ApiCredential {
            secret: response.access_token().secret().clone(),
            refresh_token: response.refresh_token().map(|token| token.secret().clone()),
            renew_at: response.expires_in().map(|lifetime| after(lifetime - MARGIN.min(lifetime / 2))),
        }
    }
}

pub(super) struct Provider {
    facts: &'static table::Provider,
    client: BasicClient<EndpointSet, EndpointNotSet, EndpointMaybeSet, EndpointNotSet, EndpointSet>,
    http: reqwest::Client,
}

impl Provider {
    /// The provider's URLs may be relative to the API's.
    pub fn new(facts: &'static table::Provider, host: &Host, options: &Options) -> Result<Provider, String> {
        let upstream = &host.service.upstream;
        let base = upstream.address.of(&upstream.api.server, &[])?;
        let (id, secret) = options.provider_client()?;
        let locate = |address| {
            let url = base.join(address).ok().filter(is_secure);
            url.ok_or_else(|| format!("the provider's address {address} must be HTTPS or on loopback"))
        };
        let mut client = BasicClient::new(ClientId::new(id))
            .set_auth_uri(AuthUrl::from_url(locate(facts.authorize_url)?))
            .set_token_uri(TokenUrl::from_url(locate(facts.token_url)?))
            .set_introspection_url_option(
                facts.introspection_url.map(locate).transpose()?.map(IntrospectionUrl::from_url),
            )
            .set_redirect_uri(RedirectUrl::new(host.site.url("/oauth/callback")).map_err(|error| error.to_string())?)
            .set_auth_type(if facts.secret_in_body { AuthType::RequestBody } else { AuthType::BasicAuth });
        if let Some(secret) = secret {
            client = client.set_client_secret(ClientSecret::new(secret));
        }
        Ok(Provider { facts, client, http: fetch::client(&upstream.clients, |client| client)? })
    }

    /// Where to send a person, to ask for the basic scopes and `more`.
    pub fn sign_in_url<'a>(&self, state: &str, verifier: &str, more: impl Iterator<Item = &'a str>) -> Url {
        let mut scopes: Vec<&str> = more.chain(self.facts.scopes.iter().copied()).collect();
        scopes.sort_unstable();
        scopes.dedup();
        let challenge = PkceCodeChallenge::from_code_verifier_sha256(&PkceCodeVerifier::new(verifier.into()));
        let request = self.client.authorize_url(|| CsrfToken::new(state.into())).set_pkce_challenge(challenge);
        request.add_scopes(scopes.into_iter().map(|scope| Scope::new(scope.into()))).url().0
    }

    /// The credential that a code stands for, and its scopes if the provider tells them.
    pub async fn redeem(&self, code: &str, verifier: &str) -> Result<(ApiCredential, Option<Vec<String>>), Refusal> {
        let send = |request| send(self.http.clone(), request);
        let request = self.client.exchange_code(AuthorizationCode::new(code.into()));
        let request = request.set_pkce_verifier(PkceCodeVerifier::new(verifier.into()));
        let response = request.request_async(&send).await.map_err(refusal)?;
        let scopes = match (response.scopes(), self.client.introspect(response.access_token())) {
            (None, Ok(request)) => request.request_async(&send).await.map_err(refusal)?.scopes().cloned(),
            (told, _) => told.cloned(),
        };
        // Some providers part scopes with commas.
        let scopes = scopes.map(|scopes| scopes.iter().flat_map(|scope| scope.split(',')).map(str::to_owned).collect());
        Ok((ApiCredential::from_response(&response), scopes))
    }

    /// The credential that follows one whose time is up.
    pub async fn renew(&self, refresh_token: &str) -> Result<ApiCredential, Refusal> {
        let send = |request| send(self.http.clone(), request);
        let token = RefreshToken::new(refresh_token.into());
        let response = self.client.exchange_refresh_token(&token).request_async(&send).await;
        let mut credential = ApiCredential::from_response(&response.map_err(refusal)?);
        credential.refresh_token.get_or_insert(token.into_secret());
        Ok(credential)
    }
}

async fn send(http: reqwest::Client, request: HttpRequest) -> io::Result<HttpResponse> {
    let request = request.try_into().map_err(io::Error::other)?;
    fetch::send(&http, request, MAX_BYTES).await.map_err(io::Error::other)
}

/// Only the provider's word on the token itself ends a grant. A fault of ours or theirs may pass.
fn refusal(error: RequestTokenError<io::Error, BasicErrorResponse>) -> Refusal {
    use BasicErrorResponseType::{InvalidGrant, UnauthorizedClient};
    match error {
        RequestTokenError::ServerResponse(response)
            if matches!(response.error(), InvalidGrant | UnauthorizedClient) =>
        {
            Refusal::Invalid(format!("the API's provider answered {}", response.error()))
        }
        RequestTokenError::ServerResponse(response) => {
            Refusal::Unavailable(format!("the API's provider answered {}", response.error()))
        }
        // The parser's message could quote a token.
        RequestTokenError::Parse(..) => {
            Refusal::Unavailable("the API's provider did not answer as OAuth prescribes".into())
        }
        other => Refusal::Unavailable(format!("the API's provider failed: {}", with_causes(&other))),
    }
}
