//! The files that options name.

use std::path::Path;

use super::error::Error;

/// A file's text, however an editor saved it.
pub(crate) fn read_text(option: &'static str, path: &Path) -> Result<String, Error> {
    let bytes = std::fs::read(path).map_err(|cause| Error::Unreadable { option, path: path.into(), cause })?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::NotText { option, path: path.into() }),
    }
}
