//! Reads a file as text, however an editor or a shell saved it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::Fault;
use super::limits::MAX_BYTES;

const SAVE_AS_UTF8: &str = "Save the file as UTF-8.";

/// The text of the file at `path`, without a byte-order mark and with every line ending in `\n`.
/// `room` is how many bytes the document may still take.
pub fn read(path: &Path, room: usize) -> Result<String, Fault> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(room as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Fault::new(error.to_string(), remedy_for_unreadable(path)))?;
    from_bytes(bytes, room)
}

/// [`read`], for what is in no file.
pub fn from_bytes(bytes: Vec<u8>, room: usize) -> Result<String, Fault> {
    if bytes.len() > room {
        let message = format!("the document is larger than {} MiB", MAX_BYTES >> 20);
        return Err(Fault::new(message, "Split the API into several documents."));
    }
    let mut text = decode(bytes)?;
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    Ok(text)
}

fn remedy_for_unreadable(path: &Path) -> &'static str {
    if path.starts_with("http:") || path.starts_with("https:") {
        "Download the document and give its file: a build is pinned and offline."
    } else {
        "Check the file's path and permissions."
    }
}

fn decode(bytes: Vec<u8>) -> Result<String, Fault> {
    match bytes[..] {
        [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] => Err(Fault::new("it is compressed", "Unpack the file first.")),
        [0, ..] | [_, 0, ..] | [_, _, 0, 0, ..] => {
            Err(Fault::new("it is neither UTF-8 nor UTF-16 with a byte-order mark", SAVE_AS_UTF8))
        }
        [0xff, 0xfe, ..] => utf16(&bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] => utf16(&bytes, u16::from_be_bytes),
        _ => String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = valid.split(|byte| *byte == b'\n').count();
            Fault::new(format!("line {line} is not UTF-8"), SAVE_AS_UTF8)
        }),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Fault> {
    let (pairs, rest) = bytes.as_chunks();
    char::decode_utf16(pairs.iter().copied().map(unit))
        .collect::<Result<String, _>>()
        .ok()
        .filter(|_| rest.is_empty())
        .ok_or_else(|| Fault::new("it is not valid UTF-16", SAVE_AS_UTF8))
}
