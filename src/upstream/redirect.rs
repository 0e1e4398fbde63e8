//! Which redirects are followed. Any other is reported with its `Location`.

use reqwest::header::LOCATION;
use reqwest::{Method, Response, StatusCode};
use url::Url;

use super::{Exchange, Hop, sign_in};

/// The longest chain that is followed.
pub(super) const MOST: usize = 10;

/// The next request of a read that was redirected within the origin, or to a listed host.
pub(super) fn next(hop: &Hop, response: &Response, base: &Url, exchange: &Exchange) -> Option<Hop> {
    let Exchange { caller, operation, .. } = exchange;
    if !matches!(response.status().as_u16(), 301..=303 | 307 | 308) || operation.writes() {
        return None;
    }
    let url = target(response).filter(|url| url.username().is_empty() && url.password().is_none())?;
    if sign_in::is_page(&url, &hop.url) {
        return None;
    }
    let mut next = Hop { home: url.origin() == base.origin(), url, ..hop.clone() };
    if response.status() == StatusCode::SEE_OTHER && next.method != Method::HEAD {
        (next.method, next.request.body) = (Method::GET, None);
    }
    if next.home {
        let closed = path_under(base, &next.url).is_some_and(|path| {
            caller.catalogue.is_detour(operation, next.method.as_str(), &path, next.url.query().unwrap_or_default())
        });
        // Another host must not be able to aim the credential at a path of its choice.
        return (hop.home && !closed).then_some(next);
    }
    let listed = caller.catalogue.api.redirect_hosts.iter().any(|host| is_host(host, &next.url));
    let keeps_tls = next.url.scheme() == "https" || next.url.scheme() == base.scheme();
    let carries_credential = caller.credential.scrub(&mut next.url.to_string());
    next.request.headers.retain(|(name, _)| ["accept", "range"].iter().any(|kept| kept.eq_ignore_ascii_case(name)));
    (listed && keeps_tls && !carries_credential && next.request.body.is_none()).then_some(next)
}

/// Where a redirect leads.
pub(super) fn target(response: &Response) -> Option<Url> {
    let location = response.headers().get(LOCATION).filter(|_| response.status().is_redirection())?;
    response.url().join(str::from_utf8(location.as_bytes()).ok()?).ok()
}

/// What follows the base URL's path in `url`, whatever its letter case or escapes.
fn path_under(base: &Url, url: &Url) -> Option<String> {
    let segments = |url: &Url| -> Vec<String> {
        url.path().split('/').filter(|segment| !segment.is_empty()).map(str::to_owned).collect()
    };
    let plain = |segment: &String| percent_encoding::percent_decode_str(segment).decode_utf8_lossy().to_lowercase();
    let (prefix, all) = (segments(base), segments(url));
    let (start, rest) = all.split_at_checked(prefix.len())?;
    start.iter().map(plain).eq(prefix.iter().map(plain)).then(|| rest.join("/"))
}

/// Whether `url` is at `listed`: a host, a host and port, or `*.domain`.
fn is_host(listed: &str, url: &Url) -> bool {
    let (listed, host) = (listed.to_ascii_lowercase(), url.host_str().unwrap_or_default());
    let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
    [host, &with_port].iter().any(|place| match listed.strip_prefix("*.") {
        Some(domain) => place.strip_suffix(domain).is_some_and(|name| name.ends_with('.')),
        None => *place == listed,
    })
}
