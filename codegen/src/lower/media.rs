//! Media types: which kind each is, and which is preferred.

use serde_json::Value;

use super::source::Lenient;

pub const JSON: &str = "application/json";
pub const JSON_PATCH: &str = "application/json-patch+json";
pub const BYTES: &str = "application/octet-stream";

/// The entries of a `content` map whose media types are valid in a header, the preferred first.
pub fn offered(content: &Value) -> Vec<(String, &Value)> {
    let mut offered = Vec::new();
    for (key, node) in content.members() {
        // Some documents list several types in one key.
        let types = key.split(',').filter_map(repair);
        offered.extend(types.map(|media_type| (media_type, node)));
    }
    // Names settle a tie, since the order of a document's keys means nothing.
    offered.sort_by_key(|(media_type, _)| (rank(media_type), media_type.clone()));
    offered
}

fn repair(media_type: &str) -> Option<String> {
    let media_type = media_type.trim().trim_end_matches(';');
    let essence = essence(media_type);

    match essence.split_once('/') {
        Some((kind, subtype)) if is_token(kind) && is_token(subtype) && fits_header(media_type) => {
            Some(media_type.into())
        }
        _ => essence.contains("json").then(|| JSON.into()),
    }
}

/// Lower is preferred.
fn rank(media_type: &str) -> u8 {
    match essence(media_type).as_str() {
        // Kubernetes' own patch merges lists by key. A merge patch replaces them whole.
        "application/strategic-merge-patch+json" => 0,
        JSON => 1,
        "application/merge-patch+json" => 2,
        "*/*" | "application/*" | "application/*+json" => 3,
        JSON_PATCH => 5,
        other if is_json(other) => 4,
        other if is_form(other) => 6,
        other if is_multipart(other) => 7,
        other if is_text(other) => 8,
        _ => 9,
    }
}

/// The type and subtype, in lower case.
pub fn essence(media_type: &str) -> String {
    let essence = media_type.split(';').next().unwrap_or_default();
    essence.trim().to_ascii_lowercase()
}

/// Whether it is one JSON value, as opposed to a sequence such as `x-ndjson`.
pub fn is_json(media_type: &str) -> bool {
    let essence = essence(media_type);
    ["/json", "+json", "/x-json"].iter().any(|end| essence.ends_with(end)) || essence.contains("/x-amz-json")
}

/// Whether it is HTML, or a range or raw bytes that may hold HTML.
pub fn admits_html(media_type: &str) -> bool {
    matches!(essence(media_type).as_str(), "text/html" | "application/xhtml+xml" | "text/*" | "*/*" | BYTES)
}

pub fn is_form(media_type: &str) -> bool {
    essence(media_type) == "application/x-www-form-urlencoded"
}

pub fn is_multipart(media_type: &str) -> bool {
    essence(media_type).starts_with("multipart/")
}

pub fn is_yaml(media_type: &str) -> bool {
    essence(media_type).ends_with("yaml")
}

pub fn is_text(media_type: &str) -> bool {
    let essence = essence(media_type);
    let endings = ["/xml", "+xml", "yaml", "json", "jsonl", "json-seq", "graphql", "sql", "sdp", "jwt"];
    essence.starts_with("text/") || endings.iter().any(|end| essence.ends_with(end))
}

/// Whether text can be a header's value.
pub fn fits_header(text: &str) -> bool {
    text.chars().all(|c| matches!(c, ' '..='~'))
}

/// Whether text is one media type, and neither a range nor a list.
pub fn is_concrete(text: &str) -> bool {
    !text.contains(['*', ',']) && repair(text).is_some_and(|repaired| repaired == text)
}

/// Whether text is an HTTP token, as methods and the names of headers and cookies must be.
pub fn is_token(text: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
    !text.is_empty() && text.chars().all(allowed)
}
