//! Files that may hold secrets.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

/// Opens a file for writing. If it or its folders are new, they are for their owner alone.
pub(crate) fn open(path: &Path) -> io::Result<File> {
    let (mut folder, mut file) = (fs::DirBuilder::new(), File::options());
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folder.mode(0o700);
        file.mode(0o600);
    }
    folder.recursive(true).create(path.parent().unwrap_or(path))?;
    file.write(true).create(true).truncate(true).open(path)
}

/// Replaces a file's content in one step. A link stays a link, and permissions stay as they were.
pub(crate) fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let draft = path.with_added_extension(format!("{}.new", std::process::id()));
    let write = || {
        let mut file = open(&draft)?;
        if let Ok(old) = fs::metadata(&path) {
            file.set_permissions(old.permissions())?;
        }
        file.write_all(content)?;
        file.sync_all()?;
        fs::rename(&draft, &path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&draft)))
}
