//! What all callers of one server share.

use std::sync::Arc;

use tokio::sync::RwLock;

use crate::guard::activity::Log;
use crate::guard::rate_limit::RateLimit;
use crate::request::Compiled;
use crate::store::Store;
use crate::tools::Toolbox;
use crate::upstream::Upstream;

/// One running server's API, connections and settings.
pub(crate) struct Service {
    pub api: &'static Compiled,
    pub tools: Toolbox,
    pub upstream: Upstream,
    /// The most bytes of a body that one answer shows.
    pub longest_answer: usize,
    pub rate_limit: Option<RateLimit>,
    pub store: Store,
    pub log: Arc<Log>,
    /// Where a person decides a held call, up to its id. Only a hosted server has such a page.
    pub approval_page: Option<String>,
    /// Each call holds this shared, so that holding it alone means that none is in flight.
    pub in_flight: RwLock<()>,
}

impl Service {
    /// A caller's key, from what tells them apart: their secrets, or their name and workspace.
    pub fn caller_key<'a>(&self, identity: impl IntoIterator<Item = &'a str>) -> String {
        let address = self.upstream.address.of(&self.api.server, &[]).map(|url| url.to_string());
        let address = address.unwrap_or_default();
        let mut pieces = vec![address.trim_end_matches('/')];
        pieces.extend(identity.into_iter().map(|piece| -> &str { piece }));
        crate::digest::sha256(pieces)
    }

    /// Waits for the calls in flight, so that a process never ends in the middle of a write,
    /// and puts the last ones on record.
    pub async fn finish(&self) {
        let _no_more_calls = self.in_flight.write().await;
        self.log.finish().await;
        self.store.close().await;
    }
}
