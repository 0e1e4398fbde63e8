//! Who is calling the API. The settings say where each secret is, and hold none.

use std::collections::BTreeSet;
use std::path::PathBuf;

use reqwest::header::{HeaderName, HeaderValue};
use url::Url;

use super::error::Error;
use super::file::read_text;
use crate::table::Api;
use crate::text::listed;
use crate::upstream::{ClientAuth, ClientCredentials, Credential, OauthClient, Secret, Token, TokenRequest};

/// A field has the name of its option.
#[derive(Default)]
pub(crate) struct CredentialSettings {
    pub token_env: Option<String>,
    pub token_file: Option<PathBuf>,
    pub header: Vec<(String, String)>,
    pub header_env: Vec<(String, String)>,
    pub client_id: Option<String>,
    pub token_url: Option<Url>,
    pub token_param: Vec<(String, String)>,
    pub client_auth: ClientAuth,
}

/// A credential, and what is known of its holder.
pub(super) struct Held {
    pub credential: Credential,
    /// The variable or file that it comes from.
    pub name: String,
    /// All that tells it from any other credential.
    pub identity: Vec<String>,
}

impl CredentialSettings {
    /// Reads the secrets. `scopes` are those to ask of an OAuth provider.
    pub(super) fn read(&self, api: &Api, scopes: Option<&[String]>) -> Result<Held, Error> {
        let (name, secret) = self.main_secret(api)?;
        let others = other_secrets(api)?;
        let secret_headers = self.header_env.iter().map(secret_header);
        let secret_headers: Vec<_> = secret_headers.collect::<Result<_, _>>()?;
        let headers = self.header.iter().map(plain_header);

        let secrets = (secret.iter())
            .chain(others.iter().map(|(_, secret)| secret))
            .chain(secret_headers.iter().map(|(_, secret)| secret));
        let fields = self.header.iter().chain(&self.token_param);
        let identity = (self.client_id.iter().cloned())
            .chain(secrets.map(|secret| secret.expose().to_owned()))
            .chain(fields.map(|(name, value)| format!("{name}={value}")))
            .collect();
        let credential = Credential {
            token: self.token(api, secret, scopes)?,
            others,
            secret_headers,
            headers: headers.collect::<Result<_, _>>()?,
            ..Credential::default()
        };
        Ok(Held { credential, name, identity })
    }

    /// The name of the place that the credential comes from, and the credential if it is there.
    fn main_secret(&self, api: &Api) -> Result<(String, Option<Secret>), Error> {
        let (name, text) = match (&self.token_file, &self.token_env) {
            (Some(path), _) => (path.display().to_string(), read_text("--token-file", path)?),
            (None, Some(variable)) => (variable.clone(), read_variable("--token-env", variable)?),
            (None, None) => match std::env::var(api.variable("TOKEN")) {
                Ok(text) if !text.trim().is_empty() => (api.variable("TOKEN"), text),
                _ => return Ok(("no credential".into(), None)),
            },
        };
        let secret = secret_in(&name, &text)?;
        Ok((name, Some(secret)))
    }

    fn token(&self, api: &Api, secret: Option<Secret>, scopes: Option<&[String]>) -> Result<Token, Error> {
        let Some((client_id, url)) = self.client_id.clone().zip(self.token_url.clone()) else {
            return Ok(secret.map_or(Token::None, Token::Fixed));
        };
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Error::CredentialInTokenUrl);
        }
        let secret = secret.ok_or_else(|| Error::NoClientSecret { variable: api.variable("TOKEN") })?;
        let mut fields = self.token_param.clone();
        // A provider's name for the scopes may differ from the document's, so it can be given.
        if !fields.iter().any(|(name, _)| name == "scope") {
            fields.extend(scopes.map(|scopes| ("scope".into(), scopes.join(" "))));
        }
        let client = OauthClient { id: client_id, secret: Some(secret), auth: self.client_auth };
        let request = TokenRequest { url, client, fields };
        Ok(Token::Renewed(ClientCredentials::new(request).into()))
    }
}

/// The secrets in `WHOLEAPI_<NAME>_SECRET_…`, by the place that each names.
fn other_secrets(api: &Api) -> Result<Vec<(String, Secret)>, Error> {
    let prefix = api.variable("SECRET_");
    let mut secrets = Vec::new();
    for (variable, value) in std::env::vars_os() {
        let variable = variable.to_string_lossy();
        let Some(place) = variable.strip_prefix(&prefix) else {
            continue;
        };
        let places: BTreeSet<_> = (api.operations.iter())
            .flat_map(|operation| operation.credential.iter().chain(operation.companions))
            .map(|placement| placement.variable_name())
            .collect();
        if !places.contains(place) {
            let known = listed(places.iter().map(|place| format!("{prefix}{place}")));
            return Err(Error::UnusedSecret { variable: variable.into(), known });
        }
        let secret = secret_in(&variable, &value.to_string_lossy())?;
        secrets.push((place.to_owned(), secret));
    }
    secrets.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(secrets)
}

fn secret_header((name, variable): &(String, String)) -> Result<(HeaderName, Secret), Error> {
    let text = read_variable("--header-env", variable)?;
    Ok((header_name(name)?, secret_in(variable, &text)?))
}

fn plain_header((name, value): &(String, String)) -> Result<(HeaderName, HeaderValue), Error> {
    let value = HeaderValue::try_from(value.trim()).map_err(|_| Error::HeaderValue { name: name.clone() })?;
    Ok((header_name(name)?, value))
}

fn header_name(name: &str) -> Result<HeaderName, Error> {
    HeaderName::try_from(name).map_err(|_| Error::HeaderName)
}

/// The secret that `text` is. `place` is the variable or file that it comes from.
fn secret_in(place: &str, text: &str) -> Result<Secret, Error> {
    match text.trim() {
        "" => Err(Error::EmptySecret { place: place.into() }),
        text if text.contains(char::is_control) => Err(Error::SeveralLines { place: place.into() }),
        text => Ok(Secret::new(text)),
    }
}

fn read_variable(option: &'static str, name: &str) -> Result<String, Error> {
    std::env::var(name).map_err(|_| Error::UnsetVariable { option })
}
