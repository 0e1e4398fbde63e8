//! Finds the operations that a query names by their path.

use crate::table::Operation;

/// The positions of the `offered` operations that a query such as `/pets/{id}` or `GET /pets/7`
/// leads to. Where several templates fit, the nearest in spelling win.
pub(crate) fn on_path(operations: &[Operation], query: &str, offered: &[bool]) -> Vec<usize> {
    let (method, path) = query.split_once(' ').unwrap_or(("", query));
    let path = path.trim().split('?').next().unwrap_or_default();
    if !path.starts_with('/') {
        return Vec::new();
    }
    let candidates = operations.iter().filter(|operation| {
        offered[operation.position] && (method.is_empty() || method.eq_ignore_ascii_case(operation.method))
    });
    let fits: Vec<_> =
        candidates.filter_map(|operation| Some((equal_segments(operation.path, path)?, operation.position))).collect();
    let most = fits.iter().map(|(equal, _)| *equal).max();
    let best = fits.into_iter().filter(|(equal, _)| Some(*equal) == most);
    best.map(|(_, position)| position).collect()
}

/// How many segments of `path` are spelled as in `template`, if parameters account for the rest.
fn equal_segments(template: &str, path: &str) -> Option<usize> {
    let mut segments = path.trim_matches('/').split('/');
    let mut equal = 0;
    for pattern in template.trim_matches('/').split('/') {
        if pattern.eq_ignore_ascii_case(segments.next()?) {
            equal += 1;
        } else if !pattern.starts_with('{') {
            return None;
        }
    }
    segments.next().is_none().then_some(equal)
}
