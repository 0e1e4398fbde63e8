//! Failures that the API answers with a success status.

use schemars::JsonSchema;
use serde::Deserialize;

/// A field of a JSON response that marks a failure, and what its error codes mean for a write.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Failure {
    /// The field, as a dotted path such as `meta.status`. Default: `ok` being false, if the
    /// document's successes declare a boolean `ok`.
    pub field: Option<String>,
    /// The value of `field` that means failure. Default: any value but null.
    pub equals: Option<serde_json::Value>,
    /// False switches off the default for `field`.
    pub guess: Option<bool>,
    /// The field that holds the error's code, as a dotted path. Default: `error`.
    pub error: Option<String>,
    /// The codes after which a write may have taken effect. Without `field`, that is all but `refusals`.
    pub unknown: Vec<String>,
    /// The codes which mean that a write was not done. With `field`, that is all but `unknown`.
    pub refusals: Vec<String>,
}
