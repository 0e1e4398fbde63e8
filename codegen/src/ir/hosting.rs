//! How people sign in to a hosted server, and what they see there.

pub use wholeapi_model::table::Permission;

/// What only a server on HTTP needs.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Hosting {
    /// What pages call the API.
    pub title: String,
    /// The API's own OAuth provider.
    pub provider: Option<Provider>,
    /// The boxes of the consent page that config describes.
    pub consent: Vec<Consent>,
    /// What a person may do in the console, unless their role is listed.
    pub permissions: Vec<Permission>,
    /// What each listed role may do there.
    pub role_permissions: Vec<(String, Vec<Permission>)>,
}

/// An OAuth provider. Its URLs may be relative to the API's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Provider {
    /// Where people sign in.
    pub authorize_url: String,
    /// Where codes and refresh tokens are redeemed.
    pub token_url: String,
    /// Where to learn a token's scopes.
    pub introspection_url: Option<String>,
    /// What every sign-in asks for.
    pub scopes: Vec<String>,
    /// Whether the client's secret goes in the form.
    pub secret_in_body: bool,
    /// Whether people may paste an API key instead.
    pub paste_key: bool,
}

/// One box of the consent page.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Consent {
    /// The areas that it grants, spelt as operations have them.
    pub areas: Vec<String>,
    /// Its label, in English and in Spanish.
    pub label: Option<[String; 2]>,
    /// The line under the label, likewise.
    pub description: Option<[String; 2]>,
    /// What to ask of the provider when it is ticked.
    pub scopes: Vec<String>,
}
