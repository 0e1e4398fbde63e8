//! Gets a document from its URL.

mod options;
mod tls;

use std::io::Read;
use std::time::{Duration, Instant};

use ureq::http::{HeaderMap, Response, Uri};
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{ConnectProxyConnector, Connector, SocksConnector, TcpConnector};
use ureq::{Agent, Body, Proxy};
use url::{Position, Url};
use wholeapi_codegen::load::MAX_BYTES;
use wholeapi_codegen::printable;

use crate::{Error, output};
pub use options::Options;
use tls::Tls;

const MOST_REDIRECTS: usize = 10;
/// A longer value in a query is taken for a credential. `json`, `v3` and `2026-01-01-preview` are shorter.
const LONGEST_PLAIN_VALUE: usize = 18;
/// So is any value whose name holds one of these.
const SECRET_NAMES: [&str; 6] = ["auth", "key", "pass", "secret", "sig", "token"];

pub struct Fetched {
    /// The document's URL, as it may be shown and recorded.
    pub source: Url,
    pub content: Vec<u8>,
}

impl Options {
    pub fn get(&self, url: &Url) -> Result<Fetched, Error> {
        if !url.username().is_empty() || url.password().is_some() {
            return Err("the URL holds a user or password; give the credential with --token-env or --token-file".into());
        }
        let mut source = without_secrets(url);
        let (last, content) =
            self.follow(url).map_err(|cause| format!("cannot fetch {source}: {}", printable(&cause.to_string())))?;
        if source.query() != url.query() {
            output::status("Note", "the URL's query may hold a credential, so it is not recorded");
        }
        if last.scheme() != url.scheme() && last.host() == url.host() {
            // The service has asked for HTTPS, so its API must not be called without.
            source = Url::parse(&[&last[..Position::BeforePath], &source[Position::BeforePath..]].concat())?;
        }
        Ok(Fetched { source, content })
    }

    /// Follows redirects, and returns the last URL with its content.
    fn follow(&self, first: &Url) -> Result<(Url, Vec<u8>), Error> {
        let (headers, no_headers) = (self.headers()?, HeaderMap::new());
        let tls = Tls::new(self.ca_cert.as_deref())?;
        let own_tls = tls.showing(self.client_cert.as_deref(), self.client_key.as_deref())?;
        let deadline = Instant::now() + Duration::from_secs(self.timeout.into());
        let (mut url, mut has_left) = (first.clone(), false);
        for _ in 0..=MOST_REDIRECTS {
            // Another origin gets no credential, and cannot choose what is asked of the first with it.
            has_left |= url.origin() != first.origin();
            let (headers, tls) = if has_left { (&no_headers, &tls) } else { (&headers, &own_tls) };
            let response = send(&url, headers, tls, deadline).map_err(explain)?;
            let status = response.status();
            let location = response.headers().get("location").filter(|_| status.is_redirection());
            if let Some(location) = location {
                url = redirected(&url, &String::from_utf8_lossy(location.as_bytes()))?;
                continue;
            }
            let place = if url == *first { "it".into() } else { format!("its redirect to {}", without_secrets(&url)) };
            let remedy = match (status.as_u16(), self.has_credential()) {
                (200, _) => return Ok((url, document_in(response, &place)?)),
                (401 | 403, true) if has_left => {
                    ". The credential is not sent to another origin; give that URL to send it"
                }
                (401 | 403, true) => ". Check the credential",
                (401 | 403, false) => ". Give a credential with --token-env, --token-file or --header-env",
                _ => "",
            };
            return Err(format!("{place} answered {status}{remedy}").into());
        }
        Err(format!("it redirects more than {MOST_REDIRECTS} times").into())
    }
}

fn send(url: &Url, headers: &HeaderMap, tls: &Tls, deadline: Instant) -> Result<Response<Body>, ureq::Error> {
    let uri: Uri = url[..Position::AfterQuery].parse().map_err(ureq::http::Error::from)?;
    let config = Agent::config_builder()
        .user_agent(concat!("wholeapi/", env!("CARGO_PKG_VERSION")))
        .proxy(proxy(url.scheme(), &uri)?)
        .timeout_global(Some(deadline.saturating_duration_since(Instant::now())))
        .http_status_as_error(false)
        .max_redirects(0);
    let connector = (().chain(SocksConnector::default()).chain(ConnectProxyConnector::default()))
        .chain(TcpConnector::default())
        .chain(tls.clone());
    let request = Agent::with_parts(config.build(), connector, DefaultResolver::default()).get(uri);
    headers.iter().fold(request, |request, (name, value)| request.header(name, value)).call()
}

/// The proxy of this scheme, as a server chooses it. ureq would take any scheme's.
fn proxy(scheme: &str, uri: &Uri) -> Result<Option<Proxy>, ureq::Error> {
    if Proxy::try_from_env().is_some_and(|any| any.is_no_proxy(uri)) {
        return Ok(None);
    }
    let names = [format!("{scheme}_proxy"), "all_proxy".into()].map(|name| [name.to_uppercase(), name]);
    let mut values = names.as_flattened().iter().filter_map(|name| std::env::var(name).ok());
    values.find(|value| !value.is_empty()).map(|value| Proxy::new(&value)).transpose()
}

fn redirected(from: &Url, location: &str) -> Result<Url, Error> {
    let url = from.join(location).ok().filter(|url| url.username().is_empty() && url.password().is_none());
    match url {
        Some(url) if url.scheme() == "https" || url.scheme() == "http" && from.scheme() == "http" => Ok(url),
        Some(url) if url.scheme() == "http" => Err("it redirects from HTTPS to plain HTTP".into()),
        _ => Err("it redirects to an address that is not a plain web URL".into()),
    }
}

fn document_in(response: Response<Body>, place: &str) -> Result<Vec<u8>, Error> {
    let too_large = || format!("the document is larger than {} MiB", MAX_BYTES >> 20).into();
    if response.body().content_length().is_some_and(|length| length > MAX_BYTES as u64) {
        return Err(too_large());
    }
    let mut content = Vec::new();
    // The limit is on what is unpacked, so a small compressed answer cannot fill the memory.
    let read = response.into_body().into_reader().take(MAX_BYTES as u64 + 1).read_to_end(&mut content);
    read.map_err(|error| explain(error.into()))?;
    if content.len() > MAX_BYTES {
        return Err(too_large());
    } else if content.trim_ascii_start().starts_with(b"<") {
        let remedy = "Give the URL of the JSON or YAML itself, and a credential if this is a sign-in page";
        return Err(format!("{place} is a web page, not a document. {remedy}").into());
    }
    Ok(content)
}

fn explain(error: ureq::Error) -> Error {
    let said = error.to_string();
    let remedy = match error {
        ureq::Error::Timeout(_) => return "it did not answer in time; --timeout waits longer".into(),
        _ if said.contains("UnknownIssuer") || said.contains(tls::SELF_SIGNED) => {
            ". Give its certificate, or its CA's, with --ca-cert"
        }
        _ if said.contains("CertificateRequired") => ". Give --client-cert",
        _ => "",
    };
    format!("{}{remedy}", said.trim_start_matches("io: ")).into()
}

/// A source is compiled into a server that others get, so a query that may be a credential is left out.
fn without_secrets(url: &Url) -> Url {
    let may_be_secret = url.query_pairs().any(|(name, value)| {
        let name = name.to_lowercase();
        name.len().max(value.len()) > LONGEST_PLAIN_VALUE || SECRET_NAMES.iter().any(|word| name.contains(word))
    });
    let mut plain = url.clone();
    plain.set_fragment(None);
    plain.set_query(url.query().filter(|_| !may_be_secret));
    plain
}
