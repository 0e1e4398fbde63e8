//! Which of an operation's media types a call's body goes as.

use serde_json::{Map, Value};

use super::{file, multipart};
use crate::table::{Body, BodyKind, Location, Operation, Parameter, Types};

/// The `Content-Type` that a call names.
pub(crate) fn named<'a>(operation: &Operation, params: &'a Map<String, Value>) -> Option<&'a str> {
    let chooser = operation.parameters.iter().find(|parameter| is_content_type(parameter));
    match chooser {
        Some(chooser) => params.get(chooser.key)?.as_str(),
        None => params.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"))?.1.as_str(),
    }
}

/// The position of the type that suits a body, where the call names none. `types` are those of the preferred one.
pub(super) fn fitting(operation: &Operation, body: &Value, types: Types) -> Option<usize> {
    let find = |is_it: &dyn Fn(&Body) -> bool| operation.bodies.iter().position(|media| is_it(media));
    let preferred = operation.bodies.first()?;
    match (preferred.kind, body) {
        // Multipart is preferred to JSON only for the sake of files, since it cannot say null or an empty list.
        (BodyKind::Multipart, _) if multipart::files(body, preferred).is_empty() => {
            find(&|media| media.kind == BodyKind::Json)
        }
        (BodyKind::Json | BodyKind::Form, Value::Object(_)) => {
            let is_upload =
                |value: &&Value| file::is_meant(value) || value.as_object().is_some_and(|it| it.keys().eq(["text"]));
            find(&|media| media.kind == BodyKind::Multipart && multipart::files(body, media).iter().any(is_upload))
        }
        (BodyKind::Json, Value::String(_)) if types == Types::ANY => find(&is_plain_text),
        (BodyKind::Text, Value::String(text)) if is_json(preferred.media_type) && crate::json::parse(text).is_err() => {
            find(&is_plain_text)
        }
        _ => None,
    }
}

/// How a body is written in a type that the document does not declare.
pub(super) fn undeclared(media_type: Option<&str>, body: &Value) -> &'static Body {
    const fn plain(media_type: &'static str, kind: BodyKind) -> Body {
        Body { media_type, kind, closed_fields: None, fields: &[] }
    }
    const FORM: &str = "application/x-www-form-urlencoded";
    let media_type = media_type.unwrap_or("application/json").to_ascii_lowercase();
    match body {
        _ if is_json(&media_type) => &const { plain("application/json", BodyKind::Json) },
        Value::String(_) => &const { plain("text/plain", BodyKind::Text) },
        _ if media_type.starts_with(FORM) => &const { plain(FORM, BodyKind::Form) },
        _ if media_type.starts_with("multipart/form-data") => {
            &const { plain("multipart/form-data", BodyKind::Multipart) }
        }
        // JSON is valid YAML.
        _ if media_type.contains("yaml") && !file::is_meant(body) => {
            &const { plain("application/json", BodyKind::Json) }
        }
        _ => &const { plain("application/octet-stream", BodyKind::Binary) },
    }
}

pub(super) fn is_content_type(parameter: &Parameter) -> bool {
    parameter.location == Location::Header && parameter.name.eq_ignore_ascii_case("content-type")
}

pub(super) fn is_json(media_type: &str) -> bool {
    let essence = media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    essence.ends_with("/json") || essence.ends_with("+json")
}

/// The JSON text of a field or part of that type. A string that holds an object or a list is that text already.
pub(super) fn json_text(value: &Value) -> String {
    let written = value.as_str().filter(|_| super::coerce::structure_in(value).is_some());
    written.map_or_else(|| value.to_string(), str::to_owned)
}

fn is_plain_text(media: &Body) -> bool {
    media.kind == BodyKind::Text && media.media_type == "text/plain"
}
