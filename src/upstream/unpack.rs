//! Undoes a body's `Content-Encoding` as its chunks arrive.
//!
//! reqwest would stop without a word after the first member of a gzip stream, and knows neither
//! `x-gzip` nor deflate without its wrapper.

use std::io;

use async_compression::futures::bufread::{DeflateDecoder, GzipDecoder, ZlibDecoder};
use bytes::Bytes;
use futures_util::stream::{self, BoxStream, IntoAsyncRead};
use futures_util::{AsyncBufReadExt, AsyncRead, AsyncReadExt, StreamExt, TryStreamExt};

pub(super) type Chunks = BoxStream<'static, io::Result<Bytes>>;
type Member = GzipDecoder<IntoAsyncRead<Chunks>>;

/// The most that is unpacked at once, however little it was packed into.
const CHUNK: usize = 64 << 10;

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

    pub fn undo(self, packed: Chunks) -> Chunks {
        let unpacked = |mut packed: IntoAsyncRead<Chunks>| async move {
            io::Result::Ok(match packed.fill_buf().await?.first() {
                // An empty body is not packed, whatever its header says.
                None => stream::empty().boxed(),
                Some(_) if self == Self::Gzip => stream::try_unfold(GzipDecoder::new(packed), next_of_members).boxed(),
                // RFC 1950: the low bits of the wrapper's first byte name the method.
                Some(byte) if byte & 0x0f == 8 => chunks(ZlibDecoder::new(packed)),
                Some(_) => chunks(DeflateDecoder::new(packed)),
            })
        };
        match self {
            Self::Gzip | Self::Deflate => stream::once(unpacked(packed.into_async_read())).try_flatten().boxed(),
            Self::None | Self::Other => packed,
        }
    }
}

async fn next_of_members(mut member: Member) -> io::Result<Option<(Bytes, Member)>> {
    loop {
        match next(&mut member).await? {
            Some(bytes) => return Ok(Some((bytes, member))),
            None if starts_another(&mut member).await? => member = GzipDecoder::new(member.into_inner()),
            None => return Ok(None),
        }
    }
}

/// Anything but another member is padding, such as a script's last line break.
async fn starts_another(ended: &mut Member) -> io::Result<bool> {
    Ok(ended.get_mut().fill_buf().await?.starts_with(&[0x1f]))
}

fn chunks(decoder: impl AsyncRead + Send + Unpin + 'static) -> Chunks {
    let step = |mut decoder| async move { Ok(next(&mut decoder).await?.map(|bytes| (bytes, decoder))) };
    stream::try_unfold(decoder, step).boxed()
}

async fn next(decoder: &mut (impl AsyncRead + Unpin)) -> io::Result<Option<Bytes>> {
    let mut bytes = vec![0; CHUNK];
    let length = decoder.read(&mut bytes).await?;
    bytes.truncate(length);
    Ok((length > 0).then(|| bytes.into()))
}
