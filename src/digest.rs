//! Hashes.

use ring::digest::{Context, SHA256};

/// SHA-256 of some pieces, in hex. Where one piece ends and the next starts is part of the hash.
pub(crate) fn sha256(pieces: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut context = Context::new(&SHA256);
    for piece in pieces {
        context.update(&(piece.as_ref().len() as u64).to_be_bytes());
        context.update(piece.as_ref());
    }
    hex(context.finish().as_ref())
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    let digit = |half: u8| char::from(b"0123456789abcdef"[usize::from(half)]);
    bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect()
}
