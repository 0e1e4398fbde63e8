//! Which route a concrete path leads to, on any server that could stand behind the base URL.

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
    text.to_uppercase().to_lowercase()
}

/// A path with variables.
pub(super) struct Template {
    path: &'static str,
    /// The variables whose values may span segments.
    spanning: Vec<&'static str>,
}

impl Template {
    pub fn new(path: &'static str, spanning: &[&'static str]) -> Self {
        Template { path, spanning: spanning.into() }
    }

    pub fn of(operation: &Operation) -> Self {
        let spanning = operation.parameters.iter().filter(|parameter| parameter.multi_segment);
        Template { path: operation.path, spanning: spanning.map(|parameter| parameter.name).collect() }
    }

    /// How closely it matches, if it does. Routers prefer fixed text, from left to right, so this grows with
    /// the amount of fixed text in each segment. Among equals, one that needs no value to span is closer.
    pub fn fit(&self, segments: &[String]) -> Option<(Vec<usize>, bool)> {
        let patterns = || self.path.split('/').filter(|pattern| !pattern.is_empty());
        let surplus = segments.len().checked_sub(patterns().count())?;
        if surplus == 0 {
            return Some((closeness(patterns(), segments)?, true));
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

/// The fixed text that each of as many patterns as segments matches, if all match.
fn closeness<'a>(patterns: impl Iterator<Item = &'a str>, segments: &[String]) -> Option<Vec<usize>> {
    let fixed_text = |(at, (pattern, segment)): (usize, (&str, &String))| {
        let pattern = folded(&decoded(pattern));
        // Frameworks with format suffixes route `export.json` to `export`, if nothing fits better.
        let stem = segment.rsplit_once('.').filter(|_| at + 1 == segments.len()).map(|(stem, _)| stem);
        let whole = fixed_text_matched(&pattern, segment).map(|fixed| 2 * fixed);
        whole.or_else(|| fixed_text_matched(&pattern, stem?).map(|fixed| (2 * fixed).saturating_sub(1)))
    };
    patterns.zip(segments).enumerate().map(fixed_text).collect()
}

/// The length of the fixed text of a pattern such as `{id}.json`, if the segment matches it.
fn fixed_text_matched(pattern: &str, segment: &str) -> Option<usize> {
    let fixed: Vec<_> = pattern.split(['{', '}']).step_by(2).collect();
    let [first, middle @ .., last] = &fixed[..] else {
        return (pattern == segment).then_some(pattern.len() + 1);
    };
    let mut rest = segment.strip_prefix(first)?.strip_suffix(last)?;
    for text in middle {
        rest = rest.split_once(text)?.1;
    }
    Some(fixed.iter().map(|text| text.len()).sum())
}
