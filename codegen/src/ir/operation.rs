//! One operation: its route, who may call it, what it takes and what it answers.

pub use wholeapi_model::table::{BodyKind, Effect, Encoding, Location, PagingKind, Style};

use super::{Outside, Placement, SchemaId, Server};

/// How a list comes in pages.
pub type Paging = wholeapi_model::table::Paging<String>;
/// A parameter or a field of the body that chooses a page.
pub type PagingInput = wholeapi_model::table::PagingInput<String>;

/// An operation that is compiled in.
#[derive(Debug, Default, Clone)]
pub struct Operation {
    /// Snake case, and unique among all ids and aliases.
    pub id: String,
    /// `METHOD /path` first, then the document's `operationId` where it differs. Each is unique.
    pub aliases: Vec<String>,
    /// Method and path template.
    pub route: Route,
    /// The encoded query that the document's path key carries, without its `?`.
    pub fixed_query: String,
    /// The headers that the config gives each of its requests, sorted.
    pub fixed_headers: Vec<(String, String)>,
    /// The query and fragment of its path key, which tell it from other operations on its route.
    pub selector: String,
    /// A server that replaces the API's.
    pub server: Option<Server>,
    /// How many segments of the base URL's path it leaves out. Only a route of the config does.
    pub above_base: usize,
    /// Where the credential goes in this operation's requests: one place or more.
    pub credential: Vec<Placement>,
    /// Where further secrets go that the API wants along with it. The credential never goes there.
    pub companions: Vec<Placement>,
    /// Present if it is an endpoint outside the API, whose own secret takes the credential's place.
    pub outside: Option<Outside>,

    /// One line of plain text, never empty.
    pub summary: String,
    /// Plain text or Markdown, without HTML.
    pub description: String,
    /// The document's tags, else one made from the path. The first is the one shown.
    pub tags: Vec<String>,
    /// More search words.
    pub keywords: Vec<String>,
    /// The `x-tier` marker.
    pub tier: Option<String>,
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
    /// What was guessed of its effect, where no marker or rule speaks.
    pub guess: Option<Guess>,
    /// What becomes of the secrets that it is guessed to answer with.
    pub secrets: Secrets,
    /// The area that must be granted before it may write.
    pub area: String,
    /// A credential needs all scopes of any one entry. No entry means that it needs none.
    pub scopes: Vec<Vec<String>>,
    /// The verticals that it is offered in. No entry means all.
    pub verticals: Vec<String>,
    /// Whether the API is known to honour `Idempotency-Key` here.
    pub honours_idempotency_key: bool,
    /// The most characters that it takes in that header, where the document says.
    pub longest_idempotency_key: Option<u64>,
    /// Seconds to wait for a connection, where config sets it.
    pub connect_timeout: Option<f64>,
    /// Seconds to wait for the whole response, where config sets it.
    pub timeout: Option<f64>,

    /// How it pages, if it may answer with a list.
    pub paging: Option<Paging>,
    /// What `params` takes. Credentials and headers that the server fills in are not among them.
    pub parameters: Vec<Parameter>,
    /// The names of the parameters that are left out for being internal.
    pub internal_parameters: Vec<String>,
    /// The body in each media type offered, the preferred one first. With several, `parameters`
    /// has an optional `Content-Type` header that chooses among them.
    pub bodies: Vec<Body>,
    /// The fields of its JSON body that hold base64.
    pub base64_fields: Vec<Base64Field>,
    /// Whether a call must give a body.
    pub body_required: bool,
    /// False where config switches schema checks off. Undeclared and missing parameters still count.
    pub validated: bool,
    /// The `Accept` header to send unless the call gives one. Empty for none.
    pub accept: String,
    /// The documented responses, in the document's order.
    pub responses: Vec<Response>,
}

/// How an operation is taken to differ from what its method says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Guess {
    /// A POST reads.
    Reads,
    /// A POST may only read, and stays a write.
    MayOnlyRead,
    /// A GET acts.
    Acts,
    /// A PUT creates.
    Creates,
}

/// How an operation is treated unless the server allows secrets.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub enum Secrets {
    /// It is offered, and its answers lose the fields that are guessed to be secrets.
    #[default]
    Cut,
    /// It is not offered, since its point is to hand out a secret. This says what shows that.
    Withheld(String),
    /// It would be withheld, but is marked as not sensitive. Its answers keep those fields.
    Shown,
}

impl Operation {
    /// The schemas of its 2xx responses, else of its default one.
    pub fn success_schemas(&self) -> impl Iterator<Item = SchemaId> {
        let documents_success = self.responses.iter().any(|response| response.status.starts_with('2'));
        let status = if documents_success { "2" } else { "default" };
        let successes = self.responses.iter().filter(move |response| response.status.starts_with(status));
        successes.flat_map(|response| &response.content).filter_map(|(_, schema)| *schema)
    }

    /// Why it is taken to hand out a secret, if it is withheld for that.
    pub fn withheld_for(&self) -> Option<&str> {
        match &self.secrets {
            Secrets::Withheld(reason) => Some(reason),
            Secrets::Cut | Secrets::Shown => None,
        }
    }
}

/// A method and a path template.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Route {
    /// In upper case.
    pub method: String,
    /// Starts with `/` and has no query or fragment. In a served operation, each `{name}` is the
    /// `name` of one path parameter.
    pub path: String,
}

impl Route {
    /// The route without what a server does not see or heed: variables' names, case, and a final slash.
    pub fn on_the_wire(&self) -> Route {
        let fixed = Vec::from_iter(self.path.trim_end_matches('/').split(['{', '}']).step_by(2));
        Route { method: self.method.clone(), path: fixed.join("{}").to_lowercase() }
    }
}

impl std::fmt::Display for Route {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.method, self.path)
    }
}

/// A path, query, header or cookie parameter.
#[derive(Debug, Clone)]
pub struct Parameter {
    /// Its name in `params`: `name`, or `query.name` and the like where that is taken.
    pub key: String,
    /// Its name on the wire. For a header or cookie, a valid one.
    pub name: String,
    /// Where it goes.
    pub location: Location,
    /// How its value is written.
    pub encoding: Encoding,
    /// Whether a call must give it.
    pub required: bool,
    /// The only members allowed, where it is an object that lists them and does not open itself.
    pub closed_fields: Option<Vec<String>>,
    /// Whether a path value may span segments.
    pub multi_segment: bool,
    /// Whether logs mask it.
    pub sensitive: bool,
    /// Whether the document advises against it.
    pub deprecated: bool,
    /// Plain text or Markdown.
    pub description: String,
    /// A short value that shows how to write one.
    pub example: Option<serde_json::Value>,
    /// What its value must be.
    pub schema: SchemaId,
}

/// A request body in one media type.
#[derive(Debug, Clone)]
pub struct Body {
    /// The `Content-Type` to send: concrete, and valid in a header.
    pub media_type: String,
    /// How the call's `body` becomes bytes.
    pub kind: BodyKind,
    /// Plain text or Markdown.
    pub description: String,
    /// The document's first example of it.
    pub example: Option<serde_json::Value>,
    /// What the call's `body` must be. Unused for `Binary`.
    pub schema: SchemaId,
    /// The only top-level fields allowed, where the schema lists them and does not open itself.
    pub closed_fields: Option<Vec<String>>,
    /// The fields of a form or multipart body that are not written in the default way: scalars as
    /// text, arrays as repeated fields, objects as JSON.
    pub fields: Vec<BodyField>,
}

/// A field of a form or multipart body with a notation of its own.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash)]
pub struct BodyField {
    /// The field's name. That of a file within an object is as `user[photo]`, or `users[][photo]` in a list.
    pub name: String,
    /// Its notation, where the document gives one.
    pub encoding: Option<Encoding>,
    /// The `Content-Type` of its part, where the document gives a concrete one.
    pub content_type: Option<String>,
    /// Whether it is a file, or a list of files: each a string, or an object with `text` or
    /// `base64` and optionally `filename` and `content_type`.
    pub file: bool,
    /// Whether only an object is a file here, and any other value is sent as itself.
    pub or_plain: bool,
    /// Whether it is a list of files, and cannot be one alone.
    pub list: bool,
    /// Whether it is a part that is declared as an object, or a list of them, and so is no file.
    pub object: bool,
}

/// A field of a JSON body that holds base64.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Base64Field {
    /// The names that lead to it. `*` is every item or member.
    pub path: Vec<String>,
    /// Whether it has `-` and `_` in place of `+` and `/`.
    pub url_safe: bool,
}

/// A documented response.
#[derive(Debug, Clone)]
pub struct Response {
    /// `200`, `4XX` or `default`.
    pub status: String,
    /// Plain text or Markdown.
    pub description: String,
    /// Each media type, JSON first, with its schema if it has one.
    pub content: Vec<(String, Option<SchemaId>)>,
}
