//! Packages carried in a program, which can then build without a checkout or a registry's copy.

use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry, include_dir};

use crate::write_if_changed;

static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src");

/// This package. `cargo package` drops nested packages, so each has to carry its own files.
pub static PACKAGE: Package = Package { top_level: &[("Cargo.toml", include_bytes!("../Cargo.toml"))], src: &SOURCES };

/// The files of a Cargo package.
#[derive(Debug)]
pub struct Package {
    /// The files beside `src`, by name.
    pub top_level: &'static [(&'static str, &'static [u8])],
    /// The `src` folder.
    pub src: &'static Dir<'static>,
}

impl Package {
    /// Every file, by its path in the package.
    pub fn files(&self) -> Vec<(PathBuf, &'static [u8])> {
        let mut files: Vec<_> = self.top_level.iter().map(|(name, bytes)| (PathBuf::from(name), *bytes)).collect();
        let mut entries: Vec<_> = self.src.entries().iter().collect();
        while let Some(entry) = entries.pop() {
            match entry {
                DirEntry::Dir(folder) => entries.extend(folder.entries()),
                DirEntry::File(file) => files.push((Path::new("src").join(file.path()), file.contents())),
            }
        }
        files
    }

    /// Writes the package into `folder`. Files that are already right are not touched.
    pub fn unpack(&self, folder: &Path) -> std::io::Result<()> {
        let write = |(path, bytes): (PathBuf, &[u8])| write_if_changed(&folder.join(path), bytes);
        self.files().into_iter().try_for_each(write)
    }
}
