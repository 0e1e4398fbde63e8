//! The facts that generated code states about an API. Everything here is static.

mod approval;
mod hosting;
mod identity;
mod operation;
mod paging;
mod pattern;
mod redaction;
mod request;
mod resource;
mod sign_in;
mod types;

pub use approval::*;
pub use hosting::*;
pub use identity::*;
pub use operation::*;
pub use paging::*;
pub use pattern::*;
pub use redaction::*;
pub use request::*;
pub use resource::*;
pub use sign_in::*;
pub use types::*;

/// All that is known of an API but its match arms.
pub struct Api {
    /// The config's name, else the document's title.
    pub name: &'static str,
    /// The name as it stands in variables: `WHOLEAPI_<key>_TOKEN`.
    pub key: &'static str,
    /// The API's own version.
    pub version: &'static str,
    /// SHA-256 of the document, in hex.
    pub hash: &'static str,
    /// The URL at which the document is published, if the build knew it.
    pub source: Option<&'static str>,
    /// What `wholeapi package` reads from the server's file. The server only carries it.
    pub label: &'static [u8],
    /// Where calls go, unless an operation has a server of its own.
    pub server: Server,
    /// The operations that are compiled in.
    pub operations: &'static [Operation],
    /// Every id and alias, sorted, with its operation's position.
    pub names: &'static [(&'static str, usize)],
    /// The operations that are not compiled in.
    pub hidden: &'static [Hidden],
    /// Hosts outside the API's origin that a read may be redirected to.
    pub redirect_hosts: &'static [&'static str],
    /// How to tell a failure that answers with a success status.
    pub failure: Option<FailureMark>,
    /// How to learn whose a credential is.
    pub identity: Option<IdentitySource>,
    /// Where the `login` command sends a person.
    pub oauth: Option<OauthFlows>,
    /// How the server signs in with a password.
    pub login: Option<PasswordLogin>,
    /// Sign-in, consent and the console.
    pub hosting: Hosting,
    /// The rules that hold writes for a person.
    pub approvals: &'static [ApprovalRule],
    /// Where the marked fields are.
    pub redaction: Redaction,
    /// The search index.
    pub index: &'static [u8],
    /// What `describe_operation` answers.
    pub contracts: &'static [u8],
    /// The config's typed tools, as JSON.
    pub config_tools: &'static str,
    /// The typed tool of each operation, as JSON.
    pub each_tools: &'static str,
    /// Whether the `whoami` tool is offered.
    pub whoami: bool,
    /// Whether the `now` tool is offered.
    pub now: bool,
    /// The config's resources.
    pub resources: &'static [Resource],
}

impl Api {
    /// The name as it stands in file names and in an assistant's settings.
    pub fn slug(&self) -> String {
        self.key.to_ascii_lowercase().replace('_', "-")
    }

    /// The name of one of this server's environment variables.
    pub fn variable(&self, suffix: &str) -> String {
        format!("WHOLEAPI_{}_{suffix}", self.key)
    }
}

/// A base URL.
pub struct Server {
    /// Absolute, relative or empty. It may hold `{variable}`s.
    pub url: &'static str,
    /// Each variable with its default.
    pub variables: &'static [(&'static str, &'static str)],
}

/// A response field whose value marks a failure, such as `"ok": false`.
pub struct FailureMark {
    /// The field's JSON pointer.
    pub pointer: &'static str,
    /// The value that means failure, as JSON. Without one, any value but null does.
    pub equals: Option<&'static str>,
    /// The JSON pointer of the error's code.
    pub error: Option<&'static str>,
    /// The codes after which a write may have taken effect.
    pub unknown: &'static [&'static str],
    /// The codes which mean that a write was not done.
    pub refusals: &'static [&'static str],
    /// Whether it is guessed from the document, and not stated by config.
    pub guessed: bool,
}
