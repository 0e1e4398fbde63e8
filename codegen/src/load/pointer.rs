//! JSON pointers (RFC 6901), kept as plain strings.

use percent_encoding::percent_decode_str;

/// Adds one key or index to `pointer`.
pub fn push(pointer: &mut String, key: &str) {
    pointer.push('/');
    for character in key.chars() {
        match character {
            '~' => pointer.push_str("~0"),
            '/' => pointer.push_str("~1"),
            _ => pointer.push(character),
        }
    }
}

/// The pointer to a child of `parent`.
pub fn child(parent: &str, key: impl ToString) -> String {
    let mut pointer = parent.to_owned();
    push(&mut pointer, &key.to_string());
    pointer
}

/// The parent of `pointer` and its last key. The root has neither.
pub fn split(pointer: &str) -> Option<(&str, String)> {
    let (parent, key) = pointer.rsplit_once('/')?;
    Some((parent, unescape(key)))
}

/// The keys of `pointer`, outermost first.
pub fn keys(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(unescape)
}

fn unescape(key: &str) -> String {
    key.replace("~1", "/").replace("~0", "~")
}

/// `pointer` itself, then each of its ancestors up to the root.
pub fn ancestors(pointer: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(pointer), |pointer| Some(pointer.rsplit_once('/')?.0))
}

/// How many keys `pointer` has.
pub fn depth(pointer: &str) -> usize {
    pointer.matches('/').count()
}

/// The internal reference to `pointer`.
pub fn to_reference(pointer: &str) -> String {
    format!("#{}", pointer.replace('%', "%25"))
}

/// The pointer or anchor that the fragment of a reference spells.
pub fn from_fragment(fragment: &str) -> String {
    percent_decode_str(fragment).decode_utf8_lossy().into_owned()
}
