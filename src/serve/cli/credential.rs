//! The options that say who is calling the API. No secret is ever a flag's value.

use std::collections::BTreeSet;
use std::path::PathBuf;

use reqwest::header::{HeaderName, HeaderValue};
use url::Url;

use super::options::{assignment, read_text};
use crate::table::Api;
use crate::text::listed;
use crate::upstream::{ClientAuth, ClientCredentials, Credential, OauthClient, Secret, Token, TokenRequest};

#[derive(clap::Args)]
pub(crate) struct CredentialOptions {
    /// The variable that holds the credential [default: WHOLEAPI_<NAME>_TOKEN]
    #[arg(long, value_name = "VAR", conflicts_with = "token_file")]
    pub token_env: Option<String>,
    /// The file that holds the credential
    #[arg(long, value_name = "FILE")]
    pub token_file: Option<PathBuf>,
    /// Sends one more header, whose value is no secret. Repeatable
    #[arg(long, value_name = "HEADER=VALUE", value_parser = assignment)]
    header: Vec<(String, String)>,
    /// Sends one more header, whose secret value is in a variable. Repeatable
    #[arg(long, value_name = "HEADER=VAR", value_parser = assignment, value_delimiter = ',')]
    pub header_env: Vec<(String, String)>,
    /// Gets and renews OAuth access tokens as this client; the credential is then its secret
    #[arg(long, value_name = "ID", requires = "token_url")]
    client_id: Option<String>,
    /// Where --client-id gets its tokens
    #[arg(long, value_name = "URL", requires = "client_id")]
    token_url: Option<Url>,
    /// One more field of the request for a token, such as audience. Repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment, requires = "client_id")]
    token_param: Vec<(String, String)>,
    /// How --client-id shows its secret to --token-url
    #[arg(long, value_name = "HOW", default_value = "basic")]
    client_auth: ClientAuth,
}

/// A credential, and what is known of its holder.
pub(super) struct Held {
    pub credential: Credential,
    /// The variable or file that it comes from.
    pub name: String,
    /// All that tells it from any other credential.
    pub identity: Vec<String>,
}

impl CredentialOptions {
    /// Reads the secrets. `scopes` are those to ask of an OAuth provider.
    pub(super) fn read(&self, api: &Api, scopes: Option<&[String]>) -> Result<Held, String> {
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
    fn main_secret(&self, api: &Api) -> Result<(String, Option<Secret>), String> {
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

    fn token(&self, api: &Api, secret: Option<Secret>, scopes: Option<&[String]>) -> Result<Token, String> {
        let Some((client_id, url)) = self.client_id.clone().zip(self.token_url.clone()) else {
            return Ok(secret.map_or(Token::None, Token::Fixed));
        };
        if !url.username().is_empty() || url.password().is_some() {
            return Err("--token-url: it cannot hold a credential".into());
        }
        let secret = secret.ok_or_else(|| {
            let variable = api.variable("TOKEN");
            format!("--client-id needs the client's secret, in {variable} or --token-file")
        })?;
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
fn other_secrets(api: &Api) -> Result<Vec<(String, Secret)>, String> {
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
            return Err(format!("{variable} is set, and no operation takes that secret. They take: {known}"));
        }
        let secret = secret_in(&variable, &value.to_string_lossy())?;
        secrets.push((place.to_owned(), secret));
    }
    secrets.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(secrets)
}

fn secret_header((name, variable): &(String, String)) -> Result<(HeaderName, Secret), String> {
    let text = read_variable("--header-env", variable)?;
    Ok((header_name(name)?, secret_in(variable, &text)?))
}

fn plain_header((name, value): &(String, String)) -> Result<(HeaderName, HeaderValue), String> {
    let value = HeaderValue::try_from(value.trim())
        .map_err(|_| format!("--header: the value of {name} holds a control character"))?;
    Ok((header_name(name)?, value))
}

fn header_name(name: &str) -> Result<HeaderName, String> {
    HeaderName::try_from(name).map_err(|_| "a header's name is one word, followed by =".into())
}

/// The secret that `text` is. `source` is the variable or file that it comes from.
fn secret_in(source: &str, text: &str) -> Result<Secret, String> {
    match text.trim() {
        "" => Err(format!("{source} is empty, and should hold the credential")),
        text if text.contains(char::is_control) => {
            Err(format!("{source} holds more than one line, and should hold only the credential"))
        }
        text => Ok(Secret::new(text)),
    }
}

/// The error does not repeat the name: a common slip is to give the secret in its place.
fn read_variable(option: &str, name: &str) -> Result<String, String> {
    std::env::var(name).map_err(|_| format!("{option}: that variable is not set. Give a variable's name, without a $"))
}
