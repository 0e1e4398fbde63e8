//! HTTP clients, each built when it is first needed: reading the TLS roots costs more than all of
//! start-up.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::{Certificate, Client, ClientBuilder, redirect, retry};
use rustls::ClientConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use url::{Position, Url};

use super::Unsendable;
use super::trust::Trust;
use crate::text::with_causes;

const USER_AGENT: &str = concat!("wholeapi/", env!("CARGO_PKG_VERSION"));

/// How long an idle connection is used again, unless its server closes it sooner.
const LONGEST_IDLE: Duration = Duration::from_secs(90);

/// The server's HTTP clients. None follows a redirect or retries by itself.
#[derive(Default)]
pub(crate) struct Clients {
    /// Trusted beside the public and the system's roots.
    private_roots: Vec<CertificateDer<'static>>,
    identity: Option<Identity>,
    /// By whether they speak TLS, their time-out for connecting, and how long they keep an idle connection.
    built: Mutex<HashMap<(bool, Duration, Duration), Client>>,
    /// How long an idle connection is safe to use, for the origins that have said so.
    idle: Mutex<HashMap<String, Duration>>,
}

/// A client's certificates, and its key.
pub(crate) type Identity = (Vec<CertificateDer<'static>>, PrivateKeyDer<'static>);

impl Clients {
    pub fn new(private_roots: Vec<CertificateDer<'static>>, identity: Option<Identity>) -> Self {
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
        self.of_kind(url.scheme() == "https", connect_timeout, idle)
    }

    /// A client that can reach any address.
    pub(super) fn any(&self, connect_timeout: Duration) -> Result<Client, Unsendable> {
        self.of_kind(true, connect_timeout, LONGEST_IDLE)
    }

    fn of_kind(&self, tls: bool, connect_timeout: Duration, idle: Duration) -> Result<Client, Unsendable> {
        let kind = (tls, connect_timeout, idle);
        let mut built = self.built.lock().expect("no holder panics");
        if let Some(client) = built.get(&kind) {
            return Ok(client.clone());
        }
        let client = self.builder(tls)?.connect_timeout(connect_timeout).pool_idle_timeout(idle).build();
        let client = client.map_err(|error| Unsendable::Tls(error.into()))?;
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
    pub fn builder(&self, tls: bool) -> Result<ClientBuilder, Unsendable> {
        // This fails only where a program that embeds us has chosen a provider already.
        #[allow(deprecated, reason = "aws-lc adds post-quantum key exchange, and minutes to a first build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder =
            Client::builder().user_agent(USER_AGENT).redirect(redirect::Policy::none()).retry(retry::never());
        // One malformed header must not lose the answer to a write.
        builder = (builder.http1_allow_obsolete_multiline_headers_in_responses(true))
            .http1_allow_spaces_after_header_name_in_responses(true)
            .http1_ignore_invalid_headers_in_responses(true);
        if tls {
            let config = self.tls_config().map_err(|error| Unsendable::Tls(error.into()))?;
            return Ok(builder.tls_backend_preconfigured(config));
        }
        // Only a proxy could need them.
        Ok(builder.tls_certs_only(self.private_roots.iter().filter_map(|root| Certificate::from_der(root).ok())))
    }

    fn tls_config(&self) -> Result<ClientConfig, rustls::Error> {
        let provider = CryptoProvider::get_default().expect("one has been installed");
        let trust = Arc::new(Trust::new(&self.private_roots, provider.clone())?);
        let builder = ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions()?;
        let builder = builder.dangerous().with_custom_certificate_verifier(trust);
        let mut config = match &self.identity {
            Some((certificates, key)) => builder.with_client_auth_cert(certificates.clone(), key.clone_key())?,
            None => builder.with_no_client_auth(),
        };
        config.alpn_protocols = vec![b"http/1.1".into()];
        Ok(config)
    }
}

fn origin(url: &Url) -> &str {
    &url[..Position::BeforePath]
}

/// Why a request failed, with the remedy where that is one of the server's options.
pub(super) fn explain(error: reqwest::Error) -> String {
    const REMEDIES: [(&str, &str); 3] = [
        ("UnknownIssuer", "For a private CA, start the server with --ca-cert"),
        ("CaUsedAsEndEntity", "For a self-signed certificate, give that with --ca-cert"),
        ("CertificateRequired", "Start the server with --client-cert"),
    ];
    let causes = with_causes(&error.without_url());
    match REMEDIES.iter().find(|(sign, _)| causes.contains(sign)) {
        Some((_, remedy)) => format!("{causes}. {remedy}"),
        None => causes,
    }
}
