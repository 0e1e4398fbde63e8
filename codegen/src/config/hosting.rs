//! `[oauth]`, `[[consent]]` and `[console]`: how people sign in to a hosted server, and what they see.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{List, Located};

/// The API's own OAuth provider. A URL that starts with `/` is on the API's host.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Provider {
    /// Where people sign in.
    pub authorize_url: Located<String>,
    /// Where codes and refresh tokens are redeemed.
    pub token_url: Located<String>,
    /// Where the `login` command starts the device flow.
    pub device_url: Option<Located<String>>,
    /// Where to learn a token's scopes, for a provider that does not send them with the token.
    pub introspection_url: Option<Located<String>>,
    /// The scopes that every sign-in asks for: enough to read, and for the identity operation.
    pub scopes: Option<List>,
    /// Whether the provider wants the client's secret in the form. Default: HTTP Basic.
    #[serde(default)]
    pub secret_in_body: bool,
    /// Whether people may paste an API key instead. Without a provider they always do.
    #[serde(default)]
    pub paste_key: bool,
}

/// One box of the consent page. An area that no box names gets a box of its own.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Consent {
    /// The write areas that the box grants.
    pub areas: Located<List>,
    /// Its label. Default: the names of its areas.
    pub label: Option<Wording>,
    /// A line under the label. Default: what some of its operations do.
    pub description: Option<Wording>,
    /// The scopes to ask of the API's provider when it is ticked.
    pub scopes: Option<List>,
}

/// Words for a page.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields, expecting = "expected a string, or a table with `en` and `es`")]
pub enum Wording {
    /// The same in every language.
    Same(String),
    /// In each language.
    Each {
        /// English.
        en: String,
        /// Spanish.
        es: String,
    },
}

/// What a person who signs in may do with their own calls.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Console {
    /// For a role that `roles` does not list. Default: `activity` and `approvals`.
    pub permissions: Option<Vec<Permission>>,
    /// By role.
    pub roles: Option<Located<BTreeMap<String, Vec<Permission>>>>,
}

/// One thing that the console allows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Permission {
    /// Read the list of calls.
    Activity,
    /// Read the inputs and outputs of calls.
    Payloads,
    /// Approve or deny held calls.
    Approvals,
}
