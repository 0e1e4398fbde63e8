//! The address on loopback to which a provider sends the browser back.

use std::time::Duration;

use oauth2::{AuthorizationCode, CsrfToken};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use url::Url;

use super::Error;
use crate::text::excerpt;
use crate::upstream::is_loopback;
use crate::upstream::oauth::Fault;

const PATIENCE: Duration = Duration::from_secs(10 * 60);
const LONGEST_HEAD: u64 = 64 * 1024;

pub(super) struct Callback {
    /// With the port that was taken.
    pub url: Url,
    listener: TcpListener,
}

impl Callback {
    pub async fn listen(mut url: Url) -> Result<Callback, Error> {
        let host = url.host().filter(|host| is_loopback(host) && url.scheme() == "http").ok_or(Error::NotLoopback)?;
        let listener = TcpListener::bind(format!("{host}:{}", url.port().unwrap_or(0))).await.map_err(Error::Listen)?;
        let port = listener.local_addr().map_err(Error::Listen)?.port();
        url.set_port(Some(port)).expect("it has a host");
        Ok(Callback { url, listener })
    }

    /// The code that comes with `state`. Other requests, and connections that say nothing, are passed over.
    pub async fn code(self, state: &CsrfToken) -> Result<AuthorizationCode, Error> {
        let (mut visits, end) = (JoinSet::new(), tokio::time::Instant::now() + PATIENCE);
        loop {
            tokio::select! {
                accepted = self.listener.accept() => {
                    let (stream, _) = accepted.map_err(Error::Listen)?;
                    visits.spawn(visit(stream, self.url.clone(), state.secret().clone()));
                }
                Some(visited) = visits.join_next() => {
                    if let Ok(Some(outcome)) = visited {
                        return Ok(outcome?);
                    }
                }
                () = tokio::time::sleep_until(end) => return Err(Error::Late),
            }
        }
    }
}

async fn visit(mut stream: TcpStream, own: Url, state: String) -> Option<Result<AuthorizationCode, Fault>> {
    let mut lines = BufReader::new((&mut stream).take(LONGEST_HEAD)).lines();
    let url = own.join(lines.next_line().await.ok()??.split(' ').nth(1)?).ok()?;
    // To close with the headers unread would reset the connection.
    while lines.next_line().await.ok().flatten().is_some_and(|line| !line.is_empty()) {}

    let field = |name: &str| url.query_pairs().find(|(own, _)| own == name).map(|(_, value)| value.into_owned());
    let refusal = || Fault::Refused(excerpt(&field("error").unwrap_or_else(|| "without a code".into())).into());
    let outcome =
        (field("state") == Some(state)).then(|| field("code").map(AuthorizationCode::new).ok_or_else(refusal));
    let (status, text) = match outcome {
        Some(_) => ("200 OK", "You can close this page. The terminal shows the outcome."),
        None => ("404 Not Found", "This is not the sign-in that the terminal waits for."),
    };
    let page = format!(
        "HTTP/1.1 {status}\r\ncontent-type: text/plain\r\ncontent-length: {}\r\nconnection: close\r\n\r\n{text}",
        text.len()
    );
    stream.write_all(page.as_bytes()).await.ok();
    outcome
}
