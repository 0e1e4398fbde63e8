//! Reads a word of another language as the English or Spanish word that sounds like it: `Kategorie` as
//! `category`, and `tarefa` as `tarea`.

use wholeapi_model::index::Key;

use super::View;
use super::spelling::{familiarity, letters};

/// The least likeness of two words that are taken for one. A compound has it to its first and last parts.
const ALIKE: f32 = 0.9;
/// Shorter words are alike by chance.
const SHORTEST: usize = 4;
/// The most words that one is read as.
const MOST: usize = 2;

/// The known words that sound most like an unknown one, best first, with what a match of each is worth.
pub(super) fn nearest(word: &str, view: &View) -> Vec<(String, f32)> {
    if word.len() < SHORTEST || !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return Vec::new();
    }
    let own = sound(word.as_bytes());
    let own_letters = letters(own.as_bytes());
    let spellings = |nth: usize| (b'a'..=b'z').filter(move |&it| like(it) == like(word.as_bytes()[nth]));
    let starts = spellings(0).flat_map(|first| spellings(1).map(move |second| [first, second]));
    let similar = starts.flat_map(|start| view.sections.starting_with(&start)).filter_map(|key| {
        let text = view.sections.text(key);
        // This spares most words the dearer comparison.
        let strange = text.iter().filter(|&&letter| letters(&[like(letter)]) & own_letters == 0);
        if !(SHORTEST..=word.len() + SHORTEST).contains(&text.len()) || strange.count() > 2 || text.contains(&b':') {
            return None;
        }
        let other = sound(text);
        let is_part = other.len() > SHORTEST && own.starts_with(&other);
        Some((key, (strsim::jaro_winkler(&own, &other) as f32).max(if is_part { ALIKE } else { 0.0 })))
    });
    let tails = (SHORTEST..=word.len() - SHORTEST).filter_map(|start| view.sections.find(&word[start..]));
    let alike = similar.chain(tails.map(|key| (key, ALIKE))).filter(|&(_, likeness)| likeness >= ALIKE);
    let mut known: Vec<(Key, f32)> = alike.filter(|&(key, _)| familiarity(key, view).is_some()).collect();
    known.sort_by(|a, b| b.1.total_cmp(&a.1));
    let spelt = |key| String::from_utf8_lossy(view.sections.text(key)).into();
    known.into_iter().take(MOST).map(|(key, likeness)| (spelt(key), likeness)).collect()
}

/// A word with one spelling for each sound that languages spell differently.
fn sound(word: &[u8]) -> String {
    let mut sound = Vec::with_capacity(word.len());
    for &letter in word {
        match (sound.last_mut(), like(letter)) {
            (Some(last @ b'p'), b'h') => *last = b'f',
            (Some(_), b'h') => {}
            (Some(last), letter) if *last == letter => {}
            (_, letter) => sound.push(letter),
        }
    }
    String::from_utf8(sound).unwrap_or_default()
}

fn like(letter: u8) -> u8 {
    match letter {
        b'k' | b'q' | b'z' => b'c',
        b'y' => b'i',
        other => other,
    }
}
