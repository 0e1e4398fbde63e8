//! The API's document, as it is published now.

use reqwest::Method;
use url::Url;

use super::client::explain;
use super::{Caller, Unsendable, Upstream, redirect};

/// No build takes a larger one.
const LARGEST: usize = 128 << 20;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Unread {
    #[error(transparent)]
    Unsendable(#[from] Unsendable),
    #[error("{0}")]
    Transport(String),
    #[error("it answered {0}")]
    Status(u16),
    #[error("it is too large, or redirects too often")]
    Endless,
}

impl Upstream {
    /// What is at `url`. The credential goes along only while the redirects stay at the API's own origin.
    pub async fn document(&self, caller: &Caller, mut url: Url) -> Result<Vec<u8>, Unread> {
        let home = self.address.of(&self.api.server, &[])?.origin();
        let mut like = caller.catalogue.operations().find(|it| !it.writes() && it.outside.is_none());
        for _ in 0..redirect::MOST {
            like = like.filter(|_| url.origin() == home);
            let mut request = reqwest::Request::new(Method::GET, url.clone());
            *request.timeout_mut() = Some(self.timeout);
            if let Some(read) = like {
                let token = caller.credential.token.issued(self).await?;
                caller.credential.sign(&mut request, &mut None, read, token.as_deref())?;
            }
            let failed = |error| Unread::Transport(explain(error));
            let sent = self.clients.get(&url, self.connect_timeout)?.execute(request);
            let (mut response, mut content) = (sent.await.map_err(failed)?, Vec::new());
            if let Some(next) = redirect::target(&response) {
                url = next;
                continue;
            } else if !response.status().is_success() {
                return Err(Unread::Status(response.status().as_u16()));
            }
            while let Some(chunk) = response.chunk().await.map_err(failed)? {
                content.extend_from_slice(&chunk);
                if content.len() > LARGEST {
                    return Err(Unread::Endless);
                }
            }
            return Ok(content);
        }
        Err(Unread::Endless)
    }
}
