//! Where the provider is.

use reqwest::{Method, Request};
use url::Url;

use super::Error;
use crate::table::Api;
use crate::upstream::is_loopback;
use crate::upstream::oauth::Http;

pub(super) struct Endpoints {
    pub authorize: Option<Url>,
    pub device: Option<Url>,
    pub token: Option<Url>,
}

impl Endpoints {
    /// Fills the gaps from the config or the document, whose addresses may be relative to `base`.
    pub async fn completed(mut self, api: &Api, base: &Url, http: &Http) -> Result<Endpoints, Error> {
        if let Some(flows) = &api.oauth {
            self.fill(base, [flows.authorize_url, flows.device_url, flows.token_url]);
            if let Some(url) = locate(base, flows.discovery_url).filter(|_| self.token.is_none()) {
                check(&url)?;
                let (_, found) = http.send(Request::new(Method::GET, url.clone())).await?;
                let names = ["authorization_endpoint", "device_authorization_endpoint", "token_endpoint"];
                self.fill(&url, names.map(|name| found.text(name).unwrap_or_default()));
            }
        }
        [&self.authorize, &self.device, &self.token].into_iter().flatten().try_for_each(check)?;
        Ok(self)
    }

    fn fill(&mut self, base: &Url, addresses: [&str; 3]) {
        for (endpoint, address) in [&mut self.authorize, &mut self.device, &mut self.token].into_iter().zip(addresses) {
            *endpoint = endpoint.take().or_else(|| locate(base, address));
        }
    }
}

/// A path without a first slash goes on from that of `base`, as FastAPI means it.
fn locate(base: &Url, address: &str) -> Option<Url> {
    let folder = Url::parse(&format!("{}/", base.as_str().trim_end_matches('/'))).ok()?;
    folder.join(address).ok().filter(|_| !address.is_empty())
}

fn check(url: &Url) -> Result<(), Error> {
    match url.scheme() == "https" || url.scheme() == "http" && url.host().is_some_and(|host| is_loopback(&host)) {
        true => Ok(()),
        false => Err(Error::Insecure(url.to_string())),
    }
}
