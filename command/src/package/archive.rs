//! Archives that hold no time, user or path of the machine that made them.

use std::borrow::Cow;
use std::io::{self, Write};

use flate2::write::{DeflateEncoder, GzEncoder};
use flate2::{Compression, Crc};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::Error;

pub struct Entry<'a> {
    /// That of a folder ends with a slash.
    pub path: String,
    pub content: Cow<'a, [u8]>,
    pub mode: u32,
    /// The id of its user and its group.
    pub owner: u64,
}

impl<'a> Entry<'a> {
    pub fn file(path: impl Into<String>, content: impl Into<Cow<'a, [u8]>>) -> Self {
        Self { path: path.into(), content: content.into(), mode: 0o644, owner: 0 }
    }

    pub fn json(path: &str, value: &Value) -> Self {
        Self::file(path, format!("{value:#}\n").into_bytes())
    }

    pub fn program(path: impl Into<String>, content: &'a [u8]) -> Self {
        Self { mode: 0o755, ..Self::file(path, content) }
    }

    pub fn folder(path: &str) -> Self {
        Self::program(format!("{path}/"), b"")
    }
}

pub fn tar(entries: &[Entry]) -> io::Result<Vec<u8>> {
    let mut archive = tar::Builder::new(Vec::new());
    for Entry { path, content, mode, owner } in entries {
        let mut header = tar::Header::new_ustar();
        header.set_entry_type(if path.ends_with('/') { tar::EntryType::Directory } else { tar::EntryType::Regular });
        header.set_size(content.len() as u64);
        header.set_mode(*mode);
        header.set_uid(*owner);
        header.set_gid(*owner);
        header.set_mtime(0);
        archive.append_data(&mut header, path, &**content)?;
    }
    archive.into_inner()
}

pub fn gzip(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes)?;
    encoder.finish()
}

/// Written here, since the zip crate would bring its cryptography into every first build.
pub fn zip(entries: &[Entry]) -> Result<Vec<u8>, Error> {
    const VERSION: u16 = 20;
    const MADE_ON_UNIX: u16 = 3 << 8;
    const DEFLATE: u16 = 8;
    const FIRST_DAY_OF_1980: u16 = 1 << 5 | 1;
    const REGULAR_FILE: u32 = 0o100_000;
    let short = |numbers: &[u16]| Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes()));
    let long = |numbers: &[u32]| Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes()));
    let size = |bytes: &[u8]| u32::try_from(bytes.len()).map_err(|_| "a bundle holds at most 4 GiB");

    let (mut archive, mut directory) = (Vec::new(), Vec::new());
    for Entry { path, content, mode, .. } in entries {
        let (mut encoder, mut crc) = (DeflateEncoder::new(Vec::new(), Compression::default()), Crc::new());
        encoder.write_all(content)?;
        crc.update(content);
        let packed = encoder.finish()?;
        // Both headers have these: version, flags, method, time, date; checksum, sizes; lengths of name and extras.
        let shared = [
            short(&[VERSION, 0, DEFLATE, 0, FIRST_DAY_OF_1980]),
            long(&[crc.sum(), size(&packed)?, size(content)?]),
            short(&[path.len().try_into()?, 0]),
        ];
        let (shared, made_by) = (shared.concat(), short(&[MADE_ON_UNIX | VERSION]));
        // No comment, the first disk and no inner attributes; then the permissions, and where the entry starts.
        let own = [short(&[0; 3]), long(&[(REGULAR_FILE | mode) << 16, size(&archive)?])].concat();
        directory.append(&mut [b"PK\x01\x02", &made_by[..], &shared, &own, path.as_bytes()].concat());
        archive.append(&mut [b"PK\x03\x04", &shared[..], path.as_bytes(), &packed].concat());
    }
    let count = entries.len().try_into()?;
    let end = [short(&[0, 0, count, count]), long(&[size(&directory)?, size(&archive)?]), short(&[0])].concat();
    Ok([&archive[..], &directory, b"PK\x05\x06", &end].concat())
}

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
