//! An answer that an assistant asks to see.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

/// In base64 this stays below the 5 MB that model APIs take.
const LARGEST: u64 = 7 << 19;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Image {
    pub media_type: String,
    pub base64: String,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum NotShown {
    #[error("It is not shown: `view` shows only PNG, JPEG, GIF and WebP.")]
    OtherKind,
    #[error("It is not shown: `view` shows images of up to 3.5 MiB.")]
    TooLarge,
    #[error("It is not shown, since it did not come whole.")]
    Partial,
}

impl Image {
    /// `start` is of a file with `size` bytes. Its kind goes by those bytes, since a model API refuses a wrong label.
    pub(super) fn new(start: &[u8], size: u64, has_ended: bool) -> Result<Image, NotShown> {
        let media_type = match start {
            [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1a, b'\n', ..] => "image/png",
            [0xff, 0xd8, 0xff, ..] => "image/jpeg",
            [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => "image/gif",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
            _ => return Err(NotShown::OtherKind),
        };
        if size > LARGEST {
            return Err(NotShown::TooLarge);
        } else if !has_ended || size != start.len() as u64 {
            return Err(NotShown::Partial);
        }
        Ok(Image { media_type: media_type.into(), base64: BASE64_STANDARD.encode(start) })
    }
}
