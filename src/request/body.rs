//! A valid body as bytes. Nothing is added, dropped, reordered or rounded.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use serde_json::{Map, Value};

use super::style::{self, COMPONENT, Field, Pairs, Writer, escape};
use super::{Payload, multipart};
use crate::table::{Body, BodyKind, Encoding, Style};
use crate::text::{excerpt, undeclared};

pub(super) fn encode(value: &Value, media: &Body) -> Result<Payload, String> {
    let mut content_type = media.media_type.to_owned();
    let bytes = match (media.kind, value) {
        (BodyKind::Json, _) => value.to_string().into_bytes(),
        (BodyKind::Text, Value::String(text)) => in_charset(text, media.media_type)?,
        (BodyKind::Text, _) => return Err(format!("body: must be a string of {content_type}")),
        (BodyKind::Binary, _) => {
            let file = File::read(value).map_err(|fault| format!("body{fault}"))?;
            content_type = file.content_type.map_or(content_type, str::to_owned);
            file.bytes
        }
        (BodyKind::Form, Value::Object(fields)) => form(fields, media)?.into_bytes(),
        (BodyKind::Multipart, Value::Object(fields)) => return multipart::encode(fields, media),
        (BodyKind::Form | BodyKind::Multipart, _) => {
            return Err("body: must be an object of fields".into());
        }
    };
    Ok(Payload { kind: media.kind, content_type, bytes: bytes.into() })
}

/// Text in the charset that its media type names.
fn in_charset(text: &str, media_type: &str) -> Result<Vec<u8>, String> {
    let label = media_type.parse::<mime::Mime>().ok();
    let label = label.as_ref().and_then(|media| media.get_param(mime::CHARSET));
    let encoding = label.and_then(|label| encoding_rs::Encoding::for_label(label.as_str().as_bytes()));
    let encoding = encoding.unwrap_or(encoding_rs::UTF_8);
    match encoding.encode(text) {
        (bytes, used, false) if used == encoding => Ok(bytes.into()),
        _ => Err(format!("body: cannot be written in the charset of {media_type}")),
    }
}

fn form(fields: &Map<String, Value>, media: &Body) -> Result<String, String> {
    let mut pairs = Pairs::new();
    for (name, value) in fields {
        let declared = media.fields.iter().find(|field| field.name == name);
        let fault = |fault| format!("body.{}{fault}", excerpt(name));
        if declared.is_some_and(|field| field.file) {
            for file in File::read_each(value).map_err(fault)? {
                pairs.push((escape(name).into(), percent_encoding::percent_encode(&file.bytes, COMPONENT).to_string()));
            }
            continue;
        }
        let style = if value.is_object() { Style::Json } else { Style::Form };
        let default = Encoding { style, explode: true, allow_reserved: false };
        let writer = Writer::for_query(declared.and_then(|field| field.encoding).unwrap_or(default));
        pairs.extend(writer.pairs(name, Field::from(value)).map_err(|problem| fault(format!(": {problem}")))?);
    }
    Ok(style::join(&pairs, "&"))
}

/// `body` with one more top-level field, for an API that wants its credential there.
pub(crate) fn with_field(body: Option<Payload>, name: &str, value: &str) -> Payload {
    let pair = format!("{}={}", escape(name), escape(value));
    let Some(body) = body else {
        return Payload {
            kind: BodyKind::Form,
            content_type: mime::APPLICATION_WWW_FORM_URLENCODED.to_string(),
            bytes: pair.into(),
        };
    };
    let member = format!("{{{}:{}", Value::from(name), Value::from(value));
    let bytes = match (body.kind, &body.bytes[..]) {
        (BodyKind::Form, b"") => pair.into_bytes(),
        (BodyKind::Form, rest) => [pair.as_bytes(), b"&", rest].concat(),
        (BodyKind::Json, b"{}") => [member.as_bytes(), b"}"].concat(),
        (BodyKind::Json, [b'{', rest @ ..]) => [member.as_bytes(), b",", rest].concat(),
        (BodyKind::Multipart, _) => multipart::with_field(&body, name, value),
        _ => return body,
    };
    Payload { bytes: bytes.into(), ..body }
}

/// A file that a call carries. A call can never name one on the server's disk.
pub(super) struct File<'a> {
    pub bytes: Vec<u8>,
    pub filename: Option<&'a str>,
    pub content_type: Option<&'a str>,
}

const HOW_TO_GIVE_A_FILE: &str =
    r#": is a file. Give its text, or an object with "text" or "base64", and optionally "filename" and "content_type""#;

impl<'a> File<'a> {
    /// One file or a list of them. A fault goes on from the field's place.
    pub(super) fn read_each(value: &'a Value) -> Result<Vec<Self>, String> {
        match value {
            Value::Array(files) => files.iter().map(File::read).collect(),
            _ => Ok(vec![File::read(value)?]),
        }
    }

    fn read(value: &'a Value) -> Result<Self, String> {
        const KEYS: [&str; 4] = ["text", "base64", "filename", "content_type"];
        for (key, member) in value.as_object().into_iter().flatten() {
            if !KEYS.contains(&key.as_str()) {
                return Err(format!(".{}: {}", excerpt(key), undeclared(key, &KEYS)));
            } else if !member.is_string() {
                return Err(format!(".{key}: must be a string"));
            }
        }
        let [text, base64, filename, content_type] = KEYS.map(|key| value[key].as_str());
        let bytes = match (value.as_str().or(text), base64) {
            (Some(text), None) => text.into(),
            (None, Some(base64)) => {
                let digits = base64.replace(|c: char| c.is_ascii_whitespace(), "");
                let decoded = BASE64_STANDARD_NO_PAD.decode(digits.trim_end_matches('='));
                decoded.map_err(|error| format!(".base64: is not base64: {error}"))?
            }
            _ => return Err(HOW_TO_GIVE_A_FILE.into()),
        };
        if content_type.is_some_and(|given| given.parse::<mime::Mime>().is_err() || given.contains(char::is_control)) {
            return Err(".content_type: must be a media type, such as image/png".into());
        }
        Ok(File { bytes, filename, content_type })
    }
}
