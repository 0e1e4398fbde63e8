//! A token that is replaced while the server runs.

mod client;
mod command;
mod jwt;
pub(crate) mod oauth;
mod password;
mod saved;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

pub(crate) use client::TokenRequest;
pub(crate) use command::TokenCommand;
pub(crate) use password::Password;
pub(super) use password::Session;
pub(crate) use saved::{LoginFile, SavedLogin};

use super::{Secret, Token, Unsendable, Upstream};

/// The share of a token's life after which it is renewed, so that none expires on its way.
const USABLE_SHARE: f64 = 0.9;
/// How many tokens are still kept out of answers, since a slow call may repeat an old one.
const REMEMBERED: usize = 4;

/// Where tokens come from.
pub(crate) enum Source {
    File(PathBuf),
    Command(TokenCommand),
    /// What `login` saved, if it has been run.
    Login(LoginFile),
    /// An OAuth client, and its secret.
    Client(TokenRequest, Token),
    /// The config's `[login]`, and the `user:password` for it.
    Password(Password, Token),
}

/// The latest tokens of a source.
pub(crate) struct Renewing {
    source: Source,
    /// The newest first.
    issued: Mutex<VecDeque<Arc<Issued>>>,
    /// Held while a token is fetched, so that concurrent calls share one.
    fetching: tokio::sync::Mutex<()>,
}

/// One token.
pub(crate) struct Issued {
    pub secret: Secret,
    /// The same for two tokens only if they are sure to be one account's. It may be the token itself.
    pub account: String,
    /// Present if it goes out as cookies.
    pub(super) session: Option<Session>,
    /// By the wall clock, which goes on while a laptop sleeps.
    due: Option<SystemTime>,
    is_refused: AtomicBool,
    /// What it was read from or traded for.
    given: Option<String>,
}

impl Renewing {
    /// `first` is a token that has been read already.
    pub fn token(source: Source, first: Option<&Secret>) -> Token {
        let issued = Mutex::new(first.map(|secret| Arc::new(Issued::new(secret.expose()))).into_iter().collect());
        Token::Renewed(Arc::new(Renewing { source, issued, fetching: Default::default() }))
    }

    /// The token to send now. There is none until someone has run `login`.
    pub async fn current(&self, upstream: &Upstream) -> Result<Option<Arc<Issued>>, Unsendable> {
        let _fetching = self.fetching.lock().await;
        let latest = self.latest();
        let given = match &self.source {
            // A file that is being replaced may be empty or missing for a moment.
            Source::File(path) => {
                let token = std::fs::read(path).ok().and_then(|bytes| one_line(&bytes));
                let changed = token.filter(|token| latest.as_ref().is_none_or(|it| it.secret.expose() != token));
                return Ok(changed.map(|token| self.keep(Issued::new(&token))).or(latest));
            }
            Source::Command(_) => None,
            Source::Login(file) => file.text(),
            Source::Client(_, secret) | Source::Password(_, secret) => Box::pin(secret.text(upstream)).await?,
        };
        if let Some(usable) = latest.as_ref().filter(|latest| latest.given == given && latest.is_usable()) {
            return Ok(Some(usable.clone()));
        }
        let issued = match (&self.source, given.as_deref()) {
            (Source::Command(command), _) => Issued::new(&command.run(upstream.timeout).await?),
            (Source::Login(file), Some(_)) => {
                let refused = latest.filter(|latest| latest.is_refused.load(Ordering::Relaxed));
                let refused = refused.map(|refused| refused.secret.expose().to_owned());
                file.token(upstream, refused).await?
            }
            (Source::Client(request, _), Some(secret)) => request.send(secret, upstream).await?,
            (Source::Password(login, _), Some(pair)) => login.sign_in(pair, upstream).await?,
            _ => return Ok(None),
        };
        Ok(Some(self.keep(Issued { given, ..issued })))
    }

    pub fn latest(&self) -> Option<Arc<Issued>> {
        self.issued().front().cloned()
    }

    /// Whether there is no token until someone runs `login`.
    pub fn awaits_login(&self) -> bool {
        matches!(&self.source, Source::Login(file) if !file.exists())
    }

    pub(super) fn scrub(&self, text: &mut String) -> bool {
        let found = match &self.source {
            Source::Client(_, secret) | Source::Password(_, secret) => secret.scrub(text),
            _ => false,
        };
        self.issued().iter().fold(found, |found, issued| issued.secret.scrub(text) | found)
    }

    fn keep(&self, issued: Issued) -> Arc<Issued> {
        let (issued, mut kept) = (Arc::new(issued), self.issued());
        kept.retain(|earlier| earlier.secret.expose() != issued.secret.expose());
        kept.push_front(issued.clone());
        kept.truncate(REMEMBERED);
        issued
    }

    fn issued(&self) -> MutexGuard<'_, VecDeque<Arc<Issued>>> {
        self.issued.lock().expect("no holder panics")
    }
}

impl Issued {
    /// A token of which nothing is known but what it says itself.
    fn new(token: &str) -> Issued {
        let claims = jwt::Claims::of(token);
        Issued {
            secret: Secret::new(token),
            account: claims.as_ref().and_then(jwt::Claims::account).unwrap_or_else(|| token.into()),
            session: None,
            due: claims.and_then(|claims| claims.lifetime()).and_then(due_after),
            is_refused: AtomicBool::new(false),
            given: None,
        }
    }

    /// With the lifetime that its issuer stated, if it did.
    fn lasting(self, lifetime: Option<Duration>) -> Issued {
        Issued { due: lifetime.map_or(self.due, due_after), ..self }
    }

    /// The API did not take it, so it is renewed before the next request.
    pub(super) fn refuse(&self) {
        self.is_refused.store(true, Ordering::Relaxed);
    }

    fn is_usable(&self) -> bool {
        !self.is_refused.load(Ordering::Relaxed) && !is_past(self.due)
    }
}

fn due_after(lifetime: Duration) -> Option<SystemTime> {
    SystemTime::now().checked_add(lifetime.mul_f64(USABLE_SHARE))
}

fn is_past(time: Option<SystemTime>) -> bool {
    time.is_some_and(|time| time <= SystemTime::now())
}

/// The one line that a file or a program's output holds, however it was saved.
fn one_line(bytes: &[u8]) -> Option<String> {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    let line = text.trim();
    (!is_damaged && !line.is_empty() && !line.contains(char::is_control)).then(|| line.into())
}
