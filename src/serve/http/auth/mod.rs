//! Who sent a request, under each mode of `--auth`, and what a stranger is told.

mod jwt;
mod signature;
mod unproved;

use std::sync::Arc;

use axum::Json;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::Response;
use serde_json::{Value, json};
use url::form_urlencoded;

use super::callers::Applicant;
use super::error::Error;
use super::oauth::Issuer;
use super::observe::explained;
use super::settings::{HttpSettings, Mode};
use super::{Host, Refusal, authorization, secrets};
use crate::guard::approval;
use crate::upstream::Caller;
use jwt::Verifier;

pub(super) struct Auth {
    host: Arc<Host>,
    proof: Proof,
}

/// What a caller must show.
enum Proof {
    None,
    Token(String),
    Key,
    Jwt(Box<Verifier>),
    Oauth(Arc<Issuer>),
}

impl Auth {
    pub fn new(host: &Arc<Host>, settings: &HttpSettings) -> Result<Auth, Error> {
        let proof = match settings.auth {
            Some(Mode::Token) => Proof::Token(settings.access_token()?),
            Some(Mode::Key) => Proof::Key,
            Some(Mode::Jwt) => Proof::Jwt(Box::new(Verifier::new(host, settings)?)),
            Some(Mode::Oauth) => Proof::Oauth(Arc::new(Issuer::new(host.clone(), settings)?)),
            None if !settings.is_private() => return Err(Error::OpenToNetwork),
            None => Proof::None,
        };
        Ok(Auth { host: host.clone(), proof })
    }

    pub fn issuer(&self) -> Option<&Arc<Issuer>> {
        match &self.proof {
            Proof::Oauth(issuer) => Some(issuer),
            _ => None,
        }
    }

    pub async fn authenticate(&self, request: &Parts) -> Result<Arc<Caller>, Refusal> {
        let callers = &self.host.callers;
        match (&self.proof, authorization(&request.headers, "Bearer")) {
            (Proof::None, _) => Ok(callers.anonymous()),
            (_, None) => Err(Refusal::Invalid("a bearer token is needed in the Authorization header".into())),
            (Proof::Token(known), Some(token)) if secrets::same(known, token) => callers.admit(Applicant::Server).await,
            (Proof::Token(_), Some(_)) => Err(Refusal::Invalid("the token is wrong".into())),
            (Proof::Key, Some(secret)) => {
                let mut query = form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes());
                let workspace = query.find_map(|(name, value)| (name == "workspace").then_some(value));
                callers.admit(Applicant::Key { secret, workspace: workspace.as_deref() }).await
            }
            (Proof::Jwt(verifier), Some(token)) => {
                callers.admit(Applicant::Subject(&verifier.verify(token).await?)).await
            }
            (Proof::Oauth(issuer), Some(token)) => issuer.authenticate(token).await,
        }
    }

    /// A refusal as RFC 6750 words it.
    pub fn challenge(&self, request: &Parts, refusal: Refusal) -> Response {
        let (status, error, description) = match &refusal {
            Refusal::Invalid(reason) => (StatusCode::UNAUTHORIZED, "invalid_token", reason.as_str()),
            Refusal::Forbidden(reason) => (StatusCode::FORBIDDEN, "access_denied", reason.as_str()),
            // The reason names the server's database or hosts, so only the log has it.
            Refusal::Unavailable(_) => {
                (StatusCode::SERVICE_UNAVAILABLE, "temporarily_unavailable", "try again in a moment")
            }
        };
        let challenge = (status == StatusCode::UNAUTHORIZED).then(|| {
            let mut challenge = match self.proof {
                Proof::Jwt(_) | Proof::Oauth(_) => {
                    format!("Bearer resource_metadata=\"{}\"", self.host.site.resource_metadata())
                }
                _ => "Bearer realm=\"mcp\"".into(),
            };
            if let Proof::Jwt(verifier) = &self.proof
                && !verifier.scopes.is_empty()
            {
                challenge += &format!(", scope=\"{}\"", verifier.scopes.join(" "));
            }
            if authorization(&request.headers, "Bearer").is_some() {
                challenge += ", error=\"invalid_token\"";
            }
            [(header::WWW_AUTHENTICATE, challenge)]
        });
        let pause = status.is_server_error().then_some([(header::RETRY_AFTER, "2")]);
        let body = Json(json!({"error": error, "error_description": description}));
        explained((status, challenge, pause, body), refusal.to_string())
    }

    /// The document of RFC 9728, where tokens come from an authorization server.
    pub fn resource_metadata(&self) -> Option<Value> {
        let Host { site, service, .. } = &*self.host;
        let mut document = json!({
            "resource": site.resource(),
            "resource_name": service.api.hosting.title,
            "bearer_methods_supported": ["header"],
        });
        match &self.proof {
            // The person picks the areas on the consent page, so a client has no scope to ask for.
            Proof::Oauth(_) => document["authorization_servers"] = json!([site.url("")]),
            Proof::Jwt(verifier) => {
                document["authorization_servers"] = json!([verifier.issuer]);
                document["scopes_supported"] = json!(verifier.scopes);
            }
            _ => return None,
        }
        Some(document)
    }

    /// The caller of this key and grant, if this server has their credential.
    pub async fn caller(&self, key: &str, connection: Option<&str>) -> Option<Arc<Caller>> {
        let callers = &self.host.callers;
        let caller = match &self.proof {
            Proof::None => Some(callers.anonymous()),
            Proof::Token(_) => callers.admit(Applicant::Server).await.ok(),
            Proof::Key | Proof::Jwt(_) => callers.recent(key),
            Proof::Oauth(issuer) => issuer.caller(issuer.grants.find(connection?).await.ok()??).await.ok(),
        };
        caller.filter(|caller| caller.key == key)
    }

    /// The caller of this key, with their permissions as they are now, if this server has a
    /// credential that may send one of their approved calls.
    pub async fn sender(self: Arc<Self>, key: String) -> Option<Arc<Caller>> {
        let holds = approval::approved(&self.host.service.store, &key).await.ok()?;
        let can_send = |caller: &Arc<Caller>| caller.key == key && holds.iter().any(|hold| hold.is_for(caller));
        let Proof::Oauth(issuer) = &self.proof else {
            return self.caller(&key, None).await.filter(can_send);
        };
        for connection in issuer.grants.of(&key).await.ok()? {
            if let Some(caller) = issuer.caller(connection).await.ok().filter(can_send) {
                return Some(caller);
            }
        }
        None
    }
}
