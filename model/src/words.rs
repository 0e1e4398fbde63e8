//! What counts as a word, which words count as the same, and how a name is spelt in a variable.
//!
//! A query must be read by the rules that its index was built with, so both sides use these.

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

/// The key that a word shares with its plural and its spellings with capitals or accents.
///
/// Stemming is too blunt for this: it would make `customers` one with `custom`.
pub fn fold(word: &str) -> String {
    let word: String = match word.is_ascii() {
        true => word.to_ascii_lowercase(),
        false => word.nfkd().filter(|&c| !is_mark(c)).flat_map(char::to_lowercase).collect(),
    };
    // `has`, `los` and `gas` are too short to be plurals.
    if matches!(word.as_bytes(), [_, vowel, b's'] if b"aeiou".contains(vowel)) {
        return word;
    }
    // A key need not be a word, so it can drop a letter that may be a plural's: `cpus`, `direcciones`.
    let mut key = singular(&word);
    if key.len() > 3 && ["us", "is", "ione", "dade", "dore"].iter().any(|ending| key.ends_with(ending)) {
        key.pop();
    }
    key
}

/// Plural endings with their singulars. The first that fits is used.
#[rustfmt::skip]
const ENDINGS: &[(&str, &str)] = &[
    ("people", "person"), ("children", "child"), ("indices", "index"), ("analyses", "analysis"),
    ("series", "series"), ("species", "species"), ("news", "news"), ("alias", "alias"),
    ("aliases", "alias"), ("statuses", "status"), ("buses", "bus"), ("bonuses", "bonus"),
    ("campuses", "campus"), ("viruses", "virus"), ("movies", "movie"), ("cookies", "cookie"),
    ("caches", "cache"), ("shelves", "shelf"), ("quizzes", "quiz"), ("menus", "menu"),
    ("skus", "sku"), ("apis", "api"), ("emojis", "emoji"), ("wikis", "wiki"), ("dns", "dns"),
    ("sms", "sms"), ("ies", "y"), ("sses", "ss"), ("shes", "sh"), ("ches", "ch"), ("xes", "x"),
    ("ss", "ss"), ("us", "us"), ("is", "is"), ("s", ""),
];

/// An English noun in the singular, or a verb without the `s` of the third person.
///
/// Operation ids are made with it, so a change here renames operations.
pub fn singular(word: &str) -> String {
    (ENDINGS.iter())
        .find_map(|(plural, singular)| Some(format!("{}{singular}", word.strip_suffix(plural)?)))
        .filter(|singular| singular.len() > 1)
        .unwrap_or_else(|| word.into())
}

/// Whether [`singular`] would change a word.
pub fn is_plural(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    singular(&word) != word
}

/// The API's name as it stands in environment variables. Letters that a variable cannot hold are
/// spelt out and not dropped, so that two APIs do not come to share one credential.
pub fn variable_key(name: &str) -> String {
    let spelt = name.nfkd().filter(|c| !is_combining_mark(*c)).map(|c| match c {
        _ if c.is_ascii_alphanumeric() => c.to_ascii_uppercase().to_string(),
        _ if c.is_alphanumeric() => format!("U{:04X}", u32::from(c)),
        _ => " ".into(),
    });
    let spelt: String = spelt.collect();
    let words: Vec<_> = spelt.split_whitespace().collect();
    if words.is_empty() { "API".into() } else { words.join("_") }
}

/// The name of a header or parameter as it stands in variables: `WHOLEAPI_<NAME>_SECRET_<key>`.
pub fn place_key(name: &str) -> String {
    name.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

/// The longest name under which an assistant's settings list a server that has a tool for each operation.
/// Clients put it before each tool's name.
pub const LONGEST_SERVER_NAME: usize = 24;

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

#[cfg(test)]
mod tests {
    use super::{fold, is_plural};

    #[test]
    fn a_word_and_its_plural_share_a_key() {
        let pairs = "status statuses, CPU CPUs, policy policies, person people, dirección direcciones, bus buses";
        for (one, many) in pairs.split(", ").filter_map(|pair| pair.split_once(' ')) {
            assert_eq!(fold(one), fold(many));
        }
        assert_ne!(fold("customers"), fold("custom"));
        assert_eq!(["Issues", "status", "address"].map(is_plural), [true, false, false]);
    }
}
