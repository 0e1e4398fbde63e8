//! A caller's secrets: putting them into a request, and keeping them out of everything else.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::header::{AUTHORIZATION, COOKIE, HeaderName, HeaderValue};

use super::secret::{SCRUBBED, Secret, scheme_and_key};
use super::{ClientCredentials, Unsendable, Upstream};
use crate::request::{Payload, escape, with_field};
use crate::table::{Operation, Placement};

/// Everything that tells the API who is calling.
#[derive(Clone, Default)]
pub(crate) struct Credential {
    pub token: Token,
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
    Renewed(Arc<ClientCredentials>),
}

impl Credential {
    /// Whether there is any secret at all.
    pub fn is_held(&self) -> bool {
        !matches!(self.token, Token::None) || !self.others.is_empty() || !self.secret_headers.is_empty()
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
        let found = match &self.token {
            Token::None => false,
            Token::Fixed(secret) => secret.scrub(text),
            Token::Renewed(client) => client.scrub(text),
        };
        let others = self.others.iter().map(|(_, secret)| secret);
        let all = others.chain(self.secret_headers.iter().map(|(_, secret)| secret));
        all.fold(found, |found, secret| secret.scrub(text) | found)
    }

    /// Forgets a token that the API has refused, and says whether a new one can be had.
    pub(super) fn expire(&self) -> bool {
        matches!(&self.token, Token::Renewed(client) if client.expire())
    }

    pub(super) async fn sign(
        &self,
        request: &mut reqwest::Request,
        body: &mut Option<Payload>,
        operation: &Operation,
        upstream: &Upstream,
    ) -> Result<(), Unsendable> {
        for (name, value) in &self.trace {
            request.headers_mut().entry(name).or_insert_with(|| value.clone());
        }
        for (name, value) in &self.headers {
            request.headers_mut().insert(name, value.clone());
        }
        for (name, secret) in &self.secret_headers {
            request.headers_mut().insert(name, header_value(secret.expose())?);
        }
        let renewed;
        let token = match &self.token {
            Token::None => None,
            Token::Fixed(secret) => Some(secret),
            Token::Renewed(client) => {
                renewed = Box::pin(client.token(upstream)).await?;
                Some(&renewed)
            }
        };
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

fn header_value(secret: &str) -> Result<HeaderValue, Unsendable> {
    let value = HeaderValue::try_from(secret);
    let mut value = value.map_err(|_| Unsendable::Credential)?;
    value.set_sensitive(true);
    Ok(value)
}
