//! `wholeapi.toml`: what a user says about an API beyond its document.
//!
//! The doc comments of these types are the descriptions in the published JSON schema.

mod approval;
mod credential;
mod failure;
mod hosting;
mod identity;
mod login;
mod paging;
mod rule;
mod surface;
mod value;

pub use approval::{Approval, Lookup, Span};
pub use credential::Credential;
pub use failure::Failure;
pub use hosting::{Consent, Console, Permission, Provider, Wording};
pub use identity::{Identity, Workspaces};
pub use login::Login;
pub use paging::{Paging, PagingKind, StatedPaging};
pub use rule::{FieldRule, Rule, Selector};
pub use surface::{Action, Builtin, Endpoint, Resource, Route, Tool};
pub use value::{List, Located, Seconds};

use schemars::JsonSchema;
use serde::Deserialize;
use toml::de::{DeTable, DeValue, Deserializer};

use crate::diagnostics::{Diagnostics, Place};

/// The settings of one wholeapi server. Every key is optional.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "wholeapi.toml")]
pub struct Config {
    /// The server's name, which its environment variables carry. Default: the document's title.
    pub name: Option<Located<String>>,
    /// The URL at which the document is published. Relative servers are resolved against it. A build never fetches it.
    pub source: Option<Located<String>>,
    /// OpenAPI Overlay files, relative to this file, which are applied in order.
    pub overlays: Vec<Located<String>>,
    /// If given, only the operations that match one of these are compiled in.
    pub include: Option<Located<Vec<Located<Selector>>>>,
    /// The operations that match one of these are not compiled in.
    pub exclude: Vec<Located<Selector>>,
    /// Markers and settings for operations. Where two disagree the later wins, but hiding stands.
    #[serde(rename = "rule")]
    pub rules: Vec<Rule>,
    /// Markers for the fields of named schemas.
    #[serde(rename = "field")]
    pub fields: Vec<Located<FieldRule>>,
    /// Where the credential goes. Default: where the document's security says.
    pub credential: Option<Located<Credential>>,
    /// Hosts outside the API's origin that a read may be redirected to, without the credential.
    /// `*.example.com` stands for all hosts under that domain.
    pub redirect_hosts: Vec<Located<String>>,
    /// How to tell a failure that the API answers with a success status.
    pub failure: Option<Located<Failure>>,
    /// Groups of words and phrases, in any language, that stand for each other in a search.
    pub synonyms: Vec<Vec<String>>,
    /// The operation that tells whose a credential is.
    pub identity: Option<Identity>,
    /// How the server signs in with a password.
    pub login: Option<Located<Login>>,
    /// The API's own OAuth provider, for a hosted server and for the `login` command.
    pub oauth: Option<Provider>,
    /// The boxes of a hosted server's consent page.
    pub consent: Vec<Consent>,
    /// What people may do in a hosted server's console.
    pub console: Console,
    /// Rules that hold writes until a person approves them.
    #[serde(rename = "approval")]
    pub approvals: Vec<Located<Approval>>,
    /// The verticals in which fields marked `x-identity` are cut from answers.
    pub cut_identity_in: Vec<Located<String>>,
    /// Tools of the owner's own, each for one operation or several.
    #[serde(rename = "tool")]
    pub tools: Vec<Tool>,
    /// Tools that call addresses outside the API.
    #[serde(rename = "endpoint")]
    pub endpoints: Vec<Endpoint>,
    /// Reads that the API's host serves with the same credential, and that its document omits.
    #[serde(rename = "route")]
    pub routes: Vec<Route>,
    /// Any of `whoami` and `now`.
    pub builtin_tools: Vec<Located<Builtin>>,
    /// Markdown resources.
    #[serde(rename = "resource")]
    pub resources: Vec<Resource>,
}

impl Config {
    /// Reads a config. If it has faults they are reported, and what is returned must not be built.
    pub fn parse(text: &str, diagnostics: &mut Diagnostics) -> Config {
        if text.trim().is_empty() {
            let remedy = "Restore it if it was cut short, since it now hides nothing. Otherwise remove it.";
            diagnostics.warn(Place::Config(0..0), "the config is empty", remedy);
        }
        let mut report = |error: &toml::de::Error, remedy| {
            let place = Place::Config(error.span().unwrap_or_default());
            diagnostics.error(place, error.message(), remedy);
        };
        let mut table = match DeTable::parse(text) {
            Ok(table) => table,
            Err(error) => {
                report(&error, "Correct the TOML syntax.");
                return Config::default();
            }
        };
        // Serde stops at the first unknown key, so each is taken out in turn to find the next.
        for _ in 0..MAX_FAULTS {
            let error = match Config::deserialize(Deserializer::from(table.clone())) {
                Ok(config) => return config,
                Err(error) => error,
            };
            report(&error, "Use the keys and values that docs/config.md lists.");
            if !(error.span()).is_some_and(|span| remove_key(table.get_mut(), span.start)) {
                break;
            }
        }
        Config::default()
    }

    /// The JSON schema of the file, for editors.
    pub fn json_schema() -> serde_json::Value {
        schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<Config>().to_value()
    }
}

/// Each fault costs one more reading of the file.
const MAX_FAULTS: usize = 100;

/// Removes the key that starts at byte `start`, and says whether there was one.
fn remove_key(table: &mut DeTable, start: usize) -> bool {
    fn within(value: &mut DeValue, start: usize) -> bool {
        match value {
            DeValue::Table(table) => remove_key(table, start),
            DeValue::Array(items) => items.iter_mut().any(|item| within(item.get_mut(), start)),
            _ => false,
        }
    }
    match table.keys().find(|key| key.span().start == start).cloned() {
        Some(key) => table.remove(&key).is_some(),
        None => (table.iter_mut()).any(|(_, value)| within(value.get_mut(), start)),
    }
}
