//! `fields`: keeps some paths of a JSON answer, with their values as the API wrote them.

use crate::json::{self, each_entry, is_container};

/// The most paths that a call may give.
pub(crate) const MOST_FIELDS: usize = 200;
/// Anything deeper is kept whole, since each level reads its part of the text once more.
const DEEPEST: usize = 32;

pub(super) struct Selection<'a> {
    pub text: String,
    /// The paths that led to nothing.
    pub unmatched: Vec<&'a str>,
}

/// What is left to follow of the path at some position of `fields`.
type Trail<'a> = (usize, &'a str);

/// The `fields` of `text`, unless it is something else than objects or arrays in JSON.
pub(super) fn select<'a>(text: &str, fields: &'a [String]) -> Option<Selection<'a>> {
    let dotted: Vec<_> = fields.iter().map(|field| dotted(field)).collect();
    // A name may really hold brackets or a `$`, so the path as it was given counts too.
    let spellings = [fields, &dotted].map(|paths| paths.iter().map(String::as_str).enumerate());
    let mut trails: Vec<Trail> = spellings.into_iter().flatten().collect();
    trails.sort_unstable();
    trails.dedup();

    let mut selector = Selector { text: String::new(), matched: vec![false; fields.len()] };
    for (line, value) in json::values(text).enumerate() {
        selector.text.extend((line > 0).then_some('\n'));
        selector.copy(value.filter(|value| is_container(value))?, &trails, 0);
    }
    let outcomes = fields.iter().zip(selector.matched);
    let unmatched = outcomes.filter_map(|(field, matched)| (!matched).then_some(field.as_str()));
    (!selector.text.is_empty()).then(|| Selection { text: selector.text, unmatched: unmatched.collect() })
}

/// A path in the habits of jq or JSONPath, such as `$.items[*].id`, as plain `items.id`.
fn dotted(field: &str) -> String {
    let path = field.trim().replace("[*]", "").replace("[]", "");
    let path = path.strip_prefix("$.").unwrap_or(&path);
    path.trim_start_matches('.').to_owned()
}

struct Selector {
    text: String,
    matched: Vec<bool>,
}

impl Selector {
    /// Copies the parts of `value` that the trails lead to. A scalar in their way stays, since a
    /// null there is an answer too.
    fn copy(&mut self, value: &str, trails: &[Trail], depth: usize) {
        if !is_container(value) || depth == DEEPEST {
            return self.text.push_str(value);
        }
        self.text.push_str(&value[..1]);
        let start = self.text.len();
        each_entry(value, |entry| {
            let (is_wanted, within) = match entry.name() {
                Some(name) => self.follow(trails, &name),
                None => (false, trails.to_vec()),
            };
            if !is_wanted && within.is_empty() {
                return;
            }
            self.text.extend((self.text.len() > start).then_some(','));
            self.text.extend(entry.key.iter().flat_map(|key| [key, ":"]));
            let value_start = self.text.len();
            if !within.is_empty() {
                self.copy(entry.value, &within, depth + 1);
            }
            if is_wanted {
                self.text.replace_range(value_start.., entry.value);
            }
        });
        self.text.push_str(&value[value.len() - 1..]);
    }

    /// Whether a trail ends at the member with this name, and the trails that go on within it.
    /// Names are matched as prefixes, since they may hold dots themselves.
    fn follow<'a>(&mut self, trails: &[Trail<'a>], name: &str) -> (bool, Vec<Trail<'a>>) {
        let (mut is_wanted, mut within) = (false, Vec::new());
        for &(field, path) in trails {
            match path.strip_prefix('*').or(path.strip_prefix(name)) {
                Some("") => (is_wanted, self.matched[field]) = (true, true),
                Some(rest) => within.extend(rest.strip_prefix('.').map(|rest| (field, rest))),
                None => {}
            }
        }
        (is_wanted, within)
    }
}
