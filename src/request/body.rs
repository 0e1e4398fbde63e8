//! A valid body as bytes. Nothing is added, dropped, reordered or rounded.

use serde_json::{Map, Value};

use super::file::File;
use super::style::{self, COMPONENT, Field, LEAVES_NO_TRACE, Pairs, Writer, escape};
use super::{Payload, media, multipart};
use crate::table::{Body, BodyKind, Encoding, Style};
use crate::text::excerpt;

pub(super) fn encode(value: &Value, media: &Body) -> Result<Payload, String> {
    let mut content_type = media.media_type.to_owned();
    let bytes = match (media.kind, value) {
        (BodyKind::Json, _) => serde_json::to_vec(value).expect("every key is a string"),
        (BodyKind::Text, Value::String(text)) if content_type.starts_with("multipart/") => {
            content_type = multipart::type_of(text, media.media_type)?;
            text.clone().into()
        }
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
        if declared.is_some_and(|field| field.encoding.is_none() && field.content_type.is_some_and(media::is_json)) {
            let values =
                value.as_array().filter(|items| !items.is_empty()).map_or(std::slice::from_ref(value), Vec::as_slice);
            pairs.extend(values.iter().map(|value| (escape(name).into(), escape(&media::json_text(value)).into())));
            continue;
        }
        let style = if value.is_object() { Style::Json } else { Style::Form };
        let default = Encoding { style, explode: true, allow_reserved: false };
        let writer = Writer::for_query(declared.and_then(|field| field.encoding).unwrap_or(default));
        match writer.pairs(name, Field::from(value)).map_err(|problem| fault(format!(": {problem}")))? {
            own if own.is_empty() => return Err(fault(format!(": {LEAVES_NO_TRACE}"))),
            own => pairs.extend(own),
        }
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
