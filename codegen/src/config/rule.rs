//! Rules: which operations or fields they select, and what they say about them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{List, Located, Paging, Seconds};

/// Selects the operations that match every key given. A key matches if any of its patterns does.
/// In a pattern `*` stands for any text, and letter case does not count.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Selector {
    /// One of the operation's tags, or a parent of one.
    pub tag: Option<List>,
    /// Its path as the document writes it, such as `/repos/{owner}/*`.
    pub path: Option<List>,
    /// Its HTTP method.
    pub method: Option<List>,
    /// Its id, its `operationId`, or `METHOD /path`.
    pub id: Option<List>,
}

impl Selector {
    /// Each key with its patterns, if it is given.
    pub fn keys(&self) -> [(&'static str, Option<&List>); 4] {
        [
            ("tag", self.tag.as_ref()),
            ("path", self.path.as_ref()),
            ("method", self.method.as_ref()),
            ("id", self.id.as_ref()),
        ]
    }

    /// Whether it spells out methods or ids, so that it cannot select a DELETE by accident.
    pub fn names_method_or_id(&self) -> bool {
        self.method.iter().chain(&self.id).any(|patterns| !patterns.iter().any(|pattern| pattern.contains('*')))
    }
}

/// Markers and settings for the operations that `match` selects.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The operations that the rule is about. `{}` is all of them.
    #[serde(rename = "match")]
    pub selector: Located<Selector>,

    /// Leaves them out of the server, so that no permission opens them. False overrules the guess that they hand out a secret.
    pub sensitive: Option<bool>,
    /// Leaves them out of the server, as not meant for the API's users.
    pub internal: Option<bool>,
    /// Whether they end something for good.
    pub destructive: Option<bool>,
    /// Whether they only read, and so need no grant.
    pub read_only: Option<bool>,
    /// A label such as `beta`, which search and describe show.
    pub tier: Option<String>,
    /// The area that `--allow-write` must name.
    pub area: Option<String>,
    /// The scopes that a credential needs, all of them, in place of the document's.
    pub scopes: Option<List>,
    /// The only verticals that they are offered in.
    pub verticals: Option<List>,
    /// More search words.
    pub keywords: Option<List>,

    /// Pins the id of the one operation selected.
    pub id: Option<Located<String>>,
    /// False switches off the checks of values against schemas, for a schema that is wrong.
    pub validate: Option<bool>,
    /// How long to wait for a connection.
    pub connect_timeout: Option<Seconds>,
    /// How long to wait for the whole response.
    pub timeout: Option<Seconds>,
    /// Headers that each request carries. `{version}` in a value stands for the document's version.
    pub headers: Option<Located<BTreeMap<String, String>>>,
    /// The path parameters whose values may hold `/`. Default: those that the document marks, or whose pattern has one.
    pub multi_segment: Option<Located<List>>,
    /// Whether the API honours the `Idempotency-Key` header, which makes a retry safe.
    pub idempotency_key: Option<bool>,
    /// Whether each call makes a new thing, so that a PUT is not safe to send twice.
    pub creates: Option<bool>,
    /// Whether some calls of these writes only read, so that a repeat never gets an old answer as a success.
    pub may_only_read: Option<bool>,
    /// Whether a success is always JSON, so that an HTML page is an error.
    pub promises_json: Option<bool>,
    /// How their lists come in pages, or false if they do not.
    pub paging: Option<Paging>,
}

impl Rule {
    /// Whether an operation that the rule missed could be reached or repeated against its intent.
    pub fn guards(&self) -> bool {
        let flags = [self.sensitive, self.internal, self.destructive, self.read_only, self.creates];
        flags.iter().any(Option::is_some)
            || self.area.is_some()
            || self.scopes.is_some()
            || self.verticals.is_some()
            || self.id.is_some()
            || self.idempotency_key == Some(false)
    }

    /// Whether it has no key but `match`.
    pub fn says_nothing(&self) -> bool {
        !self.guards()
            && self.tier.is_none()
            && self.keywords.is_none()
            && self.validate.or(self.idempotency_key).or(self.may_only_read).or(self.promises_json).is_none()
            && self.connect_timeout.or(self.timeout).is_none()
            && self.paging.is_none()
            && self.multi_segment.is_none()
            && self.headers.is_none()
    }
}

/// Markers for fields of the schemas under `components.schemas` (in Swagger, `definitions`).
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FieldRule {
    /// Patterns for the schema's name.
    pub schema: List,
    /// Patterns for the field's name.
    pub name: List,
    /// Cuts the field from answers and masks it in logs. False overrules the guess that it is a secret.
    pub sensitive: Option<bool>,
    /// Marks the field as saying who a person is.
    #[serde(default)]
    pub identity: bool,
}
