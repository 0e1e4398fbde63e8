//! A caller's secrets: putting them into a request, and keeping them out of everything else.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::header::{AUTHORIZATION, COOKIE, HeaderName, HeaderValue};

use super::secret::{SCRUBBED, Secret, scheme_and_key};
use super::{Issued, Renewing, Unsendable, Upstream};
use crate::request::{Payload, escape, with_field};
use crate::table::{Operation, Placement};

/// Everything that tells the API who is calling.
#[derive(Clone, Default)]
pub(crate) struct Credential {
    pub token: Token,
    /// Present where a new token may be someone else's.
    pub holder: Option<Holder>,
    /// Secrets for an API that needs several, by the name of the header or parameter that each
    /// goes in. They come before the token.
    pub others: Vec<(String, Secret)>,
    /// More headers that hold secrets.
    pub secret_headers: Vec<(HeaderName, Secret)>,
    /// More headers, such as the one that names a workspace.
    pub headers: Vec<(HeaderName, HeaderValue)>,
    /// The W3C trace context, which differs from one attempt of a call to the next.
    pub trace: Vec<(HeaderName, HeaderValue)>,
    /// Values for the document's server variables.
    pub variables: Vec<(String, String)>,
}

/// The main secret.
#[derive(Clone, Default)]
pub(crate) enum Token {
    #[default]
    None,
    Fixed(Secret),
    Renewed(Arc<Renewing>),
}

/// Whose token a caller stands for.
#[derive(Clone)]
pub(crate) struct Holder {
    /// As [`Issued::account`].
    pub account: Option<String>,
    /// All else that tells this caller from others.
    pub traits: Arc<[String]>,
    /// A hash of where the tokens come from.
    pub source: String,
    /// The caller's key at start-up, which goes by the token itself.
    pub first_key: String,
}

impl Token {
    /// The token to send now, if it is one that is renewed.
    pub async fn issued(&self, upstream: &Upstream) -> Result<Option<Arc<Issued>>, Unsendable> {
        match self {
            Token::Renewed(renewing) => Box::pin(renewing.current(upstream)).await,
            Token::None | Token::Fixed(_) => Ok(None),
        }
    }

    pub async fn text(&self, upstream: &Upstream) -> Result<Option<String>, Unsendable> {
        let issued = self.issued(upstream).await?;
        Ok(self.secret(issued.as_deref()).map(|secret| secret.expose().into()))
    }

    /// Whether there is none until someone runs `login`.
    pub fn awaits_login(&self) -> bool {
        matches!(self, Token::Renewed(renewing) if renewing.awaits_login())
    }

    pub(super) fn scrub(&self, text: &mut String) -> bool {
        match self {
            Token::None => false,
            Token::Fixed(secret) => secret.scrub(text),
            Token::Renewed(renewing) => renewing.scrub(text),
        }
    }

    fn secret<'a>(&'a self, issued: Option<&'a Issued>) -> Option<&'a Secret> {
        match self {
            Token::Fixed(secret) => Some(secret),
            Token::None | Token::Renewed(_) => issued.map(|issued| &issued.secret),
        }
    }
}

impl Credential {
    /// Whether there is any secret at all.
    pub fn is_held(&self) -> bool {
        let has_token = !matches!(self.token, Token::None) && !self.token.awaits_login();
        has_token || !self.others.is_empty() || !self.secret_headers.is_empty()
    }

    /// The secret that was given for this place in particular.
    pub fn secret_for(&self, placement: Placement) -> Option<&Secret> {
        let mut others = self.others.iter();
        let own = others.find(|(name, _)| *name == placement.variable_name());
        own.map(|(_, secret)| secret)
    }

    /// The headers that it adds to every request, as a person may see them.
    pub fn shown_headers(&self) -> Vec<(String, String)> {
        let plain = self.headers.iter().map(|(name, value)| (name, String::from_utf8_lossy(value.as_bytes())));
        let secret = self.secret_headers.iter().map(|(name, _)| (name, SCRUBBED.into()));
        plain.chain(secret).map(|(name, value)| (name.to_string(), value.into())).collect()
    }

    /// Replaces every secret in `text`, and says whether there was one.
    pub fn scrub(&self, text: &mut String) -> bool {
        let found = self.token.scrub(text);
        let others = self.others.iter().map(|(_, secret)| secret);
        let all = others.chain(self.secret_headers.iter().map(|(_, secret)| secret));
        all.fold(found, |found, secret| secret.scrub(text) | found)
    }

    /// Whether the latest token may be another account's than the caller's.
    pub fn has_changed_hands(&self) -> bool {
        matches!(&self.token, Token::Renewed(renewing) if renewing.latest().is_some_and(|it| self.is_anothers(&it)))
    }

    fn is_anothers(&self, issued: &Issued) -> bool {
        self.holder.as_ref().is_some_and(|holder| holder.account.as_ref() != Some(&issued.account))
    }

    /// `issued` is the token to send, if it is one that is renewed.
    pub(super) fn sign(
        &self,
        request: &mut reqwest::Request,
        body: &mut Option<Payload>,
        operation: &Operation,
        issued: Option<&Issued>,
    ) -> Result<(), Unsendable> {
        // A write is claimed and approved for one account.
        if operation.writes() && issued.is_some_and(|issued| self.is_anothers(issued)) {
            return Err(Unsendable::OtherAccount);
        }
        for (name, value) in &self.trace {
            request.headers_mut().entry(name).or_insert_with(|| value.clone());
        }
        for (name, value) in &self.headers {
            request.headers_mut().insert(name, value.clone());
        }
        for (name, secret) in &self.secret_headers {
            request.headers_mut().insert(name, header_value(secret.expose())?);
        }
        let session = issued.and_then(|issued| issued.session.as_ref());
        if let Some(session) = session.filter(|_| !operation.credential.is_empty()) {
            session.sign(request)?;
        }
        let token = self.token.secret(issued).filter(|_| session.is_none());
        let main = operation.credential.iter().map(|place| (place, token));
        let companions = operation.companions.iter().map(|place| (place, None));
        for (placement, fallback) in main.chain(companions) {
            if let Some(secret) = self.secret_for(*placement).or(fallback) {
                place(secret.expose(), *placement, request, body)?;
            }
        }
        Ok(())
    }
}

fn place(
    secret: &str,
    placement: Placement,
    request: &mut reqwest::Request,
    body: &mut Option<Payload>,
) -> Result<(), Unsendable> {
    let (name, value) = match placement {
        Placement::Bearer if scheme_and_key(secret).is_some() => (AUTHORIZATION, secret.to_owned()),
        Placement::Basic if scheme_and_key(secret).is_some_and(names_scheme) => (AUTHORIZATION, secret.to_owned()),
        Placement::Bearer => (AUTHORIZATION, format!("Bearer {secret}")),
        Placement::Basic => {
            // APIs that take a key this way want it as the user, with no password.
            let colon = if secret.contains(':') { "" } else { ":" };
            (AUTHORIZATION, format!("Basic {}", BASE64_STANDARD.encode(format!("{secret}{colon}"))))
        }
        Placement::Header(name, prefix) => {
            let name = HeaderName::try_from(name).map_err(|_| Unsendable::Header(name))?;
            let has_prefix = secret.starts_with(prefix) || name == AUTHORIZATION && scheme_and_key(secret).is_some();
            (name, [if has_prefix { "" } else { prefix }, secret].concat())
        }
        Placement::Cookie(name) => {
            let others = request.headers().get(COOKIE).and_then(|cookies| cookies.to_str().ok());
            (COOKIE, format!("{name}={secret}{}", others.map(|others| format!("; {others}")).unwrap_or_default()))
        }
        Placement::Query(name) => {
            // A redirect may have echoed the parameter, and it must not be there twice.
            let ours = format!("{}=", escape(name));
            let pairs = request.url().query().into_iter().flat_map(|query| query.split('&'));
            let others: String = pairs.filter(|pair| !pair.starts_with(&ours)).flat_map(|pair| [pair, "&"]).collect();
            request.url_mut().set_query(Some(&format!("{others}{ours}{}", escape(secret))));
            return Ok(());
        }
        Placement::BodyField(name) => {
            *body = Some(with_field(body.take(), name, secret));
            return Ok(());
        }
    };
    request.headers_mut().insert(name, header_value(&value)?);
    Ok(())
}

/// `ApiKey user:key` does, and `Jane Doe:password` does not.
fn names_scheme((first_word, rest): (&str, &str)) -> bool {
    !rest.contains(':') || ["apikey", "basic", "bearer", "token"].iter().any(|it| it.eq_ignore_ascii_case(first_word))
}

pub(super) fn header_value(secret: &str) -> Result<HeaderValue, Unsendable> {
    let value = HeaderValue::try_from(secret);
    let mut value = value.map_err(|_| Unsendable::Credential)?;
    value.set_sensitive(true);
    Ok(value)
}
