//! What counts as a word, and which words count as the same.
//!
//! A query must be read by the rules that its index was built with, so this file is also copied
//! into every generated server. It may name nothing but `std`, `rust_stemmers` and
//! `unicode_normalization`.

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The words of prose or of an identifier, as they are written: `listIPv4_pools` has three.
pub fn split(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for run in text.split(|c: char| !c.is_alphanumeric() && !is_mark(c)) {
        let mut start = 0;
        for (at, _) in run.char_indices().skip(1) {
            if is_boundary(&run[start..at], &run[at..]) {
                words.push(&run[start..at]);
                start = at;
            }
        }
        words.extend(Some(&run[start..]).filter(|rest| !rest.is_empty()));
    }
    words
}

/// A word in lower case, without accents, and in the singular.
pub fn fold(word: &str) -> String {
    singular(if word.is_ascii() {
        word.to_ascii_lowercase()
    } else {
        let bare = word.nfkd().filter(|&c| !is_mark(c));
        bare.flat_map(char::to_lowercase).collect()
    })
}

/// The key that a folded word shares with its other forms. No folded word looks like it.
pub fn stem(word: &str, language: &str) -> String {
    let algorithm = match language {
        "de" => Algorithm::German,
        "es" => Algorithm::Spanish,
        "fr" => Algorithm::French,
        "it" => Algorithm::Italian,
        "nl" => Algorithm::Dutch,
        "pt" => Algorithm::Portuguese,
        "ru" => Algorithm::Russian,
        _ => Algorithm::English,
    };
    [language, ":", &Stemmer::create(algorithm).stem(word)].concat()
}

fn is_boundary(before: &str, after: &str) -> bool {
    let (mut behind, mut ahead) = (before.chars().rev(), after.chars());
    let (Some(last), Some(next)) = (behind.next(), ahead.next()) else {
        return false;
    };
    if is_unspaced(last) || is_unspaced(next) {
        return !is_mark(next);
    }
    if !next.is_uppercase() || !last.is_uppercase() {
        return next.is_uppercase() && (last.is_lowercase() || last.is_numeric());
    }
    // An acronym ends before a word (`CSIDriver`), but not in `OAuth`, `APIs` or `APIv2`.
    behind.next().is_some() && ahead.take(2).filter(|c| c.is_lowercase()).count() == 2
}

/// Thai, Japanese and Chinese put no spaces between words, so each character stands as one, and
/// pairs of neighbours do the rest.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{0E00}'..='\u{0E7F}' | '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}')
}

fn is_mark(c: char) -> bool {
    !c.is_ascii() && is_combining_mark(c)
}

/// Stemming is too blunt for this: it would make `customers` one with `custom`.
fn singular(mut word: String) -> String {
    const ENDINGS: &[(&str, &str)] = &[
        ("statuses", "status"),
        ("status", "status"),
        ("aliases", "alias"),
        ("alias", "alias"),
        ("analyses", "analysis"),
        ("sis", "sis"),
        ("indices", "index"),
        ("news", "news"),
        ("caches", "cache"),
        ("cookies", "cookie"),
        ("movies", "movie"),
        ("series", "series"),
        ("iones", "ion"),
        ("dades", "dad"),
        ("dores", "dor"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("sses", "ss"),
        ("xes", "x"),
        ("ies", "y"),
        ("ss", "ss"),
        ("s", ""),
    ];
    let is_plural = match word.as_bytes() {
        [_, second, b's'] => !b"aeiou".contains(second),
        [_, _, _, .., b's'] => true,
        _ => false,
    };
    if is_plural && let Some((many, one)) = ENDINGS.iter().find(|(many, _)| word.ends_with(many)) {
        word.replace_range(word.len() - many.len().., one);
    }
    word
}
