//! How a local server comes by a token, where its user has none to paste.

use super::Server;

/// Where `login` sends a person. The URLs may be relative to the API's, and are empty where unknown.
pub struct OauthFlows {
    /// Where people sign in with a browser.
    pub authorize_url: &'static str,
    /// Where the device flow starts.
    pub device_url: &'static str,
    /// Where codes and refresh tokens are redeemed.
    pub token_url: &'static str,
    /// An OpenID Connect document that names the other three.
    pub discovery_url: &'static str,
}

/// A POST that trades a password for a token or a session.
pub struct PasswordLogin {
    /// What `path` goes on from. Without one, it starts at the API's host.
    pub server: Option<Server>,
    /// It has no variables.
    pub path: &'static str,
    /// Whether the body is JSON, and not a form.
    pub is_json: bool,
    /// The body's field for the user's name.
    pub username: &'static str,
    /// The body's field for the password.
    pub password: &'static str,
    /// More fields, with their values.
    pub fixed: &'static [(&'static str, &'static str)],
    /// What the answer hands out.
    pub proof: Proof,
}

/// What a sign-in hands out.
pub enum Proof {
    /// A token, at this JSON pointer.
    Token(&'static str),
    /// A session in a cookie.
    Session {
        /// The cookie's name.
        cookie: &'static str,
        /// The cookie that holds a CSRF token, and the header that must repeat it.
        csrf: Option<(&'static str, &'static str)>,
    },
}
