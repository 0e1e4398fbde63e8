//! A request's path, from its template and its values.

use percent_encoding::{AsciiSet, percent_decode_str};

use super::LONGEST_URL;
use super::style::{COMPONENT, Field, RESERVED, Writer};
use crate::table::{Location, Operation, Parameter, is_last_segment};

/// A value that spans segments keeps its slashes.
const SEGMENTS: &AsciiSet = &COMPONENT.remove(b'/');
/// `allowReserved`: only what a path cannot hold is escaped.
const RESERVED_IN_PATH: &AsciiSet = &RESERVED.remove(b'&').remove(b'+').remove(b'=').add(b'?').add(b'[').add(b']');

/// Whether a call may give this path parameter empty, or leave it out.
pub(super) fn may_be_empty(operation: &Operation, parameter: &Parameter, is_unchecked: bool) -> bool {
    parameter.location == Location::Path
        && (!parameter.required
            || is_unchecked && !operation.writes() && is_last_segment(operation.path, parameter.name))
}

/// A value as it stands in `template`.
pub(super) fn encode(template: &str, parameter: &Parameter, field: Field) -> Result<String, String> {
    let Parameter { name, encoding, multi_segment, .. } = *parameter;
    let escaped = match (encoding.allow_reserved, multi_segment) {
        (true, _) => RESERVED_IN_PATH,
        (false, true) => SEGMENTS,
        (false, false) => COMPONENT,
    };
    let text = Writer::new(encoding, Some(escaped)).inline(name, field)?;
    stays_in_place(&text)?;
    // In OData's `People('{name}')` an apostrophe would end the key, unless it is doubled.
    let is_quoted = template.contains(['\'', '%']) && template.replace("%27", "'").contains(&format!("'{{{name}}}'"));
    Ok(if is_quoted { text.replace('\'', "%27").replace("%27", "%27%27") } else { text })
}

/// A variable without a value takes its slash with it.
pub(super) fn fill(template: &str, values: &[(&Parameter, String)]) -> String {
    let mut path = String::new();
    // Fixed text and names take turns between the braces.
    for (at, piece) in template.split(['{', '}']).enumerate() {
        match values.iter().find(|(parameter, _)| parameter.name == piece) {
            _ if at % 2 == 0 => path += piece.strip_prefix('/').filter(|_| path.ends_with('/')).unwrap_or(piece),
            Some((_, text)) => path += text,
            None if path == "/" => {}
            None => _ = path.pop(),
        }
    }
    path
}

/// Refuses a path value that would make the path name another resource, here or on a server that
/// decodes before it routes.
fn stays_in_place(encoded: &str) -> Result<(), String> {
    // Refused here, before it is compared with every route.
    if encoded.len() > LONGEST_URL {
        return Err(format!("is part of a URL, which cannot be longer than {LONGEST_URL} bytes"));
    }
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
    let climbs = decoded(encoded).split(['/', '\\']).any(|piece| piece.split(';').next() == Some(".."));
    if climbs || encoded.split('/').any(|segment| matches!(&*decoded(segment), "" | ".")) {
        return Err("is part of the path, so neither it nor a segment of it can be empty, `.` or `..`".into());
    }
    Ok(())
}
