//! Walks JSON as slices of its text, so that whatever is kept stays exactly as it was written.

pub(crate) mod reserved;
pub(crate) mod size;

use std::borrow::Cow;

use serde::de::{Error, IgnoredAny};
use serde_json::{Deserializer, Value};

/// The value that a caller or an API wrote. Plain `serde_json::from_str` would alter [`reserved`] names,
/// and has no limit on [`size`].
pub(crate) fn parse(text: &str) -> serde_json::Result<Value> {
    size::check(text.as_bytes()).map_err(serde_json::Error::custom)?;
    let Some(escaped) = reserved::escape(text.as_bytes()) else {
        return serde_json::from_str(text);
    };
    let mut value = serde_json::from_slice(&escaped)?;
    reserved::unescape(&mut value);
    Ok(value)
}

/// A member of an object, or an item of an array.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    /// A member's name, with its quotes and escapes.
    pub key: Option<&'a str>,
    pub value: &'a str,
}

impl<'a> Entry<'a> {
    /// A member's name, as it reads.
    pub fn name(&self) -> Option<Cow<'a, str>> {
        self.key.map(name)
    }
}

/// A key as it reads, without its quotes and escapes.
pub(crate) fn name(key: &str) -> Cow<'_, str> {
    let unescaped = key.contains('\\').then(|| serde_json::from_str(key).ok());
    unescaped.flatten().map_or(key[1..key.len() - 1].into(), Cow::Owned)
}

/// The values of a text that holds one, or one a line. `None` stands for what is not JSON.
pub(crate) fn values(text: &str) -> impl Iterator<Item = Option<&str>> {
    let text = text.trim_start_matches('\u{feff}');
    // Not as `RawValue`, which refuses a reserved name.
    let mut values = Deserializer::from_str(text).into_iter::<IgnoredAny>();
    std::iter::from_fn(move || {
        let start = values.byte_offset();
        Some(values.next()?.ok().map(|_| text[start..values.byte_offset()].trim_ascii_start()))
    })
}

/// The value at a JSON pointer, found without building the others.
pub(crate) fn at<'a>(text: &'a str, pointer: &str) -> Option<&'a str> {
    let mut steps = pointer.split('/').skip(1);
    steps.try_fold(values(text).next()??, |value, step| {
        let name = step.replace("~1", "/").replace("~0", "~");
        let (mut found, mut position) = (None, 0);
        each_entry(value, |entry| {
            if entry.name().map_or(name.parse() == Ok(position), |own| own == name) {
                found = Some(entry.value);
            }
            position += 1;
        });
        found
    })
}

/// Whether one of the [`values`], or a part of one, has entries.
pub(crate) fn is_container(value: &str) -> bool {
    value.starts_with(['{', '['])
}

/// Visits the entries of one of the [`values`], or of a part of one, repeated names included.
pub(crate) fn each_entry<'a>(value: &'a str, mut visit: impl FnMut(Entry<'a>)) {
    if is_container(value) {
        let visited = Walk::new(value).entries(|walk, key| walk.value().map(|value| visit(Entry { key, value })));
        visited.expect("the value has been read as JSON before");
    }
}

/// A place in a text that should be JSON. Unlike serde, it can enter a value and tell where it
/// ends, so that nested values are read once. A step gives `None` where the text is not JSON.
pub(crate) struct Walk<'a> {
    /// It never starts with white space.
    rest: &'a str,
    /// How many bytes were left at the end of the last token.
    left: usize,
}

impl<'a> Walk<'a> {
    pub fn new(text: &'a str) -> Self {
        Walk { rest: text.trim_start_matches('\u{feff}').trim_ascii_start(), left: text.len() }
    }

    pub fn rest(&self) -> &'a str {
        self.rest
    }

    /// Passes the next value.
    pub fn value(&mut self) -> Option<&'a str> {
        let by_serde = || {
            let mut values = Deserializer::from_str(self.rest).into_iter::<IgnoredAny>();
            values.next()?.ok().map(|_| values.byte_offset())
        };
        let length = plain_length(self.rest.as_bytes()).or_else(by_serde)?;
        Some(self.pass(length))
    }

    /// Passes the object or array that is next, and returns its size. `visit` gets each entry's key,
    /// and must pass its value.
    pub fn entries(&mut self, mut visit: impl FnMut(&mut Self, Option<&'a str>) -> Option<()>) -> Option<usize> {
        let (size, is_object) = (self.rest.len(), self.rest.starts_with('{'));
        let close = if is_object { '}' } else { ']' };
        self.pass(1);
        let mut is_first = true;
        while self.sign(close).is_none() {
            if !std::mem::take(&mut is_first) {
                self.sign(',')?;
            }
            let key = if is_object { Some(self.key()?) } else { None };
            visit(self, key)?;
        }
        Some(size - self.left)
    }

    #[inline]
    fn key(&mut self) -> Option<&'a str> {
        let key = self.value().filter(|key| key.starts_with('"'))?;
        self.sign(':').map(|_| key)
    }

    #[inline]
    fn sign(&mut self, sign: char) -> Option<&'a str> {
        self.rest.starts_with(sign).then(|| self.pass(1))
    }

    #[inline]
    fn pass(&mut self, length: usize) -> &'a str {
        let (token, rest) = self.rest.split_at(length);
        (self.rest, self.left) = (rest.trim_ascii_start(), rest.len());
        token
    }
}

/// The length of a string without escapes, or of a positive integer. Most values are one, and cost less than setting up serde.
fn plain_length(json: &[u8]) -> Option<usize> {
    match json.split_first()? {
        (b'"', rest) => {
            let end = rest.iter().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '))?;
            (rest[end] == b'"').then_some(end + 2)
        }
        (b'1'..=b'9', _) => {
            json.iter().position(|byte| !byte.is_ascii_digit()).filter(|&end| matches!(json[end], b',' | b']' | b'}'))
        }
        _ => None,
    }
}
