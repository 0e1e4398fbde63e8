//! Reads a response's body within limits of size and time, since some never end.

use std::fs::File;
use std::io::{self, Write};
use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use reqwest::Response;
use tokio::time::{Instant, timeout_at};

use super::unpack::{Chunks, Compression};
use super::{Fault, Share};

/// The most that is held of one response.
const LONGEST_TEXT: usize = 16 << 20;
/// The most that is held of all responses together.
pub(crate) const MEMORY_FOR_ANSWERS: usize = 128 << 20;
const WAIT_OF_A_READ: Duration = Duration::from_secs(1);
/// The most that is counted of a file which is not being saved.
const LONGEST_COUNT: u64 = 2 << 30;

/// Why reading stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Whole,
    TooLong,
    TooLate,
}

pub(super) struct Body {
    chunks: Chunks,
    deadline: Instant,
    /// The length that the API announced. A stream has none, and that of a packed body is not its own.
    length: Option<u64>,
}

impl Body {
    pub fn new(response: Response, compression: Compression, deadline: Instant) -> Self {
        let length =
            response.content_length().filter(|_| matches!(compression, Compression::None | Compression::Other));
        let chunks = stream::try_unfold(response, |mut response| async move {
            Ok(response.chunk().await.map_err(io::Error::other)?.map(|chunk| (chunk, response)))
        });
        Body { chunks: compression.undo(chunks.boxed()), deadline, length }
    }

    /// As much as may be held, or a little more.
    ///
    /// A read that finds no room can be made again. A write cannot, so it waits longer, and then makes do with a start.
    pub async fn start(&mut self, share: &mut Share, is_write: bool) -> Result<(Vec<u8>, End), Fault> {
        let half_the_time = self.deadline.saturating_duration_since(Instant::now()) / 2;
        let patience = Instant::now() + if is_write { half_the_time } else { half_the_time.min(WAIT_OF_A_READ) };
        let expected = self.length.unwrap_or(0).min(LONGEST_TEXT as u64) as usize;
        let mut bytes = Vec::new();
        while bytes.len() <= LONGEST_TEXT {
            let chunk = match self.next().await? {
                Ok(chunk) => chunk,
                Err(end) => {
                    share.shrink_to(bytes.len());
                    return Ok((bytes, end));
                }
            };
            let needed = (bytes.len() + chunk.len()).clamp(expected, LONGEST_TEXT);
            // Writes that each held a part would wait for one another.
            let is_open_ended = is_write && self.length.is_none() && needed > Share::FREE;
            let needed = if is_open_ended { LONGEST_TEXT } else { needed };
            if !share.cover_by(needed, patience).await {
                return if is_write {
                    Ok(([&bytes[..], &chunk[..]].concat(), End::TooLong))
                } else {
                    Err(Fault::NoRoom)
                };
            }
            bytes.reserve(expected.saturating_sub(bytes.len()));
            bytes.extend_from_slice(&chunk);
        }
        Ok((bytes, End::TooLong))
    }

    /// The size of a body of which `counted` bytes have been read. None of it is held.
    pub async fn measure(mut self, mut counted: u64) -> Result<(u64, End), Fault> {
        // A short file is read all the same, which keeps the connection for the next call.
        if let Some(length) = self.length.filter(|length| *length > LONGEST_TEXT as u64) {
            return Ok((length, End::Whole));
        }
        while counted <= LONGEST_COUNT {
            match self.next().await? {
                Ok(chunk) => counted += chunk.len() as u64,
                Err(end) => return Ok((counted, end)),
            }
        }
        Ok((counted, End::TooLong))
    }

    /// Writes `start` and the rest to a file, and returns its size.
    pub async fn save(mut self, start: Vec<u8>, mut file: File) -> Result<(u64, End), Fault> {
        let (mut size, mut chunk) = (0, Bytes::from(start));
        loop {
            file.write_all(&chunk).map_err(Fault::Unsaved)?;
            size += chunk.len() as u64;
            chunk = match self.next().await? {
                Ok(chunk) => chunk,
                Err(end) => return Ok((size, end)),
            };
        }
    }

    /// The next chunk, or why there is none. A body that falls short of its length is a fault.
    async fn next(&mut self) -> Result<Result<Bytes, End>, Fault> {
        // A time-out alone would never end a stream that always has a chunk ready.
        let is_due = Instant::now() >= self.deadline;
        match timeout_at(self.deadline, self.chunks.try_next()).await {
            Ok(Ok(None)) => Ok(Err(End::Whole)),
            Ok(Ok(Some(chunk))) if !is_due => Ok(Ok(chunk)),
            Ok(Err(error)) => Err(error.downcast().map_or_else(Fault::Damaged, Fault::Transport)),
            _ if self.length.is_some() => Err(Fault::Late),
            _ => Ok(Err(End::TooLate)),
        }
    }
}
