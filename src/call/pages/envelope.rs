//! What an answer says around its list, found in one pass and without building the items.

use std::ops::Range;

use serde_json::Value;
use wholeapi_model::paging::{self, Array, Sign, bare};

use crate::json::{self, Walk};
use crate::table::{Operation, Paging};

/// How many names deep it looks. Only a rule can name a place below the third.
const DEEPEST: usize = 6;
/// The most arrays and signs that are kept, since an object may be a map of thousands of things.
const MOST_KEPT: usize = 200;

#[derive(Default)]
pub(super) struct Envelope {
    pub list: Option<List>,
    /// Whether it has nothing that could be a list, as when an API leaves an empty one out.
    pub is_hollow: bool,
    /// The shallowest first, then those of the headers.
    pub signs: Vec<Found>,
}

/// An array in an answer's text.
#[derive(Clone, Default)]
pub(super) struct List {
    pub path: Vec<String>,
    pub count: u64,
    /// Between its brackets.
    pub items: Range<usize>,
    pub first: Range<usize>,
    pub last: Range<usize>,
}

pub(super) struct Found {
    /// Nothing, for a member that only has the name of the parameter which takes a token.
    pub sign: Option<Sign>,
    /// The [`bare`] names that lead to it.
    pub path: Vec<String>,
    pub value: Value,
}

struct Reader<'a> {
    text: &'a str,
    paging: &'a Paging,
    token_name: Option<String>,
    path: Vec<String>,
    arrays: Vec<List>,
    signs: Vec<Found>,
    has_id: bool,
    has_objects: bool,
}

impl Envelope {
    pub fn read(text: &str, headers: &[(String, String)], operation: &Operation, paging: &Paging) -> Envelope {
        let token_name = paging.token.as_ref().and_then(|token| token.pointer.rsplit('/').next()).map(bare);
        let (path, arrays, signs, has_id, has_objects) = Default::default();
        let mut reader = Reader { text, paging, token_name, path, arrays, signs, has_id, has_objects };
        let mut walk = Walk::new(text);
        let is_json = json::is_container(walk.rest()) && reader.value(&mut walk).is_some() && walk.rest().is_empty();
        // A thing with an id is no wrapper of a list.
        if !is_json || reader.has_id && !paging.has_position() && paging.items.is_none() {
            (reader.arrays, reader.signs) = Default::default();
        }
        reader.signs.sort_by_key(|found| found.path.len());
        for (name, value) in headers {
            reader.path = vec![name.clone()];
            reader.note(|| value.as_str().into());
        }
        let list = reader.list(operation);
        let is_bare =
            paging.items.is_some_and(|place| !place.is_empty()) || reader.arrays.is_empty() && !reader.has_objects;
        let is_hollow = list.is_none() && (is_json && is_bare || matches!(text.trim(), "" | "null"));
        Envelope { list, is_hollow, signs: reader.signs }
    }

    pub fn count(&self) -> Option<u64> {
        self.list.as_ref().map(|list| list.count).or(self.is_hollow.then_some(0))
    }

    pub fn values(&self, sign: Sign) -> impl Iterator<Item = &Value> {
        self.signs.iter().filter(move |found| found.sign == Some(sign)).map(|found| &found.value)
    }

    pub fn number(&self, sign: Sign) -> Option<u64> {
        self.values(sign).find_map(number)
    }

    /// Whether there is more, if the answer says so in as many words.
    pub fn has_more(&self) -> Option<bool> {
        let flag = |value: &Value| value.as_bool().or_else(|| value.as_str()?.parse().ok());
        let is_last = || self.values(Sign::Last).find_map(flag);
        self.values(Sign::More).chain(self.values(Sign::Next)).find_map(flag).or_else(|| Some(!is_last()?))
    }

    /// How many items all pages have.
    pub fn total(&self) -> Option<u64> {
        self.number(Sign::Total).or_else(|| self.number(Sign::Count).filter(|count| Some(*count) > self.count()))
    }
}

/// A whole number, also in quotes.
pub(super) fn number(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}

impl<'a> Reader<'a> {
    fn value(&mut self, walk: &mut Walk<'a>) -> Option<()> {
        if walk.rest().starts_with('[') {
            return self.array(walk);
        } else if !walk.rest().starts_with('{') {
            let scalar = walk.value()?;
            self.note(|| json::parse(scalar).unwrap_or_default());
            return Some(());
        } else if self.path.len() == DEEPEST {
            return walk.value().map(drop);
        }
        self.has_objects |= !self.path.is_empty();
        let read = walk.entries(|walk, key| {
            let name = json::name(key?);
            self.has_id |= self.path.is_empty() && name.eq_ignore_ascii_case("id");
            self.path.push(name.into());
            self.value(walk)?;
            self.path.pop().map(drop)
        });
        read.map(drop)
    }

    fn array(&mut self, walk: &mut Walk<'a>) -> Option<()> {
        let length = self.text.len();
        let start = length - walk.rest().len();
        let mut list = List { path: self.path.clone(), ..List::default() };
        let holds_links = self.path.last().is_some_and(|name| bare(name) == "links");
        let size = walk.entries(|walk, _| {
            let (at, item) = (length - walk.rest().len(), walk.value()?);
            list.last = at..at + item.len();
            if list.count == 0 {
                list.first = list.last.clone();
            }
            list.count += 1;
            if holds_links && json::at(item, "/rel") == Some(r#""next""#) && self.signs.len() < MOST_KEPT {
                let value = json::at(item, "/href").and_then(|href| json::parse(href).ok()).unwrap_or_default();
                self.signs.push(Found { sign: Some(Sign::Next), path: vec!["href".into()], value });
            }
            Some(())
        })?;
        list.items = start + 1..start + size - 1;
        if self.arrays.len() < MOST_KEPT || self.path.len() == 1 && self.is_at(self.paging.items) {
            self.arrays.push(list);
        }
        Some(())
    }

    /// Keeps the scalar at the present path, if it says anything of pages.
    fn note(&mut self, value: impl FnOnce() -> Value) {
        let path = Vec::from_iter(self.path.iter().map(|name| bare(name)));
        let named = [(self.paging.next, Sign::Next), (self.paging.more, Sign::More)];
        let named = named.into_iter().find(|(place, _)| self.is_at(*place)).map(|(_, sign)| sign);
        // What a rule has placed is not also guessed.
        let is_placed = |sign: &Sign| *sign == Sign::Next && self.paging.stated && self.paging.next.is_some();
        let sign = named.or(paging::sign(&path).filter(|sign| !is_placed(sign)));
        let is_namesake = self.paging.next.is_none() && path.last() == self.token_name.as_ref();
        if (sign.is_some() || is_namesake) && (self.signs.len() < MOST_KEPT || path.len() == 1) {
            self.signs.push(Found { sign, path, value: value() });
        }
    }

    fn is_at(&self, place: Option<&str>) -> bool {
        place.is_some_and(|place| place == self.path.join("."))
    }

    fn list(&self, operation: &Operation) -> Option<List> {
        let is_expected = |list: &&List| list.path.is_empty() || self.paging.items == Some(&*list.path.join("."));
        let holds_objects = |list: &List| self.text[list.first.clone()].starts_with('{');
        let arrays = self.arrays.iter().map(|list| Array { path: &list.path, holds_objects: holds_objects(list) });
        let guess = || {
            let list = &self.arrays[paging::list_among(&Vec::from_iter(arrays), operation.path)?];
            // Where the expected list is missing, either it is empty or the document is wrong.
            (self.paging.items.is_none() || !self.paging.stated && holds_objects(list)).then_some(list)
        };
        self.arrays.iter().find(is_expected).or_else(guess).cloned()
    }
}
