//! The text before a key in its header, which OpenAPI can state only in a scheme's description.

const QUOTES: [char; 5] = ['"', '\'', '`', '“', '”'];

/// Whether a word is as `YOUR_KEY` or `12345abcdef`, and no version.
fn is_sample(word: &str) -> bool {
    word.len() > 5 && word.contains(|c: char| c == '_' || c.is_ascii_digit())
}

/// The prefix that a description states, with its trailing space if it needs one.
pub fn stated(header: &str, description: &str) -> Option<String> {
    let is_scheme = |word: &str| {
        let is_word = word.len() > 1 && word.chars().all(|c| c.is_ascii_alphabetic() || c == '-');
        is_word && !word.eq_ignore_ascii_case(header)
    };
    // What stands between quotes, or after the header's name.
    let pieces = description.split(QUOTES).collect::<Vec<_>>();
    let is_closed = |at: &usize| at + 1 < pieces.len() && !pieces[at - 1].ends_with(char::is_alphanumeric);
    let quoted = (1..pieces.len()).filter(is_closed).map(|at| pieces[at].trim());
    let name = format!("{header}: ");
    let mut examples = description.split(&name).skip(1).chain(quoted.clone());
    let in_example = examples.find_map(|example| {
        let (scheme, rest) = example.trim_start().split_once(' ').filter(|(scheme, _)| is_scheme(scheme))?;
        let key = rest.split(char::is_whitespace).next()?;
        let (label, key) = key.split_at(key.find(['<', '{', '[', '$']).unwrap_or(0));
        let is_blank = key.starts_with(['<', '{', '[', '$']) || is_sample(key);
        (is_blank && (label.is_empty() || label.ends_with('=')) && label.is_ascii())
            .then(|| format!("{scheme} {label}"))
    });
    // In another header, such words tell how the key itself begins.
    let speaks_of_one = header.eq_ignore_ascii_case("authorization")
        && ["prefix", "prepend", "preceded", "followed by"]
            .iter()
            .any(|words| description.to_lowercase().contains(words));
    in_example.or_else(|| Some(format!("{} ", quoted.filter(|_| speaks_of_one).find(|word| is_scheme(word))?)))
}
