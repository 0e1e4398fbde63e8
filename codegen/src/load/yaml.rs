//! Parses YAML 1.2 into JSON values, and finds pointers in its text.
//!
//! Values are built from the parser's events and not through serde, whose data model would round
//! numbers: a document's `1.10` or `9223372036854775808` has to keep its digits.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use granit_parser::{Event, Parser, ScalarStyle, ScanError, StrInput, Tag};
use serde_json::{Map, Number, Value};

use super::controls::Masked;
use super::limits::{self, Budget};
use super::{Fault, pointer, repeats};

/// Text that was copied from a web page often has these where it seems to have spaces.
const NO_BREAK_SPACE: char = '\u{a0}';
const USE_PLAIN_SPACES: &str = "Replace the no-break spaces (U+00A0) here by plain ones.";

/// Parses the one document in `text`, expanding aliases and merge keys.
pub fn parse(text: &str, budget: &mut Budget, warnings: &mut Vec<Fault>) -> Result<Value, Fault> {
    let masked = Masked::new(text);
    let mut reader = Reader { events: Events::new(&masked), anchors: HashMap::new(), budget, warnings };
    let mut document = Value::Null;
    while let Some((event, range)) = reader.events.next_node()? {
        // A stray `---` at either end makes an empty document, which is harmless.
        match reader.value(event, range.clone(), 0)? {
            Value::Null => {}
            value if document.is_null() => document = value,
            _ => {
                let message = "the file holds more than one YAML document";
                return Err(Fault::new(message, "Keep one document in each file.").at(range));
            }
        }
    }
    Ok(document)
}

struct Events<'a> {
    parser: Parser<'a, StrInput<'a>>,
    source: &'a Masked<'a>,
}

impl<'a> Events<'a> {
    fn new(source: &'a Masked) -> Self {
        let parser = Parser::new_from_str(&source.text);
        Self { parser, source }
    }

    /// The event that starts the next node, or nothing at the end of a collection or the text.
    fn next_node(&mut self) -> Result<Option<(Event<'a>, Range<usize>)>, Fault> {
        for event in &mut self.parser {
            match event.map_err(|error| syntax_fault(&error, self.source))? {
                (Event::SequenceEnd { .. } | Event::MappingEnd { .. }, _) => break,
                (event, span) if event.is_node() => {
                    let Range { start, end } = span.byte_range().unwrap_or_default();
                    let range = self.source.offset(start)..self.source.offset(end);
                    return Ok(Some((event, range)));
                }
                _ => {}
            }
        }
        Ok(None)
    }
}

struct Reader<'a> {
    events: Events<'a>,
    anchors: HashMap<usize, Value>,
    budget: &'a mut Budget,
    warnings: &'a mut Vec<Fault>,
}

impl Reader<'_> {
    /// Reads the node that `event` starts.
    fn value(&mut self, event: Event, range: Range<usize>, depth: usize) -> Result<Value, Fault> {
        let here = |fault: Fault| fault.at(range.clone());
        self.budget.spend(1).map_err(here)?;
        let value = match &event {
            Event::Scalar { value, style, .. } => scalar(self.events.source.reveal(value), *style, event.tag()),
            Event::SequenceStart { .. } => self.sequence(depth + 1),
            Event::MappingStart { .. } => self.mapping(depth + 1),
            _ => self.alias(&event, depth),
        }
        .map_err(here)?;
        if let Some(anchor) = event.anchor_id() {
            let copy = self.budget.copy(&value, depth).map_err(here)?;
            self.anchors.insert(anchor, copy);
        }
        Ok(value)
    }

    fn alias(&mut self, event: &Event, depth: usize) -> Result<Value, Fault> {
        match event.alias_id().and_then(|id| self.anchors.get(&id)) {
            Some(value) => self.budget.copy(value, depth),
            None => {
                Err(Fault::new("this alias is inside the value that it names", "Write a recursive schema with `$ref`."))
            }
        }
    }

    fn sequence(&mut self, depth: usize) -> Result<Value, Fault> {
        limits::check_depth(depth)?;
        let mut items = Vec::new();
        while let Some((event, range)) = self.events.next_node()? {
            items.push(self.value(event, range, depth)?);
        }
        Ok(items.into())
    }

    fn mapping(&mut self, depth: usize) -> Result<Value, Fault> {
        limits::check_depth(depth)?;
        let mut map = Map::new();
        let mut merged = HashSet::new();
        while let Some((event, key_range)) = self.events.next_node()? {
            let here = |fault: Fault| fault.at(key_range.clone());
            let is_merge = matches!(event.scalar(), Some(("<<", ScalarStyle::Plain { .. })));
            let key = self.key(event, key_range.clone(), depth)?;
            let Some((event, range)) = self.events.next_node()? else {
                break;
            };
            let value = self.value(event, range, depth)?;
            if is_merge {
                merge(&mut map, value, &mut merged).map_err(here)?;
                continue;
            }
            if merged.remove(&key) {
                map.insert(key, value);
            } else if let Some(repeat) = repeats::insert(&mut map, key, value) {
                self.warnings.push(here(repeat.map_err(here)?));
            }
        }
        Ok(map.into())
    }

    /// A key is the text as written, so `200` and `1.10` need no quotes.
    fn key(&mut self, event: Event, range: Range<usize>, depth: usize) -> Result<String, Fault> {
        // Taken for indentation, it would move the key to another place and rename it.
        if let Some((text, ScalarStyle::Plain { .. })) = event.scalar()
            && (text.starts_with(NO_BREAK_SPACE) || text.ends_with(NO_BREAK_SPACE))
        {
            let message = "this key starts or ends with a no-break space";
            return Err(Fault::new(message, USE_PLAIN_SPACES).at(range));
        }
        let written = event.scalar().map(|(text, _)| self.events.source.reveal(text));
        match (written, self.value(event, range.clone(), depth)?) {
            (Some(text), _) | (None, Value::String(text)) => Ok(text),
            (None, Value::Array(_) | Value::Object(_)) => {
                Err(Fault::new("a key must be text", "Put quotes around text that starts with `{` or `[`.").at(range))
            }
            (None, other) => Ok(other.to_string()),
        }
    }
}

/// Adds what a `<<` key names. Keys of the mapping itself, and of earlier merges, win.
fn merge(map: &mut Map<String, Value>, from: Value, merged: &mut HashSet<String>) -> Result<(), Fault> {
    match from {
        Value::Array(items) => items.into_iter().try_for_each(|item| merge(map, item, merged)),
        Value::Object(entries) => {
            for (key, value) in entries {
                if !map.contains_key(&key) {
                    merged.insert(key.clone());
                    map.insert(key, value);
                }
            }
            Ok(())
        }
        _ => {
            Err(Fault::new("`<<` can only merge mappings", "Give it an alias of a mapping, or put quotes around `<<`."))
        }
    }
}

/// Types a scalar by YAML 1.2's core schema, in which `no`, `on` and dates are text.
fn scalar(text: String, style: ScalarStyle, tag: Option<&Tag>) -> Result<Value, Fault> {
    let is_typed = match tag {
        None => matches!(style, ScalarStyle::Plain { .. }),
        Some(tag) if tag.suffix().starts_with("include") => {
            let message = format!("the tag `{}` is not part of OpenAPI", tag.original());
            return Err(Fault::new(message, "Refer to another file with `$ref`."));
        }
        Some(tag) => matches!(tag.core_suffix(), Some("null" | "bool" | "int" | "float")),
    };
    Ok(match text.as_str() {
        _ if !is_typed => text.into(),
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ => number(&text).map_or_else(|| text.into(), Value::Number),
    })
}

/// Digits with a leading zero stay text: they are codes such as `007`, and YAML's versions
/// disagree on their value.
fn number(text: &str) -> Option<Number> {
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        if let Some(digits) = text.strip_prefix(prefix) {
            return u64::from_str_radix(digits, radix).ok().map(Number::from);
        }
    }
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (mantissa, exponent) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    if !mantissa.trim_start_matches('.').starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    // JSON has no `+1`, `.5` or `5.`.
    let sign = if text.starts_with('-') { "-" } else { "" };
    let before = if mantissa.starts_with('.') { "0" } else { "" };
    let after = if mantissa.ends_with('.') { "0" } else { "" };
    format!("{sign}{before}{mantissa}{after}{exponent}").parse().ok()
}

fn syntax_fault(error: &ScanError, source: &Masked) -> Fault {
    let offset = error.marker().byte_offset().unwrap_or_default();
    // The parser may notice one only on the next line.
    let mut lines = source.text.lines().skip(error.marker().line().saturating_sub(2)).take(2);
    let remedy = match lines.any(|line| line.contains(NO_BREAK_SPACE)) {
        true => USE_PLAIN_SPACES,
        false => "Check the indentation here, and put quotes around text that holds `: ` or starts with a symbol.",
    };
    let offset = source.offset(offset);
    Fault::new(format!("invalid YAML: {}", error.info()), remedy).at(offset..offset + 1)
}

/// Where each of the `wanted` pointers is written: at its key, if it has one.
pub fn locate(text: &str, wanted: &HashSet<&str>) -> HashMap<String, Range<usize>> {
    fn visit(events: &mut Events, node: &Event, at: &str, found: &mut impl FnMut(&str, Range<usize>)) {
        let is_mapping = matches!(node, Event::MappingStart { .. });
        if !is_mapping && !matches!(node, Event::SequenceStart { .. }) {
            return;
        }
        let mut index = 0;
        while let Ok(Some((mut child, range))) = events.next_node() {
            let mut key = index.to_string();
            if is_mapping {
                key = child.scalar().map_or(key, |(text, _)| events.source.reveal(text));
                let Ok(Some((value, _))) = events.next_node() else {
                    return;
                };
                child = value;
            }
            let at = pointer::child(at, key);
            found(&at, range);
            visit(events, &child, &at, found);
            index += 1;
        }
    }

    let mut ranges = HashMap::new();
    let masked = Masked::new(text);
    let mut events = Events::new(&masked);
    while let Ok(Some((root, _))) = events.next_node() {
        visit(&mut events, &root, "", &mut |at, range| {
            if wanted.contains(at) {
                ranges.insert(at.to_owned(), range);
            }
        });
    }
    ranges
}
