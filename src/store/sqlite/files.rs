//! The files of an SQLite store, which a person may delete or replace while servers use them.
//!
//! SQLite finds a database's journals by its name. Those of an earlier file would damage a new one,
//! and crash the processes that still have them mapped, so they are removed first.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

pub(in crate::store) const FILE: &str = "store.sqlite";
const SHARED_MEMORY: &str = "store.sqlite-shm";
pub(super) const LOG: &str = "store.sqlite-wal";
const JOURNALS: [&str; 2] = [LOG, SHARED_MEMORY];

/// An open store's files.
pub(super) struct Files {
    pub path: PathBuf,
    database: Option<Identity>,
    shared_memory: Option<Identity>,
}

/// What tells a file from another that takes its name: its inode and the time at which it was made.
type Identity = (u64, Option<SystemTime>);

/// Makes the store's file if it is new, and returns its path.
pub(super) fn prepare(folder: &Path) -> io::Result<PathBuf> {
    let is_new = || !folder.join(FILE).exists();
    let alone = is_new().then(|| lock(folder)).transpose()?;
    if alone.is_some() && is_new() {
        remove_journals(folder);
    }
    create_private_file(folder, FILE)
}

impl Files {
    pub fn at(path: PathBuf) -> Self {
        Files { database: identity(&path), shared_memory: identity(&path.with_file_name(SHARED_MEMORY)), path }
    }

    /// Says whether the name now leads to another file or to none, and then removes the old one's journals.
    pub fn abandon_if_gone(&self) -> bool {
        let is_gone = identity(&self.path) != self.database;
        if let Some(folder) = self.path.parent().filter(|_| is_gone)
            && let Ok(_alone) = lock(folder)
            && identity(&folder.join(SHARED_MEMORY)).is_some_and(|found| Some(found) == self.shared_memory)
        {
            remove_journals(folder);
        }
        is_gone
    }
}

/// Makes the folder and the file, for their owner alone, and returns the file's path. SQLite gives
/// its journals the file's permissions.
pub fn create_private_file(folder: &Path, name: &str) -> io::Result<PathBuf> {
    let (mut new_folder, mut new_file) = (fs::DirBuilder::new(), fs::OpenOptions::new());
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        new_folder.mode(0o700);
        new_file.mode(0o600);
    }
    new_folder.recursive(true).create(folder)?;

    // A file that exists must not be opened: closing it would drop this process's SQLite locks.
    let path = std::path::absolute(folder.join(name))?;
    match new_file.write(true).create_new(true).open(&path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(path),
    }
}

/// Keeps other processes from making or removing the store's files, until it is dropped.
fn lock(folder: &Path) -> io::Result<fs::File> {
    let file = fs::File::open(create_private_file(folder, "store.lock")?)?;
    file.lock().map(|()| file)
}

fn remove_journals(folder: &Path) {
    // There may be none. Any other fault will show when the store is opened.
    JOURNALS.iter().for_each(|name| drop(fs::remove_file(folder.join(name))));
}

fn identity(path: &Path) -> Option<Identity> {
    let file = fs::metadata(path).ok()?;
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&file);
    #[cfg(not(unix))]
    let inode = 0;
    Some((inode, file.created().ok()))
}
