//! Undoes a body's `Content-Encoding` as its chunks arrive.
//!
//! reqwest would stop without a word after the first member of a gzip stream, and knows neither
//! `x-gzip` nor deflate without its wrapper.

use std::io::{self, BufRead, Read};

use bytes::{Buf, Bytes};
use flate2::bufread::{DeflateDecoder, GzDecoder, ZlibDecoder};

/// The most that is unpacked at once, however little it was packed into.
const CHUNK: u64 = 64 << 10;

/// How a body is packed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Compression {
    None,
    Gzip,
    Deflate,
    /// In a way that was not asked for, and cannot be undone here.
    Other,
}

impl Compression {
    /// Some servers put a charset or `none` in this header, which packs nothing.
    pub fn named(coding: &str) -> Self {
        match coding.trim() {
            "gzip" | "x-gzip" => Self::Gzip,
            "deflate" => Self::Deflate,
            _ if ["gzip", "deflate", "br", "zstd", "compress"].iter().any(|name| coding.contains(name)) => Self::Other,
            _ => Self::None,
        }
    }
}

pub(super) enum Unpacker {
    Gzip(GzDecoder<Feed>),
    Zlib(ZlibDecoder<Feed>),
    Deflate(DeflateDecoder<Feed>),
}

/// The part of the latest chunk that is yet to be unpacked. There is none once the body has ended.
#[derive(Default)]
pub(super) struct Feed(Option<Bytes>);

impl Unpacker {
    /// An unpacker for a body that starts with `first`, if it needs one.
    pub fn new(compression: Compression, first: &Bytes) -> Option<Self> {
        let feed = || Feed(Some(first.clone()));
        match (compression, first.first()?) {
            (Compression::Gzip, _) => Some(Self::Gzip(GzDecoder::new(feed()))),
            // RFC 1950: the low bits of the wrapper's first byte name the method.
            (Compression::Deflate, byte) if byte & 0x0f == 8 => Some(Self::Zlib(ZlibDecoder::new(feed()))),
            (Compression::Deflate, _) => Some(Self::Deflate(DeflateDecoder::new(feed()))),
            _ => None,
        }
    }

    /// The next of the body's own bytes, which are empty at its end. `None` asks to be [fed](Self::feed).
    pub fn next(&mut self) -> io::Result<Option<Bytes>> {
        let mut bytes = Vec::new();
        match self.take(CHUNK).read_to_end(&mut bytes) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok((!bytes.is_empty()).then(|| bytes.into())),
            outcome => outcome.map(|_| Some(bytes.into())),
        }
    }

    /// Gives it the next chunk, or says that there is none.
    pub fn feed(&mut self, chunk: Option<Bytes>) {
        *match self {
            Self::Gzip(decoder) => decoder.get_mut(),
            Self::Zlib(decoder) => decoder.get_mut(),
            Self::Deflate(decoder) => decoder.get_mut(),
        } = Feed(chunk);
    }
}

impl Read for Unpacker {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Gzip(member) => loop {
                match member.read(room)? {
                    // Anything but another member is padding, such as a script's last line break.
                    0 if member.get_mut().fill_buf()?.starts_with(&[0x1f]) => {
                        *member = GzDecoder::new(std::mem::take(member.get_mut()));
                    }
                    length => return Ok(length),
                }
            },
            Self::Zlib(decoder) => decoder.read(room),
            Self::Deflate(decoder) => decoder.read(room),
        }
    }
}

impl BufRead for Feed {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        match &self.0 {
            Some(chunk) if chunk.is_empty() => Err(io::ErrorKind::WouldBlock.into()),
            chunk => Ok(chunk.as_deref().unwrap_or_default()),
        }
    }

    fn consume(&mut self, length: usize) {
        self.0.iter_mut().for_each(|chunk| chunk.advance(length));
    }
}

impl Read for Feed {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(room)?;
        self.consume(length);
        Ok(length)
    }
}
