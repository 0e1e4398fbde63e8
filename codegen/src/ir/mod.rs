//! The lowered API: plain data, with references resolved, markers applied and names assigned.
//!
//! Nothing after this stage knows which OpenAPI version, file layout or config it came from.

mod approval;
mod hosting;
mod identity;
mod operation;
mod schema;
mod sign_in;
mod surface;

pub use approval::*;
pub use hosting::*;
pub use identity::*;
pub use operation::*;
pub use schema::*;
pub use sign_in::*;
pub use surface::*;

/// Everything that a server is generated from.
#[derive(Debug, Default)]
pub struct Api {
    /// The config's name, else the document's title.
    pub name: String,
    /// The API's own version, as its document states it.
    pub version: String,
    /// SHA-256 of the document's files, in hex.
    pub hash: String,
    /// The URL at which the document is published, if it is known.
    pub source: Option<String>,
    /// Where calls go, unless an operation has a server of its own.
    pub server: Server,
    /// How the caller's credential travels, unless an operation says otherwise.
    pub credential: Placement,
    /// The operations that are compiled in, in the document's order, and then outside endpoints.
    pub operations: Vec<Operation>,
    /// Sensitive, internal and excluded operations, which are not compiled in.
    pub hidden: Vec<Hidden>,
    /// Operations that cannot be supported.
    pub skipped: Vec<Skipped>,
    /// Every schema that an operation refers to.
    pub schemas: Schemas,
    /// Hosts outside the API's origin that a read may be redirected to.
    pub redirect_hosts: Vec<String>,
    /// How to tell a failure that answers with a success status.
    pub failure: Option<Failure>,
    /// Groups of words and phrases that stand for each other in a search.
    pub synonyms: Vec<Vec<String>>,
    /// How to learn whose a credential is.
    pub identity: Option<Identity>,
    /// Where the `login` command sends a person.
    pub oauth: Option<OauthFlows>,
    /// How the server signs in with a password.
    pub login: Option<PasswordLogin>,
    /// Sign-in, consent and the console.
    pub hosting: Hosting,
    /// Rules that hold writes for a person to decide.
    pub approvals: Vec<Approval>,
    /// The verticals in which identity fields are cut from answers.
    pub cut_identity_in: Vec<String>,
    /// The fields of answers that are guessed to be secrets, each as its schema's name and its own.
    pub secret_fields: std::collections::BTreeSet<(String, String)>,
    /// The config's named tools and action tools, and one for each outside endpoint.
    pub tools: Vec<Tool>,
    /// Whether the `whoami` tool is offered.
    pub whoami: bool,
    /// Whether the `now` tool is offered.
    pub now: bool,
    /// The config's resources.
    pub resources: Vec<Resource>,
    /// Each marker that the document uses, as it spells it, and how often.
    pub markers: std::collections::BTreeMap<String, usize>,
}

impl Api {
    /// The rules that may hold an operation's calls.
    pub fn approvals_of(&self, operation: &Operation) -> impl Iterator<Item = &Approval> {
        (self.approvals.iter()).filter(|rule| rule.operations.contains(&operation.id))
    }
}

/// A base URL.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash)]
pub struct Server {
    /// Absolute, relative or empty, with no trailing slash. It may hold `{variable}`s.
    pub url: String,
    /// Each variable of `url` with its default.
    pub variables: Vec<(String, String)>,
}

/// Where a credential goes in a request.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash)]
pub enum Placement {
    /// `Authorization: Bearer …`, unless the credential already starts with a scheme.
    #[default]
    Bearer,
    /// HTTP Basic, from `user:password`.
    Basic,
    /// A header whose value is `prefix` and then the credential.
    Header {
        /// The header's name.
        name: String,
        /// Text before the credential, with its trailing space if it needs one.
        prefix: String,
    },
    /// A query parameter of this name.
    Query(String),
    /// A cookie of this name.
    Cookie(String),
    /// A top-level body field of this name.
    BodyField(String),
}

/// A response field whose value marks a failure, such as `"ok": false`.
#[derive(Debug, Clone, PartialEq)]
pub struct Failure {
    /// The field's JSON pointer.
    pub pointer: String,
    /// The value that means failure. Without one, any value but null does.
    pub equals: Option<serde_json::Value>,
    /// The JSON pointer of the error's code.
    pub error: String,
    /// The codes after which a write may have taken effect.
    pub unknown: Vec<String>,
    /// The codes which mean that a write was not done.
    pub refusals: Vec<String>,
    /// Whether it is guessed from the document, and not stated by config.
    pub guessed: bool,
}

/// An operation that is left out on purpose. Only its route reaches the server.
#[derive(Debug, Clone)]
pub struct Hidden {
    /// The id that it would have.
    pub id: String,
    /// Its route, which no path value may lead to.
    pub route: Route,
    /// As [`Operation::selector`].
    pub selector: String,
    /// The variables of its path whose values may span segments.
    pub spanning: Vec<String>,
    /// Why it is left out.
    pub reason: HiddenReason,
}

/// Why an operation is left out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HiddenReason {
    /// Marked `x-sensitive`.
    Sensitive,
    /// Marked `x-internal`.
    Internal,
    /// Left out by the config's `include` or `exclude`.
    Excluded,
}

/// An operation that cannot be supported.
#[derive(Debug, Clone)]
pub struct Skipped {
    /// Its route, which no path value may lead to.
    pub route: Route,
    /// What stands in the way.
    pub reason: String,
}
