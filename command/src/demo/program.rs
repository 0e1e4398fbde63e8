//! The demo's program, which is built once and then kept in the cache.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use wholeapi_codegen::{Builder, emit};

use crate::build::{Cache, Kind, toolchain};
use crate::destination::Destination;
use crate::{Error, sources};

pub struct Program {
    path: PathBuf,
    pub cache: Cache,
}

impl Program {
    /// Once built, it needs neither Cargo nor the cache's lock: an assistant may have no Cargo on
    /// its PATH, and does not wait long.
    pub fn find_or_build() -> Result<Self, Error> {
        let cache = Cache::find()?;
        let path = cache.demo();
        if !path.exists() {
            toolchain::check()?;
            let workshop = cache.lock()?;
            let lowered = Builder::new(workshop.sources.join(sources::PINNED[0])).lower()?;
            let executable =
                toolchain::compile(&workshop.write_project(&emit::unformatted(&lowered.api), Kind::Demo)?)?;
            Destination::new(&path, &[])?.replace_with(&executable)?;
        }
        Ok(Self { path, cache })
    }

    pub fn command(&self, arguments: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(&self.path);
        command.args(arguments);
        command
    }

    /// It gets none of the user's variables, so none can point it at their own database or proxy.
    pub fn isolated(&self, arguments: &[&str], state: &Path) -> Command {
        let mut command = self.command(arguments);
        // Windows opens no socket without it.
        let system_root = env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root));
        command.env_clear().envs(system_root).env("WHOLEAPI_STATE_DIR", state);
        command
    }
}

/// A new folder for a store that is thrown away afterwards.
pub fn scratch_folder() -> Result<PathBuf, Error> {
    let folder = env::temp_dir().join(format!("wholeapi-demo-{}", random_word()?));
    fs::create_dir(&folder).map_err(|error| format!("cannot make {}: {error}", folder.display()))?;
    Ok(folder)
}

pub fn random_word() -> Result<String, Error> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| error.to_string())?;
    Ok(format!("{:032x}", u128::from_ne_bytes(bytes)))
}

/// Lets `command` take this process's place, so that whoever stops the one stops the other.
#[cfg(unix)]
pub fn hand_over(command: &mut Command) -> Result<ExitCode, Error> {
    Err(std::os::unix::process::CommandExt::exec(command).into())
}

#[cfg(not(unix))]
pub fn hand_over(command: &mut Command) -> Result<ExitCode, Error> {
    Ok(command.status()?.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}
