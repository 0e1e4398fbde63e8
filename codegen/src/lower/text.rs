//! Prose from the document: without HTML or control characters, and cut into lines and words.

use std::collections::HashSet;

use heck::ToSnakeCase;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::source::Lenient;

/// The most characters in a summary.
const SUMMARY_LENGTH: usize = 200;

/// A node's description as plain text or Markdown.
pub fn description(node: &Value) -> String {
    plain(&node["description"].text().unwrap_or_default())
}

/// Text without HTML. Markdown code and angle brackets that are no HTML, like `<id>`, stay.
pub fn plain(text: &str) -> String {
    // Most text has nothing to remove. 0xc2 starts the control characters beyond ASCII.
    if !text.as_bytes().iter().any(|byte| matches!(byte, b'<' | b'&' | ..b'\t' | 0x0b..b' ' | 0x7f | 0xc2)) {
        return text.trim().into();
    }
    let mut plain = String::with_capacity(text.len());
    let closed = text.split("</").skip(1).filter_map(|after| after.split_once('>'));
    let closed = HashSet::from_iter(closed.map(|(name, _)| name.trim().to_ascii_lowercase()));
    let mut rest = text;
    while let Some(start) = rest.find(['<', '&', '`']) {
        plain.push_str(&rest[..start]);
        rest = &rest[start..];
        let length = if let Some((length, replacement)) = tag(rest, &closed) {
            if replacement.starts_with('\n') {
                plain.truncate(plain.trim_end_matches(' ').len());
            }
            if !(plain.ends_with("\n\n") && replacement == "\n\n") {
                plain.push_str(replacement);
            }
            length
        } else if let Some((length, character)) = entity(rest) {
            plain.push(character);
            length
        } else {
            let length = code_span(rest).unwrap_or(1);
            plain.push_str(&rest[..length]);
            length
        };
        rest = &rest[length..];
    }
    plain.push_str(rest);
    plain.retain(|c| !c.is_control() || c == '\n' || c == '\t');
    plain.trim().into()
}

/// Text on one line, with single spaces.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join(" ")
}

/// Text as one line that is short enough for a summary.
pub fn headline(text: &str) -> String {
    let line = one_line(text);
    match line.char_indices().nth(SUMMARY_LENGTH) {
        Some((end, _)) => format!("{}…", &line[..line[..end].rfind(' ').unwrap_or(end)]),
        None => line,
    }
}

/// The first sentence of plain text or Markdown, as a [`headline`].
pub fn first_sentence(text: &str) -> String {
    let paragraph = text.split("\n\n").next().unwrap_or_default();
    let line = one_line(paragraph.trim_start_matches(['#', '>', ' ']));
    let is_abbreviation = |end: usize| ["e.g", "i.e"].iter().any(|a| line[..end].ends_with(a));
    let mut ends = line.match_indices(". ").map(|(end, _)| end);
    let end = ends.find(|&end| !is_abbreviation(end));
    headline(end.map_or(&line, |end| &line[..=end]))
}

/// The lower-case ASCII words of a name or a sentence, with accents dropped.
pub fn words(text: &str) -> Vec<String> {
    if !text.is_ascii() {
        let letters = text.nfkd().filter(|c| !is_combining_mark(*c));
        return words(&String::from_iter(letters.map(|c| if c.is_ascii() { c } else { ' ' })));
    }
    let mut words = Vec::new();
    for run in text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| !run.is_empty()) {
        match run.as_bytes()[1..].iter().any(u8::is_ascii_uppercase) {
            true => words.extend(run.to_snake_case().split('_').map(String::from)),
            false => words.push(run.to_ascii_lowercase()),
        }
    }
    words
}

/// The length of the HTML tag that `text` starts with, and the text that stands for it.
/// `closed` has the names that some tag closes, which tells `<code>` in HTML from a placeholder.
fn tag(text: &str, closed: &HashSet<String>) -> Option<(usize, &'static str)> {
    let inside = text.strip_prefix('<')?;
    let end = inside.find(['<', '>']).filter(|&end| inside[end..].starts_with('>'))?;
    let (closes, inside) = (inside.starts_with('/'), inside[..end].trim_matches('/'));
    let (name, attributes) = inside.split_once(char::is_whitespace).unwrap_or((inside, ""));
    let name = name.to_ascii_lowercase();
    let stands_alone = matches!(&*name, "br" | "hr" | "p" | "li" | "dt" | "dd" | "tr" | "td" | "th" | "!--");
    let is_comparison = name.len() == 1 && !attributes.trim().is_empty();
    if !(attributes.contains('=') || !is_comparison && (stands_alone || closed.contains(&name))) {
        return None;
    }
    let replacement = match name.as_str() {
        "li" | "dt" | "tr" if closes => "",
        "li" | "dt" => "\n- ",
        "br" | "tr" => "\n",
        "code" | "tt" | "kbd" => "`",
        "td" | "th" | "dd" => " ",
        "p" | "div" | "ul" | "ol" | "dl" | "pre" | "table" | "hr" | "blockquote" | "details" | "h1" | "h2" | "h3"
        | "h4" | "h5" | "h6" | "note" | "important" => "\n\n",
        "a" | "b" | "i" | "u" | "em" | "strong" | "span" | "font" | "img" | "sup" | "sub" | "small" | "center"
        | "thead" | "tbody" | "summary" | "!--" => "",
        _ => return None,
    };
    Some((end + 2, replacement))
}

/// The length of the HTML entity that `text` starts with, and its character.
fn entity(text: &str) -> Option<(usize, char)> {
    let inside = text.strip_prefix('&')?;
    let end = inside.bytes().take(9).position(|byte| byte == b';')?;
    let character = match &inside[..end] {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" | "ldquo" | "rdquo" => '"',
        "apos" | "lsquo" | "rsquo" => '\'',
        "nbsp" => ' ',
        "ndash" | "mdash" => '–',
        name => char::from_u32(match name.strip_prefix("#x") {
            Some(hex) => u32::from_str_radix(hex, 16).ok()?,
            None => name.strip_prefix('#')?.parse().ok()?,
        })?,
    };
    Some((end + 2, character))
}

/// The length of the Markdown code that `text` starts with, or of its backticks if none close it.
fn code_span(text: &str) -> Option<usize> {
    let ticks = text.len() - text.trim_start_matches('`').len();
    let (fence, rest) = text.split_at(ticks);
    (ticks > 0).then(|| rest.find(fence).map_or(ticks, |end| end + 2 * ticks))
}
