//! The assistants' programs, as OAuth clients: how they register, and where they may be sent back to.
//!
//! A registration is not stored. The client's id is its own metadata, sealed, and its secret follows
//! from the id. So every replica knows every client, and no flood of registrations fills anything.

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::{Fault, Issuer, Parameters};
use crate::serve::http::site::{is_local, is_secure};
use crate::serve::http::{authorization, secrets};
use crate::store::now;

pub(super) const AUTH_METHODS: [&str; 3] = ["none", "client_secret_basic", "client_secret_post"];
pub(super) const GRANT_TYPES: [&str; 2] = ["authorization_code", "refresh_token"];
pub(super) const USABLE_ADDRESSES: &str = "An address has no user or fragment, and is HTTPS, on loopback, or of a scheme that the server admits with --allow-redirect-scheme";
const MAX_NAME_LENGTH: usize = 60;
/// The id carries the redirect addresses, and must itself fit in a URL.
const MAX_REDIRECT_BYTES: usize = 1024;

/// What a client says of itself (RFC 7591), as far as it matters here.
#[derive(Debug, Clone, Deserialize)]
pub(super) struct Metadata {
    pub client_id: Option<String>,
    pub client_name: Option<String>,
    #[serde(default)]
    redirect_uris: Vec<String>,
    token_endpoint_auth_method: Option<String>,
    #[serde(default)]
    token_endpoint_auth_methods_supported: Vec<String>,
}

impl Metadata {
    pub fn can_be_public(&self) -> bool {
        let mut methods = self.token_endpoint_auth_methods_supported.iter();
        matches!(self.token_endpoint_auth_method.as_deref(), None | Some("none"))
            || methods.any(|method| method == "none")
    }

    fn into_client(self, confidential: bool) -> Client {
        // Marks that reorder or hide text could make one name read as another.
        let visible = |c: &char| !c.is_control() && !is_invisible(*c);
        let name = self.client_name.unwrap_or_default();
        Client {
            name: name.trim().chars().filter(visible).take(MAX_NAME_LENGTH).collect(),
            redirects: self.redirect_uris,
            confidential,
        }
    }
}

/// Whether a character takes no room of its own.
pub(super) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// A known client.
#[derive(Serialize, Deserialize)]
pub(super) struct Client {
    /// Of its own choosing, and possibly empty.
    pub name: String,
    redirects: Vec<String>,
    confidential: bool,
}

impl Client {
    /// The address to send the person back to, if `asked` is one of the client's.
    pub fn redirect(&self, asked: Option<&str>) -> Option<Url> {
        let address = match (asked, self.redirects.as_slice()) {
            (Some(asked), known) => known.iter().any(|known| matches(known, asked)).then_some(asked)?,
            (None, [only]) => only,
            (None, _) => return None,
        };
        Url::parse(address).ok()
    }
}

/// Addresses match exactly, but for the port on loopback, which a program gets only as it starts.
fn matches(known: &str, asked: &str) -> bool {
    fn around_port(address: &str) -> Option<(&str, &str)> {
        let url = Url::parse(address).ok().filter(is_local)?;
        let (start, rest) = address.split_at_checked(url[..url::Position::AfterHost].len())?;
        let port = rest.strip_prefix(':').map(|port| port.trim_start_matches(|c: char| c.is_ascii_digit()));
        Some((start, port.unwrap_or(rest)))
    }
    known == asked || around_port(known).is_some_and(|known| Some(known) == around_port(asked))
}

/// `POST /oauth/register`
pub(super) async fn register(State(issuer): State<Arc<Issuer>>, body: Bytes) -> Result<Response, Fault> {
    let invalid = |description| Fault::new("invalid_client_metadata", description);
    let metadata: Metadata = serde_json::from_slice(&body).map_err(|error| invalid(error.to_string()))?;
    let method = metadata.token_endpoint_auth_method.clone().unwrap_or("client_secret_basic".into());
    if !AUTH_METHODS.contains(&method.as_str()) {
        return Err(invalid(format!("token_endpoint_auth_method must be one of {}", AUTH_METHODS.join(", "))));
    }
    let mut client = metadata.into_client(method != "none");
    let invalid = |description| Fault::new("invalid_redirect_uri", description);
    // Some clients list an address for each place that they run in, and need only one (RFC 7591, 3.2.1).
    client.redirects.retain(|address| Url::parse(address).is_ok_and(|url| issuer.may_redirect_to(&url)));
    if client.redirects.is_empty() {
        return Err(invalid(format!("redirect_uris has no usable address. {USABLE_ADDRESSES}")));
    } else if client.redirects.iter().map(String::len).sum::<usize>() > MAX_REDIRECT_BYTES {
        return Err(invalid(format!("redirect_uris may hold at most {MAX_REDIRECT_BYTES} bytes in all")));
    }

    let id = issuer.key.seal("client", &client);
    let mut answer = json!({
        "client_id": id,
        "client_id_issued_at": now() / 1000,
        "client_name": client.name,
        "redirect_uris": client.redirects,
        "token_endpoint_auth_method": method,
        "grant_types": GRANT_TYPES,
        "response_types": ["code"],
    });
    if client.confidential {
        answer["client_secret"] = issuer.secret_of(&id).into();
        answer["client_secret_expires_at"] = 0.into();
    }
    Ok((StatusCode::CREATED, Json(answer)).into_response())
}

impl Issuer {
    /// The client that an authorization request names.
    pub(super) async fn client(&self, id: &str) -> Result<Client, Fault> {
        let unknown = |reason| Fault::new("invalid_client", reason);
        if is_url(id) {
            return Ok(self.documents.get(id).await.map_err(|error| unknown(error.to_string()))?.into_client(false));
        }
        self.key.open("client", id).ok_or_else(|| unknown("client_id is not registered here".into()))
    }

    /// The hashed id of the client that sent a request, once it has shown its secret if it has one.
    pub(super) fn authenticate_client(&self, headers: &HeaderMap, form: &Parameters) -> Result<String, Fault> {
        let basic = authorization(headers, "Basic").and_then(basic_credentials);
        let (id, secret) = match &basic {
            Some((id, secret)) => (Some(id.as_str()), Some(secret.as_str())),
            None => (form.optional("client_id")?, form.optional("client_secret")?),
        };
        let proven = |id: &&str| {
            let shows_secret = || secret.is_some_and(|secret| secrets::same(secret, &self.secret_of(id)));
            is_url(id)
                || self.key.open::<Client>("client", id).is_some_and(|client| !client.confidential || shows_secret())
        };
        id.filter(proven)
            .map(secrets::hash)
            .ok_or_else(|| Fault::new("invalid_client", "the client is unknown, or its secret is wrong"))
    }

    pub(super) fn may_redirect_to(&self, url: &Url) -> bool {
        let plain = url.username().is_empty() && url.password().is_none() && url.fragment().is_none();
        plain && (is_secure(url) || self.redirect_schemes.iter().any(|scheme| scheme == url.scheme()))
    }

    fn secret_of(&self, id: &str) -> String {
        self.key.sign("client secret", id)
    }
}

/// Whether a client's id is the address of its document. A sealed id has no colon.
pub(super) fn is_url(id: &str) -> bool {
    id.contains(':')
}

fn basic_credentials(encoded: &str) -> Option<(String, String)> {
    let text = String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?;
    let decoded = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
    text.rsplit_once(':').map(|(id, secret)| (decoded(id), decoded(secret)))
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn addresses_match_exactly_but_for_a_loopback_port() {
        assert!(matches("https://a.test/back", "https://a.test/back"));
        assert!(matches("http://127.0.0.1/back", "http://127.0.0.1:5000/back"));
        assert!(matches("http://localhost:1/back", "http://localhost:5000/back"));
        assert!(matches("http://[::1]:1/back", "http://[::1]/back"));
        for asked in [
            "https://a.test/back/",
            "https://a.test/back?x",
            "https://a.test:444/back",
            "https://A.test/back",
            "https://a.test/x/../back",
        ] {
            assert!(!matches("https://a.test/back", asked), "{asked}");
        }
        for asked in [
            "http://localhost:2/back",
            "http://127.0.0.1:2/other",
            "http://127.0.0.1:2@a.test/back",
            "http://127.0.0.1.a.test/back",
            "https://127.0.0.1/back",
        ] {
            assert!(!matches("http://127.0.0.1:1/back", asked), "{asked}");
        }
    }
}
