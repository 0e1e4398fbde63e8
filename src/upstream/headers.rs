//! The response headers that an assistant has a use for.

use reqwest::Response;
use reqwest::header::HeaderMap;

use crate::table::{Api, Location, Operation};

/// The most headers that are shown, and the most bytes of each.
const MOST_HEADERS: usize = 40;
const LONGEST_VALUE: usize = 8000;

/// Few of these headers are standard, so they are known by a word of their name.
#[rustfmt::skip]
const TELLING_WORDS: &[&str] = &[
    // Where a new or moved resource is, or the progress of a job
    "location", "asyncoperation",
    // Paging
    "link", "paging", "pagination", "offset", "count", "more", "hasmore", "range", "after", "before", "locator", "marker",
    // The scheme that a 401 asks for
    "authenticate",
    // Rate limits
    "ratelimit", "limit", "limits", "quota", "retry",
];
/// These count within a word too, as in `NextPageToken`.
const TELLING_STEMS: &[&str] = &["page", "next", "cursor", "continuation", "total"];
/// The ids that name an exchange or a session, and not what was made.
const UNTELLING_STEMS: &[&str] = &["req", "trace", "span", "correlation", "cf-", "amz-id", "sess", "sid", "auth"];

/// Names in lower case, with their values. The answer to HEAD is its headers.
pub(super) fn shown(response: &Response, api: &Api, operation: &Operation) -> Vec<(String, String)> {
    let headers = response.headers();
    let is_bare_write = operation.writes() && response.status().is_success() && response.content_length() == Some(0);
    let has_any = |name: &str, stems: &[&str]| stems.iter().any(|stem| name.contains(stem));
    let is_shown = |name: &&str| match *name {
        "set-cookie" => false,
        _ if operation.method == "HEAD" => true,
        _ if name.starts_with("x-nextjs") => false,
        "etag" => takes_etag(api, operation.path),
        // The id of what was made may be all that a write answers.
        _ if is_bare_write && name.ends_with("id") => !has_any(name, UNTELLING_STEMS),
        _ => has_any(name, TELLING_STEMS) || name.split(['-', '_']).any(|word| TELLING_WORDS.contains(&word)),
    };
    let names = headers.keys().map(|name| name.as_str()).filter(is_shown);
    let shown = names.map(|name| (name.to_owned(), text(headers, name)));
    shown.take(MOST_HEADERS).collect()
}

/// All values of one header.
pub(super) fn text(headers: &HeaderMap, name: &str) -> String {
    let values = headers.get_all(name).iter();
    let values = values.map(|value| String::from_utf8_lossy(value.as_bytes()));
    match values.collect::<Vec<_>>().join(", ") {
        text if text.len() > LONGEST_VALUE => format!("({} bytes, not shown)", text.len()),
        text => text,
    }
}

/// An `ETag` is of use only where some operation on the resource, or an action under it, can send it back.
fn takes_etag(api: &Api, path: &str) -> bool {
    let is_action = |rest: &str| rest.is_empty() || rest.starts_with(['/', ':']) && !rest.contains('{');
    let related = api.operations.iter().filter(|it| it.path.strip_prefix(path).is_some_and(is_action));
    let is_condition = |name: &str| ["if-match", "if-none-match"].iter().any(|it| it.eq_ignore_ascii_case(name));
    related.flat_map(|it| it.parameters).any(|it| it.location == Location::Header && is_condition(it.name))
}
