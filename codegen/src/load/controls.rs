//! Gets raw control characters past the YAML parser, which refuses them.
//!
//! Documents with garbled text hold them, and so may any JSON string. The parser sees stand-ins
//! from Unicode's last private plane, and its values and offsets are translated back.

use std::borrow::Cow;

const STAND_INS: u32 = 0x10_0000;
/// Each costs memory, so any more are left for the parser to refuse.
const MOST_MASKED: usize = 1_000_000;

/// A text in which stand-ins have replaced the control characters.
pub struct Masked<'a> {
    pub text: Cow<'a, str>,
    /// Where each stand-in ends, and where its character ends in the original.
    ends: Vec<(usize, usize)>,
}

impl<'a> Masked<'a> {
    pub fn new(original: &'a str) -> Self {
        let (mut text, mut ends, mut copied) = (String::new(), Vec::new(), 0);
        let refused = original.char_indices().filter(|(_, c)| is_refused(*c));
        for (start, character) in refused.take(MOST_MASKED) {
            text += &original[copied..start];
            text.extend(char::from_u32(STAND_INS + u32::from(character)));
            copied = start + character.len_utf8();
            ends.push((text.len(), copied));
        }
        let text = match copied {
            0 => original.into(),
            _ => (text + &original[copied..]).into(),
        };
        Self { text, ends }
    }

    /// The place in the original of an offset into the masked text.
    pub fn offset(&self, offset: usize) -> usize {
        let passed = self.ends.partition_point(|(end, _)| *end <= offset);
        let (masked, original) = self.ends[..passed].last().unwrap_or(&(0, 0));
        original + offset - masked
    }

    /// A piece of the masked text, with its own characters again.
    pub fn reveal(&self, piece: &str) -> String {
        if self.ends.is_empty() {
            return piece.to_owned();
        }
        let original = |c: char| char::from_u32(u32::from(c).checked_sub(STAND_INS)?);
        let reveal = |c| original(c).filter(|c| is_refused(*c)).unwrap_or(c);
        piece.chars().map(reveal).collect()
    }
}

/// A NUL stays refused: it marks a file that is damaged or not text.
fn is_refused(character: char) -> bool {
    character.is_control() && !matches!(character, '\0' | '\t' | '\n' | '\u{85}')
        || matches!(character, '\u{fffe}' | '\u{ffff}')
}
