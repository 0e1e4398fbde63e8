//! The options of a server on HTTP.

use std::net::{SocketAddr, ToSocketAddrs};
use std::time::Duration;

use clap::builder::BoolishValueParser;
use url::Url;

use crate::serve::http::{HttpSettings, Mode, Secrets};

/// Schemes that a browser opens itself, so that no application stands behind them.
const BROWSER_SCHEMES: [&str; 8] = ["about", "blob", "data", "file", "http", "https", "javascript", "vbscript"];

#[derive(clap::Args)]
#[group(id = "hosting")]
#[command(next_help_heading = "HTTP")]
pub(super) struct Options {
    /// Serve MCP at /mcp on this address, such as 127.0.0.1:8080, in place of stdio
    #[arg(long, value_name = "ADDR", value_parser = address)]
    http: Option<SocketAddr>,
    /// How callers prove who they are. Needed unless on loopback with no credential
    #[arg(long, value_name = "MODE", ignore_case = true)]
    auth: Option<Mode>,
    /// The server's URL as its callers see it [default: http://ADDR]
    #[arg(long, value_name = "URL", value_parser = web_url)]
    public_url: Option<Url>,
    /// Another name to accept in the Host header
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = host_name)]
    allow_host: Vec<String>,
    /// A site whose pages may call /mcp, such as https://app.example.com
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',', value_parser = web_url)]
    allow_origin: Vec<Url>,
    /// With --auth token or jwt: the workspace that the server's own credential acts in
    #[arg(long, value_name = "ID")]
    workspace: Option<String>,
    /// With --auth jwt: the issuer, exactly as its tokens name it
    #[arg(long, value_name = "URL")]
    jwt_issuer: Option<String>,
    /// With --auth jwt: the audience that tokens must name [default: the URL of /mcp]
    #[arg(long, value_name = "AUDIENCE")]
    jwt_audience: Option<String>,
    /// With --auth jwt: what clients should ask the issuer for [default: write:AREA for each area]
    #[arg(long, value_name = "SCOPE", value_delimiter = ',', value_parser = scope)]
    jwt_scopes: Vec<String>,
    /// With --auth jwt: the issuer's keys [default: what its metadata says]
    #[arg(long, value_name = "URL", value_parser = web_url)]
    jwks_url: Option<Url>,
    /// With --auth oauth: this server's client id at the API's provider
    #[arg(long, value_name = "ID")]
    oauth_client_id: Option<String>,
    /// With --auth oauth: a desktop application's own URL scheme to accept in redirect addresses
    #[arg(long, value_name = "SCHEME", value_delimiter = ',', value_parser = application_scheme)]
    allow_redirect_scheme: Vec<String>,
    /// Serve Prometheus metrics at /metrics on this address, to anyone who can reach it
    #[arg(long, value_name = "ADDR", value_parser = address)]
    metrics: Option<SocketAddr>,
    /// Log only the requests that fail
    #[arg(long, value_parser = BoolishValueParser::new())]
    quiet: bool,
    /// The largest request to /mcp
    #[arg(long, value_name = "BYTES", default_value_t = HttpSettings::DEFAULT_MAX_REQUEST_BYTES)]
    max_request_bytes: u32,
    /// How long a client may take over a request's headers, and again over its body
    #[arg(long, value_name = "SECONDS", default_value_t = HttpSettings::DEFAULT_READ_TIMEOUT.as_secs())]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=u16::MAX.into()))]
    read_timeout: u64,
}

impl Options {
    pub fn settings(self) -> HttpSettings {
        HttpSettings {
            http: self.http,
            auth: self.auth,
            public_url: self.public_url,
            allow_host: self.allow_host,
            allow_origin: self.allow_origin,
            workspace: self.workspace,
            jwt_issuer: self.jwt_issuer,
            jwt_audience: self.jwt_audience,
            jwt_scopes: self.jwt_scopes,
            jwks_url: self.jwks_url,
            oauth_client_id: self.oauth_client_id,
            allow_redirect_scheme: self.allow_redirect_scheme,
            metrics: self.metrics,
            quiet: self.quiet,
            max_request_bytes: self.max_request_bytes,
            read_timeout: Duration::from_secs(self.read_timeout),
            secrets: Secrets::from_env(),
        }
    }
}

/// A port alone is on loopback.
fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let found = match text.parse::<u16>() {
        Ok(port) => ("127.0.0.1", port).to_socket_addrs(),
        Err(_) => text.to_socket_addrs(),
    };
    let first = found.ok().and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6));
    first.ok_or("expected an address and a port, such as 127.0.0.1:8080")
}

fn web_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("expected a URL that starts with https:// or http://")
}

/// `cursor`, `cursor:` and `cursor://` all name one.
fn application_scheme(text: &str) -> Result<String, &'static str> {
    let name = text.trim_end_matches([':', '/']).to_ascii_lowercase();
    let is_scheme = Url::parse(&format!("{name}://host")).is_ok_and(|url| url.scheme() == name);
    match is_scheme && !BROWSER_SCHEMES.contains(&name.as_str()) {
        true => Ok(name),
        false => Err("expected the name of an application's own scheme, such as cursor"),
    }
}

/// As RFC 6749 spells one.
fn scope(text: &str) -> Result<String, &'static str> {
    match !text.is_empty() && text.chars().all(|c| c.is_ascii_graphic() && !matches!(c, '"' | '\\')) {
        true => Ok(text.into()),
        false => Err("expected scopes with commas between them, and no spaces, quotes or backslashes"),
    }
}

fn host_name(text: &str) -> Result<String, &'static str> {
    let host = url::Host::parse(text).map_err(|_| "expected a host's name, without scheme or port")?;
    Ok(host.to_string())
}
