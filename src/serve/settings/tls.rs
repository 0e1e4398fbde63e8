//! The settings for an API behind a private CA, or one that asks for a client certificate.

use std::path::{Path, PathBuf};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::error::Error;
use super::file::read_text;
use crate::upstream::{Clients, Identity};

/// A field has the name of its option.
#[derive(Default)]
pub(crate) struct TlsSettings {
    pub ca_cert: Option<PathBuf>,
    pub client_cert: Option<PathBuf>,
    pub client_key: Option<PathBuf>,
}

impl TlsSettings {
    pub fn clients(&self) -> Result<Clients, Error> {
        let private_roots = self.ca_cert.as_deref().map(roots).transpose()?;
        let identity = self.client_pem()?.map(|pem| identity(&pem).ok_or(Error::ClientCertificate));
        Ok(Clients::new(private_roots.unwrap_or_default(), identity.transpose()?))
    }

    /// The client's certificate and key.
    pub fn client_pem(&self) -> Result<Option<String>, Error> {
        let Some(path) = &self.client_cert else {
            return Ok(None);
        };
        let mut pem = read_text("--client-cert", path)? + "\n";
        if let Some(path) = &self.client_key {
            pem += &read_text("--client-key", path)?;
        }
        Ok(Some(pem))
    }
}

fn roots(path: &Path) -> Result<Vec<CertificateDer<'static>>, Error> {
    certificates(&read_text("--ca-cert", path)?).ok_or_else(|| Error::NoCertificate(path.into()))
}

fn identity(pem: &str) -> Option<Identity> {
    certificates(pem).zip(PrivateKeyDer::from_pem_slice(pem.as_bytes()).ok())
}

fn certificates(pem: &str) -> Option<Vec<CertificateDer<'static>>> {
    let found = CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<Vec<_>, _>>();
    found.ok().filter(|found| !found.is_empty())
}
