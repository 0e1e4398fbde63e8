//! Why a server cannot be hosted.

use std::io;
use std::net::SocketAddr;

use super::fetch;
use crate::serve::settings::{self, Cause};

const CHOOSE_A_MODE: &str = "Say how callers prove who they are: --auth token, key, jwt or oauth";

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Settings(#[from] settings::Error),
    /// The API's address cannot be worked out.
    #[error(transparent)]
    Address(Cause),
    #[error(transparent)]
    Client(#[from] fetch::Error),
    #[error(transparent)]
    System(#[from] io::Error),

    #[error("--files is for a server on stdio: on HTTP, every caller would share the folder")]
    Files,
    #[error("--auth is for a server on HTTP, and needs --http")]
    NoAddress,
    #[error("{option}: cannot listen on {address}: {cause}")]
    Listen { option: &'static str, address: SocketAddr, cause: io::Error },
    #[error("this address needs --public-url")]
    NoPublicUrl,
    #[error("--public-url takes a host and a plain path, such as https://example.com/assistants")]
    PublicUrl,
    #[error("{option} needs --auth {mode}")]
    OtherMode { option: &'static str, mode: &'static str },

    #[error("this server can be reached from beyond loopback. {CHOOSE_A_MODE}")]
    OpenToNetwork,
    #[error("this server holds a credential, and would lend it to anyone. {CHOOSE_A_MODE}")]
    SecretForAnyone,
    #[error(
        "--auth key would lend a client certificate or another secret of the server's to any key. Add an [identity] section to wholeapi.toml, which proves keys, and build again"
    )]
    SecretForAnyKey,
    #[error(
        "with --auth key or oauth the API gets each caller's own credential, and {0} could let a stranger in as the server. Leave it out, or use --auth token or jwt"
    )]
    SecretBesideOwnKeys(String),

    #[error("--auth token needs a secret in {0}")]
    NoAccessToken(&'static str),
    #[error("{0} must differ from {1}, or assistants could approve their own calls")]
    SameSecret(&'static str, &'static str),
    #[error("{place} must hold at least {least} characters; `openssl rand -hex 32` makes a good secret")]
    ShortSecret { place: &'static str, least: usize },

    #[error("--auth jwt needs --jwt-issuer")]
    NoIssuer,
    #[error("the issuer's keys must come over HTTPS or loopback: check --jwt-issuer and --jwks-url")]
    InsecureKeys,

    #[error("--auth oauth must learn who has signed in: add an [identity] section to wholeapi.toml, and build again")]
    NoIdentity,
    #[error("--auth oauth needs a --public-url that is HTTPS or on loopback")]
    InsecureSite,
    #[error("the provider's address {0} must be HTTPS or on loopback")]
    InsecureProvider(&'static str),
    #[error("signing in at the API's provider needs --oauth-client-id, and its secret in {0}")]
    NoProviderClient(&'static str),
    #[error("--auth oauth without a local store needs {0}: a random secret, the same on every replica")]
    NoEncryptionKey(&'static str),
    #[error("cannot use {0} in the store's folder: {1}")]
    KeyFile(&'static str, io::Error),

    #[error("--workspace needs an [identity.workspaces] section in wholeapi.toml")]
    NoWorkspaces,
    #[error("--base-url must hold {{{0}}}, which tells the API a caller's workspace")]
    WorkspaceNotInUrl(&'static str),
}

impl Error {
    pub(super) fn address(cause: impl Into<Cause>) -> Error {
        Error::Address(cause.into())
    }
}
