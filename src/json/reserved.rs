//! The names that serde_json keeps for itself: it reads `{"$serde_json::private::Number":"1"}` as `1`.
//!
//! Such a name gets one more `$` in the text, and loses it again in the value. So does a name that
//! already has more, which keeps the two apart.

use serde_json::{Map, Value};

use super::{Walk, name};

/// The text with its reserved names escaped, if it has any.
pub(crate) fn escape(json: &[u8]) -> Option<Vec<u8>> {
    // Where a string starts with a dollar sign, or with an escape that may stand for one.
    let starts = memchr::memchr2_iter(b'$', b'\\', json).filter(|&at| {
        let (before, rest) = json.split_at(at);
        before.ends_with(b"\"") && !before.ends_with(b"\\\"") && (rest[0] == b'$' || rest.starts_with(br"\u0024"))
    });
    let mut starts = starts.peekable();
    starts.peek()?;
    let text = str::from_utf8(json).ok()?;
    let (mut escaped, mut copied) = (Vec::new(), 0);
    for start in starts.filter(|start| Walk::new(&text[start - 1..]).key().is_some_and(|key| is_reserved(&name(key)))) {
        escaped.extend_from_slice(&json[copied..start]);
        escaped.push(b'$');
        copied = start;
    }
    (copied > 0).then(|| [&escaped, &json[copied..]].concat())
}

/// Undoes [`escape`] in what was read from its text.
pub(crate) fn unescape(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(unescape),
        Value::Object(members) => unescape_members(members),
        _ => {}
    }
}

/// [`unescape`] for an object.
pub(crate) fn unescape_members(members: &mut Map<String, Value>) {
    members.values_mut().for_each(unescape);
    if members.keys().any(|name| is_reserved(name)) {
        let plain = |(name, value): (String, _)| (if is_reserved(&name) { name[1..].into() } else { name }, value);
        *members = std::mem::take(members).into_iter().map(plain).collect();
    }
}

/// Whether an object has a reserved name, at any depth.
pub(crate) fn is_among(members: &Map<String, Value>) -> bool {
    fn is_in(value: &Value) -> bool {
        value.as_object().is_some_and(is_among) || value.as_array().is_some_and(|items| items.iter().any(is_in))
    }
    members.iter().any(|(name, value)| is_reserved(name) || is_in(value))
}

fn is_reserved(name: &str) -> bool {
    name.starts_with('$') && name.trim_start_matches('$').starts_with("serde_json::private::")
}

#[cfg(test)]
mod tests {
    use crate::json::parse;

    #[test]
    fn reserved_names_are_read_as_written() {
        for text in [
            r#"{"$serde_json::private::Number":"1"}"#,
            r#"[{"a":{"$serde_json::private::RawValue":"[1]","b":2}}]"#,
            r#"{"$serde_json::private::Number":{"$$serde_json::private::Number":1},"$$serde_json::private::Number":2}"#,
            r#"{"$ref":"$serde_json::private::Number","\"$serde_json::private::Number":"\\","serde_json::private::":1}"#,
            r#""{\"$serde_json::private::Number\":\"1\"}""#,
        ] {
            assert_eq!(parse(text).unwrap().to_string(), text);
        }
    }

    #[test]
    fn escapes_do_not_hide_a_reserved_name() {
        for name in [r"\u0024serde_json::private::Number", r"$serde\u005fjson::private::Number"] {
            let read = parse(&format!(r#"{{ "{name}" : "1" }}"#)).unwrap();
            assert_eq!(read.to_string(), r#"{"$serde_json::private::Number":"1"}"#);
        }
    }
}
