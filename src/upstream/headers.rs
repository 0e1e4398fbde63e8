//! The response headers that an assistant has a use for.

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
    "link", "page", "pages", "paging", "pagination", "next", "cursor", "continuation", "offset",
    "total", "totalcount", "totalpages", "count", "more", "hasmore", "range",
    // Rate limits
    "ratelimit", "limit", "limits", "quota", "retry",
];

/// Names in lower case, with their values. The answer to HEAD is its headers.
pub(super) fn shown(headers: &HeaderMap, api: &Api, operation: &Operation) -> Vec<(String, String)> {
    let is_shown = |name: &&str| match *name {
        "set-cookie" => false,
        _ if operation.method == "HEAD" => true,
        "etag" => takes_if_match(api, operation.path),
        _ => (name.split(['-', '_'])).any(|word| TELLING_WORDS.contains(&word)),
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

/// An `ETag` is of use only where some operation can send it back.
fn takes_if_match(api: &Api, path: &str) -> bool {
    let siblings = api.operations.iter().filter(|it| it.path == path);
    let mut parameters = siblings.flat_map(|operation| operation.parameters);
    parameters.any(|it| it.location == Location::Header && it.name.eq_ignore_ascii_case("if-match"))
}
