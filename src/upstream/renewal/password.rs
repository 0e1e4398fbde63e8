//! The config's `[login]`: trades a password for a token or a session.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use reqwest::header::{ACCEPT, CONTENT_TYPE, COOKIE, HeaderMap, HeaderName, HeaderValue, ORIGIN, SET_COOKIE};
use reqwest::{Method, Response, StatusCode};
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::Issued;
use crate::table::{PasswordLogin, Proof};
use crate::upstream::client::explain;
use crate::upstream::credential::header_value;
use crate::upstream::{ProviderAnswer, Unsendable, Upstream};

/// How long a refused password is not tried again, so that a busy assistant does not lock its user out.
const REST: Duration = Duration::from_secs(60);

pub(crate) struct Password {
    login: &'static PasswordLogin,
    /// Those that go with every request, such as a gateway's.
    headers: HeaderMap,
    refusal: Mutex<Option<Refusal>>,
}

struct Refusal {
    pair: String,
    at: Instant,
    cause: String,
}

/// The cookies that a sign-in has set.
pub(in crate::upstream) struct Session {
    cookies: BTreeMap<String, String>,
    csrf: Option<(&'static str, &'static str)>,
}

impl Password {
    pub fn new(login: &'static PasswordLogin, headers: HeaderMap) -> Password {
        Password { login, headers, refusal: Mutex::default() }
    }

    /// An error never quotes the answer, which may hold a token or repeat the password.
    pub(super) async fn sign_in(&self, pair: &str, upstream: &Upstream) -> Result<Issued, Unsendable> {
        let refusal = || self.refusal.lock().expect("no holder panics");
        if let Some(last) = refusal().as_ref().filter(|last| last.pair == pair && last.at.elapsed() < REST) {
            return Err(self.failed(last.cause.clone()));
        }
        let no_pair = || self.failed("give the credential as user:password".into());
        let (user, password) = pair.split_once(':').ok_or_else(no_pair)?;
        let (status, answer, session) = self.exchange(user, password, upstream).await?;

        let (issued, wanted) = match self.login.proof {
            Proof::Token(pointer) => {
                let token = answer.0.pointer(pointer).and_then(Value::as_str).filter(|token| !token.is_empty());
                (token.map(|token| Issued::new(token).lasting(answer.lifetime())), format!("token at {pointer}"))
            }
            Proof::Session { cookie, .. } => {
                let issued = session.cookies.get(cookie).map(|id| Issued::new(id));
                (issued.map(|issued| Issued { session: Some(session), ..issued }), format!("cookie {cookie}"))
            }
        };
        if let Some(issued) = issued.filter(|_| status.as_u16() < 400) {
            return Ok(Issued { account: format!("user {user}"), ..issued });
        }
        let cause = format!("it answered {status}, with no {wanted}. Check the user's name and password");
        if !status.is_server_error() {
            *refusal() = Some(Refusal { pair: pair.into(), at: Instant::now(), cause: cause.clone() });
        }
        Err(self.failed(cause))
    }

    async fn exchange(
        &self,
        user: &str,
        password: &str,
        upstream: &Upstream,
    ) -> Result<(StatusCode, ProviderAnswer, Session), Unsendable> {
        let url = self.url(upstream)?;
        let http = upstream.clients.get(&url, upstream.connect_timeout)?;
        let request = |method: Method| {
            http.request(method, url.clone()).headers(self.headers.clone()).timeout(upstream.connect_timeout)
        };
        let unanswered = |error| self.failed(explain(error));
        let mut session = Session { cookies: BTreeMap::new(), csrf: None };
        if let Proof::Session { csrf: csrf @ Some(_), .. } = self.login.proof {
            // The sign-in itself needs a CSRF token, which its page hands out.
            session.csrf = csrf;
            session.note(&request(Method::GET).send().await.map_err(unanswered)?);
        }
        let (content_type, body) = self.body(user, password);
        let post = request(Method::POST).header(CONTENT_TYPE, content_type).header(ACCEPT, "application/json, */*");
        let mut post = post.body(body).build().map_err(unanswered)?;
        session.sign(&mut post)?;
        let response = http.execute(post).await.map_err(unanswered)?;
        session.note(&response);
        let status = response.status();
        Ok((status, ProviderAnswer::parse(&response.bytes().await.map_err(unanswered)?), session))
    }

    fn url(&self, upstream: &Upstream) -> Result<Url, Unsendable> {
        let PasswordLogin { server, path, .. } = self.login;
        let mut url = upstream.address.of(server.as_ref().unwrap_or(&upstream.api.server), &[])?.into_owned();
        let prefix = if server.is_some() { url.path().trim_end_matches('/') } else { "" };
        let path = [prefix, path].concat();
        url.set_path(&path);
        Ok(url)
    }

    fn body(&self, user: &str, password: &str) -> (&'static str, String) {
        let login = self.login;
        let fields = login.fixed.iter().copied().chain([(login.username, user), (login.password, password)]);
        match login.is_json {
            true => ("application/json", Value::from_iter(fields).to_string()),
            false => {
                let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
                ("application/x-www-form-urlencoded", form)
            }
        }
    }

    fn failed(&self, cause: String) -> Unsendable {
        Unsendable::NoToken { from: format!("POST {}", self.login.path), cause }
    }
}

impl Session {
    /// Adds the cookies, and the proof that the request comes from the API's own pages.
    pub fn sign(&self, request: &mut reqwest::Request) -> Result<(), Unsendable> {
        let origin = request.url().origin().ascii_serialization();
        let headers = request.headers_mut();
        let others = headers.get(COOKIE).and_then(|cookies| cookies.to_str().ok()).map(str::to_owned);
        let cookies = Vec::from_iter(self.cookies.iter().map(|(name, value)| format!("{name}={value}")).chain(others));
        if !cookies.is_empty() {
            headers.insert(COOKIE, header_value(&cookies.join("; "))?);
        }
        if let Some((cookie, header)) = self.csrf
            && let Some(token) = self.cookies.get(cookie)
        {
            let name = HeaderName::try_from(header).map_err(|_| Unsendable::Header(header))?;
            headers.insert(name, header_value(&percent_encoding::percent_decode_str(token).decode_utf8_lossy())?);
            // Over HTTPS, Django refuses a write that names no origin.
            headers.insert(ORIGIN, HeaderValue::try_from(origin).map_err(|_| Unsendable::Header("Origin"))?);
        }
        Ok(())
    }

    fn note(&mut self, response: &Response) {
        let lines = response.headers().get_all(SET_COOKIE).iter().filter_map(|line| line.to_str().ok());
        for (name, value) in lines.filter_map(|line| line.split(';').next()?.split_once('=')) {
            match value.trim() {
                "" | "\"\"" => self.cookies.remove(name.trim()),
                value => self.cookies.insert(name.trim().into(), value.into()),
            };
        }
    }
}
