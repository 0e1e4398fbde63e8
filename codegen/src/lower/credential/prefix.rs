//! The text before a key in its header, which OpenAPI can state only in a scheme's description.

const QUOTES: [char; 5] = ['"', '\'', '`', '“', '”'];
/// What starts a placeholder, such as `<key>`.
const OPENERS: [char; 4] = ['<', '{', '[', '$'];

/// The prefix that a description shows or names, with its trailing space if it needs one.
pub fn stated(header: &str, description: &str) -> Option<String> {
    let pieces = Vec::from_iter(description.split(QUOTES));
    // An apostrophe within a word opens nothing.
    let is_quoted = |at: &usize| at + 1 < pieces.len() && !pieces[at - 1].ends_with(char::is_alphanumeric);
    let quoted = Vec::from_iter((1..pieces.len()).filter(is_quoted).map(|at| pieces[at].trim()));
    let is_authorization = header.eq_ignore_ascii_case("authorization");
    let after_colon = description.match_indices(": ").filter_map(|(at, colon)| {
        let (label, example) = (&description[..at], &description[at + colon.len()..]);
        (label.ends_with(header) || is_authorization && example.starts_with(char::is_uppercase)).then_some(example)
    });
    let shown = after_colon.chain(quoted.iter().copied()).find_map(|example| in_example(header, example));
    // Of another header, such words tell how the key itself begins.
    if shown.is_some() || !is_authorization {
        return shown;
    }
    let lower = description.to_ascii_lowercase();
    let at = ["prefix", "prepend", "preceded", "followed by"].iter().find_map(|words| lower.find(words))?;
    let next_words = description[at..].split('.').next()?.split([' ', ',']).skip(1).take(2);
    let mut names = quoted.into_iter().chain(next_words.filter(|word| word.starts_with(char::is_uppercase)));
    names.find(|word| is_scheme(header, word)).map(|scheme| format!("{scheme} "))
}

/// The prefix of text that starts as `Token <key>`, `Token token=<key>` or `Token YOUR_KEY`.
fn in_example(header: &str, example: &str) -> Option<String> {
    let (scheme, rest) = example.trim_start().split_once(' ').filter(|(scheme, _)| is_scheme(header, scheme))?;
    let word = rest.split(char::is_whitespace).next()?;
    let (label, key) = word.split_at(word.find(OPENERS).unwrap_or(0));
    // The length keeps out `OAuth 2.0`, and the slash a URL.
    let is_sample = key.len() > 5 && !key.contains('/') && key.contains(|c: char| c == '_' || c.is_ascii_digit());
    let is_link = rest.starts_with('[') && rest.contains("](");
    let is_label = label.is_empty() || label.ends_with('=') && label.is_ascii();
    ((key.starts_with(OPENERS) || is_sample) && !is_link && is_label).then(|| format!("{scheme} {label}"))
}

fn is_scheme(header: &str, word: &str) -> bool {
    word.len() > 1 && word.chars().all(|c| c.is_ascii_alphabetic() || c == '-') && !word.eq_ignore_ascii_case(header)
}
