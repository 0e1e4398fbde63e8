//! OAuth's client credentials grant (RFC 6749, section 4.4), with renewal.

use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use reqwest::header::{ACCEPT, CONTENT_TYPE};
use serde_json::Value;
use url::Url;

use super::client::explain;
use super::{Secret, Upstream};
use crate::request::escape;
use crate::text::excerpt;

/// The share of a token's life after which it is renewed, so that none expires on its way.
const USABLE_SHARE: f64 = 0.9;

/// How a client asks for an access token.
pub(crate) struct TokenRequest {
    pub url: Url,
    pub client_id: String,
    pub secret: Secret,
    pub auth: ClientAuth,
    /// More fields of the form, such as `scope`.
    pub fields: Vec<(String, String)>,
}

/// How a client shows its secret (RFC 6749, section 2.3.1).
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum ClientAuth {
    Basic,
    Body,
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

    pub(super) async fn token(&self, upstream: &Upstream) -> Result<Secret, String> {
        let _fetching = self.fetching.lock().await;
        if let Some(issued) = self.issued().as_ref().filter(|issued| issued.at.elapsed() < issued.usable_for) {
            return Ok(issued.token.clone());
        }
        let issued = self
            .request
            .send(upstream)
            .await
            .map_err(|cause| format!("no access token from {}: {cause}", self.request.url))?;
        Ok(self.issued().insert(issued).token.clone())
    }

    pub(super) fn expire(&self) -> bool {
        self.issued().as_mut().map(|issued| issued.usable_for = Duration::ZERO).is_some()
    }

    pub(super) fn scrub(&self, text: &mut String) -> bool {
        self.request.secret.scrub(text) | self.issued().as_ref().is_some_and(|issued| issued.token.scrub(text))
    }

    fn issued(&self) -> MutexGuard<'_, Option<Issued>> {
        self.issued.lock().expect("no holder panics")
    }
}

impl TokenRequest {
    fn form(&self) -> String {
        let mut form = url::form_urlencoded::Serializer::new(String::new());
        form.append_pair("grant_type", "client_credentials");
        if self.auth == ClientAuth::Body {
            form.append_pair("client_id", &self.client_id).append_pair("client_secret", self.secret.expose());
        }
        form.extend_pairs(&self.fields).finish()
    }

    async fn send(&self, upstream: &Upstream) -> Result<Issued, String> {
        let client = upstream.clients.get(&self.url, upstream.connect_timeout)?;
        let mut request = client
            .post(self.url.clone())
            .header(ACCEPT, "application/json")
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .timeout(upstream.connect_timeout)
            .body(self.form());
        if self.auth == ClientAuth::Basic {
            request = request.basic_auth(escape(&self.client_id), Some(escape(self.secret.expose())));
        }
        let at = Instant::now();
        let response = request.send().await.map_err(explain)?;
        let status = response.status();
        let body = response.bytes().await.map_err(explain)?;
        let answer: Value = serde_json::from_slice(&body).unwrap_or_default();
        let Some(token) = answer["access_token"].as_str() else {
            let mut reason =
                ["error", "error_description"].map(|key| answer[key].as_str().unwrap_or_default()).join(" ");
            self.secret.scrub(&mut reason);
            return Err(format!("it answered {status} {}", excerpt(reason.trim())));
        };
        // Some providers quote the number.
        let life = answer["expires_in"].to_string().trim_matches('"').parse::<f64>().ok();
        let usable_for = life.and_then(|seconds| Duration::try_from_secs_f64(seconds * USABLE_SHARE).ok());
        Ok(Issued { token: Secret::new(token), at, usable_for: usable_for.unwrap_or(Duration::MAX) })
    }
}
