//! Walks JSON as slices of its text, so that whatever is kept stays exactly as it was written.

use std::borrow::Cow;
use std::fmt;

use serde::Deserializer as _;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde_json::Deserializer;
use serde_json::value::RawValue;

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
        let key = self.key?;
        let unescaped = key.contains('\\').then(|| serde_json::from_str(key).ok());
        let written = &key[1..key.len() - 1];
        Some(unescaped.flatten().map_or(written.into(), Cow::Owned))
    }
}

/// The values of a text that holds one, or one a line. `None` stands for what is not JSON.
pub(crate) fn values(text: &str) -> impl Iterator<Item = Option<&str>> {
    let values = Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter();
    values.map(|value| value.ok().map(RawValue::get))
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
pub(crate) fn each_entry<'a>(value: &'a str, visit: impl FnMut(Entry<'a>)) {
    if is_container(value) {
        let visited = Deserializer::from_str(value).deserialize_any(Entries(visit));
        visited.expect("the value has been read as JSON before");
    }
}

struct Entries<F>(F);

impl<'a, F: FnMut(Entry<'a>)> Visitor<'a> for Entries<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut members: A) -> Result<(), A::Error> {
        while let Some((key, value)) = members.next_entry::<&RawValue, &RawValue>()? {
            let (key, value) = (Some(key.get()), value.get());
            self.0(Entry { key, value });
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut items: A) -> Result<(), A::Error> {
        while let Some(value) = items.next_element::<&RawValue>()? {
            let value = value.get();
            self.0(Entry { key: None, value });
        }
        Ok(())
    }
}
