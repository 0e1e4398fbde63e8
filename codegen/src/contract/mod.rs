//! What `describe_operation` answers, worked out at build time.
//!
//! Each operation and each schema becomes a *fold*: a JSON object with a short closed form and an
//! open one that links to other folds. A *page* is one fold with as many of its links opened as the
//! size limit allows. What stays closed names a `part`, which is another page. Operations share
//! their parts, so the whole grows with the document and not with the paths through it.

mod body;
mod fold;
mod json;
mod operation;
mod outline;
mod page;
mod plain;
mod schema;
mod sources;

pub(crate) use json::brief;
pub use plain::plain_schema;
pub(crate) use schema::FILE_HINT;

use crate::ir::Api;

/// The contracts of all operations, in the form that the runtime reads in place.
pub fn build(api: &Api) -> Vec<u8> {
    let mut folder = schema::Folder::new(&api.schemas);
    let operations: Vec<_> = (api.operations.iter()).map(|operation| operation::fold(operation, &mut folder)).collect();
    let mut pages = page::write_all(&folder.finish(), &operations);
    for (page, sources) in pages.iter_mut().zip(sources::of_all(api)) {
        page.sources = sources;
    }
    wholeapi_model::contracts::write(pages)
}
