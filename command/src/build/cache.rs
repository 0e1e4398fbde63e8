//! The per-user folder in which servers are compiled, so that dependencies compile once.
//!
//! ```text
//! lock               held by one build at a time
//! runtime/<digest>/  the runtime's sources, one folder for each version of them
//! server/            the crate of the server being built
//! target/            Cargo's output, shared by all versions
//! demo/<digest>/     the demo's program, one for each version of the command
//! ```

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use wholeapi_codegen::{emit, write_if_changed};

use super::server::{self, Kind};
use crate::{Error, output, sources};

pub struct Cache {
    pub folder: PathBuf,
}

/// The cache while it is locked, with this version's sources in it.
pub struct Workshop<'a> {
    cache: &'a Cache,
    pub sources: PathBuf,
    lock: File,
}

/// The crate of a server, ready for Cargo.
pub struct Project<'a> {
    pub folder: PathBuf,
    pub target: PathBuf,
    /// Names the generated code.
    pub digest: String,
    pub lock: &'a File,
}

impl Cache {
    pub const VARIABLE: &str = "WHOLEAPI_CACHE_DIR";

    pub fn find() -> Result<Self, Error> {
        let folder = match std::env::var_os(Self::VARIABLE).filter(|folder| !folder.is_empty()) {
            Some(folder) => std::path::absolute(folder)?,
            None => etcetera::choose_base_strategy()
                .map_err(|error| format!("{error}; set {} to a folder for the build cache", Self::VARIABLE))?
                .cache_dir()
                .join("wholeapi"),
        };
        Ok(Self { folder })
    }

    /// Where the demo's program is, once it has been built.
    pub fn demo(&self) -> PathBuf {
        let version = digest((sources::CARRIED, server::files(Kind::Demo, "")));
        self.folder.join(format!("demo/{version}/wholeapi-demo{EXE_SUFFIX}"))
    }

    /// Waits until any other build has finished with the cache.
    pub fn lock(&self) -> Result<Workshop<'_>, Error> {
        let prepare = || {
            fs::create_dir_all(&self.folder)?;
            let lock = File::options().read(true).append(true).create(true).open(self.folder.join("lock"))?;
            if lock.try_lock().is_err() {
                output::status("Waiting", format!("for another build in {}", self.folder.display()));
                lock.lock()?;
            }
            let sources = self.folder.join(runtime_folder());
            write_all(&sources, &sources::for_servers())?;
            Ok(Workshop { cache: self, sources, lock })
        };
        prepare().map_err(|error| self.unusable(&error))
    }

    fn unusable(&self, error: &io::Error) -> Error {
        let (folder, variable) = (self.folder.display(), Self::VARIABLE);
        format!("cannot use the build cache {folder}: {error}; set {variable} to a folder that you can write to").into()
    }
}

impl Workshop<'_> {
    /// Writes the crate of a server with the `generated` files.
    pub fn write_project(&self, generated: &[emit::File], kind: Kind) -> Result<Project<'_>, Error> {
        let own = server::files(kind, &format!("../{}", runtime_folder()));
        let generated = generated.iter().map(|file| (&*file.name, &*file.bytes));
        let files: Vec<(&str, &[u8])> = generated.chain(own.iter().map(|(name, bytes)| (*name, &**bytes))).collect();

        let [folder, target] = ["server", "target"].map(|name| self.cache.folder.join(name));
        write_all(&folder, &files).map_err(|error| self.cache.unusable(&error))?;
        Ok(Project { folder, target, digest: digest(files), lock: &self.lock })
    }
}

fn runtime_folder() -> String {
    format!("runtime/{}", digest(sources::for_servers()))
}

fn write_all(folder: &Path, files: &[(&str, &[u8])]) -> io::Result<()> {
    files.iter().try_for_each(|(name, bytes)| write_if_changed(&folder.join(name), bytes))
}

fn digest(content: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
