//! Guesses what an unknown word was meant to be.

use super::View;
use super::index::{Key, Role};

/// What a match is worth after one slip, after two, and for the start of a longer word.
const ONE_SLIP: f32 = 0.9;
const TWO_SLIPS: f32 = 0.7;
const ABBREVIATION: f32 = 0.7;

/// The known word that is nearest to `word`, and what a match of it is worth.
pub(super) fn correct(word: &str, view: &View) -> Option<(String, f32)> {
    let most_slips = match word.chars().count() {
        _ if word.contains(char::is_numeric) => return None,
        0..=2 => return None,
        3..=6 => 1,
        _ => 2,
    };
    // People seldom miss the first letter, except by swapping it with the second or leaving it out.
    let (bytes, letters) = (word.as_bytes(), letters(word.as_bytes()));
    let starts = [&bytes[..1], &[bytes[1], bytes[0]], &bytes[1..3]];
    let candidates = starts
        .into_iter()
        .flat_map(|start| view.sections.starting_with(start));

    let guesses = candidates.filter_map(|key| {
        let text = view.sections.text(key);
        let is_near = text.len().abs_diff(bytes.len()) <= most_slips
            && (self::letters(text) ^ letters).count_ones() as usize <= 2 * most_slips;
        let is_longer = bytes.len() > 3 && text.starts_with(bytes);
        if !is_near && !is_longer || text.contains(&b':') {
            return None;
        }
        let text = str::from_utf8(text).ok()?;
        let worth = match strsim::osa_distance(word, text) {
            1 => ONE_SLIP,
            2 if most_slips == 2 => TWO_SLIPS,
            _ if is_longer => ABBREVIATION,
            _ => return None,
        };
        Some((text, worth, worth.powi(8) * familiarity(key, view)?))
    });
    let (text, worth, _) = guesses.max_by(|a, b| a.2.total_cmp(&b.2))?;
    Some((text.to_owned(), worth))
}

/// How likely a word is to be wanted. Nothing if only operations that the caller lacks have it.
fn familiarity(key: Key, view: &View) -> Option<f32> {
    let uses: f32 = view
        .postings(key)
        .map(|posting| posting.strength().powi(2))
        .sum();
    let is_listed = view.sections.role(key) != Role::Foreign;
    let is_useful = is_listed && view.sections.links(key).any(|(term, _)| view.has(term));
    Some((uses + if is_useful { 0.3 } else { 0.0 }).ln_1p()).filter(|it| *it > 0.0)
}

/// The set of a word's letters. One slip changes two of them at most.
fn letters(word: &[u8]) -> u32 {
    word.iter().fold(0, |set, byte| set | 1 << (byte % 32))
}
