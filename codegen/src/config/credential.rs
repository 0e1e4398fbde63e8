//! The `[credential]` section.

use schemars::JsonSchema;
use serde::Deserialize;

use super::List;

/// Where the credential goes. Give at most one of `scheme`, `header` and `query`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Credential {
    /// The name of one of the document's security schemes, or of several to use at once.
    pub scheme: Option<List>,
    /// A header, for a document that lacks the right scheme.
    pub header: Option<String>,
    /// A query parameter, for a document that lacks the right scheme.
    pub query: Option<String>,
    /// Text before the credential in its header, such as `token`. `""` sends it bare.
    pub prefix: Option<String>,
    /// The declared parameters and form fields that are the credential. They are hidden and
    /// filled in. Default: those that the document's names and descriptions point to.
    pub parameters: Option<List>,
}
