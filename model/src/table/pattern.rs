//! The `pattern` of a schema.

use std::sync::OnceLock;

use fancy_regex::{Regex, RegexBuilder};

/// Bounds the time of a pattern that needs backtracking. Other patterns take linear time.
const MOST_BACKTRACKS: usize = 1_000_000;

/// A regular expression, compiled when it is first needed.
pub struct Pattern {
    /// As the document writes it.
    pub source: &'static str,
    regex: &'static str,
    compiled: OnceLock<Box<fancy_regex::Result<Regex>>>,
}

impl Pattern {
    /// From the document's text, which faults show, and its translation, which runs.
    pub const fn new(source: &'static str, regex: &'static str) -> Pattern {
        Pattern { source, regex, compiled: OnceLock::new() }
    }

    /// There is no verdict if it takes too long.
    pub fn is_match(&self, text: &str) -> Option<bool> {
        let compile = || RegexBuilder::new(self.regex).backtrack_limit(MOST_BACKTRACKS).build();
        let compiled = self.compiled.get_or_init(|| Box::new(compile()));
        compiled.as_ref().as_ref().ok()?.is_match(text).ok()
    }
}
