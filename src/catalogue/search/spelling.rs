//! Guesses what an unknown word was meant to be.

use wholeapi_model::index::{Key, Role};

use super::View;

/// What a match is worth after one slip, after two, and for the start of a longer word.
const ONE_SLIP: f32 = 0.9;
const TWO_SLIPS: f32 = 0.7;
const ABBREVIATION: f32 = 0.7;
/// How much likelier a guess is when it has the same letters.
const SAME_LETTERS: f32 = 2.0;

/// The known word that is nearest to an unknown one, and what a match of it is worth.
pub(super) fn correct(written: &str, folded: &str, view: &View) -> Option<(String, f32)> {
    // A slip can lead the rules for plurals astray: `invocies` is not the plural of `invocy`.
    let written = written.to_lowercase();
    let mut forms = vec![folded, written.trim_end_matches('s'), &written];
    forms.dedup();
    let guesses = forms.into_iter().filter_map(|form| nearest(form, view));
    let best = guesses.max_by(|a, b| a.likelihood.total_cmp(&b.likelihood))?;
    Some((best.word.to_owned(), best.worth))
}

struct Guess {
    word: &'static str,
    worth: f32,
    likelihood: f32,
}

fn nearest(word: &str, view: &View) -> Option<Guess> {
    let most_slips = match word.chars().count() {
        _ if word.contains(char::is_numeric) => return None,
        0..=2 => return None,
        3..=6 => 1,
        _ => 2,
    };
    // People seldom miss the first letter, except by swapping it with the second or leaving it out.
    let (bytes, letters) = (word.as_bytes(), letters(word.as_bytes()));
    let starts = [&bytes[..1], &[bytes[1], bytes[0]], &bytes[1..3]];
    let candidates = starts.into_iter().flat_map(|start| view.sections.starting_with(start));

    let guesses = candidates.filter_map(|key| {
        let text = view.sections.text(key);
        let is_near =
            text.len().abs_diff(bytes.len()) <= most_slips && fewest_slips(self::letters(text), letters) <= most_slips;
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
        // Swapped or doubled letters are a likelier slip than a wrong one.
        let kinship = if self::letters(text.as_bytes()) == letters { SAME_LETTERS } else { 1.0 };
        let likelihood = worth.powi(8) * kinship * familiarity(key, view)?;
        Some(Guess { word: text, worth, likelihood })
    });
    guesses.max_by(|a, b| a.likelihood.total_cmp(&b.likelihood))
}

/// How likely a word is to be wanted. Nothing if only operations that the caller lacks have it.
pub(super) fn familiarity(key: Key, view: &View) -> Option<f32> {
    let uses: f32 = view.postings(key).map(|posting| posting.strength().powi(2)).sum();
    let is_listed = view.sections.role(key) != Role::Foreign;
    let is_useful = is_listed && view.sections.links(key).any(|(term, _)| view.has(term));
    Some((uses + if is_useful { 0.3 } else { 0.0 }).ln_1p()).filter(|it| *it > 0.0)
}

/// A cheap bound on the slips between two sets of letters: each adds one and drops one at most.
fn fewest_slips(one: u32, other: u32) -> usize {
    (one & !other).count_ones().max((other & !one).count_ones()) as usize
}

/// The set of a word's letters.
pub(super) fn letters(word: &[u8]) -> u32 {
    word.iter().fold(0, |set, byte| set | 1 << (byte % 32))
}
