//! Where the server stands, as its callers see it: its URLs, and the hosts and origins it answers.

use axum::http::uri::Authority;
use url::{Host, Url};

use super::error::Error;
use crate::upstream::is_loopback;

/// The server's public address.
pub(super) struct Site {
    /// Scheme, host and port.
    origin: String,
    /// The path that every route lies under: empty, or with a leading slash and no trailing one.
    pub prefix: String,
    /// Names for the `Host` header, other than those of loopback.
    hosts: Vec<String>,
    /// Other sites whose scripts may call `/mcp`.
    guests: Vec<String>,
}

impl Site {
    pub fn new(public_url: &Url, more_hosts: &[String], guests: &[Url]) -> Result<Site, Error> {
        let path = public_url.path().trim_end_matches('/');
        if path.contains("//") || path.contains([':', '*']) || public_url.query().is_some() {
            return Err(Error::PublicUrl);
        }
        let hosts = public_url.host_str().into_iter().chain(more_hosts.iter().map(String::as_str));
        Ok(Site {
            origin: public_url.origin().ascii_serialization(),
            // The endpoint's own URL is the one that people have at hand.
            prefix: path.strip_suffix("/mcp").unwrap_or(path).into(),
            hosts: hosts.map(str::to_owned).collect(),
            guests: guests.iter().map(|url| url.origin().ascii_serialization()).collect(),
        })
    }

    /// The absolute URL of a route. That of the empty route is the OAuth issuer.
    pub fn url(&self, route: &str) -> String {
        format!("{}{}", self.origin, self.path(route))
    }

    /// A route as links and redirects write it.
    pub fn path(&self, route: &str) -> String {
        format!("{}{route}", self.prefix)
    }

    /// The MCP endpoint, which is the audience of tokens.
    pub fn resource(&self) -> String {
        self.url("/mcp")
    }

    /// Where RFC 9728 puts the endpoint's metadata.
    pub fn resource_metadata(&self) -> String {
        format!("{}/.well-known/oauth-protected-resource{}", self.origin, self.path("/mcp"))
    }

    /// Whether an RFC 8707 `resource` names this server.
    pub fn is_resource(&self, resource: &str) -> bool {
        Url::parse(resource).is_ok_and(|url| {
            let named = url.as_str().trim_end_matches('/');
            named == self.resource() || named == self.url("")
        })
    }

    /// Whether tokens and cookies are safe from the network on their way here.
    pub fn is_secure(&self) -> bool {
        Url::parse(&self.origin).is_ok_and(|url| is_secure(&url))
    }

    pub fn is_https(&self) -> bool {
        self.origin.starts_with("https:")
    }

    /// Whether a `Host` header names this server. DNS rebinding needs a name that the attacker
    /// owns, so ports do not matter, and loopback's names are always safe.
    pub fn answers_to(&self, host: &str) -> bool {
        !host.contains('@')
            && host.parse::<Authority>().is_ok_and(|authority| {
                let name = authority.host();
                self.hosts.iter().any(|known| known.eq_ignore_ascii_case(name))
                    || Host::parse(name).is_ok_and(|host| is_loopback(&host))
            })
    }

    /// Whether an `Origin` header, sent to an accepted `host`, comes from this server's own pages.
    pub fn is_own(&self, origin: &str, host: &str) -> bool {
        origin == self.origin || origin.strip_prefix(if self.is_https() { "https://" } else { "http://" }) == Some(host)
    }

    /// Whether the operator lets scripts of this origin call `/mcp`.
    pub fn is_guest(&self, origin: &str) -> bool {
        self.guests.iter().any(|guest| guest == origin)
    }
}

/// Whether a URL leads to the machine of whoever opens it.
pub(super) fn is_local(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https") && url.host().is_some_and(|host| is_loopback(&host))
}

/// Whether a secret sent to this URL is safe from the network.
pub(super) fn is_secure(url: &Url) -> bool {
    url.scheme() == "https" || is_local(url)
}
