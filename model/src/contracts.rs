//! What `describe_operation` answers, as bytes: what the generator writes, and a server reads in place.
//!
//! Pages are numbered, and the first are the operations' own. Each has four fields: its name, its
//! JSON text, the numbers of the pages that it names, and its sources as JSON. The blob opens with the
//! offset of every field and then of its own end. Numbers are little-endian `u32`s.

/// The most bytes of an answer.
pub const LIMIT: usize = 16_000;

const FIELDS: usize = 4;

/// Each id that an operation takes, with the positions of the operations that yield it, the best first.
pub type Sources = Vec<(String, Vec<usize>)>;

/// An operation's contract, or a part of one.
pub struct Page {
    /// What `part` calls it. An operation's own page has no name.
    pub name: String,
    /// Its JSON.
    pub text: String,
    /// The pages that `text` names.
    pub parts: Vec<usize>,
    /// They stand apart from `text`, since a caller is told only of those that it has.
    pub sources: Sources,
}

/// The blob of these pages.
pub fn write(pages: Vec<Page>) -> Vec<u8> {
    let word = |number: usize| (number as u32).to_le_bytes();
    let fields = pages.into_iter().flat_map(|page| {
        let parts = page.parts.into_iter().flat_map(word).collect();
        let sources = serde_json::to_vec(&page.sources).expect("sources are plain data");
        [page.name.into_bytes(), page.text.into_bytes(), parts, sources]
    });
    let fields: Vec<Vec<u8>> = fields.collect();

    let mut offset = (fields.len() + 1) * size_of::<u32>();
    let mut blob = word(offset).to_vec();
    for field in &fields {
        offset += field.len();
        blob.extend(word(offset));
    }
    blob.extend(fields.into_iter().flatten());
    blob
}

/// What [`write()`] wrote, read in place.
#[derive(Clone, Copy)]
pub struct Pages(pub &'static [u8]);

impl Pages {
    /// As [`Page::name`].
    pub fn name(self, page: usize) -> &'static str {
        self.utf8(FIELDS * page)
    }

    /// As [`Page::text`].
    pub fn text(self, page: usize) -> &'static str {
        self.utf8(FIELDS * page + 1)
    }

    /// As [`Page::parts`].
    pub fn parts(self, page: usize) -> impl Iterator<Item = usize> {
        let words = self.field(FIELDS * page + 2).as_chunks().0;
        words.iter().map(|&word| u32::from_le_bytes(word) as usize)
    }

    /// As [`Page::sources`].
    pub fn sources(self, page: usize) -> Sources {
        serde_json::from_slice(self.field(FIELDS * page + 3)).expect("the build writes JSON")
    }

    fn utf8(self, field: usize) -> &'static str {
        str::from_utf8(self.field(field)).expect("the build writes UTF-8")
    }

    fn field(self, field: usize) -> &'static [u8] {
        let offset = |at: usize| u32::from_le_bytes(self.0.as_chunks().0[at]) as usize;
        &self.0[offset(field)..offset(field + 1)]
    }
}
