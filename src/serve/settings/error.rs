//! Why a server's settings cannot be used.

use std::path::PathBuf;

use crate::tools::NameTaken;

/// What another layer, or a library, found wrong.
pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{option}: {cause}")]
    InOption { option: &'static str, cause: Cause },
    #[error("{option}: cannot read {}: {cause}", path.display())]
    Unreadable { option: &'static str, path: PathBuf, cause: std::io::Error },
    #[error("{option}: {} is not UTF-8 text", path.display())]
    NotText { option: &'static str, path: PathBuf },
    /// It does not repeat the name: a common slip is to give the secret in its place.
    #[error("{option}: that variable is not set. Give a variable's name, without a $")]
    UnsetVariable { option: &'static str },
    #[error("{place} is empty, and should hold the credential")]
    EmptySecret { place: String },
    #[error("{place} holds more than one line, and should hold only the credential")]
    SeveralLines { place: String },
    #[error("{variable} is set, and no operation takes that secret. They take: {known}")]
    UnusedSecret { variable: String, known: String },
    #[error("--client-id needs the client's secret, in {variable} or --token-file")]
    NoClientSecret { variable: String },
    #[error("--client-id with a credential needs --token-url. After `login`, give neither")]
    NoTokenUrl,
    #[error("--token-command: give a program and its arguments, and close each quote")]
    NoCommand,
    #[error("--origin: it takes a scheme, a host and a port. To replace the path prefix too, use --base-url")]
    PathInOrigin,
    #[error("give --origin or --base-url, and not both")]
    TwoAddresses,
    #[error("--token-url: it cannot hold a credential")]
    CredentialInTokenUrl,
    #[error("a header's name is one word, followed by =")]
    HeaderName,
    #[error("--header: the value of {name} holds a control character")]
    HeaderValue { name: String },
    #[error("--client-cert: needs a PEM certificate and its private key, unencrypted")]
    ClientCertificate,
    #[error("--ca-cert: {} holds no PEM certificate", .0.display())]
    NoCertificate(PathBuf),
    #[error("--endpoint-origin: it must be HTTPS, or HTTP on loopback, and have no path")]
    EndpointOrigin,
    #[error("--server-var: the document has no variable `{name}`. It has: {known}")]
    UnknownVariable { name: String, known: String },
    #[error("--unchecked: there is no operation `{name}`{hint}")]
    UnknownOperation { name: String, hint: String },
    #[error("--vertical: identities are cut in `{near}`, and would be shown in `{name}`. Is one misspelt?")]
    MisspeltVertical { name: String, near: &'static str },
    #[error(transparent)]
    ToolName(#[from] NameTaken),
}

impl Error {
    /// Names the option whose value another layer has refused.
    pub(super) fn in_option<E: Into<Cause>>(option: &'static str) -> impl Fn(E) -> Error {
        move |cause| Error::InOption { option, cause: cause.into() }
    }
}
