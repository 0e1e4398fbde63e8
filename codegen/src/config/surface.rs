//! Tools and resources of the owner's own, beside those that every server has.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{List, Located, Seconds};

/// A tool for one `operation`, or for several `actions`. Its arguments are flat: an operation's
/// parameters and the top-level fields of its body stand side by side.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    /// Up to 64 letters, digits, `_` and `-`.
    pub name: Located<String>,
    /// What a client shows to people. Default: the name, in words.
    pub title: Option<String>,
    /// What the assistant is told. Default: the operation's own words, or only the actions.
    pub description: Option<String>,
    /// The operation's id, its `operationId`, or `METHOD /path`.
    pub operation: Option<Located<String>>,
    /// Arguments that always have these values, and that a call cannot give.
    pub fixed: Option<Located<Map<String, Value>>>,
    /// Other names for arguments, by their own.
    pub rename: Option<Located<BTreeMap<String, String>>>,
    /// Keeps only these fields of each answer.
    pub fields: Option<Located<List>>,
    /// In place of one operation, several: all reads, or all writes.
    #[serde(default)]
    pub actions: Vec<Action>,
}

/// One value of a tool's `action` argument.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Action {
    /// The value.
    pub name: Located<String>,
    /// What the assistant is told. Default: the operation's summary.
    pub description: Option<String>,
    /// The operation's id, its `operationId`, or `METHOD /path`.
    pub operation: Located<String>,
    /// Arguments that always have these values, and that a call cannot give.
    pub fixed: Option<Located<Map<String, Value>>>,
    /// Other names for arguments, by their own.
    pub rename: Option<Located<BTreeMap<String, String>>>,
    /// Keeps only these fields of each answer.
    pub fields: Option<Located<List>>,
}

/// A tool that calls an address outside the API, with a secret of its own.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Endpoint {
    /// The tool's name and the operation's id, in snake case.
    pub name: Located<String>,
    /// What the assistant is told.
    pub description: String,
    /// The HTTP method.
    pub method: Located<String>,
    /// An HTTPS address, or an HTTP one on loopback. Its path may hold `{argument}`s.
    pub url: Located<String>,
    /// The arguments, as the JSON Schema of an object. Those that are not in the path go in a JSON
    /// body for POST, PUT and PATCH, and otherwise in the query.
    pub schema: Option<Located<Value>>,
    /// The header that takes the secret as it is. Default: `Authorization`, as a bearer token.
    pub secret_header: Option<Located<String>>,
    /// Whether it is offered. Default: false, which leaves it to the server's `test` command.
    #[serde(default)]
    pub active: bool,
    /// Whether it only reads, and so needs no grant. Default: as its method says.
    pub read_only: Option<bool>,
    /// Whether it ends something for good.
    pub destructive: Option<bool>,
    /// The area that `--allow-write` must name. Default: its name.
    pub area: Option<String>,
    /// The scopes that a credential needs, all of them.
    pub scopes: Option<List>,
    /// How long to wait for the whole response.
    pub timeout: Option<Seconds>,
}

/// A GET on the API's own host, such as that of a download. It becomes an operation like any other.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Route {
    /// Its id.
    pub name: Located<String>,
    /// What it gives, and where its arguments come from.
    pub description: String,
    /// Relative to the base URL, such as `../../attachments/{uuid}`. Each `{argument}` is a string.
    pub path: Located<String>,
    /// The scopes that a credential needs, all of them.
    pub scopes: Option<List>,
}

/// A tool that needs no config of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Builtin {
    /// Says who is signed in and where they may write. It needs `[identity]`.
    Whoami,
    /// Says what time it is.
    Now,
}

/// A Markdown resource, from one of `file`, `operation` and `join`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Resource {
    /// Any URI, such as `crm://faqs`.
    pub uri: Located<String>,
    /// What a client shows, and the heading above an operation's answer.
    pub name: String,
    /// What it holds.
    pub description: Option<String>,
    /// A Markdown file, relative to this one, which is compiled in.
    pub file: Option<Located<String>>,
    /// A read, which is called with the reader's credential.
    pub operation: Option<Located<String>>,
    /// The read's parameters.
    pub params: Option<Located<Map<String, Value>>>,
    /// Keeps only these fields of the read's answer.
    pub fields: Option<Located<List>>,
    /// The URIs of resources above this one, whose texts follow each other.
    pub join: Option<Vec<Located<String>>>,
}
