//! Why a request has no reply.

use crate::request::LONGEST_URL;
use crate::text::with_causes;

/// Why there is no reply. The message holds no secret.
#[derive(Debug, Clone)]
pub(crate) struct Failure {
    pub message: String,
    /// False only where it is certain that the API did not get the request.
    pub may_have_been_sent: bool,
}

/// Why one attempt brought no reply.
pub(super) enum Fault {
    Unsendable(Unsendable),
    Transport(reqwest::Error),
    /// The time limit passed.
    Late,
    /// The reply to a read came, and there is no memory for it now.
    NoRoom,
    /// The reply came, and could not be unpacked.
    Damaged(std::io::Error),
    /// The reply came, and could not be saved.
    Unsaved(std::io::Error),
}

/// Why nothing left this process. Trying again would not help.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unsendable {
    #[error("the document gives no whole address for the API (`{0}`). Start the server with --origin or --base-url")]
    NoAddress(String),
    #[error(transparent)]
    Address(#[from] BadAddress),
    #[error("its URL would be longer than {LONGEST_URL} bytes")]
    LongUrl,
    #[error("its method is not valid in HTTP")]
    Method,
    #[error("{0} is not a valid header")]
    Header(&'static str),
    #[error("the credential holds a line break or other control character")]
    Credential,
    #[error("cannot set up TLS: {}", with_causes(.0.as_ref()))]
    Tls(Box<dyn std::error::Error + Send + Sync>),
    #[error("no access token from {from}: {cause}")]
    NoToken { from: String, cause: String },
    #[error("the credential has changed, and may be another account's")]
    OtherAccount,
}

/// Why a text is no base URL.
#[derive(Debug, thiserror::Error)]
pub(crate) enum BadAddress {
    #[error("it must be a whole URL that starts with https:// or http://")]
    NotHttp,
    #[error("it cannot hold a credential; give that with --token-env or --token-file")]
    HasCredential,
    #[error("it cannot have a query or a fragment")]
    HasQuery,
}

impl From<Unsendable> for Fault {
    fn from(cause: Unsendable) -> Self {
        Fault::Unsendable(cause)
    }
}
