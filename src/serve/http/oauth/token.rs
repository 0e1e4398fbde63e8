//! Codes and tokens: how they are made, redeemed, checked and revoked.
//!
//! Each is a sealed reference to its grant, so a forged one is refused without asking the store, and
//! none outlives its grant. The store knows only the hash of the one code or refresh token that is
//! still unused: any other genuine one has been used before, and gives away that it was copied.
//!
//! The processes of one client share a stored refresh token, and each renews it for itself. So a
//! refresh that is repeated soon, before its result has been used, gets the same result. The chain
//! never forks, and a repeat gains no time: a thief is found out by the first refresh that comes late.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::grants::Connection;
use super::request::Request;
use super::{Fault, Issuer, Parameters};
use crate::serve::http::areas::scope_of;
use crate::serve::http::{Refusal, secrets};
use crate::store::now;

pub(super) const CODE_LIFETIME: Duration = Duration::from_secs(2 * 60);
const ACCESS_LIFETIME: Duration = Duration::from_secs(60 * 60);
/// A grant ends when it has not been refreshed for this long.
const REFRESH_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// How long a refresh may be repeated.
const REPEAT_WINDOW: Duration = Duration::from_secs(30 * 60);

#[derive(Serialize, Deserialize)]
struct Token {
    grant: String,
    kind: Kind,
}

#[derive(Serialize, Deserialize)]
enum Kind {
    Code { challenge: String, redirect: String },
    Access { until: i64 },
    Refresh,
}

/// `POST /oauth/token`
pub(super) async fn exchange(
    State(issuer): State<Arc<Issuer>>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Json<Value>, Fault> {
    let form = Parameters::parse(&body);
    let is_code = match form.required("grant_type")? {
        "authorization_code" => true,
        "refresh_token" => false,
        _ => {
            return Err(Fault::new("unsupported_grant_type", "grant_type must be authorization_code or refresh_token"));
        }
    };
    let client = issuer.authenticate_client(&headers, &form)?;
    issuer.check_resource(&form)?;

    let invalid = |description| Fault::new("invalid_grant", description);
    let unknown = || invalid("the code or token is unknown, expired or revoked");
    let shown = form.required(if is_code { "code" } else { "refresh_token" })?;
    let token = issuer.open_token(shown).ok_or_else(unknown)?;
    match (token.kind, is_code) {
        (Kind::Code { challenge, redirect }, true) => {
            let verifier = form.required("code_verifier")?;
            if !(43..=128).contains(&verifier.len()) || !secrets::same(&secrets::hash(verifier), &challenge) {
                return Err(invalid("code_verifier does not match the code_challenge"));
            }
            // OAuth 2.1 lets a client leave it out, since PKCE does its job.
            if form
                .optional("redirect_uri")?
                .is_some_and(|given| !Url::parse(given).is_ok_and(|given| secrets::hash(given.as_str()) == redirect))
            {
                return Err(invalid("redirect_uri differs from that of the authorization request"));
            }
        }
        (Kind::Refresh, false) => {}
        _ => return Err(unknown()),
    }
    let connection = issuer.grants.find(&token.grant).await?;
    let Connection { id, terms, .. } = connection.filter(|found| found.terms.client == client).ok_or_else(unknown)?;

    let refresh_token = if is_code { issuer.seal_token(&id, Kind::Refresh) } else { issuer.successor(&id, shown) };
    let issued_at = issuer.grants.rotate(&id, shown, &refresh_token, REFRESH_LIFETIME).await?;
    let Some(issued_at) = issued_at.filter(|time| now() - time < REPEAT_WINDOW.as_millis() as i64) else {
        issuer.grants.revoke(&id).await?;
        return Err(invalid("the code or token was used before, so its grant is revoked"));
    };
    let until = issued_at + ACCESS_LIFETIME.as_millis() as i64;
    let scopes: Vec<_> = ["read".into()].into_iter().chain(terms.areas.iter().map(|area| scope_of(area))).collect();
    Ok(Json(json!({
        "access_token": issuer.seal_token(&id, Kind::Access { until }),
        "token_type": "Bearer",
        "expires_in": (until - now() + 500) / 1000,
        "refresh_token": refresh_token,
        "scope": scopes.join(" "),
    })))
}

/// `POST /oauth/revoke`. As RFC 7009 has it, a token that is no good counts as revoked.
pub(super) async fn revoke(
    State(issuer): State<Arc<Issuer>>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<StatusCode, Fault> {
    let form = Parameters::parse(&body);
    let client = issuer.authenticate_client(&headers, &form)?;
    if let Some(token) = issuer.open_token(form.required("token")?)
        && let Some(connection) = issuer.grants.find(&token.grant).await?
    {
        if connection.terms.client != client {
            return Err(Fault::new("invalid_grant", "the token was issued to another client"));
        }
        issuer.grants.revoke(&connection.id).await?;
    }
    Ok(StatusCode::OK)
}

impl Issuer {
    /// The code that answers `request` with a new grant.
    pub(super) fn code(&self, grant: &str, request: &Request) -> String {
        let redirect = secrets::hash(&request.redirect);
        self.seal_token(grant, Kind::Code { challenge: request.challenge.clone(), redirect })
    }

    /// The refresh token that follows `shown`. It is the same each time, on every replica.
    fn successor(&self, grant: &str, shown: &str) -> String {
        self.key.seal_seeded(&self.host.site.resource(), shown, &Token { grant: grant.into(), kind: Kind::Refresh })
    }

    /// The grant behind an access token. The store is asked every time, so revocation is instant.
    pub(in crate::serve::http) async fn connection(&self, access_token: &str) -> Result<Connection, Refusal> {
        let invalid = |reason: &str| Refusal::Invalid(reason.into());
        match self.open_token(access_token) {
            Some(Token { grant, kind: Kind::Access { until } }) if until > now() => {
                self.grants.find(&grant).await?.ok_or_else(|| invalid("access has been revoked"))
            }
            Some(Token { kind: Kind::Access { .. }, .. }) => Err(invalid("the token has expired")),
            _ => Err(invalid("the token is not an access token of this server")),
        }
    }

    /// The audience is the seal's purpose, so another server cannot open it even with the same key.
    fn seal_token(&self, grant: &str, kind: Kind) -> String {
        self.key.seal(&self.host.site.resource(), &Token { grant: grant.into(), kind })
    }

    fn open_token(&self, token: &str) -> Option<Token> {
        self.key.open(&self.host.site.resource(), token)
    }
}
