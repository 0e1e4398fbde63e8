//! Why a command could not be carried out. A call that is refused or fails is an answer, and none of these.

use std::io;
use std::path::PathBuf;

use crate::serve::mcp::SessionError;
use crate::serve::settings::{self, Cause, endpoints};
use crate::store;
use crate::text::terminal::line;

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error(transparent)]
    Settings(#[from] settings::Error),
    #[cfg(feature = "host")]
    #[error(transparent)]
    Hosting(#[from] crate::serve::http::Error),
    #[error(transparent)]
    Login(#[from] super::login::Error),
    #[error(transparent)]
    Session(#[from] SessionError),
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error(transparent)]
    System(#[from] io::Error),
    #[error(transparent)]
    UnknownEndpoint(#[from] endpoints::Unknown),
    #[error(transparent)]
    UnknownOperation(Cause),

    #[cfg(feature = "host")]
    #[error(transparent)]
    Usage(#[from] clap::Error),
    #[cfg(feature = "host")]
    #[error("a mounted server needs --auth and --public-url")]
    NotMountable,
    #[cfg(feature = "host")]
    #[error("--workspace needs --http. Otherwise name the workspace with --header or --server-var")]
    WorkspaceWithoutHttp,

    #[error("{what} must be a JSON object: {cause}")]
    NotJson { what: &'static str, cause: serde_json::Error },
    #[error("{what} must be a JSON object")]
    NotAnObject { what: &'static str },
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{} is left as it was: {cause}", path.display())]
    Unmerged { path: PathBuf, cause: Cause },
    #[error("cannot write the answer: {0}")]
    Output(io::Error),
    #[error("cannot find this program's path: {0}")]
    OwnPath(io::Error),
    #[error("cannot make a path absolute: {0}")]
    RelativePath(io::Error),
    #[error("that operation writes, and doctor only reads")]
    ProbeWrites,
    #[error("{id} is not granted. It needs its scopes and, if it writes, --allow-write {area}")]
    NotGranted { id: &'static str, area: &'static str },
    #[error("no held call has the id {}; it may have expired. See `approvals list`", line(.0))]
    UnknownHold(String),
    #[error("call {id} is already {state}")]
    AlreadyDecided { id: String, state: &'static str },
}

/// Why [`hosted`](crate::hosted) could not make a server. Its text names the option to mend.
#[cfg(feature = "host")]
#[derive(thiserror::Error)]
#[error(transparent)]
pub struct HostError(pub(super) Error);

/// A `main` that returns an error prints this, so it is the same text.
#[cfg(feature = "host")]
impl std::fmt::Debug for HostError {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}
