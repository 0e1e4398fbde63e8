//! Shows text from an assistant or an API to a person, without letting it steer their terminal.

use serde::Serialize;

/// `text` on one line, with whatever is hidden written as a JSON escape.
pub(crate) fn line(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' => shown += "\\n",
            c if is_hidden(c) => shown.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}"))),
            c => shown.push(c),
        }
    }
    shown
}

/// `value` as indented JSON. Its strings mean the same, and are safe to print.
pub(crate) fn json(value: &impl Serialize) -> String {
    let text = serde_json::to_string_pretty(value).unwrap_or_default();
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// A line for the heading and for each row, with the columns aligned.
pub(crate) fn columns<const N: usize>(heading: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Vec<String> {
    let rows = rows.map(|row| row.map(|cell| line(&cell)));
    let rows: Vec<_> = std::iter::once(heading.map(str::to_owned)).chain(rows).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let aligned = |row: &[String; N]| {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:0$}  ", width.min(WIDEST)));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(aligned).collect()
}

/// A longer cell pushes its own row aside, and not the others.
const WIDEST: usize = 48;

/// Control characters, and those that take no room or turn text around. The joiners that emoji and
/// some scripts need are left alone.
pub(crate) fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c,
            '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e01ef}')
}
