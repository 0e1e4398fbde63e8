//! Codes and tokens: how they are made, redeemed, checked and revoked.
//!
//! Each is a sealed reference to its grant, so a forged one is refused without asking the store, and
//! none outlives its grant. The store knows only the hash of the one code or refresh token that is
//! still unused: any other genuine one has been used before, and gives away that it was copied.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::authorize::Request;
use super::grants::Connection;
use super::{Fault, Issuer, Parameters};
use crate::serve::http::areas::scope_of;
use crate::serve::http::{Refusal, secrets};
use crate::store::{self, after, now};

pub(super) const CODE_LIFETIME: Duration = Duration::from_secs(2 * 60);
const ACCESS_LIFETIME: Duration = Duration::from_secs(60 * 60);
/// A grant ends when it has not been refreshed for this long.
const REFRESH_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// How long a refresh waits for the others that a client's parallel calls set off.
const REFRESH_GATHERING: Duration = Duration::from_millis(500);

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

    let next = if is_code { issuer.redeem_code(&id, shown).await? } else { issuer.refresh(&id, shown).await? };
    let Some(refresh_token) = next else {
        issuer.grants.revoke(&id).await?;
        return Err(invalid("the code or token was used before, so its grant is revoked"));
    };
    let scopes: Vec<_> = ["read".into()].into_iter().chain(terms.areas.iter().map(|area| scope_of(area))).collect();
    Ok(Json(json!({
        "access_token": issuer.seal_token(&id, Kind::Access { until: after(ACCESS_LIFETIME) }),
        "token_type": "Bearer",
        "expires_in": ACCESS_LIFETIME.as_secs(),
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

    /// The first refresh token of a grant, unless its code is spent.
    async fn redeem_code(&self, grant: &str, code: &str) -> store::Result<Option<String>> {
        let first = self.seal_token(grant, Kind::Refresh);
        Ok(self.grants.rotate(grant, code, &first, REFRESH_LIFETIME).await?.then_some(first))
    }

    /// The successor of a refresh token, unless it is spent. It is spent only just before the answer
    /// leaves, so requests that overlap share a successor, and any later one is a reuse.
    async fn refresh(&self, grant: &str, shown: &str) -> store::Result<Option<String>> {
        if !self.grants.is_unspent(grant, shown).await? {
            return Ok(None);
        }
        tokio::time::sleep(REFRESH_GATHERING).await;
        let token = Token { grant: grant.into(), kind: Kind::Refresh };
        let successor = self.key.seal_seeded(&self.host.site.resource(), shown, &token);
        Ok(self.grants.rotate(grant, shown, &successor, REFRESH_LIFETIME).await?.then_some(successor))
    }

    /// The grant behind an access token. The store is asked every time, so revocation is instant.
    pub(super) async fn connection(&self, access_token: &str) -> Result<Connection, Refusal> {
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
