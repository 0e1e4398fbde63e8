//! The search index as bytes: what the generator writes, and a server reads in place.
//!
//! The blob is a run of sections, each after its length. Numbers are little-endian `u32`s, and a
//! fraction is one byte, of 255ths.
//!
//! | section   | one record for each | record |
//! |-----------|---------------------|--------|
//! | languages | language            | its two letters |
//! | fits      | intent              | a fraction for each action |
//! | profiles  | operation           | action, prior |
//! | keys      | key, in byte order  | where its text, links and postings start; role, intent |
//! | text      | key                 | its UTF-8 |
//! | links     | link                | worth, key in three bytes |
//! | postings  | term of an operation | operation, strength, title, path, resource |
//!
//! One more record closes the keys, so that each range ends where the next one starts.

mod read;
mod write;

use std::collections::BTreeMap;

pub use read::{Key, Posting, Sections};
pub use write::write;

/// What is known about a term or a stem.
#[derive(Default)]
pub struct Entry {
    /// The part that it plays in a query.
    pub role: Role,
    /// What it asks for, as a verb.
    pub intent: Intent,
    /// The operations that have this term, by position.
    pub postings: Vec<(usize, Evidence)>,
    /// The other terms that it may stand for, with what a match of each is worth.
    pub links: BTreeMap<String, f32>,
}

/// What a term says about one operation. Each figure is from 0 to 1.
#[derive(Debug, Default, Clone, Copy)]
pub struct Evidence {
    /// How surely the operation is about the term.
    pub strength: f32,
    /// The part of the title that the term makes up. The summary is one half, and the id the other.
    pub title: f32,
    /// The part of the path that it makes up.
    pub path: f32,
    /// The part of the path's last segment that it makes up.
    pub resource: f32,
}

/// An enum that is stored as one byte: `as u8` writes it, and `ALL` reads it.
macro_rules! stored {
    ($(#[$about:meta])* pub enum $name:ident { $($(#[$about_one:meta])* $variant:ident,)* }) => {
        $(#[$about])*
        #[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name { $($(#[$about_one])* $variant,)* }

        impl $name {
            /// Every variant, at the place of its byte.
            pub const ALL: &[$name] = &[$($name::$variant),*];
        }
    };
}

stored! {
    /// The part that a word plays in a query.
    pub enum Role {
        /// A word that only the document has.
        #[default]
        Foreign,
        /// A word of the vocabulary, so not a typo.
        Word,
        /// A verb such as `get`, which is a verb wherever it stands and names no subject.
        PlainVerb,
        /// A word that is not searched for.
        Filler,
        /// A filler that opens a noun phrase.
        Article,
        /// A filler that may complete a verb from afar, as `off` does.
        Particle,
    }
}

impl Role {
    /// Whether it is a filler of any kind.
    pub fn is_filler(self) -> bool {
        matches!(self, Role::Filler | Role::Article | Role::Particle)
    }
}

/// The key of a word that is a filler in another language than English. No term or stem looks like it.
pub fn foreign_filler(word: &str) -> String {
    [":", word].concat()
}

stored! {
    /// What a query asks for.
    pub enum Intent {
        /// It has no verb.
        #[default]
        Unknown,
        /// Any write. It also stands for a verb that no list has.
        Write,
        /// One thing.
        Read,
        /// Many things.
        List,
        /// A new thing.
        Create,
        /// A change to a thing.
        Update,
        /// The end of a thing.
        Delete,
    }
}

stored! {
    /// What an operation does.
    pub enum Action {
        /// Reads many things.
        List,
        /// Reads one.
        Get,
        /// Makes one.
        Create,
        /// Changes one.
        Update,
        /// Ends one.
        Delete,
        /// A write with a verb of its own, such as `merge`.
        #[default]
        Other,
    }
}
