//! A request in the making. An operation's struct puts its fields into it.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str};
use reqwest::header::HeaderValue;

use super::LONGEST_URL;
use super::arguments::is_content_type;
use super::style::{self, COMPONENT, Field, LEAVES_NO_TRACE, Pairs, Writer};
use super::{Request, Sink, ToValue, body};
use crate::table::{Body, BodyKind, Encoding, Location, Operation, Parameter, Placement, Style};

/// A value that spans segments keeps its slashes.
const SEGMENTS: &AsciiSet = &COMPONENT.remove(b'/');
/// What RFC 6265 keeps out of a cookie's value, and the sign that escapes it.
const COOKIE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b',').add(b';').add(b'\\').add(b'%');
/// A query given whole, as text, is already encoded, but must not end early.
const WHOLE_QUERY: &AsciiSet = &CONTROLS.add(b' ').add(b'#');

/// A request in the making, and the faults found in writing it.
pub struct Draft {
    operation: &'static Operation,
    media: Option<&'static Body>,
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
    pub(super) fn new(operation: &'static Operation, media: Option<&'static Body>) -> Self {
        let request = Request { query: operation.fixed_query.into(), ..Request::default() };
        Draft { operation, media, path_values: Vec::new(), cookies: Pairs::new(), request, faults: Vec::new() }
    }

    fn write(&mut self, parameter: &'static Parameter, field: Field) -> Result<(), String> {
        let Parameter { name, encoding, location, .. } = *parameter;
        match location {
            Location::Path => {
                let escaped = if parameter.multi_segment { SEGMENTS } else { COMPONENT };
                let text = Writer::new(encoding, Some(escaped)).inline(name, field)?;
                stays_in_place(&text)?;
                self.path_values.push((parameter, text));
            }
            Location::Query if self.is_no_filter(parameter, field) => {}
            Location::Query => {
                let pairs = Writer::for_query(encoding).pairs(name, field)?;
                self.says_just_itself(parameter, &pairs)?;
                self.add_query(&style::join(&pairs, "&"))?;
            }
            Location::QueryString => self.add_query(&whole_query(encoding, field)?)?,
            Location::Header => {
                let text = Writer::new(encoding, None).inline(name, field)?;
                HeaderValue::from_str(&text)
                    .map_err(|_| "is a header, so it can hold only printable ASCII, on one line")?;
                self.request.headers.push((name, text));
            }
            Location::Cookie => {
                let cookies = Writer::new(encoding, Some(COOKIE)).pairs(name, field)?;
                self.spares_credential(cookies.iter().map(|(name, _)| name), location)?;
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
        match others.find(|other| pairs.iter().any(|(name, _)| *name == style::escape(other.name))) {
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
        // Fixed text and names take turns between the braces.
        for (at, piece) in self.operation.path.split(['{', '}']).enumerate() {
            let value = self.path_values.iter().find(|(parameter, _)| at % 2 == 1 && parameter.name == piece);
            self.request.path += value.map_or(piece, |(_, text)| text);
        }
        let headers = &mut self.request.headers;
        if !self.cookies.is_empty() {
            headers.push(("Cookie", style::join(&self.cookies, "; ")));
        }
        if !self.operation.accept.is_empty() && !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("accept")) {
            headers.push(("Accept", self.operation.accept.into()));
        }
        let chooser = self.operation.parameters.iter().find(|parameter| is_content_type(parameter));
        // An operation without a body may require the header all the same.
        let chooser = chooser.filter(|_| self.media.is_some());
        if let Some(at) = chooser.and_then(|chooser| headers.iter().position(|(name, _)| *name == chooser.name)) {
            let (_, chosen) = headers.remove(at);
            if let Some(body) = self.request.body.as_mut().filter(|body| body.kind != BodyKind::Multipart) {
                body.content_type = chosen;
            }
        }
        Ok(self.request)
    }
}

const IS_THE_CREDENTIAL: &str = "is the credential, which the server fills in. Leave it out";

/// Refuses a path value that would make the path name another resource, here or on a server that
/// decodes before it routes.
fn stays_in_place(encoded: &str) -> Result<(), String> {
    // Refused here, before it is compared with every route.
    if encoded.len() > LONGEST_URL {
        return Err(format!("is part of a URL, which cannot be longer than {LONGEST_URL} bytes"));
    }
    let decoded = percent_decode_str(encoded).decode_utf8_lossy();
    let climbs = decoded.split(['/', '\\']).any(|piece| piece.split(';').next() == Some(".."));
    if climbs || encoded.split('/').any(|segment| matches!(segment, "" | ".")) {
        return Err("is part of the path, so neither it nor a segment of it can be empty, `.` or `..`".into());
    }
    Ok(())
}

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
