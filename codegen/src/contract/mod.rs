//! What `describe_operation` answers, worked out at build time.
//!
//! Each operation and each schema becomes a *fold*: a JSON object with a short closed form and an
//! open one that links to other folds. A *page* is one fold with as many of its links opened as the
//! size limit allows. What stays closed names a `part`, which is another page. Operations share
//! their parts, so the whole grows with the document and not with the paths through it.

mod fold;
mod json;
mod operation;
mod outline;
mod page;
mod plain;
mod schema;

pub(crate) use json::brief;
pub use plain::plain_schema;
pub(crate) use schema::FILE_HINT;

use crate::ir::Api;
use page::Page;

/// The contracts of all operations, in the form that the runtime reads in place.
///
/// Pages are numbered, and the first are the operations' own. Each has three fields: its name, its
/// JSON text, and the numbers of the pages that it names. The blob opens with the offset of every
/// field and then of its own end. Numbers are little-endian `u32`s.
pub fn build(api: &Api) -> Vec<u8> {
    let pages = pages(api);
    let word = |number: usize| (number as u32).to_le_bytes();
    let fields = pages.into_iter().flat_map(|page| {
        let parts = page.parts.into_iter().flat_map(word).collect();
        [page.name.into_bytes(), page.text.into_bytes(), parts]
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

fn pages(api: &Api) -> Vec<Page> {
    let mut folder = schema::Folder::new(&api.schemas);
    let operations: Vec<_> = (api.operations.iter()).map(|operation| operation::fold(operation, &mut folder)).collect();
    page::write_all(&folder.finish(), &operations)
}
