//! Whether the document that the server was built from is still the published one.

use ring::digest::{SHA256, digest};
use url::Url;

use super::report;
use crate::call::Service;
use crate::upstream::{Caller, is_web_page};

/// A document that has moved on breaks nothing by itself, so this never fails.
pub(super) async fn compare(service: &Service, caller: &Caller) {
    let Some(url) = service.api.source.and_then(|source| Url::parse(source).ok()) else { return };
    let content = match service.upstream.document(caller, url.clone()).await {
        Ok(content) => content,
        Err(cause) => return report("?", &format!("the document at {url} was not compared: {cause}")),
    };
    // As the build reads a file.
    let text = encoding_rs::UTF_8.decode(&content).0.replace("\r\n", "\n").replace('\r', "\n");
    let hash = crate::digest::hex(digest(&SHA256, text.as_bytes()).as_ref());
    if hash == service.api.hash {
        report("ok", &format!("the document at {url} is the one that was built"));
    } else if is_web_page(&text, "html") {
        report("?", &format!("the document at {url} was not compared: that is now a web page"));
    } else {
        report("?", &format!("the document at {url} has changed since this build. `wholeapi diff` shows how"));
    }
}
