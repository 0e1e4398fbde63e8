//! The files that a run has read, and where each part of the loaded document came from.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::limits::MAX_BYTES;
use super::{json, pointer, text, yaml};
use crate::diagnostics::{Diagnostics, FileId, Place};

/// The files of one run.
#[derive(Debug, Default)]
pub struct Sources {
    files: Vec<Source>,
    /// A document that is in no file, under the name that stands for its path. Reading takes its bytes.
    held: Option<(PathBuf, Vec<u8>)>,
    bytes: usize,
    root: Option<FileId>,
    /// What each step of loading moved, in the order of the steps.
    steps: Vec<Moves>,
}

/// A file that has been read.
#[derive(Debug)]
pub struct Source {
    /// Its path, as the user would write it.
    pub path: PathBuf,
    /// Its text, with lines ending in `\n`.
    pub text: String,
}

/// The origin of each subtree that one step put in place, by its pointer after the step.
pub(super) type Moves = HashMap<String, Origin>;

#[derive(Debug, Clone)]
pub(super) enum Origin {
    /// It was at this pointer before the step.
    Moved(String),
    /// It was copied from this pointer in a file.
    File(FileId, String),
}

impl Sources {
    pub(crate) fn holding(held: Option<(PathBuf, Vec<u8>)>) -> Self {
        Self { held, ..Self::default() }
    }

    /// Whether `path` only names a document that is in no file.
    pub(super) fn is_held(&self, path: &Path) -> bool {
        self.held.as_ref().is_some_and(|(name, _)| name == path)
    }

    /// Reads a text file. `wanted_at` is the place to blame if that fails.
    pub fn read(&mut self, path: &Path, wanted_at: Place, diagnostics: &mut Diagnostics) -> Option<FileId> {
        let room = MAX_BYTES.saturating_sub(self.bytes);
        let text = match &mut self.held {
            Some((name, bytes)) if name == path => text::from_bytes(std::mem::take(bytes), room),
            _ => text::read(path, room),
        };
        match text {
            Ok(text) => {
                self.bytes += text.len();
                let path = path.to_owned();
                self.files.push(Source { path, text });
                Some(FileId(self.files.len() - 1))
            }
            Err(fault) => {
                let message = format!("cannot read {}: {}", path.display(), fault.message);
                diagnostics.error(wanted_at, message, fault.remedy);
                None
            }
        }
    }

    /// The file with this id.
    pub fn get(&self, file: FileId) -> &Source {
        &self.files[file.0]
    }

    /// Every file that has been read.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|source| source.path.as_path()).filter(|path| !self.is_held(path))
    }

    /// The file, and the pointer in it, where a part of the loaded document was written.
    pub fn trace(&self, pointer: &str) -> Option<(FileId, String)> {
        let mut pointer = pointer.to_owned();
        for moves in self.steps.iter().rev() {
            let moved =
                pointer::ancestors(&pointer).find_map(|subtree| Some((moves.get(subtree)?, &pointer[subtree.len()..])));
            match moved {
                Some((Origin::File(file, from), rest)) => {
                    return Some((*file, format!("{from}{rest}")));
                }
                Some((Origin::Moved(from), rest)) => pointer = format!("{from}{rest}"),
                None => {}
            }
        }
        Some((self.root?, pointer))
    }

    pub(super) fn set_root(&mut self, file: FileId) {
        self.root = Some(file);
    }

    pub(super) fn has_root(&self) -> bool {
        self.root.is_some()
    }

    pub(super) fn record(&mut self, moves: Moves) {
        self.steps.push(moves);
    }

    /// Hashes the document's files. The config, which is read before them, is not one.
    pub(super) fn hash(&self) -> String {
        let mut hash = Sha256::new();
        for source in &self.files[self.root.map_or(0, |root| root.0)..] {
            hash.update(&source.text);
        }
        let digest = hash.finalize();
        digest.iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

impl Source {
    /// Finds each pointer, or else its nearest ancestor that is written out, in one pass.
    pub fn locate<'a>(&self, pointers: &[&'a str]) -> HashMap<&'a str, (&'a str, Range<usize>)> {
        let wanted: HashSet<&str> = pointers.iter().flat_map(|pointer| pointer::ancestors(pointer)).collect();
        let found = if wanted.is_empty() {
            HashMap::new()
        } else if self.is_json() {
            json::locate(&self.text, &wanted)
        } else {
            yaml::locate(&self.text, &wanted)
        };
        let nearest = |pointer: &'a str| {
            pointer::ancestors(pointer)
                .find_map(|ancestor| Some((ancestor, found.get(ancestor)?.clone())))
                .unwrap_or_default()
        };
        pointers.iter().map(|&pointer| (pointer, nearest(pointer))).collect()
    }

    /// The text decides, since documents are often saved under the wrong extension. Only a YAML
    /// file that opens with a bracket, which may be either, has to be tried.
    pub(super) fn is_json(&self) -> bool {
        let start = self.text.trim_start();
        let opens_comment = start.starts_with("//") || start.starts_with("/*");
        (opens_comment || start.starts_with(['{', '[']))
            && (!self.has_extension(&["yaml", "yml"]) || json::is_valid(&self.text))
    }

    pub(super) fn has_extension(&self, extensions: &[&str]) -> bool {
        let own = self.path.extension().unwrap_or_default();
        extensions.iter().any(|other| own.eq_ignore_ascii_case(other))
    }
}
