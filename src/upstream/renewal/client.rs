//! OAuth's client credentials grant (RFC 6749, section 4.4).

use url::Url;

use super::Issued;
use crate::text::excerpt;
use crate::upstream::client::explain;
use crate::upstream::{ClientAuth, OauthClient, ProviderAnswer, Secret, Unsendable, Upstream};

/// How a client asks for an access token.
pub(crate) struct TokenRequest {
    pub url: Url,
    pub client_id: String,
    pub auth: ClientAuth,
    /// More fields of the form, such as `scope`.
    pub fields: Vec<(String, String)>,
}

impl TokenRequest {
    pub(super) async fn send(&self, secret: &str, upstream: &Upstream) -> Result<Issued, Unsendable> {
        let client = OauthClient { id: self.client_id.clone(), secret: Some(Secret::new(secret)), auth: self.auth };
        let http = upstream.clients.get(&self.url, upstream.connect_timeout)?;
        let mut form = vec![("grant_type", "client_credentials")];
        form.extend(self.fields.iter().map(|(name, value)| (name.as_str(), value.as_str())));
        let request = client.post(&http, &self.url, &form).timeout(upstream.connect_timeout);
        let no_token = |cause| Unsendable::NoToken { from: self.url.to_string(), cause };
        let response = request.send().await.map_err(explain).map_err(no_token)?;
        let status = response.status();
        let answer = ProviderAnswer::parse(&response.bytes().await.map_err(explain).map_err(no_token)?);
        let Some(token) = answer.text("access_token") else {
            let mut reason = ["error", "error_description"].map(|key| answer.text(key).unwrap_or_default()).join(" ");
            client.scrub(&mut reason);
            return Err(no_token(format!("it answered {status} {}", excerpt(reason.trim()))));
        };
        Ok(Issued::new(token).lasting(answer.lifetime()))
    }
}
