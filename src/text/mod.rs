//! Pieces of the messages that tell a caller what went wrong, each bounded in length.

pub(crate) mod terminal;

use std::borrow::Cow;

/// The most characters of a caller's text that a message repeats.
const EXCERPT_LENGTH: usize = 120;
/// The most entries of a list that a message spells out.
const LIST_LENGTH: usize = 40;

/// The start of `text`.
pub(crate) fn excerpt(text: &str) -> Cow<'_, str> {
    start_of(text, EXCERPT_LENGTH)
}

/// The first `length` characters of `text`, and an ellipsis if it has more.
pub(crate) fn start_of(text: &str, length: usize) -> Cow<'_, str> {
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// The first entries, joined by commas, and how many more there are.
pub(crate) fn listed(entries: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut entries = entries.into_iter();
    let shown = entries.by_ref().take(LIST_LENGTH);
    let shown: Vec<_> = shown.map(|entry| excerpt(entry.as_ref()).into_owned()).collect();
    match entries.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The candidates that `name` could be a slip for, nearest first.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let bare = |text: &str| -> String {
        let letters = text.chars().take(EXCERPT_LENGTH).filter(|c| c.is_alphanumeric());
        letters.flat_map(char::to_lowercase).collect()
    };
    let name = bare(name);
    let scored = candidates.into_iter().map(|known| (strsim::jaro_winkler(&name, &bare(known)), known));
    let mut near: Vec<_> = scored.filter(|(likeness, _)| *likeness > 0.8).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    near.into_iter().map(|(_, known)| known).collect()
}

/// What to say of a name that is not among the `declared` ones.
pub(crate) fn undeclared(name: &str, declared: &[&str]) -> String {
    match nearest(name, declared.iter().copied()).first() {
        Some(near) => format!("is not declared. Did you mean `{near}`?"),
        None if declared.is_empty() => "is not declared, and none is. Leave it out".into(),
        None => format!("is not declared. Use one of: {}", listed(declared)),
    }
}

/// An error with its causes, which is where libraries put the useful part.
pub(crate) fn with_causes(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

/// Text that a terminal shows and does not obey. Only line breaks and tabs keep their effect.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let acts = |c: char| terminal::is_hidden(c) && !matches!(c, '\n' | '\t');
    if !text.contains(acts) {
        return text.into();
    }
    let shown = |c: char| {
        if acts(c) { c.escape_default().to_string() } else { c.into() }
    };
    text.replace("\r\n", "\n").chars().map(shown).collect::<String>().into()
}
