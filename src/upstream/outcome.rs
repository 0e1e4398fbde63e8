//! Whether a response says that the API did what was asked.

use crate::json;
use crate::table::FailureMark;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Done,
    Refused,
    /// It failed, and a write may have taken effect all the same.
    Unknown,
}

/// What the status says. `retry_after` is whether the response has that header.
pub(super) fn of_status(status: u16, writes: bool, retry_after: bool) -> Outcome {
    match status {
        ..300 | 304 => Outcome::Done,
        // "See other" is how a form says that it is done. "Found" may say that too, or anything else.
        303 if writes => Outcome::Done,
        503 if retry_after => Outcome::Refused,
        302 | 408 | 499 | 500.. => Outcome::Unknown,
        _ => Outcome::Refused,
    }
}

/// What the body says, if it has the API's mark of failure.
pub(super) fn of_mark(body: &str, mark: &FailureMark) -> Option<Outcome> {
    let parsed = |json| json::parse(json).ok();
    let found = json::at(body, mark.pointer)?;
    if !mark.equals.map_or(found != "null", |failure| parsed(failure) == parsed(found)) {
        return None;
    }
    let code = mark.error.and_then(|pointer| json::at(body, pointer)).map(|code| code.trim_matches('"'));
    let is_among = |codes: &[&str]| code.is_some_and(|code| codes.contains(&code));
    let is_unknown = is_among(mark.unknown) || mark.guessed && !is_among(mark.refusals);
    Some(if is_unknown { Outcome::Unknown } else { Outcome::Refused })
}

/// Whether a body is a web page. The label alone proves nothing, as many servers give it to JSON too.
pub(crate) fn is_web_page(body: &str, content_type: &str) -> bool {
    let start = body.trim_start_matches('\u{feff}').trim_start();
    let opens_with = |tag: &str| start.get(..tag.len()).is_some_and(|own| own.eq_ignore_ascii_case(tag));
    let is_labelled = |name| content_type.to_ascii_lowercase().contains(name);
    start.starts_with('<') && is_labelled("html")
        || (opens_with("<!doctype html") || opens_with("<html")) && is_labelled("json")
}

#[cfg(test)]
mod tests {
    use super::Outcome::*;
    use super::*;

    #[test]
    fn a_status_says_whether_a_write_may_have_happened() {
        let outcomes = [201, 303, 302, 307, 400, 408, 429, 499, 500, 503].map(|status| of_status(status, true, false));
        assert_eq!(outcomes, [Done, Done, Unknown, Refused, Refused, Unknown, Refused, Unknown, Unknown, Unknown]);
        assert_eq!([503, 504].map(|status| of_status(status, true, true)), [Refused, Unknown]);
    }

    #[test]
    fn a_guessed_mark_is_a_refusal_only_where_config_says_so() {
        let stated = FailureMark {
            pointer: "/ok",
            equals: Some("false"),
            error: Some("/error"),
            unknown: &["fatal"],
            refusals: &["absent"],
            guessed: false,
        };
        let outcomes = |mark| {
            ["fatal", "absent", "other"]
                .map(|code| of_mark(&format!(r#"{{"ok":false,"error":"{code}"}}"#), mark).unwrap())
        };
        let guessed = FailureMark { guessed: true, ..stated };
        assert_eq!(outcomes(&stated), [Unknown, Refused, Refused]);
        assert_eq!(outcomes(&guessed), [Unknown, Refused, Unknown]);
        assert_eq!(of_mark(r#"{"ok":true,"error":"fatal"}"#, &stated), None);
    }

    #[test]
    fn a_page_needs_both_markup_and_a_label() {
        assert!(is_web_page("\n<form>", "text/html; charset=utf-8"));
        assert!(is_web_page("<!DOCTYPE html>", "application/json"));
        assert!(!is_web_page(r#"{"id":1}"#, "text/html") && !is_web_page("", "text/html"));
        assert!(!is_web_page("<!DOCTYPE html>", "text/plain"));
    }
}
