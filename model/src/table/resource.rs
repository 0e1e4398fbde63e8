//! The resources that config describes.

/// A Markdown resource.
pub struct Resource {
    /// Its address.
    pub uri: &'static str,
    /// What a client shows.
    pub name: &'static str,
    /// What it holds.
    pub description: &'static str,
    /// Its text, piece by piece.
    pub sections: &'static [Section],
}

/// A piece of a resource.
pub enum Section {
    /// Markdown.
    Text(&'static str),
    /// The answer of a read.
    Read {
        /// The heading above it.
        heading: &'static str,
        /// The operation's position.
        operation: usize,
        /// The call's `params`, as JSON.
        params: &'static str,
        /// The call's `fields`.
        fields: &'static [&'static str],
    },
}
