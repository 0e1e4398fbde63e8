//! Reads an index in place.

use super::{Action, Intent, Role};

/// The sections of an index.
pub struct Sections {
    languages: &'static [[u8; 2]],
    fits: &'static [[u8; Action::ALL.len()]],
    profiles: &'static [[u8; 2]],
    keys: &'static [[u8; 14]],
    text: &'static [u8],
    links: &'static [u8],
    postings: &'static [u8],
}

/// A term or a stem, by its place in the index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(usize);

/// What a term says about one operation. Each figure is from 0 to 1.
#[derive(Debug, Clone, Copy)]
pub struct Posting(&'static [u8; 8]);

impl Posting {
    /// The operation's position.
    pub fn operation(self) -> usize {
        number(self.0, 0)
    }

    /// How surely the operation is about the term.
    pub fn strength(self) -> f32 {
        fraction(self.0[4])
    }

    /// The parts of the title, the path and the path's last segment that the term makes up.
    pub fn shares(self) -> [f32; 3] {
        [self.0[5], self.0[6], self.0[7]].map(fraction)
    }
}

impl Sections {
    /// Finds the sections of what [`write`](super::write()) wrote.
    pub fn of(mut bytes: &'static [u8]) -> Self {
        let mut next = || {
            let section;
            (section, bytes) = bytes[4..].split_at(number(bytes, 0));
            section
        };
        Self {
            languages: next().as_chunks().0,
            fits: next().as_chunks().0,
            profiles: next().as_chunks().0,
            keys: next().as_chunks().0,
            text: next(),
            links: next(),
            postings: next(),
        }
    }

    /// The languages that a query may be in.
    pub fn languages(&self) -> impl Iterator<Item = &'static str> {
        self.languages.iter().filter_map(|code| str::from_utf8(code).ok())
    }

    /// The share of its score that an operation keeps under `intent`.
    pub fn fit(&self, operation: usize, intent: Intent) -> f32 {
        let [action, prior] = self.profiles[operation];
        fraction(self.fits[intent as usize][usize::from(action)]) * fraction(prior)
    }

    /// The key that is spelt so.
    pub fn find(&self, text: &str) -> Option<Key> {
        let place = self.count_while(|key| key < text.as_bytes());
        (place < self.keys.len() - 1 && self.text(Key(place)) == text.as_bytes()).then_some(Key(place))
    }

    /// The keys that start with `prefix`, in order.
    pub fn starting_with(&self, prefix: &[u8]) -> impl Iterator<Item = Key> + use<> {
        let start = self.count_while(|key| key < prefix);
        (start..self.count_while(|key| key < prefix || key.starts_with(prefix))).map(Key)
    }

    /// How many keys come before the first whose text fails `is_before`.
    fn count_while(&self, is_before: impl Fn(&[u8]) -> bool) -> usize {
        let (mut low, mut high) = (0, self.keys.len() - 1);
        while low < high {
            let middle = low.midpoint(high);
            if is_before(self.text(Key(middle))) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }

    /// How a key is spelt.
    pub fn text(&self, key: Key) -> &'static [u8] {
        &self.text[self.range(key, 0)]
    }

    /// The other terms that `key` may stand for, with what a match of each is worth.
    pub fn links(&self, key: Key) -> impl Iterator<Item = (Key, f32)> + use<> {
        let links = self.links[self.range(key, 1)].as_chunks::<4>().0;
        links.iter().map(|link| (Key(number(link, 0) >> 8), fraction(link[0])))
    }

    /// What a term says about each operation that has it.
    pub fn postings(&self, key: Key) -> impl Iterator<Item = Posting> + use<> {
        self.postings[self.range(key, 2)].as_chunks().0.iter().map(Posting)
    }

    /// The part that a key plays in a query.
    pub fn role(&self, key: Key) -> Role {
        Role::ALL[usize::from(self.keys[key.0][12])]
    }

    /// What a key asks for, as a verb.
    pub fn intent(&self, key: Key) -> Intent {
        Intent::ALL[usize::from(self.keys[key.0][13])]
    }

    fn range(&self, key: Key, column: usize) -> std::ops::Range<usize> {
        number(&self.keys[key.0], column)..number(&self.keys[key.0 + 1], column)
    }
}

/// The `nth` little-endian `u32` of a record.
fn number(record: &[u8], nth: usize) -> usize {
    u32::from_le_bytes(record.as_chunks().0[nth]) as usize
}

fn fraction(byte: u8) -> f32 {
    f32::from(byte) * (1.0 / 255.0)
}
