//! Client ID Metadata Documents: a client whose id is the HTTPS URL of its own description.
//!
//! A stranger chooses that URL, so it must never lead the server into its own network. The check
//! sits in the resolver, where the addresses that are judged are the ones that are dialled.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::Arc;
use std::time::Duration;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::{CACHE_CONTROL, HeaderMap};
use tokio::sync::Semaphore;
use url::Url;

use super::client::Metadata;
use crate::serve::http::cache::Cache;
use crate::serve::http::fetch;
use crate::upstream::Clients;

/// Twice what the draft recommends.
const MAX_BYTES: usize = 10 * 1024;
const MAX_FETCHES: usize = 16;
const MAX_DOCUMENTS: usize = 256;
const DEFAULT_LIFETIME: Duration = Duration::from_secs(5 * 60);
const MAX_LIFETIME: Duration = Duration::from_secs(60 * 60);

/// Why a client's document cannot be used.
#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error("client_id must be a normalised HTTPS URL with a host name and a path, and no user or fragment")]
    Location,
    #[error("too many clients are being looked up; try again")]
    Busy,
    #[error(transparent)]
    Fetch(#[from] fetch::Error),
    #[error("the client's document is not valid: {0}")]
    Invalid(#[from] serde_json::Error),
    #[error("the client_id in the client's document differs from its URL")]
    OtherId,
    #[error("the client's document has no client_name")]
    NoName,
    #[error("the client's document must allow the token_endpoint_auth_method none")]
    NeedsSecret,
}

/// Fetches documents, and keeps them for as long as their headers allow.
pub(super) struct Documents {
    http: reqwest::Client,
    fetches: Semaphore,
    known: Cache<Metadata>,
}

impl Documents {
    pub fn new() -> Result<Documents, fetch::Error> {
        Documents::resolving_with(SystemResolver)
    }

    fn resolving_with(resolver: impl Resolve + 'static) -> Result<Documents, fetch::Error> {
        // A proxy would resolve the name itself, out of the guard's sight.
        let http = fetch::client(&Clients::default(), |client| {
            client.no_proxy().pool_max_idle_per_host(0).dns_resolver(Arc::new(PublicOnly(resolver)))
        })?;
        Ok(Documents { http, fetches: Semaphore::new(MAX_FETCHES), known: Cache::new(MAX_DOCUMENTS) })
    }

    /// The document at a client's id.
    pub async fn get(&self, id: &str) -> Result<Metadata, Error> {
        if let Some(metadata) = self.known.get(id) {
            return Ok(metadata);
        }
        let url = location(id)?;
        let _turn = self.fetches.try_acquire().map_err(|_| Error::Busy)?;
        let response = fetch::get(&self.http, url, MAX_BYTES).await?;
        let metadata = parse(id, response.body())?;
        self.known.put(id, metadata.clone(), lifetime(response.headers()));
        Ok(metadata)
    }
}

fn location(id: &str) -> Result<Url, Error> {
    // Parsing removes dot segments, so a URL that survives it unchanged has none.
    let url = Url::parse(id).ok().filter(|url| {
        let plain = url.username().is_empty() && url.password().is_none() && url.fragment().is_none();
        // An address in place of a name would not pass through the resolver.
        url.as_str() == id && url.scheme() == "https" && url.domain().is_some() && url.path() != "/" && plain
    });
    url.ok_or(Error::Location)
}

fn parse(id: &str, body: &[u8]) -> Result<Metadata, Error> {
    let metadata: Metadata = serde_json::from_slice(body)?;
    if metadata.client_id.as_deref() != Some(id) {
        return Err(Error::OtherId);
    }
    if metadata.client_name.is_none() {
        return Err(Error::NoName);
    }
    if !metadata.can_be_public() {
        return Err(Error::NeedsSecret);
    }
    Ok(metadata)
}

fn lifetime(headers: &HeaderMap) -> Duration {
    let values = headers.get_all(CACHE_CONTROL).iter().filter_map(|value| value.to_str().ok());
    let limits = values.flat_map(|value| value.split(',')).filter_map(|directive| {
        match directive.trim().to_ascii_lowercase().as_str() {
            "no-store" | "no-cache" => Some(0),
            other => other.strip_prefix("max-age=")?.parse().ok(),
        }
    });
    limits.min().map_or(DEFAULT_LIFETIME, Duration::from_secs).min(MAX_LIFETIME)
}

struct SystemResolver;

impl Resolve for SystemResolver {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move { Ok(Box::new(tokio::net::lookup_host((name.as_str().to_owned(), 0)).await?) as Addrs) })
    }
}

/// Refuses a name if any of its addresses is not public.
struct PublicOnly<R>(R);

impl<R: Resolve> Resolve for PublicOnly<R> {
    fn resolve(&self, name: Name) -> Resolving {
        let resolving = self.0.resolve(name);
        Box::pin(async move {
            // One message for both faults, or it would tell which private names exist.
            let addresses: Vec<_> = resolving.await.into_iter().flatten().collect();
            if addresses.is_empty() || !addresses.iter().all(|address| is_public(address.ip())) {
                return Err("the host has no public address".into());
            }
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

/// IANA's special-purpose IPv4 blocks, with multicast and everything above it.
const SPECIAL_V4: [([u8; 4], u32); 14] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 88, 99, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    ([224, 0, 0, 0], 3),
];

fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => !SPECIAL_V4
            .iter()
            .any(|&(block, length)| (address.to_bits() ^ Ipv4Addr::from(block).to_bits()) >> (32 - length) == 0),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // NAT64 leads to the IPv4 address in its last 32 bits.
        [0x64, 0xff9b, 0, 0, 0, 0, ..] => is_public(Ipv4Addr::from_bits(address.to_bits() as u32).into()),
        // Protocol assignments such as Teredo, documentation, and 6to4.
        [0x2001, ..0x200 | 0xdb8, ..] | [0x2002, ..] | [0x3fff, ..0x1000, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use std::net::{SocketAddr, TcpListener};

    use serde_json::json;

    use super::*;

    struct Fixed(Vec<SocketAddr>);

    impl Resolve for Fixed {
        fn resolve(&self, _: Name) -> Resolving {
            let addresses = self.0.clone();
            Box::pin(async move { Ok(Box::new(addresses.into_iter()) as Addrs) })
        }
    }

    /// Asks the guard alone, which has no means to connect.
    async fn passes(addresses: &[&str]) -> bool {
        let addresses = addresses.iter().map(|address| SocketAddr::new(address.parse().unwrap(), 0));
        PublicOnly(Fixed(addresses.collect())).resolve("client.test".parse().unwrap()).await.is_ok()
    }

    #[tokio::test]
    async fn the_guard_passes_only_names_whose_every_address_is_public() {
        let special = "0.0.0.0 10.1.2.3 100.127.0.1 127.0.0.2 169.254.0.1 172.31.0.1 192.168.0.1 198.19.0.1 224.0.0.1 255.255.255.255 \
                       :: ::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2001::1 2001:db8::1 2002:a00:1:: fc00::1 fe80::1 ff02::1";
        for address in special.split_whitespace() {
            assert!(!passes(&[address]).await, "{address}");
            assert!(!passes(&["11.0.0.1", address]).await, "{address}");
        }
        assert!(passes(&["11.0.0.1", "100.128.0.1", "172.32.0.1", "2600::1", "64:ff9b::b00:1"]).await);
        assert!(!passes(&[]).await);
    }

    #[tokio::test]
    async fn nothing_is_sent_to_a_client_id_that_leads_to_loopback() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let address = listener.local_addr().unwrap();
        let documents = Documents::resolving_with(Fixed(vec![address])).unwrap();
        let by_name = documents.get(&format!("https://client.test:{}/c.json", address.port())).await;
        assert!(by_name.unwrap_err().to_string().contains("no public address"));
        let by_address = documents.get(&format!("https://{address}/c.json")).await;
        assert!(by_address.unwrap_err().to_string().contains("host name"));
        assert!(listener.accept().is_err());
    }

    #[test]
    fn an_id_is_a_plain_https_url_with_a_path() {
        assert!(location("https://client.test/c.json").is_ok());
        for id in [
            "http://client.test/c",
            "https://client.test/",
            "https://client.test/a/../c",
            "https://u@client.test/c",
            "https://client.test/c#f",
            "https://[::1]/c",
            "https://2130706433/c",
        ] {
            assert!(location(id).is_err(), "{id}");
        }
    }

    #[test]
    fn a_document_names_itself_and_needs_no_secret() {
        let id = "https://client.test/c.json";
        let with = |key: &str, value| {
            let mut document =
                json!({"client_id": id, "client_name": "C", "redirect_uris": ["https://client.test/back"]});
            document[key] = value;
            parse(id, document.to_string().as_bytes())
        };
        assert!(with("token_endpoint_auth_method", json!("none")).is_ok());
        assert!(with("token_endpoint_auth_method", json!("client_secret_basic")).is_err());
        assert!(with("client_id", json!("https://other.test/c.json")).is_err());
        assert!(with("client_name", json!(null)).is_err());
    }

    #[test]
    fn cache_headers_set_a_bounded_lifetime() {
        let of = |value: &str| lifetime(&HeaderMap::from_iter([(CACHE_CONTROL, value.parse().unwrap())]));
        assert_eq!(of("public, max-age=60"), Duration::from_secs(60));
        assert_eq!(of("max-age=60, no-store"), Duration::ZERO);
        assert_eq!(of("max-age=999999"), MAX_LIFETIME);
        assert_eq!(of("public"), DEFAULT_LIFETIME);
    }
}
