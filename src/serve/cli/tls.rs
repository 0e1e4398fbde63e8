//! The options for an API behind a private CA, or one that asks for a client certificate.

use std::path::{Path, PathBuf};

use reqwest::{Certificate, Identity};

use super::options::read_text;
use crate::text::with_causes;
use crate::upstream::Clients;

#[derive(clap::Args)]
pub(super) struct TlsOptions {
    /// Also trusts the certificates in this PEM file
    #[arg(long, value_name = "FILE")]
    ca_cert: Option<PathBuf>,
    /// Shows the API the certificate in this PEM file
    #[arg(long, value_name = "FILE")]
    client_cert: Option<PathBuf>,
    /// The private key of --client-cert, unless that file holds it
    #[arg(long, value_name = "FILE", requires = "client_cert")]
    client_key: Option<PathBuf>,
}

impl TlsOptions {
    pub fn clients(&self) -> Result<Clients, String> {
        let private_roots = self.ca_cert.as_deref().map(roots).transpose()?;
        let identity = self.client_pem()?.map(|pem| {
            Identity::from_pem(pem.as_bytes()).map_err(|error| {
                format!(
                    "--client-cert: needs a PEM certificate and its private key, unencrypted: {}",
                    with_causes(&error)
                )
            })
        });
        Ok(Clients::new(private_roots.unwrap_or_default(), identity.transpose()?))
    }

    /// The client's certificate and key.
    pub fn client_pem(&self) -> Result<Option<String>, String> {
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

fn roots(path: &Path) -> Result<Vec<Certificate>, String> {
    Certificate::from_pem_bundle(read_text("--ca-cert", path)?.as_bytes())
        .ok()
        .filter(|roots| !roots.is_empty())
        .ok_or_else(|| format!("--ca-cert: {} holds no PEM certificate", path.display()))
}
