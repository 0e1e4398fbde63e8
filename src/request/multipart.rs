//! Multipart bodies (RFC 7578).
//!
//! reqwest's encoder gives a stream with a random boundary. A write needs bytes that can be
//! compared, shown to an approver and sent again.

use serde_json::{Map, Value};

use super::file::{self, File};
use super::style::{Field, LEAVES_NO_TRACE, Writer};
use super::{Payload, media};
use crate::table::{Body, BodyField, BodyKind};
use crate::text::excerpt;

pub(super) fn encode(fields: &Map<String, Value>, media: &Body) -> Result<Payload, String> {
    let mut parts = Vec::new();
    for Member { name, value, declared } in members(fields, media) {
        let fault = |fault| format!("body.{}{fault}", excerpt(&name));
        match field_parts(&name, value, declared).map_err(fault)? {
            own if own.is_empty() => return Err(fault(format!(": {LEAVES_NO_TRACE}"))),
            own => parts.extend(own),
        }
    }
    // Content cannot hold its own hash, so this boundary never occurs in a part.
    let boundary = &crate::digest::sha256(parts.iter().map(Vec::as_slice))[..40];
    let mut bytes: Vec<u8> = parts.iter().flat_map(|part| delimited(boundary, part)).collect();
    bytes.extend(format!("--{boundary}--\r\n").bytes());
    let content_type = format!("{}; boundary={boundary}", media.media_type);
    Ok(Payload { kind: BodyKind::Multipart, content_type, bytes: bytes.into() })
}

/// What a body gives for the fields that are files.
pub(super) fn files<'a>(body: &'a Value, media: &Body) -> Vec<&'a Value> {
    let members = body.as_object().into_iter().flat_map(|fields| members(fields, media));
    let files = members.filter(|member| !member.value.is_null() && is_declared_file(member.value, member.declared));
    files.map(|member| member.value.get(0).unwrap_or(member.value)).collect()
}

/// The type of a multipart body that a call gives as text: with the document's boundary, or else the text's own.
pub(super) fn type_of(text: &str, declared: &str) -> Result<String, String> {
    let mut boundaries = text.lines().filter_map(|line| line.trim_end().strip_prefix("--"));
    let parsed = declared.parse::<mime::Mime>().ok();
    let stated = parsed.as_ref().and_then(|media| media.get_param(mime::BOUNDARY));
    if stated.is_some_and(|stated| boundaries.clone().any(|boundary| boundary == stated.as_str())) {
        return Ok(declared.into());
    }
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "'+_-.".contains(c);
    let is_valid =
        |boundary: &&str| !boundary.is_empty() && boundary.chars().all(|c| is_plain(c) || "(),/:=? ".contains(c));
    let boundary =
        boundaries.next().filter(is_valid).ok_or("body: must start each part with a line such as `--boundary`")?;
    let quote = if boundary.chars().all(is_plain) { "" } else { "\"" };
    let others = declared.split(';').filter(|piece| !piece.trim().to_ascii_lowercase().starts_with("boundary"));
    Ok(format!("{}; boundary={quote}{boundary}{quote}", Vec::from_iter(others).join(";")))
}

/// A field, or a value within one that holds files.
struct Member<'a> {
    name: String,
    value: &'a Value,
    declared: Option<&'static BodyField>,
}

/// The fields of a body. An object that is declared with a file in it is opened, as `user[name]` and `user[photo]`.
fn members<'a>(fields: &'a Map<String, Value>, media: &Body) -> Vec<Member<'a>> {
    /// `shape` is the member's name without its indices.
    fn open<'a>(member: Member<'a>, shape: &str, fields: &'static [BodyField], members: &mut Vec<Member<'a>>) {
        let Member { name, value, declared } = &member;
        let is_within = |field: &BodyField| field.name.strip_prefix(shape).is_some_and(|rest| rest.starts_with('['));
        let holds_files = declared.is_some_and(|field| field.object && !field.file)
            && fields.iter().any(|field| field.file && is_within(field));
        let is_sayable = |key: &String| !key.is_empty() && !key.contains(['[', ']']);
        let children: Vec<_> = match *value {
            Value::Object(object) if holds_files && object.keys().all(is_sayable) => {
                object.iter().map(|(key, child)| (key.clone(), format!("{shape}[{key}]"), child)).collect()
            }
            Value::Array(items) if holds_files => {
                items.iter().enumerate().map(|(index, item)| (index.to_string(), format!("{shape}[]"), item)).collect()
            }
            _ => Vec::new(),
        };
        if children.is_empty() {
            return members.push(member);
        }
        for (key, shape, value) in children {
            let own = fields.iter().find(|field| field.name == shape);
            let list = if own.is_some_and(|field| field.list) { "[]" } else { "" };
            open(
                Member { name: format!("{name}[{key}]{list}"), value, declared: own.or(*declared) },
                &shape,
                fields,
                members,
            );
        }
    }
    let mut members = Vec::new();
    for (name, value) in fields {
        let declared = media.fields.iter().find(|field| field.name == name);
        open(Member { name: name.clone(), value, declared }, name, media.fields, &mut members);
    }
    members
}

fn is_declared_file(value: &Value, declared: Option<&BodyField>) -> bool {
    declared.is_some_and(|field| field.file && (!field.or_plain || value.get(0).unwrap_or(value).is_object()))
}

pub(super) fn with_field(body: &Payload, name: &str, value: &str) -> Vec<u8> {
    let boundary = body.content_type.rsplit('=').next().unwrap_or_default();
    [&delimited(boundary, &part(name, None, None, value.as_bytes())), &body.bytes[..]].concat()
}

fn field_parts(name: &str, value: &Value, declared: Option<&BodyField>) -> Result<Vec<Vec<u8>>, String> {
    let content_type = declared.and_then(|field| field.content_type);
    let plain = |value: &Value| {
        let json = (value.is_object() || value.is_array()).then_some("application/json");
        let text: std::borrow::Cow<str> = match content_type.is_some_and(media::is_json) {
            true => media::json_text(value).into(),
            false => Field::from(value).text(),
        };
        part(name, None, content_type.or(json), text.as_bytes())
    };
    // Many documents give a file no type, or leave its field out.
    let looks_like_one = declared.is_none_or(|field| !field.object) && file::is_meant(value.get(0).unwrap_or(value));
    let is_file = is_declared_file(value, declared) || looks_like_one;
    Ok(match (declared, value) {
        _ if is_file => (File::read_each(value)?.iter())
            .map(|file| {
                let content_type = file
                    .content_type
                    .or(content_type)
                    .or_else(|| mime_guess::from_path(file.filename?).first_raw())
                    .unwrap_or("application/octet-stream");
                part(name, Some(file.filename.unwrap_or(name)), Some(content_type), &file.bytes)
            })
            .collect(),
        (Some(BodyField { encoding: Some(encoding), .. }), _) => {
            let pairs = Writer::new(*encoding, None).pairs(name, value.into()).map_err(|fault| format!(": {fault}"))?;
            pairs.iter().map(|(name, text)| part(name, None, content_type, text.as_bytes())).collect()
        }
        (_, Value::Array(items)) => items.iter().map(plain).collect(),
        _ => vec![plain(value)],
    })
}

fn part(name: &str, filename: Option<&str>, content_type: Option<&str>, content: &[u8]) -> Vec<u8> {
    let mut head = format!("Content-Disposition: form-data; name={}", quoted(name));
    head.extend(filename.map(|filename| format!("; filename={}", quoted(filename))));
    head.extend(content_type.map(|content_type| format!("\r\nContent-Type: {content_type}")));
    [head.as_bytes(), b"\r\n\r\n", content].concat()
}

/// Quotes a name as browsers do. A backslash is escaped too, since some servers read it as an escape.
fn quoted(name: &str) -> String {
    let escaped = name.replace('"', "%22").replace('\\', "%5C").replace('\r', "%0D").replace('\n', "%0A");
    format!("\"{escaped}\"")
}

fn delimited(boundary: &str, part: &[u8]) -> Vec<u8> {
    [b"--", boundary.as_bytes(), b"\r\n", part, b"\r\n"].concat()
}
