//! Parses JSON, and finds pointers in its text.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde_json::Value;
use serde_json::value::RawValue;

use super::limits::{self, Budget};
use super::{Fault, pointer, yaml};

/// Parses `text`, keeping the digits of numbers and the order of keys.
pub fn parse(text: &str, budget: &mut Budget, warnings: &mut Vec<Fault>) -> Result<Value, Fault> {
    let written_keys = survey(text, budget)?;
    let value = serde_json::from_str(text).map_err(|error| syntax_fault(text, &error))?;
    if count_keys(&value) == written_keys {
        return Ok(value);
    }
    // serde_json drops a repeated key in silence. The YAML reader reads JSON too, and tells.
    yaml::parse(text, &mut Budget::default(), warnings)
}

pub fn is_valid(text: &str) -> bool {
    serde_json::from_str::<&RawValue>(text).is_ok()
}

/// Checks the limits before any memory is spent, and counts the keys.
fn survey(text: &str, budget: &mut Budget) -> Result<usize, Fault> {
    let (mut keys, mut depth, mut in_string) = (0, 0_usize, false);
    let mut bytes = text.bytes().enumerate();
    while let Some((offset, byte)) = bytes.next() {
        let here = |fault: Fault| fault.at(offset..offset + 1);
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => drop(bytes.next()),
            _ if in_string => {}
            b':' => keys += 1,
            b',' => budget.spend(1).map_err(here)?,
            b'{' | b'[' => {
                depth += 1;
                limits::check_depth(depth).and(budget.spend(1)).map_err(here)?;
            }
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(keys)
}

fn count_keys(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(count_keys).sum(),
        Value::Object(map) => map.len() + map.values().map(count_keys).sum::<usize>(),
        _ => 0,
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
