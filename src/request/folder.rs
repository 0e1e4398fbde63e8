//! The one folder that `--files` grants. Every path is resolved by cap-std from the folder's own
//! handle, so that neither `..`, a link nor a swap during a call leads out of it.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cap_std::fs::{Dir, OpenOptions};

/// The most bytes of local files in one call.
pub(crate) const MOST_UPLOADED: u64 = 64 << 20;

pub(crate) struct Folder {
    handle: Dir,
    /// As it was given, and without links. A name may start with either.
    paths: [PathBuf; 2],
}

/// Why a name in a call cannot be used. The words follow that name.
#[derive(Debug, thiserror::Error)]
pub(crate) enum FileError {
    #[error("is a local file, and this server has no folder for those. The user can grant one with `--files DIR`")]
    NotGranted,
    #[error("is outside the granted folder, {}", .0.display())]
    Outside(PathBuf),
    #[error("exists already, and is never replaced. Choose another name")]
    Exists,
    #[error("is not in the granted folder, {}", .0.display())]
    Missing(PathBuf),
    #[error("is not a plain file")]
    NotPlain,
    #[cfg(unix)]
    #[error("has another name, which may be outside the granted folder. Use a copy of it")]
    Linked,
    #[error("is too large: a call may upload {} MiB of local files", MOST_UPLOADED >> 20)]
    TooLarge,
    #[error("holds the credential, so it is not uploaded")]
    HoldsCredential,
    #[error("cannot be used: {0}")]
    Io(#[from] io::Error),
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Folder> {
        let handle = Dir::open_ambient_dir(path, cap_std::ambient_authority())?;
        Ok(Folder { handle, paths: [std::path::absolute(path)?, path.canonicalize()?] })
    }

    /// A file's content, unless it has more than `most` bytes.
    pub fn read(&self, name: &str, most: u64) -> Result<Vec<u8>, FileError> {
        let mut options = OpenOptions::new();
        options.read(true);
        // Opening a named pipe would wait for a writer.
        #[cfg(unix)]
        cap_std::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
        let file = self.handle.open_with(self.within(name)?, &options).map_err(|error| self.explain(error))?.into_std();
        let facts = file.metadata()?;
        if !facts.is_file() {
            return Err(FileError::NotPlain);
        } else if facts.len() > most {
            return Err(FileError::TooLarge);
        }
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::nlink(&facts) > 1 {
            return Err(FileError::Linked);
        }
        let mut bytes = Vec::with_capacity(facts.len() as usize);
        match file.take(most + 1).read_to_end(&mut bytes)? as u64 > most {
            true => Err(FileError::TooLarge),
            false => Ok(bytes),
        }
    }

    pub fn has_file(&self, name: &str) -> bool {
        self.within(name).is_ok_and(|name| self.handle.is_file(name))
    }

    /// Makes a new, empty file, so that nothing is sent whose answer could not be saved.
    pub fn reserve(self: &Arc<Self>, name: &str) -> Result<Output, FileError> {
        let name = self.within(name)?;
        if let Some(parent) = name.parent().filter(|parent| !parent.as_os_str().is_empty()) {
            self.handle.create_dir_all(parent)?;
        }
        let file = self.handle.open_with(name, OpenOptions::new().write(true).create_new(true));
        let file = file.map_err(|error| self.explain(error))?.into_std();
        let reserved = Reserved { folder: self.clone(), name: name.into(), file, is_kept: AtomicBool::new(false) };
        Ok(Output { path: self.paths[0].join(name), reserved: Some(reserved) })
    }

    /// A name relative to the folder. This only words the refusal: the handle is what confines.
    fn within<'a>(&self, name: &'a str) -> Result<&'a Path, FileError> {
        let name = Path::new(name);
        let name = self.paths.iter().find_map(|own| name.strip_prefix(own).ok()).unwrap_or(name);
        match name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            true => Ok(name),
            false => Err(FileError::Outside(self.paths[0].clone())),
        }
    }

    fn explain(&self, error: io::Error) -> FileError {
        match error.kind() {
            io::ErrorKind::AlreadyExists => FileError::Exists,
            io::ErrorKind::NotFound => FileError::Missing(self.paths[0].clone()),
            _ => FileError::Io(error),
        }
    }
}

/// The file that an answer is saved to.
pub(crate) struct Output {
    pub path: PathBuf,
    reserved: Option<Reserved>,
}

/// A new file in the folder. It is removed again unless it is kept.
struct Reserved {
    folder: Arc<Folder>,
    name: PathBuf,
    file: File,
    is_kept: AtomicBool,
}

impl Output {
    /// Any file, as only a person at the command line may name one.
    pub fn anywhere(path: PathBuf) -> Output {
        Output { path, reserved: None }
    }

    /// Whether an assistant asked for it, and so may be able to read it.
    pub fn is_in_folder(&self) -> bool {
        self.reserved.is_some()
    }

    /// The file, emptied, since a read may be tried again.
    pub fn open(&self) -> io::Result<File> {
        let Some(reserved) = &self.reserved else { return File::create(&self.path) };
        let mut file = reserved.file.try_clone()?;
        file.set_len(0)?;
        file.rewind().map(|()| file)
    }

    /// Says that the answer is in it.
    pub fn keep(&self) {
        if let Some(reserved) = &self.reserved {
            reserved.is_kept.store(true, Ordering::Relaxed);
        }
    }
}

impl Drop for Reserved {
    fn drop(&mut self) {
        if !*self.is_kept.get_mut() {
            self.folder.handle.remove_file(&self.name).ok();
        }
    }
}

impl std::fmt::Debug for Output {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.fmt(f)
    }
}
