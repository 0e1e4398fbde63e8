//! The pool of folds, and the cutting that keeps each one small enough for a page.

use super::json::{Json, Members, brief, quoted_size, start_of};

/// The most bytes that an open fold takes while its links are closed.
pub const FOLD_SIZE: usize = 13_000;
/// The most bytes of a part's name, before the number that makes it unique.
const STEM_SIZE: usize = 48;
/// The most bytes that a part's name adds to its stem: quotes, a dash and a number.
const NAME_EXTRA: usize = 10;
/// The most bytes that it takes to say where a member continues.
const CONTINUATION_SIZE: usize = 140;
/// The most bytes that one entry of a list or object takes, once that has to be cut.
const ENTRY_SIZE: usize = FOLD_SIZE / 2;

/// A fold's place in [`Folds`].
pub type FoldId = usize;

/// All folds of an API.
#[derive(Default)]
pub struct Folds<'a>(Vec<Fold<'a>>);

/// A JSON object that is shown either whole or in short.
#[derive(Default)]
pub struct Fold<'a> {
    /// What its part is named after.
    pub stem: String,
    /// The named schema that it shows. One is never opened inside itself.
    pub subject: Option<&'a str>,
    /// The most bytes that its page may take.
    pub page_size: usize,
    /// Whether its page has an outline of its fields, so that few of the optional ones need to be opened.
    pub is_outlined: bool,
    pub closed: Members,
    pub closed_size: usize,
    pub open: Members,
    /// Its size when it is open and its links are closed.
    pub open_size: usize,
}

impl<'a> std::ops::Index<FoldId> for Folds<'a> {
    type Output = Fold<'a>;

    fn index(&self, id: FoldId) -> &Fold<'a> {
        &self.0[id]
    }
}

impl std::ops::IndexMut<FoldId> for Folds<'_> {
    fn index_mut(&mut self, id: FoldId) -> &mut Self::Output {
        &mut self.0[id]
    }
}

impl Fold<'_> {
    /// Whether it shows no fields, and leads to none.
    pub fn is_leaf(&self) -> bool {
        self.open.get("properties").is_none() && self.open.links().is_empty()
    }
}

impl<'a> Folds<'a> {
    /// Adds a fold that is yet to be [filled](Self::fill). Closed, it shows `closed` and its part.
    pub fn add(&mut self, stem: &str, subject: Option<&'a str>, page_size: usize, mut closed: Members) -> FoldId {
        let id = self.0.len();
        let is_plain = |c: &char| c.is_alphanumeric() || "_-.".contains(*c);
        let stem: String = stem.chars().filter(is_plain).take(STEM_SIZE).collect();
        let stem = if stem.is_empty() { "part" } else { &stem };
        self.0.push(Fold { stem: start_of(stem, STEM_SIZE).into(), subject, page_size, ..Fold::default() });
        closed.put("part", Json::Part(id));
        self.0[id].closed_size = self.object_size(&closed);
        self.0[id].closed = closed;
        id
    }

    /// Gives a fold its open form.
    pub fn fill(&mut self, id: FoldId, open: Members) {
        let open = self.fit(&self[id].stem.clone(), open, FOLD_SIZE);
        self.0[id].open_size = self.object_size(&open);
        self.0[id].open = open;
    }

    /// The bytes that an object takes at most, while its links are closed.
    pub fn object_size(&self, members: &Members) -> usize {
        2 + (members.0.iter()).map(|(key, value)| self.entry_size(key, value)).sum::<usize>()
    }

    /// Cuts the largest of an object's few members, until it takes at most `size` bytes. A member
    /// `x` that is cut is followed by `x_continued`, which names the part that has the rest.
    pub fn fit(&mut self, stem: &str, members: Members, size: usize) -> Members {
        let sizes = members.0.iter().map(|(key, v)| self.entry_size(key, v));
        let share = fair_share(sizes.collect(), size - 2);
        let mut fitted = Members::default();
        for (key, value) in members.0 {
            if self.entry_size(&key, &value) <= share {
                fitted.0.push((key, value));
            } else {
                fitted.0.extend(self.cut(stem, &key, value, share).0);
            }
        }
        fitted
    }

    /// The start of a member, within `size` bytes. The rest goes to a chain of parts.
    fn cut(&mut self, stem: &str, key: &str, value: Json, size: usize) -> Members {
        let stem = format!("{}.{key}", start_of(stem, STEM_SIZE / 2));
        let room = |size: usize| size.saturating_sub(CONTINUATION_SIZE + 2 * key.len());
        let pieces = self.pieces(&stem, value, room(size), room(FOLD_SIZE));
        let mut later: Option<Members> = None;
        for piece in pieces.into_iter().rev() {
            let mut members = Members(vec![(key.into(), piece)]);
            if let Some(rest) = later {
                members.put(&format!("{key}_continued"), self.set_aside(&stem, rest));
            }
            later = Some(members);
        }
        later.unwrap_or_default()
    }

    /// Splits a value into a first piece of at most `first` bytes and others of at most `rest`.
    fn pieces(&mut self, stem: &str, value: Json, first: usize, rest: usize) -> Vec<Json> {
        match value {
            Json::Text(text) | Json::Literal(text) => {
                let mut pieces = vec![start_of(&text, first)];
                let mut unread = &text[pieces[0].len()..];
                while !unread.is_empty() {
                    let piece = start_of(unread, rest);
                    pieces.push(piece);
                    unread = &unread[piece.len()..];
                }
                pieces.into_iter().map(Json::from).collect()
            }
            Json::List(items) => {
                let entries = items.into_iter().map(|item| (String::new(), item));
                let values = |group: Members| group.0.into_iter().map(|(_, v)| v).collect();
                let groups = self.groups(stem, entries, first, rest).into_iter();
                groups.map(values).map(Json::List).collect()
            }
            Json::Object(members) => {
                let groups = self.groups(stem, members.0, first, rest);
                groups.into_iter().map(Json::Object).collect()
            }
            Json::Link(_) | Json::Part(_) => vec![value],
        }
    }

    fn groups(
        &mut self,
        stem: &str,
        entries: impl IntoIterator<Item = (String, Json)>,
        first: usize,
        rest: usize,
    ) -> Vec<Members> {
        let mut groups = Vec::new();
        let (mut group, mut room) = (Members::default(), first);
        for (mut key, mut value) in entries {
            if self.entry_size(&key, &value) > ENTRY_SIZE {
                let mut whole = Members::default();
                whole.put_text("name", &key);
                whole.put("value", value);
                (key, value) = (brief(&key, 100), self.set_aside(stem, whole).into());
            }
            let size = self.entry_size(&key, &value);
            if size > room {
                groups.push(std::mem::take(&mut group));
                room = rest;
            }
            room -= size;
            group.0.push((key, value));
        }
        groups.push(group);
        groups
    }

    /// Makes a part of `open`, and returns what names it.
    fn set_aside(&mut self, stem: &str, open: Members) -> Members {
        let id = self.add(stem, None, FOLD_SIZE, Members::default());
        self.fill(id, open);
        self[id].closed.clone()
    }

    fn entry_size(&self, key: &str, value: &Json) -> usize {
        quoted_size(key) + self.size(value) + 2
    }

    fn size(&self, value: &Json) -> usize {
        match value {
            Json::Literal(text) => text.len(),
            Json::Text(text) => quoted_size(text),
            Json::List(items) => 2 + items.iter().map(|item| self.size(item) + 1).sum::<usize>(),
            Json::Object(members) => self.object_size(members),
            Json::Link(fold) => self[*fold].closed_size,
            Json::Part(fold) => self[*fold].stem.len() + NAME_EXTRA,
        }
    }
}

/// The cap under which `sizes` come to at most `room`, leaving as many as possible whole.
fn fair_share(mut sizes: Vec<usize>, mut room: usize) -> usize {
    sizes.sort_unstable();
    for (taken, &size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - taken);
        if size > share {
            return share;
        }
        room -= size;
    }
    usize::MAX
}
