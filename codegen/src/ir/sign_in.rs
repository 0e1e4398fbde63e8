//! How a local server comes by a token, where its user has none to paste.

use super::Server;

/// Where `login` sends a person. The URLs may be relative to the API's, and are empty where unknown.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct OauthFlows {
    /// Where people sign in with a browser.
    pub authorize_url: String,
    /// Where the device flow starts.
    pub device_url: String,
    /// Where codes and refresh tokens are redeemed.
    pub token_url: String,
    /// An OpenID Connect document that names the other three.
    pub discovery_url: String,
}

/// A POST that trades a password for a token or a session.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PasswordLogin {
    /// What `path` goes on from. Without one, it starts at the API's host.
    pub server: Option<Server>,
    /// It has no variables.
    pub path: String,
    /// Whether the body is JSON, and not a form.
    pub is_json: bool,
    /// The body's field for the user's name.
    pub username: String,
    /// The body's field for the password.
    pub password: String,
    /// More fields, with their values.
    pub fixed: Vec<(String, String)>,
    /// What the answer hands out.
    pub proof: Proof,
}

/// What a sign-in hands out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Proof {
    /// A token, at this JSON pointer.
    Token(String),
    /// A session in a cookie.
    Session {
        /// The cookie's name.
        cookie: String,
        /// The cookie that holds a CSRF token, and the header that must repeat it.
        csrf: Option<(String, String)>,
    },
}
