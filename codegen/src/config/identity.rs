//! `[identity]`: the operation that tells whose a credential is.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{List, Located, Seconds};

/// A read that answers who is calling. Each field is a dotted path into its JSON response.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Identity {
    /// The operation's id or alias. It must need no arguments.
    pub operation: Located<String>,
    /// The field that tells one person from another, and never changes.
    pub id: String,
    /// The field with the name to show. Default: the id.
    pub name: Option<String>,
    /// The field with the person's role.
    pub role: Option<String>,
    /// The field with the credential's scopes: a list, or words.
    pub scopes: Option<String>,
    /// The field with the vertical.
    pub vertical: Option<String>,
    /// The person's workspaces.
    pub workspaces: Option<Located<Workspaces>>,
    /// The most scopes that each role may use. A role that is not listed has none.
    pub roles: Option<Located<BTreeMap<String, List>>>,
    /// Seconds after which the operation is asked again. Default: 60.
    pub refresh: Option<Seconds>,
}

/// Where a response lists workspaces. Paths other than `list` and `current` start at one entry.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Workspaces {
    /// The field with the list, or with the only workspace.
    pub list: String,
    /// The field with the id of the workspace that the API takes when none is chosen.
    pub current: Option<String>,
    /// The field with the value that names the workspace to the API.
    pub id: String,
    /// The field with the name to show. Default: the id.
    pub name: Option<String>,
    /// The field with the person's role there, in place of their own.
    pub role: Option<String>,
    /// The field with the scopes there, in place of the person's.
    pub scopes: Option<String>,
    /// The field with its vertical, in place of the person's.
    pub vertical: Option<String>,
    /// The header that takes the chosen workspace to the API.
    pub header: Option<Located<String>>,
    /// The server variable that takes the chosen workspace to the API.
    pub variable: Option<Located<String>>,
}
