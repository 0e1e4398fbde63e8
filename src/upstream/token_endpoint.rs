//! Asking an OAuth provider for a token, and reading what providers really answer.

use std::time::Duration;

use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{Client, RequestBuilder};
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::Secret;
use crate::request::escape;

/// The server as a provider knows it.
pub(crate) struct OauthClient {
    pub id: String,
    /// A public client has none.
    pub secret: Option<Secret>,
    pub auth: ClientAuth,
}

/// How a client shows its secret (RFC 6749, section 2.3.1).
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum ClientAuth {
    #[default]
    Basic,
    Body,
}

impl OauthClient {
    /// A form of `fields`, sent in this client's name.
    pub fn post(&self, http: &Client, url: &Url, fields: &[(&str, &str)]) -> RequestBuilder {
        let mut request = http.post(url.clone()).header(ACCEPT, "application/json");
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.extend_pairs(fields);
        match (self.secret.as_ref().map(Secret::expose), self.auth) {
            (Some(secret), ClientAuth::Basic) => request = request.basic_auth(escape(&self.id), Some(escape(secret))),
            (secret, _) => {
                form.append_pair("client_id", &self.id).extend_pairs(secret.map(|secret| ("client_secret", secret)));
            }
        }
        request.header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(form.finish())
    }

    /// Replaces the secret in `text`, and says whether it was there.
    pub(super) fn scrub(&self, text: &mut String) -> bool {
        self.secret.as_ref().is_some_and(|secret| secret.scrub(text))
    }
}

/// A provider's answer. Few keep to RFC 6749, so no field is required and any status may hold an error.
pub(crate) struct ProviderAnswer(pub Value);

impl ProviderAnswer {
    pub fn parse(body: &[u8]) -> ProviderAnswer {
        ProviderAnswer(serde_json::from_slice(body).unwrap_or_default())
    }

    pub fn text(&self, field: &str) -> Option<&str> {
        self.0[field].as_str().filter(|text| !text.is_empty())
    }

    /// How long the access token lasts.
    pub fn lifetime(&self) -> Option<Duration> {
        // Some providers quote the number.
        let seconds = self.0["expires_in"].to_string().trim_matches('"').parse().ok()?;
        Duration::try_from_secs_f64(seconds).ok()
    }
}
