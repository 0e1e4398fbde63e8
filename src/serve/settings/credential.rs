//! Who is calling the API. The settings say where each secret is, and hold none.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use url::Url;

use super::error::Error;
use super::file::read_text;
use crate::table::Api;
use crate::text::listed;
use crate::upstream::{
    ClientAuth, Credential, LoginFile, Password, Renewing, Secret, Source, Token, TokenCommand, TokenRequest,
};

/// A field has the name of its option.
#[derive(Default)]
pub(crate) struct CredentialSettings {
    pub token_env: Option<String>,
    pub token_file: Option<PathBuf>,
    pub token_command: Option<String>,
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
    /// The variable, file or program that it comes from.
    pub name: String,
    /// What stands for its account at start-up.
    pub account: Option<String>,
    /// All else that tells it from any other credential.
    pub traits: Vec<String>,
    /// Where its token comes from, if the next may be another account's.
    pub source: Option<String>,
}

/// The secret that the options lead to.
#[derive(Default)]
struct Given {
    name: String,
    token: Token,
    account: Option<String>,
    source: Option<String>,
}

impl CredentialSettings {
    /// Reads the secrets. `scopes` are those to ask of an OAuth provider, and `login` stands in for a credential.
    pub(super) fn read(
        &self,
        api: &'static Api,
        scopes: Option<&[String]>,
        login: Option<LoginFile>,
    ) -> Result<Held, Error> {
        let given = self.given(api)?;
        let secret_headers = self.header_env.iter().map(secret_header);
        let mut credential = Credential {
            others: other_secrets(api)?,
            secret_headers: secret_headers.collect::<Result<_, _>>()?,
            headers: self.header.iter().map(plain_header).collect::<Result<_, _>>()?,
            ..Credential::default()
        };
        let secrets = (credential.others.iter().map(|(_, secret)| secret))
            .chain(credential.secret_headers.iter().map(|(_, secret)| secret));
        let fields = self.header.iter().chain(&self.token_param);
        let mut traits = Vec::from_iter(secrets.map(|secret| secret.expose().to_owned()));
        traits.extend(fields.map(|(name, value)| format!("{name}={value}")));

        let Given { name, token, account, source } = match (given, self.token_request(scopes)?, &api.login) {
            (Some(given), Some(request), _) => {
                traits.splice(..0, given.account);
                let account = Some(request.client_id.clone());
                let token = Renewing::token(Source::Client(request, given.token), None);
                Given { name: given.name, token, account, source: None }
            }
            (None, Some(_), _) => return Err(Error::NoClientSecret { variable: api.variable("TOKEN") }),
            (Some(_), None, _) if self.client_id.is_some() => return Err(Error::NoTokenUrl),
            (Some(given), None, Some(login)) => {
                let source = Source::Password(Password::new(login, headers_of(&credential)), given.token);
                Given { token: Renewing::token(source, None), source: given.source.or(given.account.clone()), ..given }
            }
            (Some(given), None, None) => given,
            (None, None, _) => login.map_or_else(Given::nothing, Given::login),
        };
        credential.token = token;
        Ok(Held { credential, name, account, traits, source })
    }

    fn given(&self, api: &Api) -> Result<Option<Given>, Error> {
        let own = api.variable("TOKEN");
        let given = match (&self.token_command, &self.token_file, &self.token_env) {
            (Some(line), ..) => Given::command(line),
            (_, Some(path), _) => Given::file(path),
            (.., Some(variable)) => Given::text(variable.clone(), &read_variable("--token-env", variable)?),
            _ => match std::env::var(&own) {
                Ok(text) if !text.trim().is_empty() => Given::text(own, &text),
                _ => return Ok(None),
            },
        };
        given.map(Some)
    }

    fn token_request(&self, scopes: Option<&[String]>) -> Result<Option<TokenRequest>, Error> {
        let Some((client_id, url)) = self.client_id.clone().zip(self.token_url.clone()) else { return Ok(None) };
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Error::CredentialInTokenUrl);
        }
        let mut fields = self.token_param.clone();
        // A provider's name for the scopes may differ from the document's, so it can be given.
        if !fields.iter().any(|(name, _)| name == "scope") {
            fields.extend(scopes.map(|scopes| ("scope".into(), scopes.join(" "))));
        }
        Ok(Some(TokenRequest { url, client_id, auth: self.client_auth, fields }))
    }
}

impl Given {
    fn nothing() -> Given {
        Given { name: "no credential".into(), ..Given::default() }
    }

    fn text(name: String, text: &str) -> Result<Given, Error> {
        let secret = secret_in(&name, text)?;
        Ok(Given { name, account: Some(secret.expose().into()), token: Token::Fixed(secret), source: None })
    }

    fn file(path: &Path) -> Result<Given, Error> {
        let given = Given::text(path.display().to_string(), &read_text("--token-file", path)?)?;
        // A pipe can be read only once.
        let (Token::Fixed(first), true) = (&given.token, path.is_file()) else { return Ok(given) };
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let source = Some(format!("file {}", path.display()));
        Ok(Given { token: Renewing::token(Source::File(path), Some(first)), source, ..given })
    }

    fn command(line: &str) -> Result<Given, Error> {
        let command = TokenCommand::parse(line).ok_or(Error::NoCommand)?;
        let (name, source) = (format!("the output of {}", command.program), Some(format!("command {line}")));
        Ok(Given { name, token: Renewing::token(Source::Command(command), None), account: source.clone(), source })
    }

    fn login(file: LoginFile) -> Given {
        let token = Renewing::token(Source::Login(file), None);
        Given { name: "the saved login".into(), token, account: None, source: Some("login".into()) }
    }
}

/// The headers that go with every request.
fn headers_of(credential: &Credential) -> HeaderMap {
    let secret = credential.secret_headers.iter();
    let secret = secret.filter_map(|(name, secret)| Some((name.clone(), secret.expose().try_into().ok()?)));
    credential.headers.iter().cloned().chain(secret).collect()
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
