//! Where the store is.

use std::path::{Path, PathBuf};
use std::{env, fmt};

#[cfg(feature = "host")]
use super::postgres::Address;
use super::sqlite::files::FILE;

pub(super) enum Location {
    Folder(PathBuf),
    #[cfg(feature = "host")]
    Postgres(Address),
    /// The environment names no usable place, for this reason. Reads can do without one.
    Nowhere(&'static str),
}

impl Location {
    pub fn from_env(name: &str, ca_cert: Option<&Path>) -> Self {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        if let Some(url) = variable("WHOLEAPI_DATABASE_URL") {
            return Self::from_url(&url.to_string_lossy(), ca_cert);
        }
        if let Some(folder) = variable("WHOLEAPI_STATE_DIR") {
            return Self::Folder(folder.into());
        }
        let state = (variable("XDG_STATE_HOME").map(PathBuf::from))
            .filter(|folder| folder.is_absolute())
            .or_else(|| Some(env::home_dir()?.join(".local/state")));
        match state {
            Some(state) => Self::Folder(state.join("wholeapi").join(name)),
            None => Self::Nowhere("there is no home folder; set WHOLEAPI_STATE_DIR"),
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
