//! The notations of parameters and form fields: OpenAPI's styles, after RFC 6570.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Number, Value};

use crate::table::{Encoding, Style};

/// Escapes all but RFC 3986's unreserved characters.
pub(super) const COMPONENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// `allowReserved`: only what would change the meaning of a query is escaped.
pub(super) const RESERVED: &AsciiSet = &COMPONENT
    .remove(b':')
    .remove(b'/')
    .remove(b'?')
    .remove(b'@')
    .remove(b'!')
    .remove(b'$')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')')
    .remove(b'*')
    .remove(b',')
    .remove(b';')
    .remove(b'[')
    .remove(b']');

/// The fault of an empty list or object that its notation does not write.
pub(super) const LEAVES_NO_TRACE: &str =
    "is empty, so the API would get the request without it. Give it a value, or leave it out if that is meant";

/// Escapes text for any part of a URL.
pub(crate) fn escape(text: &str) -> Cow<'_, str> {
    utf8_percent_encode(text, COMPONENT).into()
}

/// A value that is being written, or a part of one.
#[derive(Clone, Copy)]
pub(super) enum Field<'a> {
    Null,
    Boolean(bool),
    Number(&'a Number),
    String(&'a str),
    Array(&'a [Value]),
    Object(&'a Map<String, Value>),
}

impl<'a> From<&'a Value> for Field<'a> {
    fn from(value: &'a Value) -> Self {
        match value {
            Value::Null => Field::Null,
            Value::Bool(flag) => Field::Boolean(*flag),
            Value::Number(number) => Field::Number(number),
            Value::String(text) => Field::String(text),
            Value::Array(items) => Field::Array(items),
            Value::Object(members) => Field::Object(members),
        }
    }
}

impl<'a> Field<'a> {
    /// A scalar as text. Anything nested deeper than its style can say goes as JSON.
    pub(super) fn text(self) -> Cow<'a, str> {
        match self {
            Field::Null => "".into(),
            Field::String(text) => text.into(),
            _ => self.json().into(),
        }
    }

    pub(super) fn json(self) -> String {
        let value = match self {
            Field::Null => Value::Null,
            Field::Boolean(flag) => flag.into(),
            Field::Number(number) => return number.to_string(),
            Field::String(text) => text.into(),
            Field::Array(items) => items.into(),
            Field::Object(members) => members.clone().into(),
        };
        value.to_string()
    }
}

/// How the texts of one parameter or field are written.
#[derive(Clone, Copy)]
pub(super) struct Writer {
    encoding: Encoding,
    /// What to percent-encode in values, where that applies.
    escaped: Option<&'static AsciiSet>,
}

/// Names and values, each already escaped.
pub(super) type Pairs = Vec<(String, String)>;

impl Writer {
    pub(super) fn new(encoding: Encoding, escaped: Option<&'static AsciiSet>) -> Self {
        Writer { encoding, escaped }
    }

    pub(super) fn for_query(encoding: Encoding) -> Self {
        Writer::new(encoding, Some(if encoding.allow_reserved { RESERVED } else { COMPONENT }))
    }

    /// A value as one piece of text, for a path or a header.
    pub(super) fn inline(self, name: &str, field: Field) -> Result<String, String> {
        let explode = self.encoding.explode;
        Ok(match self.encoding.style {
            Style::Json => self.value(&field.json()),
            Style::Label => format!(".{}", self.joined(field, if explode { "." } else { "," })?),
            Style::Matrix => (self.pairs(name, field)?.iter())
                .map(|(name, value)| format!(";{name}{}{value}", if value.is_empty() { "" } else { "=" }))
                .collect(),
            _ => self.joined(field, ",")?,
        })
    }

    /// A value as names and values, for a query, a form or a cookie.
    pub(super) fn pairs(self, name: &str, field: Field) -> Result<Pairs, String> {
        let mut pairs = Pairs::new();
        match (self.encoding.style, field) {
            (Style::Json, _) => pairs.push((self.name(name), self.value(&field.json()))),
            (Style::DeepObject, _) => self.bracketed(name, field, &mut pairs)?,
            (_, Field::Object(members)) if self.encoding.explode => {
                for (name, member) in members.iter().filter(|(_, member)| !member.is_null()) {
                    self.repeated(name, member.into(), &mut pairs);
                }
            }
            _ if self.encoding.explode => self.repeated(name, field, &mut pairs),
            _ => pairs.push((self.name(name), self.joined(field, ",")?)),
        }
        Ok(pairs)
    }

    fn repeated(self, name: &str, field: Field, pairs: &mut Pairs) {
        let pair = |field: Field| (self.name(name), self.value(&field.text()));
        match field {
            Field::Array(items) => pairs.extend(items.iter().map(|item| pair(item.into()))),
            _ => pairs.push(pair(field)),
        }
    }

    /// `items[0][price]` and `expand[]`. An empty array is an empty value, which is how such APIs are
    /// told to clear a field. An empty object may mean that or no change.
    fn bracketed(self, name: &str, field: Field, pairs: &mut Pairs) -> Result<(), String> {
        match field {
            Field::Object(members) if members.is_empty() => {
                return Err(
                    r#"has an empty object, which its notation cannot say. Leave that out, or give "" to clear it"#
                        .into(),
                );
            }
            Field::Object(members) => {
                for (key, member) in members {
                    if key.is_empty() || key.contains(['[', ']']) {
                        return Err("has a key that is empty or holds a bracket, which its notation cannot say. Nest objects instead".into());
                    }
                    self.bracketed(&format!("{name}[{key}]"), member.into(), pairs)?;
                }
            }
            Field::Array(items) if items.iter().any(|item| item.is_object() || item.is_array()) => {
                for (index, item) in items.iter().enumerate() {
                    self.bracketed(&format!("{name}[{index}]"), item.into(), pairs)?;
                }
            }
            Field::Array([]) => pairs.push((self.name(name), String::new())),
            Field::Array(_) => self.repeated(&format!("{}[]", name.trim_end_matches("[]")), field, pairs),
            _ => self.repeated(name, field, pairs),
        }
        Ok(())
    }

    /// Items, or names and members, with `separator` between them unless the style has its own.
    fn joined<'v>(self, field: Field<'v>, separator: &str) -> Result<String, String> {
        // Swagger's lists within a delimited list have commas between their items.
        let item = |item: &'v Value| match item.as_array().filter(|_| {
            matches!(self.encoding.style, Style::SpaceDelimited | Style::PipeDelimited | Style::TabDelimited)
        }) {
            Some(inner) => Vec::from_iter(inner.iter().map(|item| Field::from(item).text())).join(",").into(),
            None => Field::from(item).text(),
        };
        let texts: Vec<Cow<str>> = match field {
            Field::Array(items) => items.iter().map(item).collect(),
            Field::Object(members) => {
                (members.iter()).flat_map(|(name, member)| [name.into(), Field::from(member).text()]).collect()
            }
            _ => return Ok(self.value(&field.text())),
        };
        let own = match self.encoding.style {
            Style::SpaceDelimited => Some(" "),
            Style::PipeDelimited => Some("|"),
            Style::TabDelimited => Some("\t"),
            _ => None,
        };
        if let Some(own) = own {
            // These are escaped like the items, so one inside an item would split it.
            return match texts.iter().any(|text| text.contains(own)) {
                true => Err(format!("has an item that holds {own:?}, which separates its items")),
                false => Ok(self.value(&texts.join(own))),
            };
        }
        let mut values: Vec<_> = texts.iter().map(|text| self.value(text)).collect();
        if self.encoding.explode && matches!(field, Field::Object(_)) {
            values = values.chunks(2).map(|member| member.join("=")).collect();
        }
        Ok(values.join(separator))
    }

    fn name(self, name: &str) -> String {
        self.value(name).replace('=', "%3D")
    }

    fn value(self, text: &str) -> String {
        match self.escaped {
            Some(set) if self.encoding.allow_reserved => keeping_escapes(text, set),
            Some(set) => utf8_percent_encode(text, set).to_string(),
            None => text.to_owned(),
        }
    }
}

/// RFC 6570's reserved expansion, in which a `%` is escaped only where it starts no escape.
fn keeping_escapes(text: &str, set: &'static AsciiSet) -> String {
    let mut written = String::new();
    for (at, piece) in text.split('%').enumerate() {
        let is_escape = piece.as_bytes().get(..2).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit));
        if at > 0 {
            written += if is_escape { "%" } else { "%25" };
        }
        written.extend(utf8_percent_encode(piece, set));
    }
    written
}

/// `a=1&b=2`, or with another separator.
pub(super) fn join(pairs: &Pairs, separator: &str) -> String {
    let written: Vec<_> = pairs.iter().map(|(name, value)| format!("{name}={value}")).collect();
    written.join(separator)
}
