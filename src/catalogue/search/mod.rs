//! Ranks operations against a query, from an index made at build time.
//!
//! [`sentence`] splits the text, [`tokens`] finds the terms that each word may stand for, [`query`]
//! finds the verb and the subject, and [`score`] weighs the operations that have those terms. They
//! see the index through a [`View`], which holds only what the caller is offered.

mod cognates;
mod path;
mod query;
mod score;
mod sentence;
mod spelling;
mod tokens;

use wholeapi_model::index::{Key, Posting, Sections};

pub(crate) use path::on_path;

/// The positions of the operations that match `query`, best first.
///
/// `offered` has a flag for each operation, and the answer is what an index of the offered ones
/// alone would give.
pub fn rank(index: &'static [u8], query: &str, offered: &[bool]) -> Vec<usize> {
    let sections = Sections::of(index);
    let view = View { sections, offered };
    score::rank(&query::read(query, &view), &view)
}

/// An index as one caller may see it.
struct View<'a> {
    sections: Sections,
    offered: &'a [bool],
}

impl View<'_> {
    fn postings(&self, key: Key) -> impl Iterator<Item = Posting> {
        self.sections.postings(key).filter(|posting| self.offered[posting.operation()])
    }

    /// Whether an offered operation has this term.
    fn has(&self, key: Key) -> bool {
        self.postings(key).next().is_some()
    }
}
