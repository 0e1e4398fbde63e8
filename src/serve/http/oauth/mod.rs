//! `--auth oauth`: an OAuth 2.1 authorization server whose tokens stand for people's API credentials.
//!
//! A client registers ([`client`]) or names its [`document`]. A person consents ([`authorize`]) and
//! proves who they are ([`sign_in`]), which makes one of the [`grants`]. The client's [`token`]s then
//! lead to that grant's [`credential`]. Until the grant exists the browser carries everything,
//! sealed, so any replica can take the next step and a stranger can store nothing.

mod authorize;
mod client;
mod credential;
mod document;
pub(super) mod grants;
mod provider;
pub(super) mod sign_in;
mod token;

use std::sync::Arc;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};
use url::form_urlencoded;

use super::Host;
use super::areas::{self, Choice};
use super::error::Error;
use super::observe::explained;
use super::secrets::Key;
use super::settings::HttpSettings;
use crate::store;
use document::Documents;
use grants::Grants;
use provider::Provider;

/// The authorization server.
pub(super) struct Issuer {
    host: Arc<Host>,
    key: Key,
    pub grants: Grants,
    documents: Documents,
    provider: Option<Provider>,
    choices: Vec<Choice>,
    redirect_schemes: Vec<String>,
}

impl Issuer {
    pub fn new(host: Arc<Host>, settings: &HttpSettings) -> Result<Issuer, Error> {
        let service = &host.service;
        if service.api.identity.is_none() {
            return Err(Error::NoIdentity);
        }
        if !host.site.is_secure() {
            return Err(Error::InsecureSite);
        }
        let provider = service.api.hosting.provider.as_ref();
        let provider = provider.map(|facts| Provider::new(facts, &host, settings));
        Ok(Issuer {
            key: Key::new(&settings.encryption_key(&service.store)?),
            grants: Grants(service.store.clone()),
            documents: Documents::new()?,
            provider: provider.transpose()?,
            choices: areas::choices(service.api, &host.callers.writable()),
            redirect_schemes: settings.allow_redirect_scheme.clone(),
            host,
        })
    }

    /// The endpoints that clients call.
    pub fn endpoints(self: &Arc<Self>) -> Router {
        let routes = Router::new()
            .route("/oauth/register", post(client::register))
            .route("/oauth/token", post(token::exchange))
            .route("/oauth/revoke", post(token::revoke));
        let uncached = async |response: Response| ([(header::CACHE_CONTROL, "no-store")], response);
        routes.layer(axum::middleware::map_response(uncached)).with_state(self.clone())
    }

    /// The pages that people see.
    pub fn pages(self: &Arc<Self>) -> Router {
        Router::new()
            .route("/authorize", get(authorize::ask).post(authorize::decide))
            .route("/oauth/callback", get(sign_in::returned))
            .route("/oauth/finish", post(authorize::finish))
            .with_state(self.clone())
    }

    /// The document of RFC 8414.
    pub fn metadata(&self) -> Value {
        let url = |route| self.host.site.url(route);
        json!({
            "issuer": url(""),
            "authorization_endpoint": url("/authorize"),
            "token_endpoint": url("/oauth/token"),
            "registration_endpoint": url("/oauth/register"),
            "revocation_endpoint": url("/oauth/revoke"),
            "response_types_supported": ["code"],
            "response_modes_supported": ["query"],
            "grant_types_supported": client::GRANT_TYPES,
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": client::AUTH_METHODS,
            "revocation_endpoint_auth_methods_supported": client::AUTH_METHODS,
            "client_id_metadata_document_supported": true,
            "authorization_response_iss_parameter_supported": true,
            "ui_locales_supported": ["en", "es"],
        })
    }

    /// A client may leave `resource` out, since there is only one.
    fn check_resource(&self, parameters: &Parameters) -> Result<(), Fault> {
        let site = &self.host.site;
        match parameters.all("resource").all(|resource| site.is_resource(resource)) {
            true => Ok(()),
            false => Err(Fault::new("invalid_target", format!("resource must be {}", site.resource()))),
        }
    }
}

/// A query or a form, read as OAuth prescribes: an empty value is absent, and none may repeat.
struct Parameters(Vec<(String, String)>);

impl Parameters {
    fn parse(encoded: &[u8]) -> Parameters {
        Parameters(form_urlencoded::parse(encoded).into_owned().filter(|(_, value)| !value.is_empty()).collect())
    }

    fn all(&self, name: &'static str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    fn optional(&self, name: &'static str) -> Result<Option<&str>, Fault> {
        let mut values = self.all(name);
        match (values.next(), values.next()) {
            (value, None) => Ok(value),
            _ => Err(Fault::new("invalid_request", format!("{name} is given twice"))),
        }
    }

    fn required(&self, name: &'static str) -> Result<&str, Fault> {
        self.optional(name)?.ok_or_else(|| Fault::new("invalid_request", format!("{name} is missing")))
    }
}

/// An error of the protocol.
struct Fault {
    code: &'static str,
    description: String,
}

const UNAVAILABLE: &str = "temporarily_unavailable";

impl Fault {
    fn new(code: &'static str, description: impl Into<String>) -> Fault {
        Fault { code, description: description.into() }
    }
}

impl From<store::Error> for Fault {
    fn from(error: store::Error) -> Fault {
        Fault::new(UNAVAILABLE, error.to_string())
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        let (status, challenge, description) = match self.code {
            "invalid_client" => (
                StatusCode::UNAUTHORIZED,
                Some([(header::WWW_AUTHENTICATE, "Basic realm=\"oauth\"")]),
                &*self.description,
            ),
            UNAVAILABLE => (StatusCode::SERVICE_UNAVAILABLE, None, "try again in a moment"),
            _ => (StatusCode::BAD_REQUEST, None, &*self.description),
        };
        let body = Json(json!({"error": self.code, "error_description": description}));
        explained((status, challenge, body), self.description)
    }
}
