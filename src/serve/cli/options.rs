//! The options that every command of a server takes, and the service and caller that they make.

use std::num::NonZeroU32;
use std::path::Path;
use std::time::Duration;

use clap::builder::BoolishValueParser;

use super::credential::{CredentialOptions, Held};
use super::endpoint;
use super::tls::TlsOptions;
use crate::call::Service;
use crate::catalogue::{Catalogue, Grant, Writes};
use crate::guard::activity::{self, Log};
use crate::guard::rate_limit::RateLimit;
use crate::store::Store;
use crate::table::Api;
use crate::text::listed;
use crate::tools::library::Handwritten;
use crate::tools::{Surface, Toolbox};
use crate::upstream::Caller;
use crate::upstream::{Address, Upstream, parse_base_url};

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
    #[command(flatten)]
    pub credential: CredentialOptions,
    #[command(flatten)]
    tls: TlsOptions,
    /// The program sets these, not its user.
    #[arg(skip)]
    pub handwritten: Vec<Handwritten>,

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
            clients: self.tls.clients()?,
            connect_timeout: self.connect_timeout,
            timeout: self.timeout,
        };
        let store = Store::from_env(&api.slug());
        Ok(Service {
            api,
            tools: Toolbox::new(api, self.tools).with_handwritten(&self.handwritten)?,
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
        let Held { credential, name, mut identity } = self.credential.read(service.api, self.scopes.as_deref())?;
        identity.extend(self.tls.client_pem()?);
        let key = service.caller_key(identity.iter().map(String::as_str));
        Ok(Caller { key, name, credential, catalogue: Catalogue::new(service.api, self.grant(service.api)?).into() })
    }

    pub fn grant(&self, api: &Api) -> Result<Grant, String> {
        let held = |scopes: &Vec<String>| {
            scopes.iter().flat_map(|scopes| scopes.split_whitespace()).map(str::to_owned).collect()
        };
        Ok(Grant {
            writes: Writes::named(api, &self.allow_write).map_err(|error| format!("--allow-write: {error}"))?,
            no_destructive: self.no_destructive,
            scopes: self.scopes.as_ref().map(held),
            vertical: self.vertical.as_deref().map(|name| vertical(api, name.trim())).transpose()?,
            inactive: false,
        })
    }

    pub fn address(&self, api: &Api) -> Result<Address, String> {
        // Parsed here, since clap would repeat a faulty value, and with it any password.
        let base_url = self.base_url.as_deref().filter(|url| !url.is_empty()).map(parse_base_url).transpose();
        for (name, _) in &self.server_var {
            let servers = api.operations.iter().filter_map(|operation| operation.server).chain([&api.server]);
            let known: std::collections::BTreeSet<_> =
                servers.flat_map(|server| server.variables).map(|(name, _)| *name).collect();
            if !known.contains(name.as_str()) {
                return Err(format!("--server-var: the document has no variable `{name}`. It has: {}", listed(known)));
            }
        }
        Ok(Address {
            base_url: base_url.map_err(|error| format!("--base-url: {error}"))?,
            variables: self.server_var.clone(),
            origins: endpoint::origins(api, &self.endpoint_origin)?,
        })
    }
}

/// A vertical need not be known to the document, but a slip in the name of one that cuts identities would show them.
fn vertical(api: &Api, name: &str) -> Result<String, String> {
    let cutting = api.redaction.cut_identity_in;
    let slips = |other: &str| strsim::osa_distance(&other.to_lowercase(), &name.to_lowercase());
    let mut known = api.operations.iter().flat_map(|operation| operation.verticals).chain(cutting);
    match cutting.iter().find(|other| slips(other) <= if other.len() < 8 { 1 } else { 2 }) {
        Some(near) if !known.any(|other| slips(other) == 0) => {
            Err(format!("--vertical: identities are cut in `{near}`, and would be shown in `{name}`. Is one misspelt?"))
        }
        _ => Ok(name.into()),
    }
}

/// A file's text, however an editor saved it.
pub(super) fn read_text(option: &str, path: &Path) -> Result<String, String> {
    let bytes = std::fs::read(path).map_err(|error| format!("{option}: cannot read {}: {error}", path.display()))?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(format!("{option}: {} is not UTF-8 text", path.display())),
    }
}

pub(super) fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("it needs a name, then =, then a value")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

fn rate(text: &str) -> Result<Rate, &'static str> {
    match text.eq_ignore_ascii_case("off") {
        true => Ok(Rate(None)),
        false => text.parse().map(|rate| Rate(Some(rate))).map_err(|_| "it must be a whole number above 0, or off"),
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim_end_matches('s').parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|duration| !duration.is_zero()).ok_or("it must be a number of seconds above 0")
}
