//! A request in the making. An operation's struct puts its fields into it.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str};
use reqwest::header::HeaderValue;
use serde_json::Value;

use super::style::{self, Field, LEAVES_NO_TRACE, Pairs, Writer};
use super::{Request, Sink, ToValue, body, filters, path, unchecked};
use crate::table::{Body, Encoding, Location, Operation, Parameter, Placement, Style};
use crate::text::excerpt;

/// What RFC 6265 keeps out of a cookie's value, and the sign that escapes it.
const COOKIE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b',').add(b';').add(b'\\').add(b'%');
/// A query given whole, as text, is already encoded, but must not end early.
const WHOLE_QUERY: &AsciiSet = &CONTROLS.add(b' ').add(b'#');

/// A request in the making, and the faults found in writing it.
pub struct Draft {
    operation: &'static Operation,
    media: Option<&'static Body>,
    /// The body's type, where the call names it.
    content_type: Option<String>,
    is_unchecked: bool,
    path_values: Vec<(&'static Parameter, String)>,
    cookies: Pairs,
    request: Request,
    faults: Vec<String>,
}

impl Sink for Draft {
    fn put(&mut self, position: usize, field: &dyn ToValue) {
        let parameter = self.operation.parameters[position];
        if let Some(Err(fault)) = field.to_value().map(|value| self.write(parameter, Field::from(&*value))) {
            self.faults.push(format!("params.{}: {fault}", parameter.key));
        }
    }

    fn put_body(&mut self, field: &dyn ToValue) {
        let (Some(value), Some(media)) = (field.to_value(), self.media) else {
            return;
        };
        for placement in self.operation.credential {
            if let Placement::BodyField(name) = placement
                && value.get(name).is_some()
            {
                self.faults.push(format!("body.{name}: {IS_THE_CREDENTIAL}"));
            }
        }
        match body::encode(&value, media) {
            Ok(payload) => self.request.body = Some(payload),
            Err(fault) => self.faults.push(fault),
        }
    }
}

impl Draft {
    pub(super) fn new(operation: &'static Operation, media: Option<&'static Body>, is_unchecked: bool) -> Self {
        let headers = operation.fixed_headers.iter().map(|&(name, value)| (name, value.into())).collect();
        let request = Request { query: operation.fixed_query.into(), headers, ..Request::default() };
        let (path_values, cookies, faults) = Default::default();
        Draft { operation, media, content_type: None, is_unchecked, path_values, cookies, request, faults }
    }

    /// A parameter that the document does not declare: a media type, or else one of the query.
    pub(super) fn put_undeclared(&mut self, name: &str, value: &Value) {
        let header = ["Content-Type", "Accept"].into_iter().find(|header| header.eq_ignore_ascii_case(name));
        let written = match (header, value) {
            (Some(_), Value::Null) => Ok(()),
            (Some(header), _) => self.add_header(header, Field::from(value).text().into()),
            (None, _) => self.add_undeclared_query(name, value),
        };
        self.faults.extend(written.err().map(|fault| format!("params.{}: {fault}", excerpt(name))));
    }

    fn add_undeclared_query(&mut self, name: &str, value: &Value) -> Result<(), String> {
        if unchecked::is_reserved(self.operation, name) {
            return Err("is a name that no call may add to this request".into());
        } else if let Some(fault) = filters::fault(self.operation, &unchecked::UNDECLARED, value) {
            return Err(fault);
        } else if value.is_null() {
            return Ok(());
        }
        let style = if value.is_object() { Style::DeepObject } else { Style::Form };
        let pairs =
            Writer::for_query(Encoding { style, ..unchecked::UNDECLARED.encoding }).pairs(name, value.into())?;
        self.add_query(&style::join(&pairs, "&"))
    }

    fn add_header(&mut self, name: &'static str, text: String) -> Result<(), String> {
        HeaderValue::from_str(&text).map_err(|_| IS_A_HEADER)?;
        // An operation without a body may require this header all the same.
        match name.eq_ignore_ascii_case("content-type") && self.media.is_some() {
            true => self.content_type = Some(text),
            false => self.request.headers.push((name, text)),
        }
        Ok(())
    }

    fn write(&mut self, parameter: &'static Parameter, field: Field) -> Result<(), String> {
        let Parameter { name, encoding, location, .. } = *parameter;
        match location {
            Location::Path => {
                let text = match field {
                    Field::String("") if path::may_be_empty(self.operation, parameter, self.is_unchecked) => {
                        String::new()
                    }
                    _ => path::encode(self.operation.path, parameter, field)?,
                };
                self.path_values.push((parameter, text));
            }
            Location::Query if self.is_no_filter(parameter, field) => {}
            Location::Query => {
                let pairs = Writer::for_query(encoding).pairs(name, field)?;
                self.says_just_itself(parameter, &pairs)?;
                self.add_query(&style::join(&pairs, "&"))?;
            }
            Location::QueryString => self.add_query(&whole_query(encoding, field)?)?,
            Location::Header => self.add_header(name, Writer::new(encoding, None).inline(name, field)?)?,
            Location::Cookie => {
                let escaped = (encoding.style != Style::Cookie).then_some(COOKIE);
                let cookies = Writer::new(encoding, escaped).pairs(name, field)?;
                if style::join(&cookies, "").contains(|c| c == ';' || !matches!(c, ' '..='~')) {
                    return Err("goes into a cookie as it is, so it can hold only printable ASCII without `;`".into());
                }
                self.spares_credential(cookies.iter().map(|(name, _)| name.trim()), location)?;
                self.cookies.extend(cookies);
            }
        }
        Ok(())
    }

    /// Whether an empty object asks a read for everything. Some frameworks call an object of filters
    /// required although none of its members is.
    fn is_no_filter(&self, parameter: &Parameter, field: Field) -> bool {
        let is_spread = match parameter.encoding.style {
            Style::Json => false,
            style => style == Style::DeepObject || parameter.encoding.explode,
        };
        matches!(field, Field::Object(members) if members.is_empty()) && is_spread && !self.operation.writes()
    }

    /// An exploded value may come to nothing, or to names of the caller's choice.
    fn says_just_itself(&self, parameter: &Parameter, pairs: &Pairs) -> Result<(), String> {
        if pairs.is_empty() && parameter.required {
            return Err("is required, and so cannot be empty".into());
        } else if pairs.is_empty() && self.operation.writes() {
            return Err(LEAVES_NO_TRACE.into());
        }
        let mut others = self
            .operation
            .parameters
            .iter()
            .filter(|other| other.location == Location::Query && other.name != parameter.name);
        let is_named = |other: &str| pairs.iter().any(|(name, _)| percent_decode_str(name).eq(other.bytes()));
        match others.find(|other| is_named(other.name)) {
            Some(other) => {
                Err(format!("has the member `{}`, which is a parameter of its own. Give it as that", other.name))
            }
            None => Ok(()),
        }
    }

    fn add_query(&mut self, more: &str) -> Result<(), String> {
        let names = url::form_urlencoded::parse(more.as_bytes()).map(|(name, _)| name);
        self.spares_credential(names, Location::Query)?;
        if !self.request.query.is_empty() && !more.is_empty() {
            self.request.query.push('&');
        }
        self.request.query += more;
        Ok(())
    }

    /// The members of an exploded object are named by the caller, who could name the credential.
    fn spares_credential(
        &self,
        mut names: impl Iterator<Item = impl AsRef<str>>,
        location: Location,
    ) -> Result<(), String> {
        let is_credential = |name: &str| {
            self.operation.credential.iter().any(|placement| match (placement, location) {
                (Placement::Query(taken), Location::Query) | (Placement::Cookie(taken), Location::Cookie) => {
                    taken.eq_ignore_ascii_case(name)
                }
                _ => false,
            })
        };
        match names.find(|name| is_credential(name.as_ref())) {
            Some(name) => Err(format!("`{}` {IS_THE_CREDENTIAL}", name.as_ref())),
            None => Ok(()),
        }
    }

    pub(super) fn finish(mut self, mut faults: Vec<String>) -> Result<Request, Vec<String>> {
        faults.append(&mut self.faults);
        if !faults.is_empty() {
            return Err(faults);
        }
        self.request.path = path::fill(self.operation.path, &self.path_values);
        let headers = &mut self.request.headers;
        if !self.cookies.is_empty() {
            headers.push(("Cookie", style::join(&self.cookies, "; ")));
        }
        if !self.operation.accept.is_empty() && !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("accept")) {
            headers.push(("Accept", self.operation.accept.into()));
        }
        // A multipart type has its boundary by now.
        if let Some(body) = self.request.body.as_mut().filter(|body| !body.content_type.starts_with("multipart/"))
            && let Some(named) = self.content_type
        {
            body.content_type = named;
        }
        Ok(self.request)
    }
}

const IS_A_HEADER: &str = "is a header, so it can hold only printable ASCII, on one line";
const IS_THE_CREDENTIAL: &str = "is the credential, which the server fills in. Leave it out";

fn whole_query(encoding: Encoding, field: Field) -> Result<String, String> {
    match (encoding.style, field) {
        (Style::Json, _) => Ok(style::escape(&field.json()).into()),
        (_, Field::Object(_)) => {
            let members = Encoding { style: Style::Form, explode: true, ..encoding };
            Ok(style::join(&Writer::for_query(members).pairs("", field)?, "&"))
        }
        _ => Ok(percent_encoding::utf8_percent_encode(&field.text(), WHOLE_QUERY).to_string()),
    }
}
