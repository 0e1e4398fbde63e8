//! What an operation takes, and how each part is written.

use super::Types;

/// A path, query, header or cookie parameter.
///
/// `types` and `required` serve those who make up calls, such as paging. A call is checked by its match arm.
pub struct Parameter {
    /// Its name in `params`.
    pub key: &'static str,
    /// Its name on the wire.
    pub name: &'static str,
    /// Where it goes.
    pub location: Location,
    /// Whether a path value may span segments.
    pub multi_segment: bool,
    /// How its value is written.
    pub encoding: Encoding,
    /// The types that its value may have.
    pub types: Types,
    /// The only members allowed, if it is an object whose list is closed.
    pub closed_fields: Option<&'static [&'static str]>,
    /// Whether a call must give it.
    pub required: bool,
    /// Whether logs mask it.
    pub sensitive: bool,
}

/// The part of a request that a parameter goes in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Location {
    /// A `{name}` of the path.
    Path,
    /// The query string.
    Query,
    /// A header.
    Header,
    /// The `Cookie` header.
    Cookie,
    /// The whole query string, as one value.
    QueryString,
}

impl Location {
    /// The name that OpenAPI uses.
    pub fn name(self) -> &'static str {
        match self {
            Location::Path => "path",
            Location::Query => "query",
            Location::Header => "header",
            Location::Cookie => "cookie",
            Location::QueryString => "querystring",
        }
    }
}

/// How a parameter or a form field is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Encoding {
    /// The notation.
    pub style: Style,
    /// Whether each item or member stands by itself.
    pub explode: bool,
    /// Whether reserved characters such as `/`, and escapes such as `%2B`, stay as they are.
    pub allow_reserved: bool,
}

/// The notations of OpenAPI's `style`, Swagger's `collectionFormat` and `content`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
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
    /// `name=a; name=b`, with nothing escaped
    Cookie,
}

/// A request body in one media type.
pub struct Body {
    /// The `Content-Type` to send.
    pub media_type: &'static str,
    /// How the call's `body` becomes bytes.
    pub kind: BodyKind,
    /// The only top-level fields allowed, if the list is closed.
    pub closed_fields: Option<&'static [&'static str]>,
    /// The fields of a form or multipart body that are not written in the default way.
    pub fields: &'static [BodyField],
}

/// How a body becomes bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum BodyKind {
    /// JSON text.
    Json,
    /// `application/x-www-form-urlencoded`.
    Form,
    /// `multipart/*`.
    Multipart,
    /// A string, sent as it is.
    Text,
    /// A file: a string, `{"text": …}` or `{"base64": …}`.
    Binary,
}

/// A field of a form or multipart body with a notation of its own.
pub struct BodyField {
    /// The field's name. That of a file within an object is as `user[photo]`, or `users[][photo]` in a list.
    pub name: &'static str,
    /// Its notation.
    pub encoding: Option<Encoding>,
    /// The `Content-Type` of its part.
    pub content_type: Option<&'static str>,
    /// Whether it is a file, or a list of files.
    pub file: bool,
    /// Whether only an object is a file here, and any other value is sent as itself.
    pub or_plain: bool,
    /// Whether it is a list of files.
    pub list: bool,
    /// Whether it is declared as an object, or a list of them, and so is no file whatever its members.
    pub object: bool,
}

/// Whether the variable `name` is the whole last segment of a path template, and stands nowhere else in it.
pub fn is_last_segment(template: &str, name: &str) -> bool {
    let variable = format!("{{{name}}}");
    let (before, last) = template.trim_end_matches('/').rsplit_once('/').unwrap_or_default();
    last == variable && !before.contains(&variable)
}

/// A field of a JSON body that holds base64.
pub struct Base64Field {
    /// The names that lead to it. `*` is every item or member.
    pub path: &'static [&'static str],
    /// Whether it has `-` and `_` in place of `+` and `/`.
    pub url_safe: bool,
}
