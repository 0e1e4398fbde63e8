//! Where the store is.

use std::path::{Path, PathBuf};
use std::{env, fmt};

#[cfg(feature = "host")]
use super::postgres::Address;
use super::sqlite::files::FILE;

const NO_FOLDER: &str = "there is no home folder; set WHOLEAPI_STATE_DIR";

pub(super) enum Location {
    Folder(PathBuf),
    #[cfg(feature = "host")]
    Postgres(Address),
    /// The environment names no usable place, for this reason. Reads can do without one.
    Nowhere(&'static str),
}

impl Location {
    pub fn from_env(name: &str, ca_cert: Option<&Path>) -> Self {
        match variable("WHOLEAPI_DATABASE_URL") {
            Some(url) => Self::from_url(&url.to_string_lossy(), ca_cert),
            None => state_folder(name).map_or(Self::Nowhere(NO_FOLDER), Self::Folder),
        }
    }

    #[cfg(feature = "host")]
    pub fn from_url(url: &str, ca_cert: Option<&Path>) -> Self {
        Address::new(url, ca_cert)
            .map_or(Self::Nowhere("WHOLEAPI_DATABASE_URL is not a postgres:// URL"), Self::Postgres)
    }

    #[cfg(not(feature = "host"))]
    pub fn from_url(_: &str, _: Option<&Path>) -> Self {
        Self::Nowhere("WHOLEAPI_DATABASE_URL is set, but this server is built for stdio only")
    }

    pub fn is_sqlite(&self) -> bool {
        matches!(self, Self::Folder(_))
    }

    /// How many may [queue up](super::Store::queue_up) at once.
    pub fn places(&self) -> usize {
        match self {
            #[cfg(feature = "host")]
            Self::Postgres(_) => super::postgres::PLACES,
            _ => super::sqlite::PLACES,
        }
    }
}

/// Where the server whose slug is `name` keeps its files.
pub(crate) fn state_folder(name: &str) -> Option<PathBuf> {
    variable("WHOLEAPI_STATE_DIR").map(PathBuf::from).or_else(|| {
        let state = variable("XDG_STATE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
        Some(state.or_else(|| Some(env::home_dir()?.join(".local/state")))?.join("wholeapi").join(name))
    })
}

fn variable(name: &str) -> Option<std::ffi::OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => folder.join(FILE).display().fmt(f),
            #[cfg(feature = "host")]
            Self::Postgres(address) => address.fmt(f),
            Self::Nowhere(_) => f.write_str("of this server"),
        }
    }
}
