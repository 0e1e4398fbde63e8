//! The options of a hosted server, and the secrets that it reads from its environment.

use std::fs::File;
use std::io::Write;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::Path;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::{Args, ValueEnum};
use url::Url;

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
/// Schemes that a browser opens itself, so that no application stands behind them.
const BROWSER_SCHEMES: [&str; 8] = ["about", "blob", "data", "file", "http", "https", "javascript", "vbscript"];
pub(super) const CHOOSE_A_MODE: &str = "Say how callers prove who they are: --auth token, key, jwt or oauth";

/// How to serve over HTTP.
#[derive(Args)]
#[group(id = "hosting")]
#[command(next_help_heading = "HTTP")]
pub(crate) struct Options {
    /// Serve MCP at /mcp on this address, such as 127.0.0.1:8080, in place of stdio
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub http: Option<SocketAddr>,

    /// How callers prove who they are. Needed unless on loopback with no credential
    #[arg(long, value_name = "MODE", ignore_case = true)]
    pub auth: Option<Mode>,

    /// The server's URL as its callers see it [default: http://ADDR]
    #[arg(long, value_name = "URL", value_parser = web_url)]
    pub public_url: Option<Url>,

    /// Another name to accept in the Host header
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = host_name)]
    pub allow_host: Vec<String>,

    /// A site whose pages may call /mcp, such as https://app.example.com
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',', value_parser = web_url)]
    pub allow_origin: Vec<Url>,

    /// With --auth token or jwt: the workspace that the server's own credential acts in
    #[arg(long, value_name = "ID")]
    pub workspace: Option<String>,

    /// With --auth jwt: the issuer, exactly as its tokens name it
    #[arg(long, value_name = "URL")]
    pub jwt_issuer: Option<String>,

    /// With --auth jwt: the audience that tokens must name [default: the URL of /mcp]
    #[arg(long, value_name = "AUDIENCE")]
    pub jwt_audience: Option<String>,

    /// With --auth jwt: the issuer's keys [default: what its metadata says]
    #[arg(long, value_name = "URL", value_parser = web_url)]
    pub jwks_url: Option<Url>,

    /// With --auth oauth: this server's client id at the API's provider
    #[arg(long, value_name = "ID")]
    pub oauth_client_id: Option<String>,

    /// With --auth oauth: a desktop application's own URL scheme to accept in redirect addresses
    #[arg(long, value_name = "SCHEME", value_delimiter = ',', value_parser = application_scheme)]
    pub allow_redirect_scheme: Vec<String>,

    /// Serve Prometheus metrics at /metrics on this address, to anyone who can reach it
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub metrics: Option<SocketAddr>,

    /// Log only the requests that fail
    #[arg(long, value_parser = BoolishValueParser::new())]
    pub quiet: bool,

    /// The largest request to /mcp
    #[arg(long, value_name = "BYTES", default_value_t = 4 * 1024 * 1024)]
    pub max_request_bytes: u32,

    /// How long a client may take over a request's headers, and again over its body
    #[arg(long, value_name = "SECONDS", default_value_t = 15, value_parser = clap::value_parser!(u16).range(1..))]
    pub read_timeout: u16,

    /// What callers show with `--auth token`. Default: `WHOLEAPI_ACCESS_TOKEN`.
    #[arg(skip = variable(ACCESS_TOKEN))]
    pub access_token: Option<String>,

    /// What opens the console to the operator. Default: `WHOLEAPI_OPERATOR_SECRET`.
    #[arg(skip = variable(OPERATOR_SECRET))]
    pub operator_secret: Option<String>,

    /// What seals credentials and tokens with `--auth oauth`. Default: `WHOLEAPI_ENCRYPTION_KEY`.
    #[arg(skip = variable(ENCRYPTION_KEY))]
    pub encryption_key: Option<String>,

    /// This server's secret at the API's provider. Default: `WHOLEAPI_OAUTH_CLIENT_SECRET`.
    #[arg(skip = variable(CLIENT_SECRET))]
    pub oauth_client_secret: Option<String>,
}

/// How callers prove who they are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Mode {
    /// The secret in WHOLEAPI_ACCESS_TOKEN. The API gets the server's credential
    Token,
    /// Their own API key, which the API gets
    Key,
    /// A token from an outside issuer. The API gets the server's credential
    Jwt,
    /// A token from this server's OAuth endpoints. The API gets the person's credential
    Oauth,
}

impl Options {
    pub fn is_wanted(&self) -> bool {
        self.http.is_some() || self.auth.is_some()
    }

    /// Refuses an option of another mode, since whoever gave it counts on what it does.
    pub(super) fn check_mode(&self) -> Result<(), String> {
        let (jwt, oauth) = (self.auth == Some(Mode::Jwt), self.auth == Some(Mode::Oauth));
        let strays = [
            (self.workspace.is_some() && !jwt && self.auth != Some(Mode::Token), "--workspace", "token or jwt"),
            (self.jwt_issuer.is_some() && !jwt, "--jwt-issuer", "jwt"),
            (self.jwt_audience.is_some() && !jwt, "--jwt-audience", "jwt"),
            (self.jwks_url.is_some() && !jwt, "--jwks-url", "jwt"),
            (self.oauth_client_id.is_some() && !oauth, "--oauth-client-id", "oauth"),
            (!self.allow_redirect_scheme.is_empty() && !oauth, "--allow-redirect-scheme", "oauth"),
        ];
        let stray = strays.into_iter().find(|(is_stray, ..)| *is_stray);
        stray.map_or(Ok(()), |(_, option, mode)| Err(format!("{option} needs --auth {mode}")))
    }

    pub(super) fn patience(&self) -> Duration {
        Duration::from_secs(self.read_timeout.into())
    }

    /// Whether only this machine can reach the server, as far as the options tell.
    pub(super) fn is_private(&self) -> bool {
        self.http.is_some_and(|address| address.ip().is_loopback())
            && self.public_url.as_ref().is_none_or(is_local)
            && self.allow_host.is_empty()
    }

    /// Whether anyone could sign in to a console.
    pub(super) fn has_console(&self) -> bool {
        self.auth == Some(Mode::Oauth) || self.operator_secret.is_some()
    }

    pub(super) fn access_token(&self) -> Result<String, String> {
        self.access_token.clone().ok_or_else(|| format!("--auth token needs a secret in {ACCESS_TOKEN}"))
    }

    pub(super) fn operator_secret(&self) -> Result<Option<String>, String> {
        if self.operator_secret.is_some() && self.operator_secret == self.access_token {
            return Err(format!(
                "{OPERATOR_SECRET} must differ from {ACCESS_TOKEN}, or assistants could approve their own calls"
            ));
        }
        self.operator_secret.as_deref().map(|secret| long_enough(secret, OPERATOR_SECRET)).transpose()
    }

    /// The server's id and secret at the API's provider.
    pub(super) fn provider_client(&self) -> Result<(String, Option<String>), String> {
        let missing =
            || format!("signing in at the API's provider needs --oauth-client-id, and its secret in {CLIENT_SECRET}");
        Ok((self.oauth_client_id.clone().ok_or_else(missing)?, self.oauth_client_secret.clone()))
    }

    /// The given key, else one that is kept beside a local store.
    pub(super) fn encryption_key(&self, store: &Store) -> Result<String, String> {
        if let Some(key) = &self.encryption_key {
            return long_enough(key, ENCRYPTION_KEY);
        }
        let missing = || {
            format!(
                "--auth oauth without a local store needs {ENCRYPTION_KEY}: a random secret, the same on every replica"
            )
        };
        let key = store.private_file(KEY_FILE).ok_or_else(missing)?.and_then(|path| read_or_make_key(&path));
        long_enough(
            key.map_err(|error| format!("cannot use {KEY_FILE} in the store's folder: {error}"))?.trim(),
            KEY_FILE,
        )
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

fn long_enough(secret: &str, source: &str) -> Result<String, String> {
    match secret.len() {
        MIN_SECRET_LENGTH.. => Ok(secret.into()),
        _ => Err(format!(
            "{source} must hold at least {MIN_SECRET_LENGTH} characters; `openssl rand -hex 32` makes a good secret"
        )),
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// A port alone is on loopback.
fn address(text: &str) -> Result<SocketAddr, String> {
    let found = match text.parse::<u16>() {
        Ok(port) => ("127.0.0.1", port).to_socket_addrs(),
        Err(_) => text.to_socket_addrs(),
    };
    let first = found.ok().and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6));
    first.ok_or_else(|| "expected an address and a port, such as 127.0.0.1:8080".into())
}

fn web_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| "expected a URL that starts with https:// or http://".into())
}

/// `cursor`, `cursor:` and `cursor://` all name one.
fn application_scheme(text: &str) -> Result<String, String> {
    let name = text.trim_end_matches([':', '/']).to_ascii_lowercase();
    let is_scheme = Url::parse(&format!("{name}://host")).is_ok_and(|url| url.scheme() == name);
    match is_scheme && !BROWSER_SCHEMES.contains(&name.as_str()) {
        true => Ok(name),
        false => Err("expected the name of an application's own scheme, such as cursor".into()),
    }
}

fn host_name(text: &str) -> Result<String, String> {
    let host = url::Host::parse(text).map_err(|_| "expected a host's name, without scheme or port")?;
    Ok(host.to_string())
}
