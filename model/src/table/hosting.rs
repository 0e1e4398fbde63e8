//! How people sign in to a hosted server, and what they see there.

use serde::{Deserialize, Serialize};

/// What only a server on HTTP needs.
pub struct Hosting {
    /// What pages call the API.
    pub title: &'static str,
    /// The API's own OAuth provider.
    pub provider: Option<Provider>,
    /// The boxes of the consent page that config describes.
    pub consent: &'static [Consent],
    /// What a person may do in the console, unless their role is listed.
    pub permissions: &'static [Permission],
    /// What each listed role may do there.
    pub role_permissions: &'static [(&'static str, &'static [Permission])],
}

impl Hosting {
    /// What a person of this role may do in the console.
    pub fn permissions_of(&self, role: Option<&str>) -> &'static [Permission] {
        let own = self.role_permissions.iter().find(|(listed, _)| Some(*listed) == role);
        own.map_or(self.permissions, |(_, permissions)| permissions)
    }
}

/// An OAuth provider. Its URLs may be relative to the API's.
pub struct Provider {
    /// Where people sign in.
    pub authorize_url: &'static str,
    /// Where codes and refresh tokens are redeemed.
    pub token_url: &'static str,
    /// Where to learn a token's scopes.
    pub introspection_url: Option<&'static str>,
    /// What every sign-in asks for.
    pub scopes: &'static [&'static str],
    /// Whether the client's secret goes in the form, and not in HTTP Basic.
    pub secret_in_body: bool,
    /// Whether people may paste an API key instead.
    pub paste_key: bool,
}

/// One box of the consent page.
pub struct Consent {
    /// The areas that it grants.
    pub areas: &'static [&'static str],
    /// Its label.
    pub label: Option<Wording>,
    /// The line under the label.
    pub description: Option<Wording>,
    /// What to ask of the provider when it is ticked.
    pub scopes: &'static [&'static str],
}

/// Words for a page.
pub struct Wording {
    /// In English.
    pub en: &'static str,
    /// In Spanish.
    pub es: &'static str,
}

/// One thing that the console allows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Permission {
    /// Reading the list of calls.
    Activity,
    /// Reading their inputs and outputs.
    Payloads,
    /// Approving or denying held calls.
    Approvals,
}
