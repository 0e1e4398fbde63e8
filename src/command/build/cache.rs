//! The per-user folder in which servers are compiled, so that dependencies compile once.
//!
//! ```text
//! lock               held by one build at a time
//! runtime/<digest>/  the runtime's sources, one folder for each version of them
//! server/            the crate of the server being built
//! target/            Cargo's output, shared by all versions
//! ```

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use wholeapi_codegen::{emit, write_if_changed};

use crate::command::packages::{LOCK_FILE, RUNTIME};
use crate::command::{Error, output};

const VARIABLE: &str = "WHOLEAPI_CACHE_DIR";

/// The cache, locked.
pub struct Cache {
    folder: PathBuf,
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
    /// Opens the cache, after any other build has finished with it.
    pub fn open() -> Result<Self, Error> {
        let folder = match std::env::var_os(VARIABLE).filter(|folder| !folder.is_empty()) {
            Some(folder) => std::path::absolute(folder)?,
            None => etcetera::choose_base_strategy()
                .map_err(|error| format!("{error}; set {VARIABLE} to a folder for the build cache"))?
                .cache_dir()
                .join("wholeapi"),
        };
        let lock = || {
            fs::create_dir_all(&folder)?;
            let lock = File::options().read(true).append(true).create(true).open(folder.join("lock"))?;
            if lock.try_lock().is_err() {
                output::status("Waiting", format!("for another build in {}", folder.display()));
                lock.lock()?;
            }
            Ok(lock)
        };
        match lock() {
            Ok(lock) => Ok(Self { folder, lock }),
            Err(error) => Err(unusable(&folder, &error)),
        }
    }

    pub fn is_cold(&self) -> bool {
        !self.folder.join("target").exists()
    }

    /// Writes the crate of a server with the `generated` files.
    pub fn write_project(&self, generated: &[emit::File], stdio_only: bool) -> Result<Project<'_>, Error> {
        let runtime = format!("runtime/{}", digest(RUNTIME.files()));
        let features = if stdio_only { r#"["exact-numbers"]"# } else { r#"["exact-numbers", "host"]"# };
        let manifest = include_str!("server/manifest.toml")
            .replace("\"RUNTIME\"", &format!("\"../{runtime}\""))
            .replace("[\"FEATURES\"]", features);
        let own = [
            ("Cargo.toml", manifest.as_bytes()),
            ("Cargo.lock", LOCK_FILE),
            ("main.rs", include_bytes!("server/main.rs")),
            ("layout.ld", include_bytes!("server/layout.ld")),
        ];
        let generated = generated.iter().map(|file| (&*file.name, &*file.bytes));
        let files: Vec<(&str, &[u8])> = generated.chain(own).collect();

        let folder = self.folder.join("server");
        RUNTIME
            .unpack(&self.folder.join(runtime))
            .and_then(|()| files.iter().try_for_each(|(name, bytes)| write_if_changed(&folder.join(name), bytes)))
            .map_err(|error| unusable(&self.folder, &error))?;
        Ok(Project { folder, target: self.folder.join("target"), digest: digest(files), lock: &self.lock })
    }
}

fn digest(content: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

fn unusable(folder: &Path, error: &io::Error) -> Error {
    format!(
        "cannot use the build cache {}: {error}; set {VARIABLE} to a folder that you can write to",
        folder.display()
    )
    .into()
}
