//! The settings of a hosted server, and the secrets that it reads from its environment.

use std::fs::File;
use std::io::Write;
use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use url::Url;

use super::error::Error;
use super::secrets;
use super::site::is_local;
use crate::store::Store;

const ACCESS_TOKEN: &str = "WHOLEAPI_ACCESS_TOKEN";
const OPERATOR_SECRET: &str = "WHOLEAPI_OPERATOR_SECRET";
const ENCRYPTION_KEY: &str = "WHOLEAPI_ENCRYPTION_KEY";
const CLIENT_SECRET: &str = "WHOLEAPI_OAUTH_CLIENT_SECRET";
const KEY_FILE: &str = "encryption.key";
/// Nothing limits guesses, so a secret that people choose must be long.
const MIN_SECRET_LENGTH: usize = 16;

/// How to serve over HTTP. A field has the name of its option.
pub(crate) struct HttpSettings {
    pub http: Option<SocketAddr>,
    pub auth: Option<Mode>,
    pub public_url: Option<Url>,
    pub allow_host: Vec<String>,
    pub allow_origin: Vec<Url>,
    pub workspace: Option<String>,
    pub jwt_issuer: Option<String>,
    pub jwt_audience: Option<String>,
    pub jwt_scopes: Vec<String>,
    pub jwks_url: Option<Url>,
    pub oauth_client_id: Option<String>,
    pub allow_redirect_scheme: Vec<String>,
    pub metrics: Option<SocketAddr>,
    pub quiet: bool,
    pub max_request_bytes: u32,
    pub read_timeout: Duration,
    pub secrets: Secrets,
}

/// The secrets of a hosted server.
pub(crate) struct Secrets {
    /// What callers show with `--auth token`.
    access_token: Option<String>,
    /// What opens the console to the operator.
    operator_secret: Option<String>,
    /// What seals credentials and tokens with `--auth oauth`.
    encryption_key: Option<String>,
    /// This server's secret at the API's provider.
    oauth_client_secret: Option<String>,
}

impl Secrets {
    pub fn from_env() -> Secrets {
        let read = |name| std::env::var(name).ok().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        Secrets {
            access_token: read(ACCESS_TOKEN),
            operator_secret: read(OPERATOR_SECRET),
            encryption_key: read(ENCRYPTION_KEY),
            oauth_client_secret: read(CLIENT_SECRET),
        }
    }
}

/// How callers prove who they are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Token,
    Key,
    Jwt,
    Oauth,
}

impl HttpSettings {
    pub const DEFAULT_MAX_REQUEST_BYTES: u32 = 4 * 1024 * 1024;
    pub const DEFAULT_READ_TIMEOUT: Duration = Duration::from_secs(15);

    pub fn is_wanted(&self) -> bool {
        self.http.is_some() || self.auth.is_some()
    }

    /// Refuses an option of another mode, since whoever gave it counts on what it does.
    pub(super) fn check_mode(&self) -> Result<(), Error> {
        let (jwt, oauth) = (self.auth == Some(Mode::Jwt), self.auth == Some(Mode::Oauth));
        let strays = [
            (self.workspace.is_some() && !jwt && self.auth != Some(Mode::Token), "--workspace", "token or jwt"),
            (self.jwt_issuer.is_some() && !jwt, "--jwt-issuer", "jwt"),
            (self.jwt_audience.is_some() && !jwt, "--jwt-audience", "jwt"),
            (!self.jwt_scopes.is_empty() && !jwt, "--jwt-scopes", "jwt"),
            (self.jwks_url.is_some() && !jwt, "--jwks-url", "jwt"),
            (self.oauth_client_id.is_some() && !oauth, "--oauth-client-id", "oauth"),
            (!self.allow_redirect_scheme.is_empty() && !oauth, "--allow-redirect-scheme", "oauth"),
        ];
        let stray = strays.into_iter().find(|(is_stray, ..)| *is_stray);
        stray.map_or(Ok(()), |(_, option, mode)| Err(Error::OtherMode { option, mode }))
    }

    /// Whether only this machine can reach the server, as far as the settings tell.
    pub(super) fn is_private(&self) -> bool {
        self.http.is_some_and(|address| address.ip().is_loopback())
            && self.public_url.as_ref().is_none_or(is_local)
            && self.allow_host.is_empty()
    }

    /// Whether anyone could sign in to a console.
    pub(super) fn has_console(&self) -> bool {
        self.auth == Some(Mode::Oauth) || self.secrets.operator_secret.is_some()
    }

    pub(super) fn access_token(&self) -> Result<String, Error> {
        self.secrets.access_token.clone().ok_or(Error::NoAccessToken(ACCESS_TOKEN))
    }

    pub(super) fn operator_secret(&self) -> Result<Option<String>, Error> {
        let Secrets { operator_secret, access_token, .. } = &self.secrets;
        if operator_secret.is_some() && operator_secret == access_token {
            return Err(Error::SameSecret(OPERATOR_SECRET, ACCESS_TOKEN));
        }
        operator_secret.as_deref().map(|secret| long_enough(secret, OPERATOR_SECRET)).transpose()
    }

    /// The server's id and secret at the API's provider.
    pub(super) fn provider_client(&self) -> Result<(String, Option<String>), Error> {
        let id = self.oauth_client_id.clone().ok_or(Error::NoProviderClient(CLIENT_SECRET))?;
        Ok((id, self.secrets.oauth_client_secret.clone()))
    }

    /// The given key, else one that is kept beside a local store.
    pub(super) fn encryption_key(&self, store: &Store) -> Result<String, Error> {
        if let Some(key) = &self.secrets.encryption_key {
            return long_enough(key, ENCRYPTION_KEY);
        }
        let path = store.private_file(KEY_FILE).ok_or(Error::NoEncryptionKey(ENCRYPTION_KEY))?;
        let key = path.and_then(|path| read_or_make_key(&path)).map_err(|cause| Error::KeyFile(KEY_FILE, cause))?;
        long_enough(key.trim(), KEY_FILE)
    }
}

fn read_or_make_key(path: &Path) -> std::io::Result<String> {
    let mut file = File::options().write(true).open(path)?;
    // Servers that start together must agree on one key.
    file.lock()?;
    if file.metadata()?.len() == 0 {
        file.write_all(secrets::random().as_bytes())?;
        file.sync_all()?;
    }
    std::fs::read_to_string(path)
}

fn long_enough(secret: &str, place: &'static str) -> Result<String, Error> {
    match secret.len() {
        MIN_SECRET_LENGTH.. => Ok(secret.into()),
        _ => Err(Error::ShortSecret { place, least: MIN_SECRET_LENGTH }),
    }
}
