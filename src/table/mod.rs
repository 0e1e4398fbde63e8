//! The facts that generated code states about an API. Everything here is static.

mod hosting;
mod identity;

pub use hosting::*;
pub use identity::*;

use crate::catalogue::search::Index;
use crate::guard::approval::Rule;
use crate::guard::secrets::Redaction;
use crate::request::{Arguments, Draft};
use crate::validate::Types;

/// A compiled API: what `include_api!` defines and [`run`](crate::run) serves.
pub struct Api {
    /// The config's name, else the document's title.
    pub name: &'static str,
    /// The name as it stands in variables: `WHOLEAPI_<key>_TOKEN`.
    pub key: &'static str,
    /// The API's own version.
    pub version: &'static str,
    /// SHA-256 of the document, in hex.
    pub hash: &'static str,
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
    /// Sign-in, consent and the console.
    pub hosting: Hosting,
    /// The rules that hold writes for a person.
    pub approvals: &'static [Rule],
    /// Where the marked fields are.
    pub redaction: Redaction,
    /// The search index.
    pub index: Index,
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
    /// The match arms: checks the arguments of the operation at a position, and drafts its request.
    pub dispatch: fn(usize, &Arguments, &mut Draft),
}

impl Api {
    /// The name as it stands in file names and in an assistant's settings.
    pub(crate) fn slug(&self) -> String {
        self.key.to_ascii_lowercase().replace('_', "-")
    }

    /// The name of one of this server's environment variables.
    pub(crate) fn variable(&self, suffix: &str) -> String {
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

/// A method and a path template.
#[derive(Debug, Clone, Copy)]
pub struct Route(pub &'static str, pub &'static str);

impl std::fmt::Display for Route {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.0, self.1)
    }
}

/// All that is known of an operation that is not compiled in: the requests that would reach it.
pub struct Hidden {
    /// Its route.
    pub route: Route,
    /// As [`Operation::selector`].
    pub selector: &'static str,
    /// The variables of its path whose values may span segments.
    pub spanning: &'static [&'static str],
}

/// One row of the operation table.
pub struct Operation {
    /// Its position in [`Api::operations`].
    pub position: usize,
    /// Its identifier.
    pub id: &'static str,
    /// In upper case.
    pub method: &'static str,
    /// The path template.
    pub path: &'static str,
    /// The encoded query that every request carries.
    pub fixed_query: &'static str,
    /// The query, such as `op=delete`, that tells it from other operations on its route.
    pub selector: &'static str,
    /// A server that replaces the API's.
    pub server: Option<&'static Server>,
    /// Where the credential goes.
    pub credential: &'static [Placement],
    /// Where further secrets go that the API wants along with it.
    pub companions: &'static [Placement],
    /// Present if it is an endpoint outside the API, whose own secret takes the credential's place.
    pub outside: Option<Outside>,
    /// One line.
    pub summary: &'static str,
    /// The first is the one shown.
    pub tags: &'static [&'static str],
    /// The `x-tier` marker.
    pub tier: Option<&'static str>,
    /// Whether the document advises against it.
    pub deprecated: bool,
    /// What calling it does.
    pub effect: Effect,
    /// Whether each call makes a new thing. Such a PUT is not safe to send twice.
    pub creates: bool,
    /// Whether it counts as a write, though a call may only read.
    pub may_only_read: bool,
    /// Whether its successes are JSON, so that an HTML page is not its answer.
    pub promises_json: bool,
    /// The area that must be granted before it may write.
    pub area: &'static str,
    /// A credential needs all scopes of any one entry. No entry means that it needs none.
    pub scopes: &'static [&'static [&'static str]],
    /// The verticals that it is offered in. No entry means all.
    pub verticals: &'static [&'static str],
    /// Whether the API is known to honour `Idempotency-Key` here.
    pub honours_idempotency_key: bool,
    /// Seconds to wait for a connection, in place of the server's setting.
    pub connect_timeout: Option<f64>,
    /// Seconds to wait for the whole response, in place of the server's setting.
    pub timeout: Option<f64>,
    /// What `params` takes.
    pub parameters: &'static [&'static Parameter],
    /// The body in each media type offered, the preferred one first.
    pub bodies: &'static [&'static Body],
    /// Whether a call must give a body.
    pub body_required: bool,
    /// The `Accept` header to send unless the call gives one. Empty for none.
    pub accept: &'static str,
}

impl Operation {
    /// What a row says wherever it says nothing.
    pub const PLAIN: Operation = Operation {
        position: 0,
        id: "",
        method: "GET",
        path: "/",
        fixed_query: "",
        selector: "",
        server: None,
        credential: &[Placement::Bearer],
        companions: &[],
        outside: None,
        summary: "",
        tags: &[],
        tier: None,
        deprecated: false,
        effect: Effect::Read,
        creates: false,
        may_only_read: false,
        promises_json: false,
        area: "",
        scopes: &[],
        verticals: &[],
        honours_idempotency_key: false,
        connect_timeout: None,
        timeout: None,
        parameters: &[],
        bodies: &[],
        body_required: false,
        accept: "",
    };

    /// Whether it changes the API's state.
    pub fn writes(&self) -> bool {
        self.effect != Effect::Read
    }

    /// Its method and path template.
    pub fn route(&self) -> Route {
        Route(self.method, self.path)
    }
}

/// What sets an endpoint outside the API apart from its operations.
#[derive(Clone, Copy)]
pub struct Outside {
    /// Whether it is offered.
    pub active: bool,
}

/// What an operation does to the API's state.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Nothing.
    Read,
    /// Changes it.
    Write,
    /// Ends something for good.
    Destroy,
}

/// Where a credential goes in a request.
#[derive(Debug, Clone, Copy)]
pub enum Placement {
    /// `Authorization: Bearer …`, unless the credential already starts with a scheme.
    Bearer,
    /// HTTP Basic, from `user:password`.
    Basic,
    /// A header's name, and the text before the credential.
    Header(&'static str, &'static str),
    /// A query parameter.
    Query(&'static str),
    /// A cookie.
    Cookie(&'static str),
    /// A top-level body field.
    BodyField(&'static str),
}

/// A path, query, header or cookie parameter.
pub struct Parameter {
    /// Its name in `params`.
    pub key: &'static str,
    /// Its name on the wire.
    pub name: &'static str,
    /// Where it goes.
    pub location: Location,
    /// How its value is written.
    pub encoding: Encoding,
    /// The types that its value may have.
    pub types: Types,
    /// The types that its items may have, if it is an array.
    pub item_types: Types,
    /// The only members allowed, if it is an object whose list is closed.
    pub closed_fields: Option<&'static [&'static str]>,
    /// Whether a call must give it.
    pub required: bool,
    /// Whether logs mask it.
    pub sensitive: bool,
}

/// The part of a request that a parameter goes in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Location {
    /// A `{name}` of the path, within one segment.
    Path,
    /// A `{name}` of the path that may span segments.
    Segments,
    /// The query string.
    Query,
    /// A header.
    Header,
    /// The `Cookie` header.
    Cookie,
    /// The whole query string, as one value.
    QueryString,
}

/// How a parameter or a form field is written.
#[derive(Debug, Clone, Copy)]
pub struct Encoding {
    /// The notation.
    pub style: Style,
    /// Whether each item or member stands by itself.
    pub explode: bool,
    /// Whether reserved characters such as `/` stay unescaped.
    pub allow_reserved: bool,
}

/// The notations of parameters and form fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// `a,b`
    Simple,
    /// `.a.b`
    Label,
    /// `;name=a,b`
    Matrix,
    /// `name=a&name=b`, or `name=a,b`
    Form,
    /// `a b`
    SpaceDelimited,
    /// `a|b`
    PipeDelimited,
    /// `a`, a tab, `b`
    TabDelimited,
    /// `name[key][0]=a`, to any depth
    DeepObject,
    /// The value as JSON text.
    Json,
}

/// A request body in one media type.
pub struct Body {
    /// The `Content-Type` to send.
    pub media_type: &'static str,
    /// How the call's `body` becomes bytes.
    pub kind: BodyKind,
    /// The types that the call's `body` may have.
    pub types: Types,
    /// The only top-level fields allowed, if the list is closed.
    pub closed_fields: Option<&'static [&'static str]>,
    /// The fields of a form or multipart body that are not written in the default way.
    pub fields: &'static [BodyField],
}

/// How a body becomes bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BodyKind {
    /// JSON text.
    Json,
    /// `application/x-www-form-urlencoded`.
    Form,
    /// `multipart/*`.
    Multipart,
    /// A string, sent as it is.
    Text,
    /// A file.
    Binary,
}

/// A field of a form or multipart body with a notation of its own.
pub struct BodyField {
    /// The field's name.
    pub name: &'static str,
    /// Its notation.
    pub encoding: Option<Encoding>,
    /// The `Content-Type` of its part.
    pub content_type: Option<&'static str>,
    /// Whether it is a file, or a list of files.
    pub file: bool,
    /// Whether it is a list of files.
    pub list: bool,
    /// Whether it is declared as an object, or a list of them, and so is no file whatever its members.
    pub object: bool,
}

/// A Markdown resource.
pub struct Resource {
    /// Its address.
    pub uri: &'static str,
    /// What a client shows.
    pub name: &'static str,
    /// What it holds.
    pub description: &'static str,
    /// Its text, piece by piece.
    pub sections: &'static [Section],
}

/// A piece of a resource.
pub enum Section {
    /// Markdown.
    Text(&'static str),
    /// The answer of a read.
    Read {
        /// The heading above it.
        heading: &'static str,
        /// The operation's position.
        operation: usize,
        /// The call's `params`, as JSON.
        params: &'static str,
        /// The call's `fields`.
        fields: &'static [&'static str],
    },
}
