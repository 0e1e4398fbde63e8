//! A file that is replaced in one step, or not at all.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Error;

/// It is checked before the work starts, so that a mistake costs no wait.
pub struct Destination {
    pub path: PathBuf,
    /// A name in the same folder, from which renaming is atomic.
    draft: PathBuf,
}

impl Destination {
    pub fn new(path: &Path, inputs: &[PathBuf]) -> Result<Self, Error> {
        let shown = path.display();
        if path.exists() && !path.is_file() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(format!("{shown} is not a file; give the output's own path").into());
        }
        let real = path.canonicalize().ok();
        if real.is_some() && inputs.iter().any(|input| input.canonicalize().ok() == real) {
            return Err(format!("{shown} is an input of this command; choose another name for the output").into());
        }
        let draft = path.with_file_name(format!(".wholeapi-{}.tmp", std::process::id()));
        let destination = Self { path: path.into(), draft };
        destination.try_writing(|draft| {
            fs::create_dir_all(draft.parent().unwrap_or(draft))?;
            fs::write(draft, "")
        })?;
        Ok(destination)
    }

    /// The place of a program, with the extension that Windows needs.
    pub fn of_program(path: &Path, inputs: &[PathBuf]) -> Result<Self, Error> {
        let mut destination = Self::new(path, inputs)?;
        if path.extension().is_none() {
            destination.path.set_extension(std::env::consts::EXE_EXTENSION);
        }
        Ok(destination)
    }

    /// Puts `executable` in place, and returns its size. A running server keeps its old file.
    pub fn replace_with(&self, executable: &Path) -> Result<u64, Error> {
        self.try_writing(|draft| {
            let bytes = fs::copy(executable, draft)?;
            fs::rename(draft, &self.path)?;
            Ok(bytes)
        })
    }

    pub fn write(&self, content: &[u8]) -> Result<(), Error> {
        self.try_writing(|draft| fs::write(draft, content).and_then(|()| fs::rename(draft, &self.path)))
    }

    /// Runs `write` on the draft, and leaves no draft behind.
    fn try_writing<T>(&self, write: impl FnOnce(&Path) -> std::io::Result<T>) -> Result<T, Error> {
        let written = write(&self.draft);
        fs::remove_file(&self.draft).ok();
        Ok(written.map_err(|error| format!("cannot write {}: {error}", self.path.display()))?)
    }
}
