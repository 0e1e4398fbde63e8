//! The MCP registry's `server.json`. Each package adds itself, and what the publisher has added stays.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::archive::sha256;
use super::release::Release;
use super::{Arguments, Format};
use crate::Error;
use crate::destination::Destination;

const FILE: &str = "server.json";
const SCHEMA: &str = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json";
const LONGEST_NAME: usize = 200;

/// A `server.json`, and the entry that it is about to get.
pub struct Listing {
    destination: Destination,
    server: Value,
    entry: Value,
}

impl Listing {
    /// Finds every fault before anything is written.
    pub fn open(name: &str, arguments: &Arguments, release: &Release) -> Result<Self, Error> {
        if !is_name(name) {
            return Err("--registry-name takes a namespace and a name, such as io.github.acme/billing".into());
        }
        let path = arguments.output.with_file_name(FILE);
        if path == arguments.output {
            return Err(format!("{FILE} is written beside the package; choose another name for the package").into());
        }
        let entry = entry(arguments, release)?;
        let mut server = existing(&path, name)?.unwrap_or_else(
            || json!({"$schema": SCHEMA, "name": name, "title": release.title(), "description": release.description()}),
        );
        if server["version"] != release.version {
            server["version"] = release.version.as_str().into();
            server["packages"] = json!([]);
        }
        Ok(Self { destination: Destination::new(&path, &arguments.servers)?, server, entry })
    }

    pub fn save(mut self, package: &[u8]) -> Result<PathBuf, Error> {
        let kind = |entry: &Value| entry["registryType"].to_string();
        if self.entry["registryType"] == "mcpb" {
            self.entry["fileSha256"] = sha256(package).into();
        }
        let mut entries = self.server["packages"].as_array().cloned().unwrap_or_default();
        entries.retain(|other| kind(other) != kind(&self.entry));
        entries.push(self.entry);
        entries.sort_by_key(kind);
        self.server["packages"] = entries.into();
        self.destination.write(format!("{:#}\n", self.server).as_bytes())?;
        Ok(self.destination.path)
    }
}

fn existing(path: &Path, name: &str) -> Result<Option<Value>, Error> {
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|error| format!("cannot read {}: {error}", path.display()))?,
    };
    match serde_json::from_slice::<Value>(&bytes) {
        Ok(server) if server["name"] == name => Ok(Some(server)),
        _ => Err(format!("{} is not the listing of {name}; put the package in another folder", path.display()).into()),
    }
}

fn entry(arguments: &Arguments, release: &Release) -> Result<Value, Error> {
    let Release { name, version, .. } = release;
    let mut entry = match (arguments.format, &arguments.url) {
        (Format::Mcpb, Some(url)) if url.scheme() == "https" => {
            json!({"registryType": "mcpb", "identifier": url.as_str(), "version": version})
        }
        (Format::Mcpb, _) => return Err("to list a bundle, give the https:// URL that it will have with --url".into()),
        (Format::Npm, _) => json!({"registryType": "npm", "identifier": name, "version": version}),
        (Format::Image, _) if name.contains('/') => {
            json!({"registryType": "oci", "identifier": format!("{name}:{version}")})
        }
        (Format::Image, _) => {
            return Err("to list an image, give its whole --name, such as ghcr.io/acme/billing".into());
        }
    };
    entry["transport"] = json!({"type": "stdio"});
    // A bundle asks for these itself.
    if arguments.format != Format::Mcpb {
        let settings = release.settings().into_iter().map(|it| {
            json!({"name": it.variable, "description": it.description, "isRequired": it.is_required, "isSecret": it.is_secret})
        });
        let description = "The areas in which the assistant may write, with commas between them. Default: none.";
        let writes = json!({"name": release.variable("ALLOW_WRITE"), "description": description, "isRequired": false});
        entry["environmentVariables"] = settings.chain([writes]).collect();
    }
    Ok(entry)
}

fn is_name(name: &str) -> bool {
    let is_made_of = |part: &str, signs: &str| {
        !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
    };
    let parts = name.split_once('/').filter(|_| name.len() <= LONGEST_NAME);
    parts.is_some_and(|(namespace, own)| is_made_of(namespace, ".-") && is_made_of(own, "._-"))
}
