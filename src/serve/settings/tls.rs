//! The settings for an API behind a private CA, or one that asks for a client certificate.

use std::path::{Path, PathBuf};

use reqwest::{Certificate, Identity};

use super::error::Error;
use super::file::read_text;
use crate::upstream::Clients;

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
        let identity =
            self.client_pem()?.map(|pem| Identity::from_pem(pem.as_bytes()).map_err(Error::ClientCertificate));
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

fn roots(path: &Path) -> Result<Vec<Certificate>, Error> {
    Certificate::from_pem_bundle(read_text("--ca-cert", path)?.as_bytes())
        .ok()
        .filter(|roots| !roots.is_empty())
        .ok_or_else(|| Error::NoCertificate(path.into()))
}
