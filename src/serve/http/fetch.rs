//! The server's own small requests: to an issuer, a provider, or a client's document.

use std::time::Duration;

use axum::http::{Response, StatusCode, header};
use reqwest::{Client, ClientBuilder, Request};
use url::Url;

use crate::text::with_causes;
use crate::upstream::{Clients, Unsendable};

const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{}", with_causes(.0))]
    Http(#[from] reqwest::Error),
    #[error(transparent)]
    Client(#[from] Unsendable),
    #[error("{url} answered {status}")]
    Status { url: Box<Url>, status: StatusCode },
    #[error("{url} answered with more than {limit} bytes")]
    TooLong { url: Box<Url>, limit: usize },
}

/// A client that gives up soon and follows no redirect.
pub(super) fn client(clients: &Clients, adjust: impl FnOnce(ClientBuilder) -> ClientBuilder) -> Result<Client, Error> {
    Ok(adjust(clients.builder(true)?.timeout(TIMEOUT)).build()?)
}

/// A JSON document of at most `limit` bytes.
pub(super) async fn get(http: &Client, url: Url, limit: usize) -> Result<Response<Vec<u8>>, Error> {
    let mut request = Request::new(reqwest::Method::GET, url.clone());
    request.headers_mut().insert(header::ACCEPT, header::HeaderValue::from_static("application/json"));
    let response = send(http, request, limit).await?;
    match response.status() {
        StatusCode::OK => Ok(response),
        status => Err(Error::Status { url: url.into(), status }),
    }
}

/// The response to a request, if its body has at most `limit` bytes.
pub(super) async fn send(http: &Client, request: Request, limit: usize) -> Result<Response<Vec<u8>>, Error> {
    let mut answer = http.execute(request).await?;
    let mut response = Response::new(Vec::new());
    *response.status_mut() = answer.status();
    *response.headers_mut() = std::mem::take(answer.headers_mut());
    while let Some(chunk) = answer.chunk().await? {
        if response.body().len() + chunk.len() > limit {
            return Err(Error::TooLong { url: answer.url().clone().into(), limit });
        }
        response.body_mut().extend_from_slice(&chunk);
    }
    Ok(response)
}
