//! Which route a concrete path leads to, on any server that could stand behind the base URL.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use url::form_urlencoded;

use crate::table::Operation;

/// Servers answer HEAD with their GET handler.
pub(super) fn handler_method(method: &str) -> &str {
    if method == "HEAD" { "GET" } else { method }
}

/// The segments of a path as servers read them: some split before they decode, and some after.
pub(super) fn readings(path: &str) -> [Vec<String>; 2] {
    let whole = decoded(path);
    let before_query = whole.split(['?', '#']).next().unwrap_or_default();
    [normalised(path.split('/').map(decoded)), normalised(before_query.split(['/', '\\']).map(str::to_owned))]
}

/// Whether a query has each name of a selector, with the selector's value where that gives one.
pub(super) fn selects(query: &str, selector: &str) -> bool {
    form_urlencoded::parse(selector.as_bytes()).all(|(name, value)| {
        form_urlencoded::parse(query.as_bytes()).any(|given| {
            folded(&given.0) == folded(&name) && (value.is_empty() || folded(given.1.trim()) == folded(&value))
        })
    })
}

/// A proxy in front of a server may decode as well, so this decodes twice.
fn decoded(text: &str) -> String {
    let once = percent_decode_str(text).decode_utf8_lossy();
    percent_decode_str(&once).decode_utf8_lossy().into_owned()
}

fn normalised(segments: impl Iterator<Item = String>) -> Vec<String> {
    let mut kept = Vec::new();
    for segment in segments {
        match segment.split([';', '\0']).next().unwrap_or_default().trim() {
            "" | "." => {}
            ".." => drop(kept.pop()),
            name => kept.push(folded(name)),
        }
    }
    kept
}

/// By way of upper case, which is how `ſ` and `ı` come to equal `s` and `i` on some servers.
fn folded(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_uppercase().to_lowercase() }
}

/// A path with variables.
pub(super) struct Template {
    path: &'static str,
    /// How many segments it has.
    length: usize,
    /// The variables whose values may span segments.
    spanning: Vec<&'static str>,
}

impl Template {
    pub fn new(path: &'static str, spanning: &[&'static str]) -> Self {
        Template { path, length: patterns(path).count(), spanning: spanning.into() }
    }

    pub fn of(operation: &Operation) -> Self {
        let spanning = operation.parameters.iter().filter(|parameter| parameter.multi_segment);
        Template::new(operation.path, &Vec::from_iter(spanning.map(|parameter| parameter.name)))
    }

    /// How closely it matches, if it does. Routers prefer fixed text, from left to right, so this grows with
    /// the amount of fixed text in each segment. Among equals, one that needs no value to span is closer.
    pub fn fit(&self, segments: &[String]) -> Option<(Vec<usize>, bool)> {
        let patterns = || patterns(self.path);
        let surplus = segments.len().checked_sub(self.length)?;
        if surplus == 0 {
            return Some((closeness(patterns(), segments)?, true));
        } else if self.spanning.is_empty() {
            return None;
        }
        let spans =
            |pattern: &str| pattern.split(['{', '}']).skip(1).step_by(2).any(|name| self.spanning.contains(&name));
        let fits = patterns().enumerate().filter(|(_, pattern)| spans(pattern)).filter_map(|(at, _)| {
            let joined =
                [&segments[..at], &[segments[at..=at + surplus].join("/")], &segments[at + surplus + 1..]].concat();
            let mut fit = closeness(patterns(), &joined)?;
            fit.splice(at..at, vec![0; surplus]);
            Some((fit, false))
        });
        fits.max()
    }
}

fn patterns(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|pattern| !pattern.is_empty())
}

/// The fixed text that each of as many patterns as segments matches, if all match.
fn closeness<'a>(patterns: impl Iterator<Item = &'a str>, segments: &[String]) -> Option<Vec<usize>> {
    let fixed_text = |(at, (pattern, segment)): (usize, (&str, &String))| {
        // Every call comes here for many routes, so the usual pattern is not copied.
        let is_plain = pattern.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase() && byte != b'%');
        let pattern: Cow<str> = if is_plain { pattern.into() } else { folded(&decoded(pattern)).into() };
        // Frameworks with format suffixes route `export.json` to `export`, if nothing fits better.
        let stem = segment.rsplit_once('.').filter(|_| at + 1 == segments.len()).map(|(stem, _)| stem);
        let whole = fixed_text_matched(&pattern, segment).map(|fixed| 2 * fixed);
        whole.or_else(|| fixed_text_matched(&pattern, stem?).map(|fixed| (2 * fixed).saturating_sub(1)))
    };
    patterns.zip(segments).enumerate().map(fixed_text).collect()
}

/// The length of the fixed text of a pattern such as `{id}.json`, if the segment matches it.
fn fixed_text_matched(pattern: &str, segment: &str) -> Option<usize> {
    let fixed = || pattern.split(['{', '}']).step_by(2);
    let Some(last) = fixed().skip(1).last() else {
        return (pattern == segment).then_some(pattern.len() + 1);
    };
    let mut rest = segment.strip_prefix(fixed().next()?)?.strip_suffix(last)?;
    for text in fixed().take(fixed().count() - 1).skip(1) {
        rest = rest.split_once(text)?.1;
    }
    Some(fixed().map(str::len).sum())
}
