//! OAuth's client credentials grant (RFC 6749, section 4.4), with renewal.

use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use url::Url;

use super::client::explain;
use super::{OauthClient, ProviderAnswer, Secret, Unsendable, Upstream};
use crate::text::excerpt;

/// The share of a token's life after which it is renewed, so that none expires on its way.
const USABLE_SHARE: f64 = 0.9;

/// How a client asks for an access token.
pub(crate) struct TokenRequest {
    pub url: Url,
    pub client: OauthClient,
    /// More fields of the form, such as `scope`.
    pub fields: Vec<(String, String)>,
}

/// A client that trades its secret for access tokens.
pub(crate) struct ClientCredentials {
    request: TokenRequest,
    issued: Mutex<Option<Issued>>,
    /// Held while a token is fetched, so that concurrent calls share one.
    fetching: tokio::sync::Mutex<()>,
}

struct Issued {
    token: Secret,
    at: Instant,
    usable_for: Duration,
}

impl ClientCredentials {
    pub fn new(request: TokenRequest) -> Self {
        ClientCredentials { request, issued: Mutex::default(), fetching: Default::default() }
    }

    pub(super) async fn token(&self, upstream: &Upstream) -> Result<Secret, Unsendable> {
        let _fetching = self.fetching.lock().await;
        if let Some(issued) = self.issued().as_ref().filter(|issued| issued.at.elapsed() < issued.usable_for) {
            return Ok(issued.token.clone());
        }
        let issued = self.request.send(upstream).await?;
        Ok(self.issued().insert(issued).token.clone())
    }

    pub(super) fn expire(&self) -> bool {
        self.issued().as_mut().map(|issued| issued.usable_for = Duration::ZERO).is_some()
    }

    pub(super) fn scrub(&self, text: &mut String) -> bool {
        self.request.client.scrub(text) | self.issued().as_ref().is_some_and(|issued| issued.token.scrub(text))
    }

    fn issued(&self) -> MutexGuard<'_, Option<Issued>> {
        self.issued.lock().expect("no holder panics")
    }
}

impl TokenRequest {
    async fn send(&self, upstream: &Upstream) -> Result<Issued, Unsendable> {
        let http = upstream.clients.get(&self.url, upstream.connect_timeout)?;
        let mut form = vec![("grant_type", "client_credentials")];
        form.extend(self.fields.iter().map(|(name, value)| (name.as_str(), value.as_str())));
        let request = self.client.post(&http, &self.url, &form).timeout(upstream.connect_timeout);
        let no_token = |cause| Unsendable::NoToken { from: Box::new(self.url.clone()), cause };
        let at = Instant::now();
        let response = request.send().await.map_err(explain).map_err(no_token)?;
        let status = response.status();
        let answer = ProviderAnswer::parse(&response.bytes().await.map_err(explain).map_err(no_token)?);
        let Some(token) = answer.text("access_token") else {
            let mut reason = ["error", "error_description"].map(|key| answer.text(key).unwrap_or_default()).join(" ");
            self.client.scrub(&mut reason);
            return Err(no_token(format!("it answered {status} {}", excerpt(reason.trim()))));
        };
        let usable_for = answer.lifetime().map_or(Duration::MAX, |lifetime| lifetime.mul_f64(USABLE_SHARE));
        Ok(Issued { token: Secret::new(token), at, usable_for })
    }
}
