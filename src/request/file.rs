//! A file that a call carries. One that it named by `path` has been read by now.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use serde_json::Value;

use crate::text::{excerpt, undeclared};

pub(crate) struct File<'a> {
    pub bytes: Vec<u8>,
    pub filename: Option<&'a str>,
    pub content_type: Option<&'a str>,
}

const KEYS: [&str; 4] = ["text", "base64", "filename", "content_type"];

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

    pub(crate) fn read(value: &'a Value) -> Result<Self, String> {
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

/// Whether a value can hardly be meant as anything but a file. `{"text": …}` alone could well be.
pub(super) fn is_meant(value: &Value) -> bool {
    value.as_object().is_some_and(|members| {
        let has_content = members.contains_key("base64") || members.contains_key("text") && members.len() > 1;
        has_content && members.keys().all(|key| KEYS.contains(&key.as_str()))
    })
}
