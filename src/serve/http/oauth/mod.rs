//! `--auth oauth`: an OAuth 2.1 authorization server whose tokens stand for people's API credentials.
//!
//! A client registers ([`client`]) or names its [`document`], and makes a [`request`]. A person gives
//! [`consent`] and proves who they are ([`sign_in`]), and the [`last_step`] makes one of the [`grants`].
//! The client's [`token`]s then lead to that grant's [`credential`]. Until the grant exists the browser
//! carries everything, sealed, so any replica can take the next step and a stranger can store nothing.

mod client;
mod consent;
mod credential;
mod document;
pub(super) mod grants;
mod last_step;
mod notice;
mod provider;
mod request;
mod scopes;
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
        let provider = provider.transpose()?;
        let mut choices = areas::choices(service.api, &host.callers.writable());
        if let Some(provider) = &provider {
            provider.drop_unobtainable(&mut choices);
        }
        Ok(Issuer {
            key: Key::new(&settings.encryption_key(&service.store)?),
            grants: Grants(service.store.clone()),
            documents: Documents::new()?,
            provider,
            choices,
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
        // These answer a form or a code that works once, so Back can show them only from the browser's cache.
        let kept = async |response: Response| {
            let is_page = !response.status().is_redirection();
            (is_page.then_some([(header::CACHE_CONTROL, "private, max-age=0")]), response)
        };
        Router::new()
            .route("/authorize", post(consent::decide))
            .route("/oauth/callback", get(sign_in::returned))
            .route("/oauth/finish", post(last_step::finish))
            .route_layer(axum::middleware::map_response(kept))
            .route("/authorize", get(consent::ask))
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

    /// For our own forms, and for hints that cannot be wrong.
    fn first(&self, name: &'static str) -> Option<&str> {
        self.all(name).next()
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
