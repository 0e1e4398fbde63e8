//! The HTTP exchange with the API: where a request goes, with which credential, and for how long.

mod address;
mod body;
mod budget;
mod caller;
mod client;
mod credential;
mod document;
mod error;
mod headers;
mod image;
mod media;
mod outcome;
pub(crate) mod private_file;
mod redirect;
mod renewal;
mod reply;
mod secret;
mod sign_in;
mod text;
mod token_endpoint;
mod trust;
mod unpack;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{ACCEPT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, HeaderName, HeaderValue, RETRY_AFTER};
use reqwest::{Method, Response, StatusCode};
use tokio::time::{Instant, timeout_at};
use url::Url;

pub(crate) use address::{Address, is_loopback, parse_base_url, prefix_of};
pub(crate) use body::MEMORY_FOR_ANSWERS;
pub(crate) use budget::{Budget, Share};
pub(crate) use caller::{Assistant, Caller};
pub(crate) use client::{Clients, Identity};
pub(crate) use credential::{Credential, Holder, Token};
use error::Fault;
pub(crate) use error::{Failure, Unsendable};
pub(crate) use image::Image;
pub(crate) use outcome::is_web_page;
use renewal::Issued;
pub(crate) use renewal::{LoginFile, Password, Renewing, SavedLogin, Source, TokenCommand, TokenRequest, oauth};
pub(crate) use reply::{Content, Reply};
pub(crate) use secret::{SCRUBBED, Secret};
pub(crate) use token_endpoint::{ClientAuth, OauthClient, ProviderAnswer};

use crate::request::{LONGEST_URL, Output, Presets, Request};
use crate::table::{Api, Operation};

/// The pauses before a read is tried again over a new connection.
const RETRY_PAUSES: [Duration; 2] = [Duration::from_millis(50), Duration::from_millis(250)];
/// The longest `Retry-After` that a read waits out, rather than pass it on.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(5);
/// Lets a stream that is read up to the time limit hand over what it has.
const GRACE: Duration = Duration::from_millis(50);

const NO_ROOM: &str = "has a long answer, and too many of those are under way. Try again in a moment, or ask for less.";

/// The way to the API.
pub(crate) struct Upstream {
    pub api: &'static Api,
    pub address: Address,
    /// Who the requests of each outside endpoint go out as, by its position.
    pub senders: HashMap<usize, Caller>,
    pub clients: Clients,
    /// The memory of the answers that are being read, cut or stored.
    pub answers: Arc<Budget>,
    pub connect_timeout: Duration,
    pub timeout: Duration,
}

/// One request, and whose it is.
pub(crate) struct Exchange<'a> {
    pub caller: &'a Caller,
    pub operation: &'static Operation,
    pub request: &'a Request,
    pub destination: Destination<'a>,
}

/// What becomes of an answer that is a file. By default it is only measured.
#[derive(Clone, Copy, Default)]
pub(crate) struct Destination<'a> {
    /// Where it is saved as it comes.
    pub output: Option<&'a Output>,
    /// Whether it is shown, if it is an image.
    pub view: bool,
    /// Whether text must be edited first, and so is returned and not saved.
    pub is_edited: bool,
}

/// A request on its way: the first, or one that a redirect asked for.
#[derive(Clone)]
struct Hop {
    method: Method,
    url: Url,
    request: Request,
    /// Whether it goes to the API's origin, and so takes the credential.
    home: bool,
}

impl Upstream {
    /// Sends a request. A read is tried again after a passing fault; a write never is.
    pub async fn send(&self, exchange: &Exchange<'_>) -> Result<Reply, Failure> {
        let mut share = self.answers.share(&exchange.caller.key);
        // From here on the API's credential is out of reach of an outside endpoint.
        let exchange = &Exchange { caller: self.sender(exchange.caller, exchange.operation), ..*exchange };
        let Exchange { operation, caller, .. } = exchange;
        let limit = operation.timeout.map_or(self.timeout, Duration::from_secs_f64);
        let deadline = Instant::now() + limit;
        let outcome = timeout_at(deadline + GRACE, self.persist(exchange, deadline, &mut share)).await;
        let (cause, may_have_been_sent) = match outcome {
            Ok(Ok(reply)) => return Ok(Reply { share: Some(share.into()), ..reply }),
            Ok(Err(Fault::NoRoom)) => (NO_ROOM.into(), true),
            Ok(Err(Fault::Unsendable(cause))) => (format!("was not sent: {cause}"), false),
            Ok(Err(Fault::Transport(error))) if error.is_connect() => {
                let origin = error.url().map(|url| url.origin().ascii_serialization()).unwrap_or_default();
                (format!("was not sent: cannot connect to {origin}: {}", client::explain(error)), false)
            }
            Ok(Err(Fault::Transport(error))) => (format!("got no whole answer: {}", client::explain(error)), true),
            Ok(Err(Fault::Damaged(error))) => (format!("got an answer that cannot be unpacked: {error}"), true),
            Ok(Err(Fault::Unsaved(error))) => (format!("was answered, but the file was not saved: {error}"), true),
            Ok(Err(Fault::Late)) | Err(_) => {
                (format!("timed out: no whole answer came within {} s", limit.as_secs_f64()), true)
            }
        };
        let mut message = format!("{} {cause}", operation.route());
        caller.credential.scrub(&mut message);
        Err(Failure { message, may_have_been_sent })
    }

    /// Who a caller's request goes out as.
    pub fn sender<'a>(&'a self, caller: &'a Caller, operation: &Operation) -> &'a Caller {
        self.senders.get(&operation.position).unwrap_or(caller)
    }

    /// The headers that the server sets on a caller's request.
    pub fn presets<'a>(&'a self, caller: &'a Caller, operation: &Operation) -> &'a Presets {
        &self.sender(caller, operation).credential.headers
    }

    /// Where a request will go, before any credential is put in.
    pub fn url(&self, caller: &Caller, operation: &Operation, request: &Request) -> Result<Url, Unsendable> {
        let base = self.address.of_operation(self.api, operation, &caller.credential.variables)?;
        Ok(Hop::first(&base, operation, request)?.url)
    }

    async fn persist(&self, exchange: &Exchange<'_>, deadline: Instant, share: &mut Share) -> Result<Reply, Fault> {
        let mut pauses = RETRY_PAUSES.iter().filter(|_| !exchange.operation.writes());
        loop {
            let pause = pauses.next();
            let outcome = match self.follow(exchange).await {
                Ok(response) => {
                    match pause.and(retry_after(&response)).filter(|wait| Instant::now() + *wait < deadline) {
                        Some(wait) => {
                            tokio::time::sleep(wait).await;
                            continue;
                        }
                        None => reply::read(response, exchange, self.api, deadline, share).await,
                    }
                }
                Err(setback) => Err(setback),
            };
            match (outcome, pause) {
                (Err(Fault::Transport(error)), Some(pause)) if !error.is_timeout() => tokio::time::sleep(*pause).await,
                (outcome, _) => return outcome,
            }
        }
    }

    /// The response at the end of the redirects that may be followed.
    async fn follow(&self, exchange: &Exchange<'_>) -> Result<Response, Fault> {
        let Exchange { caller, operation, request, .. } = *exchange;
        let base = self.address.of_operation(self.api, operation, &caller.credential.variables)?;
        let mut hop = Hop::first(&base, operation, request)?;
        let (mut redirects, mut renewed) = (0, false);
        loop {
            let token = caller.credential.token.issued(self).await?.filter(|_| hop.home);
            let response = self.transmit(&hop, exchange, token.as_deref()).await?;
            // The API did nothing, so even a write may go again with a new token.
            if let Some(refused) = token.filter(|token| !renewed && is_turned_away(token, &response, operation)) {
                refused.refuse();
                let next = caller.credential.token.issued(self).await?;
                renewed = true;
                if next.is_some_and(|next| next.secret.expose() != refused.secret.expose()) {
                    continue;
                }
            }
            match redirect::next(&hop, &response, &base, exchange) {
                Some(next) if redirects < redirect::MOST => (hop, redirects) = (next, redirects + 1),
                _ => return Ok(response),
            }
        }
    }

    async fn transmit(&self, hop: &Hop, exchange: &Exchange<'_>, token: Option<&Issued>) -> Result<Response, Fault> {
        let Exchange { caller, operation, .. } = exchange;
        let mut outgoing = reqwest::Request::new(hop.method.clone(), hop.url.clone());
        for (name, value) in &hop.request.headers {
            let header = HeaderName::try_from(*name).ok().zip(HeaderValue::try_from(value).ok());
            let (name, value) = header.ok_or(Unsendable::Header(name))?;
            outgoing.headers_mut().append(name, value);
        }
        outgoing.headers_mut().insert(ACCEPT_ENCODING, HeaderValue::from_static("gzip"));
        let mut body = hop.request.body.clone();
        if hop.home {
            caller.credential.sign(&mut outgoing, &mut body, operation, token)?;
        }
        if let Some(body) = body {
            let content_type =
                HeaderValue::try_from(body.content_type).map_err(|_| Unsendable::Header("Content-Type"))?;
            outgoing.headers_mut().insert(CONTENT_TYPE, content_type);
            *outgoing.body_mut() = Some(body.bytes.into());
        } else if matches!(hop.method, Method::POST | Method::PUT | Method::PATCH) {
            // Some servers answer 411 without it.
            outgoing.headers_mut().insert(CONTENT_LENGTH, 0.into());
        }
        let connect_timeout = operation.connect_timeout.map_or(self.connect_timeout, Duration::from_secs_f64);
        let client = self.clients.get(&hop.url, connect_timeout)?;
        let response = client.execute(outgoing).await.map_err(Fault::Transport)?;
        if hop.home {
            self.clients.note_keep_alive(&hop.url, response.headers());
        }
        Ok(response)
    }
}

impl Hop {
    fn first(base: &Url, operation: &Operation, request: &Request) -> Result<Hop, Unsendable> {
        let mut url = base.clone();
        url.set_path(&[address::prefix(base.path(), operation), &request.path].concat());
        url.set_query(Some(request.query.as_str()).filter(|query| !query.is_empty()));
        if url.as_str().len() > LONGEST_URL {
            return Err(Unsendable::LongUrl);
        }
        let method = operation.method.parse().map_err(|_| Unsendable::Method)?;
        Ok(Hop { method, url, request: request.clone(), home: true })
    }
}

/// Whether the API asks for a new token. A session that has ended gets 403, or is sent to the sign-in page.
fn is_turned_away(token: &Issued, response: &Response, operation: &Operation) -> bool {
    // A write that was done may end there too, as signing out does.
    let leads_to_sign_in =
        || !operation.writes() && redirect::target(response).is_some_and(|it| sign_in::is_page(&it, response.url()));
    response.status() == StatusCode::UNAUTHORIZED
        || token.session.is_some() && (response.status() == StatusCode::FORBIDDEN || leads_to_sign_in())
}

/// How long a busy API asks to be left alone, if that is brief.
fn retry_after(response: &Response) -> Option<Duration> {
    if !matches!(response.status(), StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE) {
        return None;
    }
    let asked = response.headers().get(RETRY_AFTER)?.to_str().ok()?;
    let until = |date: chrono::DateTime<_>| (date.to_utc() - chrono::Utc::now()).to_std().unwrap_or_default();
    let date = || chrono::DateTime::parse_from_rfc2822(asked).ok().map(until);
    asked.parse().ok().map(Duration::from_secs).or_else(date).filter(|wait| *wait <= LONGEST_RETRY_AFTER)
}
