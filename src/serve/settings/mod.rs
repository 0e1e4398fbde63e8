//! A server's settings as plain data, and the service and caller that they make.

mod credential;
pub(super) mod endpoints;
mod error;
mod file;
mod tls;

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub(super) use credential::CredentialSettings;
pub(super) use error::{Cause, Error};
pub(super) use file::read_text;
pub(super) use tls::TlsSettings;

use crate::call::Service;
use crate::catalogue::{Catalogue, Grant, Writes};
use crate::guard::activity::{self, Log};
use crate::guard::rate_limit::RateLimit;
use crate::guard::replay::{Leases, Reads};
use crate::request::{Compiled, Folder};
use crate::store::{Store, state_folder};
use crate::table::Api;
use crate::text::listed;
use crate::tools::library::Handwritten;
use crate::tools::{Surface, Toolbox};
use crate::upstream::{
    Address, Assistant, Budget, Caller, Holder, LoginFile, MEMORY_FOR_ANSWERS, Upstream, parse_base_url,
};
use credential::Held;

/// What every command of a server is told. A field has the name of its option.
pub(super) struct Settings {
    pub base_url: Option<String>,
    pub origin: Option<String>,
    pub server_var: Vec<(String, String)>,
    pub endpoint_origin: Vec<(String, String)>,
    pub credential: CredentialSettings,
    pub tls: TlsSettings,
    pub allow_write: Vec<String>,
    pub no_destructive: bool,
    /// Shows the fields and offers the operations that are guessed to hand out secrets.
    pub allow_secrets: bool,
    pub unchecked: Vec<String>,
    pub scopes: Option<Vec<String>>,
    pub vertical: Option<String>,
    pub tools: Surface,
    pub scripts: bool,
    pub files: Option<PathBuf>,
    /// The program sets these, not its user.
    pub handwritten: Vec<Handwritten>,
    /// Calls a second for each caller.
    pub rate_limit: Option<NonZeroU32>,
    pub connect_timeout: Duration,
    pub timeout: Duration,
    /// In bytes.
    pub answer_limit: u32,
    pub log: activity::Settings,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            base_url: None,
            origin: None,
            server_var: Vec::new(),
            endpoint_origin: Vec::new(),
            credential: CredentialSettings::default(),
            tls: TlsSettings::default(),
            allow_write: Vec::new(),
            no_destructive: false,
            allow_secrets: false,
            unchecked: Vec::new(),
            scopes: None,
            vertical: None,
            tools: Surface::Generic,
            scripts: false,
            files: None,
            handwritten: Vec::new(),
            rate_limit: NonZeroU32::new(100),
            connect_timeout: Duration::from_secs(10),
            timeout: Duration::from_secs(30),
            // Claude Code and Codex cut a result at about 48,000 bytes, and would lose its cursor.
            answer_limit: 40_000,
            log: activity::Settings { payloads: false, days: 30 },
        }
    }
}

impl Settings {
    pub fn service(&self, api: &'static Compiled) -> Result<Service, Error> {
        let upstream = Upstream {
            api,
            address: self.address(api)?,
            senders: endpoints::senders(api),
            clients: self.tls.clients()?,
            answers: Budget::new(MEMORY_FOR_ANSWERS),
            connect_timeout: self.connect_timeout,
            timeout: self.timeout,
        };
        let store = self.store(api);
        let open = |path: &PathBuf| {
            Folder::open(path).map(Arc::new).map_err(|cause| Error::Unreadable {
                option: "--files",
                path: path.clone(),
                cause,
            })
        };
        Ok(Service {
            api,
            upstream,
            longest_answer: self.answer_limit as usize,
            rate_limit: self.rate_limit.map(RateLimit::new),
            folder: self.files.as_ref().map(open).transpose()?,
            log: Log::new(store.clone(), self.log),
            reads: Reads::new(store.clone()),
            leases: Leases::new(store.clone()),
            store,
            approval_page: None,
            in_flight: Default::default(),
        })
    }

    pub fn store(&self, api: &Api) -> Store {
        Store::from_env(&api.slug(), self.tls.ca_cert.as_deref())
    }

    pub fn toolbox(&self, api: &'static Api) -> Result<Arc<Toolbox>, Error> {
        Ok(Arc::new(
            Toolbox::new(api, self.tools, self.scripts, self.files.is_some()).with_handwritten(&self.handwritten)?,
        ))
    }

    /// The caller whose credential a hosted server holds. That is never its owner's own login.
    #[cfg(feature = "host")]
    pub fn caller(&self, service: &Service) -> Result<Caller, Error> {
        self.caller_with(service, None)
    }

    /// The caller at this machine, who has what `login` saved unless the options give a credential.
    pub fn local_caller(&self, service: &Service) -> Result<Caller, Error> {
        self.caller_with(service, login_file(service).filter(|file| service.api.oauth.is_some() || file.exists()))
    }

    fn caller_with(&self, service: &Service, login: Option<LoginFile>) -> Result<Caller, Error> {
        let Held { mut credential, name, account, mut traits, source } =
            self.credential.read(service.api, self.scopes.as_deref(), login)?;
        traits.extend(self.tls.client_pem()?);
        let key_of = |first: Option<&String>| service.caller_key(first.into_iter().chain(&traits).map(String::as_str));
        let key = key_of(account.as_ref());
        let source = source.map(|source| key_of(Some(&source)));
        credential.holder =
            source.map(|source| Holder { account, traits: traits.into(), source, first_key: key.clone() });
        Ok(Caller {
            key,
            name,
            credential,
            catalogue: Catalogue::new(service.api, self.grant(service.api)?).into(),
            assistant: Assistant::default(),
        })
    }

    pub fn grant(&self, api: &Api) -> Result<Grant, Error> {
        let held = |scopes: &Vec<String>| {
            scopes.iter().flat_map(|scopes| scopes.split_whitespace()).map(str::to_owned).collect()
        };
        Ok(Grant {
            writes: Writes::named(api, &self.allow_write).map_err(Error::in_option("--allow-write"))?,
            no_destructive: self.no_destructive,
            secrets: self.allow_secrets,
            scopes: self.scopes.as_ref().map(held),
            vertical: self.vertical.as_deref().map(|name| vertical(api, name.trim())).transpose()?,
            inactive: false,
            unchecked: self.unchecked.iter().map(|name| position(api, name.trim())).collect::<Result<_, _>>()?,
        })
    }

    pub fn address(&self, api: &Api) -> Result<Address, Error> {
        // Parsed only here, since a command line repeats a faulty value, and with it any password.
        let base_url = self.base_url.as_deref().filter(|url| !url.is_empty()).map(parse_base_url).transpose();
        for (name, _) in &self.server_var {
            let servers = api.operations.iter().filter_map(|operation| operation.server).chain([&api.server]);
            let known: std::collections::BTreeSet<_> =
                servers.flat_map(|server| server.variables).map(|(name, _)| *name).collect();
            if !known.contains(name.as_str()) {
                return Err(Error::UnknownVariable { name: name.clone(), known: listed(known) });
            }
        }
        let origin = self.origin.as_deref().filter(|url| !url.is_empty()).map(parse_base_url).transpose();
        let origin = origin.map_err(Error::in_option("--origin"))?;
        if origin.as_ref().is_some_and(|origin| origin.path() != "/") {
            return Err(Error::PathInOrigin);
        } else if origin.is_some() && !matches!(base_url, Ok(None)) {
            return Err(Error::TwoAddresses);
        }
        Ok(Address {
            origin,
            base_url: base_url.map_err(Error::in_option("--base-url"))?,
            variables: self.server_var.clone(),
            origins: endpoints::origins(api, &self.endpoint_origin)?,
        })
    }
}

/// The position of the operation that `--unchecked` names.
fn position(api: &Api, name: &str) -> Result<usize, Error> {
    let known = api.names.iter().find(|(known, _)| *known == name);
    known.map(|(_, position)| *position).ok_or_else(|| {
        let near = crate::text::nearest(name, api.operations.iter().map(|operation| operation.id));
        let hint = near.first().map(|near| format!(". Did you mean `{near}`?")).unwrap_or_default();
        Error::UnknownOperation { name: name.into(), hint }
    })
}

/// Where `login` keeps its tokens. Each address has a file, so that no token goes to another.
pub(super) fn login_file(service: &Service) -> Option<LoginFile> {
    let name = format!("login-{}.json", &service.caller_key([])[..16]);
    Some(LoginFile(state_folder(&service.api.slug())?.join(name)))
}

/// A vertical need not be known to the document, but a slip in the name of one that cuts identities would show them.
fn vertical(api: &Api, name: &str) -> Result<String, Error> {
    let cutting = api.redaction.cut_identity_in;
    let slips = |other: &str| strsim::osa_distance(&other.to_lowercase(), &name.to_lowercase());
    let mut known = api.operations.iter().flat_map(|operation| operation.verticals).chain(cutting);
    match cutting.iter().find(|other| slips(other) <= if other.len() < 8 { 1 } else { 2 }) {
        Some(near) if !known.any(|other| slips(other) == 0) => Err(Error::MisspeltVertical { name: name.into(), near }),
        _ => Ok(name.into()),
    }
}
