//! Changes values in a JSON file, which may have comments and final commas, and keeps every other byte.

use serde_json::{Value, json};

use super::Setting;
use crate::json;
use crate::serve::settings::Cause;

const INDENT: &str = "  ";

pub(super) fn merged(text: &str, settings: &[Setting]) -> Result<String, Cause> {
    let mut text = text.to_owned();
    if json::values(&blanked(&text)).next().is_none() {
        text += if text.is_empty() { "{}\n" } else { "\n{}\n" };
    }
    settings.iter().try_fold(text, with)
}

fn with(mut text: String, setting: &Setting) -> Result<String, Cause> {
    let plain = blanked(&text);
    let [Some(mut found)] = Vec::from_iter(json::values(&plain).take(2))[..] else {
        return Err("it is not JSON".into());
    };
    let start = |part: &str| part.as_ptr().addr() - plain.as_ptr().addr();
    for (depth, name) in setting.path.iter().enumerate() {
        if !found.starts_with('{') {
            return Err(format!("what should hold `{name}` is not an object").into());
        }
        let (mut member, mut last) = (None, None);
        json::each_entry(found, |entry| {
            member = entry.name().is_some_and(|own| own == *name).then_some(entry.value).or(member);
            last = Some(entry.value);
        });
        if let Some(member) = member {
            found = member;
            continue;
        }
        let value = setting.path[depth + 1..].iter().rfold(setting.value.clone(), |inner, name| json!({*name: inner}));
        let line = format!("\n{}{}: {}", INDENT.repeat(depth + 1), json!(name), indented(&value, depth + 1));
        match last {
            Some(last) => text.insert_str(start(last) + last.len(), &format!(",{line}")),
            None => text.insert_str(start(found) + 1, &format!("{line}\n{}", INDENT.repeat(depth))),
        }
        return Ok(text);
    }
    if !setting.is_placeholder() {
        text.replace_range(start(found)..start(found) + found.len(), &indented(setting.value, setting.path.len()));
    }
    Ok(text)
}

fn indented(value: &Value, depth: usize) -> String {
    format!("{value:#}").replace('\n', &format!("\n{}", INDENT.repeat(depth)))
}

/// The text with spaces for its comments and final commas, so that all else keeps its position.
fn blanked(text: &str) -> String {
    let (mut plain, mut at, mut comma) = (text.as_bytes().to_vec(), 0, None);
    while let Some(&byte) = plain.get(at) {
        let up_to = |end: &str| text[at + 2..].find(end).map_or(text.len(), |length| at + 2 + length + end.len());
        match (byte, plain.get(at + 1).copied()) {
            (b'/', Some(next @ (b'/' | b'*'))) => {
                let end = up_to(if next == b'/' { "\n" } else { "*/" });
                plain[at..end].fill(b' ');
            }
            (b'"', _) => {
                (at, comma) = (at + 1, None);
                while let Some(&inner) = plain.get(at).filter(|inner| **inner != b'"') {
                    at += if inner == b'\\' { 2 } else { 1 };
                }
            }
            (b',', _) => comma = Some(at),
            (b'}' | b']', _) => comma.take().into_iter().for_each(|comma| plain[comma] = b' '),
            _ if byte.is_ascii_whitespace() => {}
            _ => comma = None,
        }
        at += 1;
    }
    String::from_utf8(plain).expect("only whole characters are blanked")
}
