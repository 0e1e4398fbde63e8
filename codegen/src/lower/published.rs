//! Where a document is published, which is what its relative servers are relative to.

use serde_json::{Value, json};
use url::{Position, Url};

use crate::config::Config;
use crate::diagnostics::Diagnostics;

/// The config's `source`.
pub fn source(config: &Config, diagnostics: &mut Diagnostics) -> Option<Url> {
    let written = config.source.as_ref()?;
    let is_plain = |url: &Url| url.username().is_empty() && url.password().is_none();
    let url = Url::parse(written).ok().filter(|url| matches!(url.scheme(), "http" | "https") && is_plain(url));
    if url.is_none() {
        let remedy = "Write a URL that starts with https:// or http://, without a user or password.";
        diagnostics.error(written.place(), "`source` is not a document's URL", remedy);
    }
    url
}

/// Makes the document's top-level servers absolute. One that names none is served where it is published.
pub fn resolve_servers(root: &mut Value, source: &Url) {
    if root["servers"].as_array().is_none_or(Vec::is_empty) {
        root["servers"] = json!([{"url": "/"}]);
    }
    // Swagger's default scheme is that of the document. Another host is still reached over HTTPS.
    let host = &source[Position::BeforeHost..Position::AfterPort];
    if root["host"] == host && root["schemes"].is_null() && root["swagger"].is_string() {
        let path = root["basePath"].as_str().unwrap_or_default().trim_start_matches('/');
        root["servers"] = json!([{"url": format!("/{path}")}]);
    }
    for server in root["servers"].as_array_mut().into_iter().flatten() {
        if let Some(Value::String(url)) = server.get_mut("url")
            && is_relative(url.trim())
            && let Ok(whole) = source.join(url.trim())
        {
            *url = whole.as_str().replace("%7B", "{").replace("%7D", "}");
        }
    }
}

/// A first segment with a dot is a host that lacks its scheme, and a variable may hold anything.
fn is_relative(url: &str) -> bool {
    let first = url.split('/').next().unwrap_or_default();
    matches!(first, "." | "..") || !first.contains(['.', ':', '{'])
}
