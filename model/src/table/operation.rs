//! One operation: its route, who may call it, and where its credential goes.

use super::{Base64Field, Body, Paging, Parameter, Server};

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
    /// Its position in the operation table.
    pub position: usize,
    /// Its identifier.
    pub id: &'static str,
    /// In upper case.
    pub method: &'static str,
    /// The path template.
    pub path: &'static str,
    /// The encoded query that every request carries.
    pub fixed_query: &'static str,
    /// The headers that every request carries.
    pub fixed_headers: &'static [(&'static str, &'static str)],
    /// The query, such as `op=delete`, that tells it from other operations on its route.
    pub selector: &'static str,
    /// A server that replaces the API's.
    pub server: Option<&'static Server>,
    /// How many segments of the base URL's path it leaves out. Only a route of the config does.
    pub above_base: usize,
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
    /// What becomes of the secrets that it is guessed to answer with.
    pub secrets: Secrets,
    /// The area that must be granted before it may write.
    pub area: &'static str,
    /// A credential needs all scopes of any one entry. No entry means that it needs none.
    pub scopes: &'static [&'static [&'static str]],
    /// The verticals that it is offered in. No entry means all.
    pub verticals: &'static [&'static str],
    /// Whether the API is known to honour `Idempotency-Key` here.
    pub honours_idempotency_key: bool,
    /// The most characters that it takes in that header, where the document says.
    pub longest_idempotency_key: Option<usize>,
    /// Seconds to wait for a connection, in place of the server's setting.
    pub connect_timeout: Option<f64>,
    /// Seconds to wait for the whole response, in place of the server's setting.
    pub timeout: Option<f64>,
    /// How it pages, if it may answer with a list.
    pub paging: Option<&'static Paging>,
    /// What `params` takes.
    pub parameters: &'static [&'static Parameter],
    /// The names of the parameters that are left out for being internal.
    pub internal_parameters: &'static [&'static str],
    /// The body in each media type offered, the preferred one first.
    pub bodies: &'static [&'static Body],
    /// The fields of its JSON body that hold base64.
    pub base64_fields: &'static [Base64Field],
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
        fixed_headers: &[],
        selector: "",
        server: None,
        above_base: 0,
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
        secrets: Secrets::Cut,
        area: "",
        scopes: &[],
        verticals: &[],
        honours_idempotency_key: false,
        longest_idempotency_key: None,
        connect_timeout: None,
        timeout: None,
        paging: None,
        parameters: &[],
        internal_parameters: &[],
        bodies: &[],
        base64_fields: &[],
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
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Nothing.
    #[default]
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

impl Placement {
    /// How the variable `WHOLEAPI_<NAME>_SECRET_…` names this place.
    pub fn variable_name(self) -> String {
        match self {
            Placement::Bearer | Placement::Basic => "AUTHORIZATION".into(),
            Placement::Header(name, _)
            | Placement::Query(name)
            | Placement::Cookie(name)
            | Placement::BodyField(name) => crate::words::place_key(name),
        }
    }
}

/// How an operation is treated unless the server allows secrets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Secrets {
    /// It is offered, and its answers lose the fields that are guessed to be secrets.
    Cut,
    /// It is not offered, since its point is to hand out a secret.
    Withheld,
    /// It is marked as not sensitive, and its answers keep those fields.
    Shown,
}
