//! Reads the index in place. The generator's `index::layout` writes it, and describes the format.

/// A search index, with the rules for words that it was built by.
#[derive(Debug, Clone, Copy)]
pub struct Index {
    /// The blob that the generator wrote.
    pub bytes: &'static [u8],
    /// The words of a text, as they are written.
    pub split: fn(&str) -> Vec<&str>,
    /// A word as the index spells it.
    pub fold: fn(&str) -> String,
    /// The key that a folded word shares with its other forms in a language.
    pub stem: fn(&str, &str) -> String,
}

const ACTIONS: usize = 6;

/// The sections of an index.
pub(super) struct Sections {
    languages: &'static [[u8; 2]],
    fits: &'static [[u8; ACTIONS]],
    profiles: &'static [[u8; 2]],
    keys: &'static [[u8; 14]],
    text: &'static [u8],
    links: &'static [u8],
    postings: &'static [u8],
}

/// A term or a stem, by its place in the index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(usize);

/// The part that a word plays in a query.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Not in the general vocabulary.
    Foreign,
    Word,
    /// A verb such as `get`, which is a verb wherever it stands and names no subject.
    PlainVerb,
    Filler,
    /// A filler that opens a noun phrase.
    Article,
    /// A filler that may complete a verb from afar, as `off` does.
    Particle,
}

/// What a query asks to be done.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Intent(u8);

impl Intent {
    pub const UNKNOWN: Self = Self(0);
    pub const WRITE: Self = Self(1);
    pub const READ: Self = Self(2);
    pub const LIST: Self = Self(3);
}

/// What a term says about one operation. Each figure is from 0 to 1.
#[derive(Debug, Clone, Copy)]
pub(super) struct Posting(&'static [u8; 8]);

impl Posting {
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
        fraction(self.fits[usize::from(intent.0)][usize::from(action)]) * fraction(prior)
    }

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

    pub fn text(&self, key: Key) -> &'static [u8] {
        &self.text[self.range(key, 0)]
    }

    /// The other terms that `key` may stand for, with what a match of each is worth.
    pub fn links(&self, key: Key) -> impl Iterator<Item = (Key, f32)> + use<> {
        let links = self.links[self.range(key, 1)].as_chunks::<4>().0;
        links.iter().map(|link| (Key(number(link, 0) >> 8), fraction(link[0])))
    }

    pub fn postings(&self, key: Key) -> impl Iterator<Item = Posting> + use<> {
        self.postings[self.range(key, 2)].as_chunks().0.iter().map(Posting)
    }

    pub fn role(&self, key: Key) -> Role {
        use Role::{Article, Filler, Foreign, Particle, PlainVerb, Word};
        [Foreign, Word, PlainVerb, Filler, Article, Particle][usize::from(self.keys[key.0][12])]
    }

    pub fn intent(&self, key: Key) -> Intent {
        Intent(self.keys[key.0][13])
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
