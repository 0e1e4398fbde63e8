//! Lays folds out as pages: which links to open, and what to call the parts that stay closed.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use wholeapi_model::contracts::Page;

use super::fold::{Fold, FoldId, Folds};
use super::json::{Json, Members};

/// Links are opened to this depth, well within what JSON readers take.
const MAX_DEPTH: usize = 16;
/// A fold that adds more bytes than this is opened only once on a page.
const REPEATED_SIZE: usize = 1_000;
/// The size up to which a page with an outline opens optional objects.
const OUTLINED_SIZE: usize = 6_000;

/// The page of each operation, in order, and then of every part that a page names.
pub fn write_all(folds: &Folds, operations: &[FoldId]) -> Vec<Page> {
    let mut names = Names::default();
    (names.pages).extend(operations.iter().map(|&fold| (fold, String::new())));
    let mut pages = Vec::new();
    while let Some((&root, name)) = names.pages.get_index(pages.len()) {
        let name = name.clone();
        let mut writer = Writer {
            folds,
            places: &lay_out(folds, root),
            names: &mut names,
            text: String::new(),
            parts: IndexSet::new(),
        };
        writer.place(0);
        let Writer { text, parts, .. } = writer;
        pages.push(Page { name, text, parts: Vec::from_iter(parts), sources: Vec::new() });
    }
    pages
}

/// One appearance of a fold on a page.
struct Place {
    fold: FoldId,
    parent: Option<usize>,
    /// If it is open, where the places of its links start.
    links: Option<usize>,
}

/// Opens `root`, then its links: the required before the optional, the outer before the inner, and the small
/// before the large.
fn lay_out(folds: &Folds, root: FoldId) -> Vec<Place> {
    let closed = |fold, parent| Place { fold, parent, links: None };
    let mut places = vec![closed(root, None)];
    let Fold { page_size, is_outlined, open_size: mut size, .. } = folds[root];
    let mut opened = HashSet::new();
    let mut queue = BinaryHeap::from([Reverse((0, 0, 0))]);
    while let Some(Reverse((level, cost, at))) = queue.pop() {
        let fold = places[at].fold;
        let is_repeat = cost > REPEATED_SIZE && opened.contains(&fold);
        let is_spare = is_outlined && level > usize::from(folds[fold].is_leaf());
        let limit = if is_spare { OUTLINED_SIZE } else { page_size };
        if cost > limit.saturating_sub(size) || is_repeat || is_too_deep(folds, &places, at) {
            continue;
        }
        size += cost;
        opened.insert(fold);
        places[at].links = Some(places.len());
        for (link, is_optional) in folds[fold].open.links() {
            let level = level + usize::from(is_optional);
            let cost = (folds[link].open_size).saturating_sub(folds[link].closed_size);
            queue.push(Reverse((level, cost, places.len())));
            places.push(closed(link, Some(at)));
        }
    }
    places
}

/// Whether a place is inside its own schema, or inside too many others.
fn is_too_deep(folds: &Folds, places: &[Place], at: usize) -> bool {
    let inner = places[at].fold;
    let subject = folds[inner].subject;
    let outer = std::iter::successors(places[at].parent, |&at| places[at].parent);
    (outer.map(|at| places[at].fold).enumerate()).any(|(depth, outer)| {
        depth == MAX_DEPTH || outer == inner || (subject.is_some() && folds[outer].subject == subject)
    })
}

/// The folds that have a page, in the pages' order.
#[derive(Default)]
struct Names {
    pages: IndexMap<FoldId, String>,
    /// How many parts each stem has named.
    uses: HashMap<String, usize>,
}

impl Names {
    /// The number and name of a fold's page. No stem holds a `~`, so names cannot clash.
    fn page(&mut self, fold: FoldId, stem: &str) -> (usize, &str) {
        let entry = self.pages.entry(fold);
        let number = entry.index();
        let name = entry.or_insert_with(|| {
            let uses = self.uses.entry(stem.into()).or_default();
            *uses += 1;
            match uses {
                1 => stem.into(),
                _ => format!("{stem}~{uses}"),
            }
        });
        (number, name)
    }
}

struct Writer<'a> {
    folds: &'a Folds<'a>,
    places: &'a [Place],
    names: &'a mut Names,
    text: String,
    parts: IndexSet<usize>,
}

impl Writer<'_> {
    fn place(&mut self, at: usize) {
        let fold = &self.folds[self.places[at].fold];
        match self.places[at].links {
            Some(mut next_link) => self.object(&fold.open, &mut next_link),
            None => self.object(&fold.closed, &mut 0),
        }
    }

    fn object(&mut self, members: &Members, next_link: &mut usize) {
        self.text.push('{');
        for (position, (key, value)) in members.0.iter().enumerate() {
            self.text.extend((position > 0).then_some(','));
            self.text += &quoted(key);
            self.text.push(':');
            self.value(value, next_link);
        }
        self.text.push('}');
    }

    fn value(&mut self, value: &Json, next_link: &mut usize) {
        match value {
            Json::Literal(text) => self.text += text,
            Json::Text(text) => self.text += &quoted(text),
            Json::Object(members) => self.object(members, next_link),
            Json::List(items) => {
                self.text.push('[');
                for (position, item) in items.iter().enumerate() {
                    self.text.extend((position > 0).then_some(','));
                    self.value(item, next_link);
                }
                self.text.push(']');
            }
            Json::Link(_) => {
                self.place(*next_link);
                *next_link += 1;
            }
            Json::Part(fold) => {
                let (number, name) = self.names.page(*fold, &self.folds[*fold].stem);
                self.text += &quoted(name);
                self.parts.insert(number);
            }
        }
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
