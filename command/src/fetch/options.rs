//! The options for a document at a URL, named as a server names them. No secret is ever an option's value.

use std::path::PathBuf;

use ureq::http::header::AUTHORIZATION;
use ureq::http::{HeaderMap, HeaderName, HeaderValue};

use crate::Error;

#[derive(clap::Args)]
#[command(next_help_heading = "For a URL")]
pub struct Options {
    /// The variable that holds the credential. It goes as a bearer token, unless it starts with a scheme.
    #[arg(long, value_name = "VAR", conflicts_with = "token_file")]
    pub token_env: Option<String>,
    /// The file that holds the credential.
    #[arg(long, value_name = "FILE")]
    pub token_file: Option<PathBuf>,
    /// Sends one more header, whose value is no secret. Repeatable.
    #[arg(long, value_name = "HEADER=VALUE", value_parser = assignment)]
    pub header: Vec<(String, String)>,
    /// Sends one more header, whose secret value is in a variable. Repeatable.
    #[arg(long, value_name = "HEADER=VAR", value_parser = assignment, value_delimiter = ',')]
    pub header_env: Vec<(String, String)>,
    /// Also trusts the certificates in this PEM file.
    #[arg(long, value_name = "FILE")]
    pub ca_cert: Option<PathBuf>,
    /// Shows the service the certificate in this PEM file.
    #[arg(long, value_name = "FILE")]
    pub client_cert: Option<PathBuf>,
    /// The private key of --client-cert, unless that file holds it.
    #[arg(long, value_name = "FILE", requires = "client_cert")]
    pub client_key: Option<PathBuf>,
    /// Seconds to wait for the whole document.
    #[arg(long, value_name = "SECONDS", default_value_t = 120, value_parser = clap::value_parser!(u16).range(1..))]
    pub timeout: u16,
}

impl Options {
    pub fn has_token(&self) -> bool {
        self.token_env.is_some() || self.token_file.is_some()
    }

    pub fn has_credential(&self) -> bool {
        self.has_token() || !self.header_env.is_empty() || self.client_cert.is_some()
    }

    pub(super) fn headers(&self) -> Result<HeaderMap, Error> {
        let mut all = self.header.clone();
        for (name, variable) in &self.header_env {
            all.push((name.clone(), secret_in("--header-env", variable)?));
        }
        all.extend(self.token()?.map(|token| (AUTHORIZATION.to_string(), authorization(token.trim()))));

        let mut headers = HeaderMap::new();
        for (name, value) in all {
            let name = HeaderName::try_from(name).map_err(|_| "a header's name is not valid")?;
            let value = HeaderValue::try_from(value.trim());
            let value = value.map_err(|_| format!("the value for the header {name} is not one line of text"))?;
            headers.insert(name, value);
        }
        Ok(headers)
    }

    fn token(&self) -> Result<Option<String>, Error> {
        let Some(path) = &self.token_file else {
            return self.token_env.as_ref().map(|variable| secret_in("--token-env", variable)).transpose();
        };
        let text = std::fs::read_to_string(path).map_err(|error| format!("cannot read the --token-file: {error}"))?;
        match text.trim_start_matches('\u{feff}').trim() {
            "" => Err("the --token-file is empty".into()),
            token => Ok(Some(token.into())),
        }
    }
}

/// The name is not repeated, since it may be the secret itself, given by mistake.
fn secret_in(option: &str, variable: &str) -> Result<String, Error> {
    let secret = std::env::var(variable).ok().filter(|secret| !secret.trim().is_empty());
    secret.ok_or_else(|| format!("the variable that {option} names is not set, or is empty").into())
}

fn authorization(token: &str) -> String {
    if token.contains(' ') { token.into() } else { format!("Bearer {token}") }
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected a name, `=` and a value")?;
    Ok((name.trim().into(), value.into()))
}
