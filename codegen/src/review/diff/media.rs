//! Which media types stand for the same content.

/// Whether two differ at most in letter case, spaces, and saying that text is UTF-8.
pub fn is_alike(a: &str, b: &str) -> bool {
    let plain =
        |media_type: &str| media_type.to_ascii_lowercase().replace([' ', '"'], "").replace(";charset=utf-8", "");
    plain(a) == plain(b)
}

/// Whether one is a range, such as `*/*`, that has the other.
pub fn overlap(a: &str, b: &str) -> bool {
    let has = |range: &str, other: &str| range.split_once('*').is_some_and(|(start, _)| other.starts_with(start));
    has(a, b) || has(b, a)
}
