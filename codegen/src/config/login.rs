//! The `[login]` section.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

/// A POST that trades a password for a token or a session. The credential is then `user:password`.
/// Give one of `operation` and `form`, and one of `token` and `cookie`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Login {
    /// The operation's id or alias. It is hidden.
    pub operation: Option<String>,
    /// The path, on the API's host, of a sign-in form that the document does not list.
    pub form: Option<String>,
    /// The body's field for the user's name. Default: `username`.
    pub username: Option<String>,
    /// The body's field for the password. Default: `password`.
    pub password: Option<String>,
    /// More fields of the body, with their values.
    #[serde(default)]
    pub fixed: BTreeMap<String, String>,
    /// The dotted path of the token in the answer.
    pub token: Option<String>,
    /// The cookie that holds the session.
    pub cookie: Option<String>,
    /// The cookie that holds a session's CSRF token.
    pub csrf_cookie: Option<String>,
    /// The header that repeats the CSRF token.
    pub csrf_header: Option<String>,
}
