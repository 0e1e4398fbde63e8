//! TLS for ureq, whose own cannot trust a self-signed certificate that calls itself a CA, as most do.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{
    CertificateError, ClientConfig, ClientConnection, DigitallySignedStruct, RootCertStore, SignatureScheme,
    StreamOwned,
};
use ureq::unversioned::transport::{
    Buffers, ConnectionDetails, Connector, Either, LazyBuffers, NextTimeout, Transport, TransportAdapter,
};

use crate::Error;

/// What webpki says of such a certificate, once it has found it to be in date.
pub const SELF_SIGNED: &str = "CaUsedAsEndEntity";

#[derive(Debug, Clone)]
pub struct Tls(Arc<ClientConfig>);

impl Tls {
    /// Trusts what a server does: the public roots, the system's, and those in `ca_cert`.
    pub fn new(ca_cert: Option<&Path>) -> Result<Self, Error> {
        let given = ca_cert.map(|path| certificates("--ca-cert", &read("--ca-cert", path)?)).transpose()?;
        let given = given.unwrap_or_default();
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().cloned());
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        roots.add_parsable_certificates(given.clone());

        let usual = WebPkiServerVerifier::builder_with_provider(roots.into(), provider()).build()?;
        let config = ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions()?;
        let config = config.dangerous().with_custom_certificate_verifier(Arc::new(Verifier { usual, given }));
        Ok(Self(config.with_no_client_auth().into()))
    }

    /// The same, with a client certificate if there is one.
    pub fn showing(&self, certificate: Option<&Path>, key: Option<&Path>) -> Result<Self, Error> {
        let mut config = ClientConfig::clone(&self.0);
        if let Some(path) = certificate {
            let pem = read("--client-cert", path)?;
            let chain = certificates("--client-cert", &pem)?;
            let key = PrivateKeyDer::from_pem_slice(&key.map_or(Ok(pem), |path| read("--client-key", path))?);
            let key = key.map_err(|_| "--client-cert has no private key; give it with --client-key")?;
            let identity = CertifiedKey::from_der(chain, key, &provider())?;
            config.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(identity));
        }
        Ok(Self(config.into()))
    }
}

#[allow(deprecated, reason = "aws-lc would add minutes to a first build")]
fn provider() -> Arc<CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}

fn read(option: &str, path: &Path) -> Result<Vec<u8>, Error> {
    Ok(std::fs::read(path).map_err(|error| format!("cannot read {option} {}: {error}", path.display()))?)
}

fn certificates(option: &str, pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, Error> {
    let found = CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>().ok();
    found.filter(|found| !found.is_empty()).ok_or_else(|| format!("{option} holds no certificate in PEM").into())
}

/// The usual checks, which also pass for the very certificate that the user gave.
#[derive(Debug)]
struct Verifier {
    usual: Arc<WebPkiServerVerifier>,
    given: Vec<CertificateDer<'static>>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        match self.usual.verify_server_cert(own, chain, name, ocsp, now) {
            Err(error) if error.to_string().contains(SELF_SIGNED) && self.given.iter().any(|it| **it == **own) => {}
            verdict => return verdict,
        }
        match verify_server_name(&ParsedCertificate::try_from(own)?, name) {
            // By default OpenSSL lists no names, so there is none to contradict the user.
            Err(rustls::Error::InvalidCertificate(CertificateError::NotValidForNameContext { presented, .. }))
                if presented.is_empty() => {}
            verdict => verdict?,
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.usual.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.usual.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.usual.supported_verify_schemes()
    }
}

impl<Plain: Transport> Connector<Plain> for Tls {
    type Out = Either<Plain, Stream>;

    fn connect(&self, details: &ConnectionDetails, plain: Option<Plain>) -> Result<Option<Self::Out>, ureq::Error> {
        let plain = match plain {
            Some(plain) if details.needs_tls() && !plain.is_tls() => plain,
            other => return Ok(other.map(Either::A)),
        };
        let host = details.uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let name = ServerName::try_from(host.to_owned()).map_err(std::io::Error::other)?;
        let connection = ClientConnection::new(self.0.clone(), name).map_err(std::io::Error::other)?;
        let socket = TransportAdapter::new(plain.boxed(), details.current_time.clone());
        let buffers = LazyBuffers::new(details.config.input_buffer_size(), details.config.output_buffer_size());
        Ok(Some(Either::B(Stream { tls: StreamOwned::new(connection, socket), buffers })))
    }
}

pub struct Stream {
    tls: StreamOwned<ClientConnection, TransportAdapter>,
    buffers: LazyBuffers,
}

impl std::fmt::Debug for Stream {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.tls.conn.fmt(formatter)
    }
}

impl Transport for Stream {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), ureq::Error> {
        self.tls.sock.set_timeout(timeout);
        self.tls.write_all(&self.buffers.output()[..amount])?;
        Ok(self.tls.flush()?)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, ureq::Error> {
        self.tls.sock.set_timeout(timeout);
        let amount = self.tls.read(self.buffers.input_append_buf())?;
        self.buffers.input_appended(amount);
        Ok(amount > 0)
    }

    /// A connection serves one request.
    fn is_open(&mut self) -> bool {
        false
    }

    fn is_tls(&self) -> bool {
        true
    }
}
