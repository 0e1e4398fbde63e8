//! The options that every command of a server takes, and the service and caller that they make.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::BoolishValueParser;
use reqwest::header::HeaderName;
use reqwest::{Certificate, Identity};
use url::Url;

use super::endpoint;
use crate::activity::{self, Log};
use crate::caller::Caller;
use crate::catalogue::{Catalogue, Grant, Writes};
use crate::rate_limit::RateLimit;
use crate::service::Service;
use crate::store::Store;
use crate::table::Api;
use crate::text::{listed, with_causes};
use crate::tools::{Surface, Toolbox};
use crate::upstream::{
    Address, ClientCredentials, Clients, Credential, Secret, Token, Upstream, parse_base_url,
};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Replaces every server URL of the document, path prefix included
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
    /// Sets a variable of the document's server URL
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub server_var: Vec<(String, String)>,
    /// Replaces the scheme, host and port of an outside endpoint
    #[arg(long, value_name = "NAME=URL", value_parser = assignment)]
    pub endpoint_origin: Vec<(String, String)>,
    /// The variable that holds the credential [default: WHOLEAPI_<NAME>_TOKEN]
    #[arg(long, value_name = "VAR", conflicts_with = "token_file")]
    pub token_env: Option<String>,
    /// The file that holds the credential
    #[arg(long, value_name = "FILE")]
    pub token_file: Option<PathBuf>,
    /// Sends one more header, whose value is in a variable
    #[arg(long, value_name = "HEADER=VAR", value_parser = assignment, value_delimiter = ',')]
    pub header_env: Vec<(String, String)>,
    /// Gets and renews OAuth access tokens as this client; the credential is then its secret
    #[arg(long, value_name = "ID", requires = "token_url")]
    pub client_id: Option<String>,
    /// Where --client-id gets its tokens
    #[arg(long, value_name = "URL", requires = "client_id")]
    pub token_url: Option<Url>,
    /// Also trusts the certificates in this PEM file
    #[arg(long, value_name = "FILE")]
    pub ca_cert: Option<PathBuf>,
    /// Shows the API the certificate in this PEM file
    #[arg(long, value_name = "FILE")]
    pub client_cert: Option<PathBuf>,
    /// The private key of --client-cert, unless that file holds it
    #[arg(long, value_name = "FILE", requires = "client_cert")]
    pub client_key: Option<PathBuf>,

    /// Grants writes in an area, or one operation by its id; '*' grants all. Repeatable
    #[arg(long, value_name = "AREA")]
    pub allow_write: Vec<String>,
    /// Withholds destructive operations, even where writes are granted
    #[arg(long, value_parser = BoolishValueParser::new())]
    pub no_destructive: bool,
    /// The scopes that the credential holds; operations that need others are hidden
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub scopes: Option<Vec<String>>,
    /// The kind of workspace that the credential belongs to
    #[arg(long, value_name = "NAME")]
    pub vertical: Option<String>,

    /// How the operations are offered
    #[arg(long, value_enum, default_value_t = Surface::Generic)]
    pub tools: Surface,

    /// Calls a second for each caller
    #[arg(long, value_name = "N|off", default_value = "100", value_parser = rate)]
    pub rate_limit: Rate,
    /// Seconds to wait for a connection to the API
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    pub connect_timeout: Duration,
    /// Seconds to wait for a whole answer
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    pub timeout: Duration,
    /// The most bytes of a body that one answer shows; a cursor reads the rest
    #[arg(long, value_name = "BYTES", default_value = "60000", value_parser = clap::value_parser!(i32).range(100..))]
    pub answer_limit: i32,

    #[command(flatten)]
    pub log: activity::Settings,
}

/// Calls a second, or no limit.
#[derive(Clone, Copy)]
pub(crate) struct Rate(Option<NonZeroU32>);

impl Options {
    pub fn service(&self, api: &'static Api) -> Result<Service, String> {
        let upstream = Upstream {
            api,
            address: self.address(api)?,
            senders: endpoint::senders(api),
            clients: self.clients()?,
            connect_timeout: self.connect_timeout,
            timeout: self.timeout,
        };
        let store = Store::from_env(&api.slug());
        Ok(Service {
            api,
            tools: Toolbox::new(api, self.tools),
            upstream,
            longest_answer: self.answer_limit as usize,
            rate_limit: self.rate_limit.0.map(RateLimit::new),
            log: Log::new(store.clone(), self.log),
            store,
            approval_page: None,
            in_flight: Default::default(),
        })
    }

    /// The caller whose credential the server holds.
    pub fn caller(&self, service: &Service) -> Result<Caller, String> {
        let (name, token) = self.token(service.api)?;
        let credential = self.credential(service.api, token.clone())?;
        let others = credential.others.iter().map(|(_, secret)| secret);
        let secrets = token
            .iter()
            .chain(others)
            .chain(credential.secret_headers.iter().map(|(_, secret)| secret));
        let key = service.caller_key(
            self.client_id
                .as_deref()
                .into_iter()
                .chain(secrets.map(Secret::expose)),
        );
        Ok(Caller {
            key,
            name,
            credential,
            catalogue: Catalogue::new(service.api, self.grant(service.api)?).into(),
        })
    }

    pub fn grant(&self, api: &Api) -> Result<Grant, String> {
        let held = |scopes: &Vec<String>| {
            scopes
                .iter()
                .flat_map(|scopes| scopes.split_whitespace())
                .map(str::to_owned)
                .collect()
        };
        Ok(Grant {
            writes: Writes::named(api, &self.allow_write)
                .map_err(|error| format!("--allow-write: {error}"))?,
            no_destructive: self.no_destructive,
            scopes: self.scopes.as_ref().map(held),
            vertical: self.vertical.clone(),
            inactive: false,
        })
    }

    pub fn address(&self, api: &Api) -> Result<Address, String> {
        // Parsed here, since clap would repeat a faulty value, and with it any password.
        let base_url = self
            .base_url
            .as_deref()
            .filter(|url| !url.is_empty())
            .map(parse_base_url)
            .transpose();
        for (name, _) in &self.server_var {
            let servers = api
                .operations
                .iter()
                .filter_map(|operation| operation.server)
                .chain([&api.server]);
            let known: std::collections::BTreeSet<_> = servers
                .flat_map(|server| server.variables)
                .map(|(name, _)| *name)
                .collect();
            if !known.contains(name.as_str()) {
                return Err(format!(
                    "--server-var: the document has no variable `{name}`. It has: {}",
                    listed(known)
                ));
            }
        }
        Ok(Address {
            base_url: base_url.map_err(|error| format!("--base-url: {error}"))?,
            variables: self.server_var.clone(),
            origins: endpoint::origins(api, &self.endpoint_origin)?,
        })
    }

    fn clients(&self) -> Result<Clients, String> {
        let mut private_roots = Vec::new();
        if let Some(path) = &self.ca_cert {
            let bundle = Certificate::from_pem_bundle(read_text("--ca-cert", path)?.as_bytes());
            private_roots = bundle
                .ok()
                .filter(|roots| !roots.is_empty())
                .ok_or_else(|| format!("--ca-cert: {} holds no PEM certificate", path.display()))?;
        }
        let mut identity = None;
        if let Some(path) = &self.client_cert {
            let key = self
                .client_key
                .as_ref()
                .map(|path| read_text("--client-key", path))
                .transpose()?;
            let pem = format!(
                "{}\n{}",
                read_text("--client-cert", path)?,
                key.unwrap_or_default()
            );
            let unusable = |error| {
                format!(
                    "--client-cert: needs a PEM certificate and its private key: {}",
                    with_causes(&error)
                )
            };
            identity = Some(Identity::from_pem(pem.as_bytes()).map_err(unusable)?);
        }
        Ok(Clients::new(private_roots, identity))
    }

    /// The name of the place that the credential comes from, and the credential if it is there.
    fn token(&self, api: &Api) -> Result<(String, Option<Secret>), String> {
        let (name, text) = match (&self.token_file, &self.token_env) {
            (Some(path), _) => (path.display().to_string(), read_text("--token-file", path)?),
            (None, Some(variable)) => (variable.clone(), read_variable("--token-env", variable)?),
            (None, None) => match std::env::var(api.variable("TOKEN")) {
                Ok(text) if !text.trim().is_empty() => (api.variable("TOKEN"), text),
                _ => return Ok(("no credential".into(), None)),
            },
        };
        match text.trim() {
            "" => Err(format!("{name} is empty, and should hold the credential")),
            text if text.contains(char::is_control) => Err(format!(
                "{name} holds more than one line, and should hold only the credential"
            )),
            text => Ok((name, Some(Secret::new(text)))),
        }
    }

    fn credential(&self, api: &Api, token: Option<Secret>) -> Result<Credential, String> {
        let token = match (token, self.client_id.clone().zip(self.token_url.clone())) {
            (Some(secret), Some((id, url))) => {
                let scope = self.scopes.as_ref().map(|scopes| scopes.join(" "));
                Token::Renewed(ClientCredentials::new(url, id, secret, scope).into())
            }
            (None, Some(_)) => {
                return Err(format!(
                    "--client-id needs the client's secret, in {} or --token-file",
                    api.variable("TOKEN")
                ));
            }
            (token, None) => token.map_or(Token::None, Token::Fixed),
        };
        let prefix = api.variable("SECRET_");
        let other = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((
                name.to_str()?.strip_prefix(&prefix)?.to_owned(),
                Secret::new(value.to_str()?),
            ))
        };
        let mut others: Vec<_> = std::env::vars_os().filter_map(other).collect();
        others.sort_by(|a, b| a.0.cmp(&b.0));
        let header = |(name, variable): &(String, String)| {
            let name = HeaderName::try_from(name)
                .map_err(|_| format!("--header-env: `{name}` is not a header's name"))?;
            Ok((name, Secret::new(&read_variable("--header-env", variable)?)))
        };
        let secret_headers = self
            .header_env
            .iter()
            .map(header)
            .collect::<Result<_, String>>()?;
        Ok(Credential {
            token,
            others,
            secret_headers,
            ..Credential::default()
        })
    }
}

/// A file's text, however an editor saved it.
pub(super) fn read_text(option: &str, path: &Path) -> Result<String, String> {
    let bytes = std::fs::read(path)
        .map_err(|error| format!("{option}: cannot read {}: {error}", path.display()))?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(format!("{option}: {} is not UTF-8 text", path.display())),
    }
}

/// The error does not repeat the name: a common slip is to give the secret in its place.
fn read_variable(option: &str, name: &str) -> Result<String, String> {
    std::env::var(name).map_err(|_| {
        format!("{option}: that variable is not set. Give a variable's name, without a $")
    })
}

pub(super) fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text
        .split_once('=')
        .ok_or("it needs a name, then =, then a value")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

fn rate(text: &str) -> Result<Rate, &'static str> {
    match text.eq_ignore_ascii_case("off") {
        true => Ok(Rate(None)),
        false => text
            .parse()
            .map(|rate| Rate(Some(rate)))
            .map_err(|_| "it must be a whole number above 0, or off"),
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .trim_end_matches('s')
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds
        .filter(|duration| !duration.is_zero())
        .ok_or("it must be a number of seconds above 0")
}
