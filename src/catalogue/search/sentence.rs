//! What a query's capitals and punctuation say: where its clauses end, and which words only name a thing.

use wholeapi_model::words;

/// The most bytes and words of a query that are read.
const LONGEST_QUERY: usize = 1000;
const MOST_WORDS: usize = 40;
const QUOTES: [char; 7] = ['"', '“', '”', '„', '«', '»', '`'];

/// A word as it was written.
pub(super) struct Written<'a> {
    pub text: &'a str,
    /// How many clauses come before its own.
    pub clause: usize,
    /// Whether it starts with a capital, within a sentence.
    pub is_capitalised: bool,
    /// Whether it names one thing: it is capitalised and no acronym, quoted, or part of a number or an address.
    pub is_name: bool,
}

pub(super) fn split(query: &str) -> Vec<Written<'_>> {
    let query = &query[..query.floor_char_boundary(LONGEST_QUERY)];
    // Capitals mark no name in a query that has them on every word.
    let has_case = query.split_whitespace().any(|chunk| chunk.starts_with(char::is_lowercase));
    let mut written = Vec::new();
    let (mut clause, mut quotes, mut opens_sentence) = (0, 0, true);
    for chunk in query.split_whitespace() {
        let is_quoted = quotes % 2 == 1 || chunk.starts_with(QUOTES);
        let is_value = is_quoted || chunk.contains(|c: char| c == '@' || c.is_ascii_digit());
        written.extend(words::split(chunk).into_iter().map(|text| {
            let is_capitalised = has_case && !opens_sentence && text.starts_with(char::is_uppercase);
            let is_name = is_value || is_capitalised && text.contains(char::is_lowercase);
            Written { text, clause, is_capitalised, is_name }
        }));
        quotes += chunk.matches(QUOTES).count();
        opens_sentence = chunk.ends_with(['.', '?', '!']);
        clause += usize::from(opens_sentence || chunk.ends_with([',', ';', ':']));
    }
    written.truncate(MOST_WORDS);
    written
}
