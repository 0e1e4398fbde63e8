//! Which servers' certificates are trusted.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use rustls_platform_verifier::Verifier;

/// The object identifier of a common name, in DER.
const COMMON_NAME: &[u8] = &[0x06, 0x03, 0x55, 0x04, 0x03];

/// The system's roots, the public ones and the user's own. One of the last may also be the server's certificate.
#[derive(Debug)]
pub(super) struct Trust {
    roots: Verifier,
    own: Vec<CertificateDer<'static>>,
}

impl Trust {
    pub fn new(own: &[CertificateDer<'static>], provider: Arc<CryptoProvider>) -> Result<Trust, Error> {
        // With the public roots built in, HTTPS works where the system has none.
        let more = webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().chain(own).cloned();
        Ok(Trust { roots: Verifier::new_with_extra_roots(more, provider)?, own: own.to_vec() })
    }
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match self.own.iter().any(|own| own[..] == certificate[..]) {
            true => verify_own(certificate, name, now).map(|()| ServerCertVerified::assertion()),
            false => self.roots.verify_server_cert(certificate, chain, name, ocsp, now),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.roots.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.roots.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.roots.supported_verify_schemes()
    }
}

/// A certificate that the user gave needs no issuer, and may call itself a CA, as OpenSSL's do by default.
/// Its dates and its names still count.
fn verify_own(certificate: &CertificateDer<'_>, name: &ServerName<'_>, now: UnixTime) -> Result<(), Error> {
    let parsed = ParsedCertificate::try_from(certificate)?;
    // Dates are checked before both of the faults that are forgiven here.
    match verify_server_cert_signed_by_trust_anchor(&parsed, &RootCertStore::empty(), &[], now, &[]) {
        Err(Error::InvalidCertificate(CertificateError::UnknownIssuer | CertificateError::Other(_))) => {}
        verdict => verdict?,
    }
    match verify_server_name(&parsed, name) {
        Err(Error::InvalidCertificate(CertificateError::NotValidForNameContext { presented, .. }))
            if presented.is_empty() && has_common_name(certificate, &name.to_str()) =>
        {
            Ok(())
        }
        verdict => verdict,
    }
}

/// A certificate without alternative names, which is OpenSSL's default too, has its host here.
fn has_common_name(certificate: &[u8], host: &str) -> bool {
    memchr::memmem::find_iter(certificate, COMMON_NAME).any(|at| match &certificate[at + COMMON_NAME.len()..] {
        [_tag, length, rest @ ..] => {
            rest.get(..usize::from(*length)).is_some_and(|name| name.eq_ignore_ascii_case(host.as_bytes()))
        }
        _ => false,
    })
}
