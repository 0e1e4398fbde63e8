//! An answer as Markdown, in which the API's text stays text.

use serde_json::Value;

use crate::call::Answer;

/// A heading, the answer, and whatever the call had to say of it, such as that there is a next page.
pub(super) fn section(heading: &str, answer: &Answer) -> String {
    let mut text = format!("# {}\n\n", escaped(heading, 0));
    match crate::json::parse(&answer.text) {
        Ok(value @ (Value::Array(_) | Value::Object(_))) => list(&value, 0, &mut text),
        _ => text += &fenced(&answer.text),
    }
    if !answer.notice.is_empty() {
        text += "\nAbout this answer:\n\n";
        list(&answer.notice.clone().into(), 0, &mut text);
    }
    text
}

/// Members as bullets and items as numbers, each starting `indent` columns in.
fn list(value: &Value, indent: usize, text: &mut String) {
    let members = value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, member)| ("- ".to_owned(), format!("**{}**:", escaped(name, indent + 2)), member));
    let items = value
        .as_array()
        .into_iter()
        .flatten()
        .zip(1..)
        .map(|(item, number)| (format!("{number}. "), String::new(), item));
    for (marker, label, child) in members.chain(items) {
        let inner = indent + marker.len();
        let mut within = String::new();
        list(child, inner, &mut within);
        let rest = match child {
            Value::String(string) if !string.trim().is_empty() => format!("{label} {}\n", escaped(string, inner)),
            _ if within.is_empty() => format!("{label} {child}\n"),
            // A number alone on its line would continue the text before it.
            _ if label.is_empty() => within,
            _ => format!("{label}\n{within}"),
        };
        *text += &format!("{:indent$}{marker}{}", "", rest.trim_start());
    }
}

/// Text with a backslash before all that could be markup. Its lines stay inside their list item.
fn escaped(text: &str, indent: usize) -> String {
    let line = |line: &str| {
        let line = line.trim();
        let digits = line.len() - line.trim_start_matches(|c: char| c.is_ascii_digit()).len();
        let starts_block = |at: usize, c: char| {
            at == 0 && "#+-=|".contains(c)
                || at == digits && ".)".contains(c) && line[at + 1..].chars().next().is_none_or(|next| next == ' ')
        };
        let is_markup = |at: usize, c: char| {
            "\\`*[]<>&~".contains(c) || starts_block(at, c) || c == '_' && !is_inside_word(line, at)
        };
        line.char_indices()
            .flat_map(|(at, c)| is_markup(at, c).then_some('\\').into_iter().chain([c]))
            .collect::<String>()
    };
    let lines: Vec<_> = text.split(['\n', '\r']).map(line).filter(|line| !line.is_empty()).collect();
    lines.join(&format!("\\\n{:indent$}", ""))
}

/// An underscore there is no emphasis.
fn is_inside_word(line: &str, at: usize) -> bool {
    line[..at].ends_with(char::is_alphanumeric) && line[at + 1..].starts_with(char::is_alphanumeric)
}

/// A code block whose fence is longer than any run of backticks in it.
fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}\n", text.trim_end())
}
