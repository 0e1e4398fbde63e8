//! `sslmode` and the certificates that go with it, of which tokio-postgres knows only whether to encrypt.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::store::Cause;

pub(super) struct Tls {
    pub mode: SslMode,
    check: Check,
    /// `sslrootcert`, which takes the place of the public roots.
    roots: Option<PathBuf>,
    /// `--ca-cert`, which is trusted beside them.
    ca_cert: Option<PathBuf>,
    /// The client's certificate and key.
    identity: Option<(PathBuf, PathBuf)>,
}

/// What the server's certificate must show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Check {
    Nothing,
    Issuer,
    IssuerAndName,
}

impl Tls {
    pub fn take_from(parameters: &mut BTreeMap<String, String>, ca_cert: Option<PathBuf>) -> Result<Self, Cause> {
        let [mode, roots, certificate, key] =
            ["sslmode", "sslrootcert", "sslcert", "sslkey"].map(|name| parameters.remove(name));
        let wants_public_roots = roots.as_deref() == Some("system");
        let default = if wants_public_roots { "verify-full" } else { "prefer" };
        let (mode, check) = match mode.as_deref().unwrap_or(default) {
            "disable" => (SslMode::Disable, Check::Nothing),
            "allow" | "prefer" => (SslMode::Prefer, Check::Nothing),
            "require" if roots.is_none() => (SslMode::Require, Check::Nothing),
            "require" | "verify-ca" => (SslMode::Require, Check::Issuer),
            "verify-full" => (SslMode::Require, Check::IssuerAndName),
            other => {
                let modes = "disable, allow, prefer, require, verify-ca or verify-full";
                return Err(Cause::Setting(format!("sslmode is `{other}`, and must be {modes}")));
            }
        };
        let roots = roots.filter(|_| !wants_public_roots).map(PathBuf::from);
        let identity = certificate.map(|certificate| (PathBuf::from(&certificate), key.unwrap_or(certificate).into()));
        Ok(Tls { mode, check, roots, ca_cert, identity })
    }

    pub fn connector(&self) -> Result<MakeRustlsConnect, Cause> {
        #[allow(deprecated, reason = "aws-lc adds post-quantum key exchange, and minutes to a first build")]
        let provider = rustls::crypto::ring::default_provider();
        let algorithms = provider.signature_verification_algorithms;
        let verifier = Verifier { check: self.check, roots: self.trusted()?, algorithms };
        let builder = ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions();
        let builder = builder.expect("ring has them").dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        Ok(MakeRustlsConnect::new(match &self.identity {
            None => builder.with_no_client_auth(),
            Some((certificate, path)) => {
                let key = PrivateKeyDer::from_pem_file(path).map_err(|error| unusable(path, error))?;
                builder.with_client_auth_cert(certificates(certificate)?, key).map_err(|error| unusable(path, error))?
            }
        }))
    }

    fn trusted(&self) -> Result<RootCertStore, Cause> {
        let mut trusted = RootCertStore::empty();
        if self.check != Check::Nothing {
            if self.roots.is_none() {
                trusted.add_parsable_certificates(webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().cloned());
            }
            for path in self.roots.iter().chain(&self.ca_cert) {
                trusted.add_parsable_certificates(certificates(path)?);
            }
        }
        Ok(trusted)
    }
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, Cause> {
    match CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(found) if found.is_empty() => Err(unusable(path, "it holds no PEM certificate")),
        found => found.map_err(|error| unusable(path, error)),
    }
}

fn unusable(path: &Path, reason: impl Display) -> Cause {
    Cause::Setting(format!("{}: {reason}", path.display()))
}

#[derive(Debug)]
struct Verifier {
    check: Check,
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if self.check != Check::Nothing {
            let certificate = ParsedCertificate::try_from(certificate)?;
            verify_server_cert_signed_by_trust_anchor(&certificate, &self.roots, chain, now, self.algorithms.all)?;
            if self.check == Check::IssuerAndName {
                verify_server_name(&certificate, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
