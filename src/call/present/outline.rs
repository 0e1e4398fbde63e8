//! What a long answer is made of, in the paths that `fields` takes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use crate::json::{self, Walk, is_container};

/// The most paths that are shown, the most that are counted, and the longest.
const MOST_SHOWN: usize = 60;
const MOST_COUNTED: usize = 2000;
const LONGEST_PATH: usize = 100;
/// How many objects and arrays deep it looks.
const DEEPEST: usize = 5;

/// The lengths of the outer lists of `text`, and the bytes under its paths, the shallowest first.
pub(super) fn of(text: &str) -> Value {
    let (mut walk, mut whole, mut room) = (Walk::new(text), Field::default(), MOST_COUNTED);
    while !walk.rest().is_empty() {
        if !is_container(walk.rest()) || whole.measure(&mut walk, 0, &mut room).is_none() {
            return json!({"lines": text.lines().count()});
        }
    }
    let mut paths = Vec::new();
    whole.list("", &mut paths);
    let lists = paths.iter().filter_map(|(path, field)| Some((path.clone(), field.items?.into())));
    let lists: Map<_, _> =
        whole.items.map(|items| (".".into(), items.into())).into_iter().chain(lists).take(MOST_SHOWN).collect();

    paths.sort_by_key(|(path, field)| (path.matches('.').count(), Reverse(field.bytes)));
    let more_fields = paths.len().saturating_sub(MOST_SHOWN);
    let sizes: Map<_, _> = paths.into_iter().take(MOST_SHOWN).map(|(path, field)| (path, field.bytes.into())).collect();
    let mut outline = json!({"items_by_list": lists, "bytes_by_field": sizes});
    if more_fields > 0 {
        outline["more_fields"] = more_fields.into();
    }
    outline
}

/// All the values at one path.
#[derive(Default)]
struct Field<'a> {
    is_member: bool,
    bytes: usize,
    /// Counted for the whole, and for its own members.
    items: Option<usize>,
    /// With their keys, in the order in which they first came.
    members: Vec<(&'a str, Field<'a>)>,
    positions: BTreeMap<&'a str, usize>,
}

impl<'a> Field<'a> {
    /// Passes the next value, and returns its size. `room` is for more fields.
    fn measure(&mut self, walk: &mut Walk<'a>, depth: usize, room: &mut usize) -> Option<usize> {
        if depth == DEEPEST || !is_container(walk.rest()) {
            return walk.value().map(str::len);
        }
        let is_outer_list = walk.rest().starts_with('[') && depth == usize::from(self.is_member);
        let (mut items, mut next) = (0, 0);
        let size = walk.entries(|walk, key| {
            let Some(key) = key else {
                items += 1;
                return self.measure(walk, depth + 1, room).map(drop);
            };
            let Some(position) = self.position(key, next, room) else { return walk.value().map(drop) };
            next = position + 1;
            let member = &mut self.members[position].1;
            member.bytes += member.measure(walk, depth + 1, room)?;
            Some(())
        });
        if is_outer_list {
            *self.items.get_or_insert(0) += items;
        }
        size
    }

    /// Where the member with this key is, unless it is new and there is no room. A list's items mostly have the
    /// same keys in the same order, so it is likely to be the `next`.
    fn position(&mut self, key: &'a str, next: usize, room: &mut usize) -> Option<usize> {
        if self.members.get(next).is_some_and(|(own, _)| *own == key) {
            return Some(next);
        } else if !self.positions.contains_key(key) {
            *room = room.checked_sub(1)?;
            self.positions.insert(key, self.members.len());
            self.members.push((key, Field { is_member: true, ..Field::default() }));
        }
        self.positions.get(key).copied()
    }

    /// Adds the fields within it, with their paths.
    fn list<'f>(&'f self, prefix: &str, paths: &mut Vec<(String, &'f Self)>) {
        for (key, member) in self.positions.values().map(|&position| &self.members[position]) {
            let path = format!("{prefix}{}", json::name(key));
            if path.len() <= LONGEST_PATH {
                member.list(&format!("{path}."), paths);
                paths.push((path, member));
            }
        }
    }
}
