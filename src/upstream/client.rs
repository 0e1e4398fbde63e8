//! HTTP clients, each built when it is first needed: reading the TLS roots costs more than all of
//! start-up.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::{Certificate, Client, ClientBuilder, Identity, redirect, retry};
use url::{Position, Url};

use super::Unsendable;
use crate::text::with_causes;

const USER_AGENT: &str = concat!("wholeapi/", env!("CARGO_PKG_VERSION"));

/// How long an idle connection is used again, unless its server closes it sooner.
const LONGEST_IDLE: Duration = Duration::from_secs(90);

/// The server's HTTP clients. None follows a redirect or retries by itself.
#[derive(Default)]
pub(crate) struct Clients {
    /// Trusted beside the public and the system's roots.
    private_roots: Vec<Certificate>,
    identity: Option<Identity>,
    /// By whether they speak TLS, their time-out for connecting, and how long they keep an idle connection.
    built: Mutex<HashMap<(bool, Duration, Duration), Client>>,
    /// How long an idle connection is safe to use, for the origins that have said so.
    idle: Mutex<HashMap<String, Duration>>,
}

impl Clients {
    pub fn new(private_roots: Vec<Certificate>, identity: Option<Identity>) -> Self {
        Clients { private_roots, identity, ..Clients::default() }
    }

    /// Whether every request shows a certificate, which is then a credential too.
    #[cfg(feature = "host")]
    pub fn have_identity(&self) -> bool {
        self.identity.is_some()
    }

    /// A client that can reach `url`.
    pub fn get(&self, url: &Url, connect_timeout: Duration) -> Result<Client, Unsendable> {
        let idle = self.idle.lock().expect("no holder panics").get(origin(url)).copied().unwrap_or(LONGEST_IDLE);
        let kind = (url.scheme() == "https", connect_timeout, idle);
        let mut built = self.built.lock().expect("no holder panics");
        if let Some(client) = built.get(&kind) {
            return Ok(client.clone());
        }
        let client = self
            .builder(kind.0)
            .and_then(|builder| builder.connect_timeout(connect_timeout).pool_idle_timeout(idle).build())
            .map_err(Unsendable::Tls)?;
        Ok(built.entry(kind).or_insert(client).clone())
    }

    /// Heeds `Keep-Alive: timeout=5`. A write on a connection that the API is just closing would have an unknown outcome.
    pub fn note_keep_alive(&self, url: &Url, headers: &HeaderMap) {
        let values = headers.get_all("keep-alive").iter().filter_map(|value| value.to_str().ok());
        let pairs = values.flat_map(|value| value.split([',', ';'])).filter_map(|pair| pair.split_once('='));
        let timeouts = pairs.filter(|(name, _)| name.trim().eq_ignore_ascii_case("timeout"));
        if let Some(seconds) = timeouts.filter_map(|(_, seconds)| seconds.trim_matches([' ', '"']).parse().ok()).min() {
            // The API's clock started before its answer got here, and a request takes time to get there.
            let stated = Duration::from_secs(seconds);
            let safe = stated - (stated / 2).min(Duration::from_secs(2));
            let mut idle = self.idle.lock().expect("no holder panics");
            let known = idle.entry(origin(url).into()).or_insert(LONGEST_IDLE);
            *known = safe.min(*known);
        }
    }

    /// What every client starts from.
    pub fn builder(&self, tls: bool) -> reqwest::Result<ClientBuilder> {
        // This fails only where a program that embeds us has chosen a provider already.
        #[allow(deprecated, reason = "aws-lc adds post-quantum key exchange, and minutes to a first build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder =
            Client::builder().user_agent(USER_AGENT).redirect(redirect::Policy::none()).retry(retry::never());
        // One malformed header must not lose the answer to a write.
        builder = (builder.http1_allow_obsolete_multiline_headers_in_responses(true))
            .http1_allow_spaces_after_header_name_in_responses(true)
            .http1_ignore_invalid_headers_in_responses(true);
        if !tls {
            return Ok(builder.tls_certs_only(self.private_roots.clone()));
        }
        if let Some(identity) = &self.identity {
            builder = builder.identity(identity.clone());
        }
        // With the public roots built in, HTTPS works where the system has none.
        let public_roots = webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().map(|root| Certificate::from_der(root));
        let public_roots = public_roots.collect::<Result<Vec<_>, _>>()?;
        Ok(builder.tls_certs_merge(public_roots).tls_certs_merge(self.private_roots.clone()))
    }
}

fn origin(url: &Url) -> &str {
    &url[..Position::BeforePath]
}

/// Why a request failed, with the remedy where that is one of the server's options.
pub(super) fn explain(error: reqwest::Error) -> String {
    const REMEDIES: [(&str, &str); 3] = [
        ("UnknownIssuer", "For a private CA, start the server with --ca-cert"),
        ("CaUsedAsEndEntity", "A self-signed certificate must have CA:FALSE, and be given with --ca-cert"),
        ("CertificateRequired", "Start the server with --client-cert"),
    ];
    let causes = with_causes(&error.without_url());
    match REMEDIES.iter().find(|(sign, _)| causes.contains(sign)) {
        Some((_, remedy)) => format!("{causes}. {remedy}"),
        None => causes,
    }
}
