//! A held call's values as a person reads them: one labelled line each, and records by their names.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Hold;
use crate::table::{Api, Lookup, Operation, Wording};
use crate::text::start_of;

const MOST_FIELDS: usize = 200;
const LONGEST_TEXT: usize = 4000;

/// The record that an id stands for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    /// The dotted path of the id.
    pub field: String,
    pub id: String,
    /// Absent until a read has found it.
    pub name: Option<String>,
    /// Whether the API says that there is no such record now.
    pub is_gone: bool,
}

/// The values of a call.
#[derive(Default)]
pub(crate) struct Readable<'a> {
    pub fields: Vec<Field<'a>>,
    /// Whether some are left out or cut short.
    pub is_partial: bool,
}

pub(crate) struct Field<'a> {
    /// Made from the keys that lead to it.
    pub label: String,
    pub value: Shown,
    /// Present if config says that it is a record's id.
    pub lookup: Option<&'static Lookup>,
    pub record: Option<&'a Record>,
}

pub(crate) enum Shown {
    Text(String),
    Flag(bool),
    Null,
    /// A text, a list or an object with nothing in it.
    Empty,
}

impl Field<'_> {
    pub fn own_label(&self) -> Option<&'static Wording> {
        self.lookup?.label.as_ref()
    }
}

/// The lookups of every rule that covers `operation`.
pub(crate) fn lookups(api: &Api, operation: &Operation) -> Vec<&'static Lookup> {
    api.approvals.iter().filter(|rule| rule.covers(operation)).flat_map(|rule| rule.lookups).collect()
}

/// `operation` is the hold's, unless that is no longer compiled in.
pub(crate) fn of<'a>(api: &Api, operation: Option<&Operation>, hold: &'a Hold) -> Readable<'a> {
    let lookups = operation.map(|operation| lookups(api, operation)).unwrap_or_default();
    let mut reader = Reader { lookups, records: &hold.records, readable: Readable::default() };
    if let Some(arguments) = &hold.arguments {
        for (key, value) in &arguments.params {
            reader.add(&mut vec!["params", key.as_str()], words(key), value);
        }
        arguments.body.iter().for_each(|body| reader.add(&mut vec!["body"], String::new(), body));
    }
    reader.readable
}

/// A key as a label: `contact_id` and `contactId` give "Contact id".
pub(crate) fn words(key: &str) -> String {
    let mut label = String::new();
    let mut previous = ' ';
    for letter in start_of(key, 80).chars() {
        match letter {
            '_' | '-' if !label.is_empty() => label.push(' '),
            _ if label.is_empty() => label.extend(letter.to_uppercase()),
            _ if letter.is_uppercase() && previous.is_lowercase() => {
                label.extend([' '].into_iter().chain(letter.to_lowercase()))
            }
            _ => label.push(letter),
        }
        previous = letter;
    }
    label
}

struct Reader<'a> {
    lookups: Vec<&'static Lookup>,
    records: &'a [Record],
    readable: Readable<'a>,
}

impl<'a> Reader<'a> {
    /// `path` has the keys that lead to `value`, and passes through lists.
    fn add(&mut self, path: &mut Vec<&'a str>, label: String, value: &'a Value) {
        if self.readable.fields.len() == MOST_FIELDS {
            self.readable.is_partial = true;
            return;
        }
        let shown = match value {
            Value::Object(members) if !members.is_empty() => {
                for (key, member) in members {
                    path.push(key);
                    self.add(
                        path,
                        if label.is_empty() { words(key) } else { format!("{label} › {}", words(key)) },
                        member,
                    );
                    path.pop();
                }
                return;
            }
            Value::Array(items) if !items.is_empty() => {
                for (item, number) in items.iter().zip(1..) {
                    self.add(path, format!("{label} {number}").trim_start().into(), item);
                }
                return;
            }
            Value::Null => Shown::Null,
            Value::Bool(flag) => Shown::Flag(*flag),
            Value::Number(number) => Shown::Text(number.to_string()),
            Value::String(text) if !text.is_empty() => {
                let start = start_of(text, LONGEST_TEXT);
                self.readable.is_partial |= start != *text;
                Shown::Text(start.into_owned())
            }
            _ => Shown::Empty,
        };
        let lookup = self.lookups.iter().copied().find(|lookup| lookup.field == &path[..]);
        let record = match (&shown, lookup) {
            (Shown::Text(id), Some(_)) => self.records.iter().find(|it| it.id == *id && it.field == path.join(".")),
            _ => None,
        };
        let label = if label.is_empty() { words(path[0]) } else { label };
        self.readable.fields.push(Field { label, value: shown, lookup, record });
    }
}

/// In English, for a terminal or a client's dialog. The caller escapes each line.
impl Readable<'_> {
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for field in &self.fields {
            let value = match (&field.value, field.record) {
                (_, Some(Record { id, name, is_gone, .. })) => {
                    let gone = if *is_gone { ", which does not exist now" } else { "" };
                    name.as_ref().map_or_else(|| format!("{id}{gone}"), |name| format!("{name} ({id}){gone}"))
                }
                (Shown::Text(text), None) => text.clone(),
                (Shown::Flag(flag), None) => if *flag { "yes" } else { "no" }.into(),
                (Shown::Null, None) => "(no value)".into(),
                (Shown::Empty, None) => "(empty)".into(),
            };
            let label = field.own_label().map_or(field.label.as_str(), |label| label.en);
            // The margin keeps a text's own lines from passing for fields.
            let margins = std::iter::once(format!("{label}: ")).chain(std::iter::repeat("    > ".into()));
            lines.extend(margins.zip(value.split('\n')).map(|(margin, line)| margin + line));
        }
        lines
    }
}
