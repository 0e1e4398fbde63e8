//! Parses JSON, and finds pointers in its text.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::ops::Range;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::limits::{self, Budget};
use super::{Fault, pointer, repeats};

/// Parses `text`, keeping the digits of numbers and the order of keys.
pub fn parse(text: &str, budget: &mut Budget, warnings: &mut Vec<Fault>) -> Result<Value, Fault> {
    check_limits(text, budget)?;
    let mut reader = Reader { text, last_string: Some(0..0), repeats: Vec::new() };
    let mut parser = serde_json::Deserializer::from_str(text);
    let value = reader.deserialize(&mut parser).and_then(|value| parser.end().map(|()| value));
    let value = value.map_err(|error| syntax_fault(text, &error))?;
    for repeat in reader.repeats {
        warnings.push(repeat?);
    }
    Ok(value)
}

pub fn is_valid(text: &str) -> bool {
    serde_json::from_str::<&RawValue>(text).is_ok()
}

/// Checks the limits before any memory is spent.
fn check_limits(text: &str, budget: &mut Budget) -> Result<(), Fault> {
    let (mut depth, mut in_string) = (0_usize, false);
    let mut bytes = text.bytes().enumerate();
    while let Some((offset, byte)) = bytes.next() {
        let here = |fault: Fault| fault.at(offset..offset + 1);
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => drop(bytes.next()),
            _ if in_string => {}
            b',' => budget.spend(1).map_err(here)?,
            b'{' | b'[' => {
                depth += 1;
                limits::check_depth(depth).and(budget.spend(1)).map_err(here)?;
            }
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

/// Builds a value as serde_json does, but notes a repeated key, which serde_json drops in silence.
struct Reader<'t> {
    text: &'t str,
    /// Where the last string without escapes is written, unless it did not come from the text.
    last_string: Option<Range<usize>>,
    /// A warning or an error for each repeated key.
    repeats: Vec<Result<Fault, Fault>>,
}

impl<'t> DeserializeSeed<'t> for &mut Reader<'t> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'t>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'t> Visitor<'t> for &mut Reader<'t> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_borrowed_str<E>(self, value: &'t str) -> Result<Value, E> {
        let start = value.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        self.last_string = (1..self.text.len()).contains(&start).then(|| start - 1..start + value.len() + 1);
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'t>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(&mut *self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'t>>(self, mut entries: A) -> Result<Value, A::Error> {
        let (mut map, before) = (Map::new(), self.last_string.clone());
        while let Some(Value::String(key)) = entries.next_key_seed(&mut *self)? {
            // A number that is no plain integer comes as a map, with its digits under a key of serde_json's own.
            let Some(place) = self.last_string.clone() else {
                self.last_string = before;
                return entries.next_value::<String>()?.parse().map(Value::Number).map_err(de::Error::custom);
            };
            let value = entries.next_value_seed(&mut *self)?;
            let here = |fault: Fault| fault.at(place.clone());
            self.repeats.extend(repeats::insert(&mut map, key, value).map(|repeat| repeat.map(here).map_err(here)));
        }
        Ok(map.into())
    }
}

fn syntax_fault(text: &str, error: &serde_json::Error) -> Fault {
    let lines_before = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = lines_before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    let remedy = if error.is_eof() {
        "The file is cut short: fetch it again, or close what is open."
    } else {
        "Correct the syntax here; JSON allows no comments or trailing commas."
    };
    Fault::new(format!("invalid JSON: {cause}"), remedy).at(offset..offset + 1)
}

/// Where the value at each of the `wanted` pointers is written. They include their ancestors.
pub fn locate(text: &str, wanted: &HashSet<&str>) -> HashMap<String, Range<usize>> {
    let mut found = HashMap::new();
    let mut open = vec![(String::new(), text.trim())];
    while let Some((at, value)) = open.pop() {
        let children = children(value).into_iter();
        open.extend(
            children
                .map(|(key, child)| (pointer::child(&at, key), child.get()))
                .filter(|(child, _)| wanted.contains(child.as_str())),
        );
        let start = value.as_ptr().addr() - text.as_ptr().addr();
        let length = if value.starts_with(['{', '[']) { 1 } else { value.len() };
        found.insert(at, start..start + length);
    }
    found
}

fn children(value: &str) -> HashMap<String, &RawValue> {
    match serde_json::from_str::<Vec<&RawValue>>(value) {
        Ok(items) => (0_usize..).map(|index| index.to_string()).zip(items).collect(),
        Err(_) => serde_json::from_str(value).unwrap_or_default(),
    }
}
