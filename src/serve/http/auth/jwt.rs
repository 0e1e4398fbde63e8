//! Access tokens from an outside issuer, checked against its published keys.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jsonwebtoken::DecodingKey;
use jsonwebtoken::dangerous::insecure_decode_claims;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::{Mutex, RwLock};
use url::Url;

use super::signature::{self, ALGORITHMS};
use crate::call::identity::words;
use crate::serve::http::areas::{areas_of, scope_of};
use crate::serve::http::callers::Subject;
use crate::serve::http::error::Error;
use crate::serve::http::settings::HttpSettings;
use crate::serve::http::site::is_secure;
use crate::serve::http::{Host, Refusal, fetch};
use crate::store::now;

const MAX_BYTES: usize = 256 * 1024;
/// Keys are fetched again at this age, so that one which the issuer withdraws stops working.
const KEY_LIFETIME: Duration = Duration::from_secs(5 * 60);
/// The least time between fetches, however many tokens name an unknown key.
const PAUSE: Duration = Duration::from_secs(5);
const CLOCK_SKEW_SECONDS: f64 = 5.0;

pub(super) struct Verifier {
    pub issuer: String,
    /// What clients are told to ask the issuer for.
    pub scopes: Vec<String>,
    audience: String,
    /// Without it, the issuer's metadata says where its keys are.
    keys_url: Option<Url>,
    http: reqwest::Client,
    keys: RwLock<Option<(Keys, Instant)>>,
    /// When keys were last asked for, and what came of it.
    attempt: Mutex<Option<(Instant, Fetched)>>,
}

type Keys = Arc<[Key]>;
type Fetched = Result<Keys, Arc<KeysError>>;

struct Key {
    id: Option<String>,
    decoding: DecodingKey,
}

/// Why the issuer's keys cannot be had.
#[derive(Debug, thiserror::Error)]
enum KeysError {
    #[error(transparent)]
    Issuer(#[from] url::ParseError),
    #[error(transparent)]
    Fetch(#[from] fetch::Error),
    #[error("{0} is not JSON")]
    NotJson(String),
    #[error("{url} names the issuer {issuer}")]
    OtherIssuer { url: String, issuer: String },
    #[error("{0} has no HTTPS jwks_uri")]
    NoKeysUrl(String),
    /// What was wrong at each place that metadata can be in.
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))]
    Undiscovered(Vec<KeysError>),
}

#[derive(Deserialize)]
struct Claims {
    iss: String,
    /// One audience, or a list.
    aud: Value,
    sub: String,
    exp: f64,
    nbf: Option<f64>,
    #[serde(default)]
    preferred_username: Value,
    /// Some issuers write `scp`, and some a list.
    #[serde(default)]
    scope: Value,
    #[serde(default)]
    scp: Value,
}

impl Verifier {
    pub fn new(host: &Host, settings: &HttpSettings) -> Result<Verifier, Error> {
        let issuer = settings.jwt_issuer.clone().ok_or(Error::NoIssuer)?;
        let keys_url = settings.jwks_url.clone();
        if !keys_url.clone().or_else(|| Url::parse(&issuer).ok()).is_some_and(|url| is_secure(&url)) {
            return Err(Error::InsecureKeys);
        }
        let audience = settings.jwt_audience.clone().unwrap_or_else(|| host.site.resource());
        let http = fetch::client(&host.service.upstream.clients, |client| client)?;
        let mut scopes = settings.jwt_scopes.clone();
        if scopes.is_empty() {
            scopes.extend(areas_of(&host.callers.writable()).into_iter().map(scope_of));
        }
        Ok(Verifier { issuer, scopes, audience, keys_url, http, keys: RwLock::default(), attempt: Mutex::default() })
    }

    pub(super) async fn verify(&self, token: &str) -> Result<Subject, Refusal> {
        let invalid = |reason: &str| Refusal::Invalid(reason.into());
        let header = jsonwebtoken::decode_header(token)
            .map_err(|_| invalid(&format!("the token is not a JWT signed with {ALGORITHMS}")))?;
        if header.crit.is_some() {
            return Err(invalid("the token has critical headers, which this server does not know"));
        }
        let named = |key: &Key| header.kid.is_none() || key.id == header.kid;
        let keys = self.keys_with(named).await;
        let keys = keys.map_err(|cause| Refusal::Unavailable(format!("the issuer's keys cannot be had: {cause}")))?;
        if !keys.iter().any(|key| named(key) && signature::is_by(token, header.alg, &key.decoding)) {
            return Err(invalid("the token is not signed by a key of the issuer"));
        }
        let claims: Claims = insecure_decode_claims(token)
            .map_err(|_| invalid("the token must have the claims iss, aud, exp and sub"))?;
        match self.objection(&claims) {
            Some(reason) => Err(invalid(reason)),
            None => Ok(claims.into()),
        }
    }

    fn objection(&self, claims: &Claims) -> Option<&'static str> {
        let seconds = now() as f64 / 1000.0;
        let audiences = claims.aud.as_array().map_or(std::slice::from_ref(&claims.aud), Vec::as_slice);
        if claims.iss != self.issuer {
            Some("the token is from another issuer")
        } else if !audiences.iter().any(|audience| *audience == self.audience) {
            Some("the token is for another audience")
        } else if claims.exp < seconds - CLOCK_SKEW_SECONDS {
            Some("the token has expired")
        } else if claims.nbf.is_some_and(|start| start > seconds + CLOCK_SKEW_SECONDS) {
            Some("the token is not valid yet")
        } else {
            None
        }
    }

    /// The issuer's keys, fetched again if they are old or none is `wanted`.
    async fn keys_with(&self, wanted: impl Fn(&Key) -> bool) -> Fetched {
        if let Some((keys, fetched)) = &*self.keys.read().await
            && fetched.elapsed() < KEY_LIFETIME
            && keys.iter().any(wanted)
        {
            return Ok(keys.clone());
        }
        let mut attempt = self.attempt.lock().await;
        if let Some((time, outcome)) = &*attempt
            && time.elapsed() < PAUSE
        {
            return outcome.clone();
        }
        let outcome = self.fetch_keys().await.map_err(Arc::new);
        if let Ok(keys) = &outcome {
            *self.keys.write().await = Some((keys.clone(), Instant::now()));
        }
        attempt.insert((Instant::now(), outcome)).1.clone()
    }

    async fn fetch_keys(&self) -> Result<Keys, KeysError> {
        let url = match &self.keys_url {
            Some(url) => url.clone(),
            None => self.discover().await?,
        };
        let set = self.json(url).await?;
        // One key of an unknown kind must not spoil the set.
        let keys = set["keys"].as_array().into_iter().flatten().filter_map(|key| Jwk::deserialize(key).ok());
        let signing = keys.filter(|key| key.common.public_key_use != Some(PublicKeyUse::Encryption));
        Ok(signing
            .filter_map(|key| Some(Key { decoding: DecodingKey::from_jwk(&key).ok()?, id: key.common.key_id }))
            .collect())
    }

    /// Tries the places of RFC 8414 and of OpenID Connect.
    async fn discover(&self) -> Result<Url, KeysError> {
        let mut url = Url::parse(&self.issuer)?;
        let path = url.path().trim_end_matches('/').to_owned();
        let mut faults = Vec::new();
        for place in [
            format!("/.well-known/oauth-authorization-server{path}"),
            format!("{path}/.well-known/openid-configuration"),
        ] {
            url.set_path(&place);
            match self.json(url.clone()).await {
                Ok(metadata) if metadata["issuer"] != self.issuer => {
                    faults.push(KeysError::OtherIssuer { url: url.to_string(), issuer: metadata["issuer"].to_string() })
                }
                Ok(metadata) => {
                    match metadata["jwks_uri"].as_str().and_then(|uri| Url::parse(uri).ok()).filter(is_secure) {
                        Some(keys_url) => return Ok(keys_url),
                        None => faults.push(KeysError::NoKeysUrl(url.to_string())),
                    }
                }
                Err(fault) => faults.push(fault),
            }
        }
        Err(KeysError::Undiscovered(faults))
    }

    async fn json(&self, url: Url) -> Result<Value, KeysError> {
        let response = fetch::get(&self.http, url.clone(), MAX_BYTES).await?;
        serde_json::from_slice(response.body()).map_err(|_| KeysError::NotJson(url.into()))
    }
}

impl From<Claims> for Subject {
    fn from(claims: Claims) -> Subject {
        let scopes = [words(&claims.scope), words(&claims.scp)].concat();
        Subject {
            issuer: claims.iss,
            name: claims.preferred_username.as_str().unwrap_or(&claims.sub).into(),
            id: claims.sub,
            scopes,
        }
    }
}
