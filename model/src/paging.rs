//! What the names around a list say of its pages. A schema and an answer are read by the same rules.

/// How many names deep a sign is looked for, and a list.
pub const DEEPEST_SIGN: usize = 3;
const DEEPEST_LIST: usize = 2;

/// What may follow `next` in the name of a way to the next page. `next_billing_date` is none.
const NEXT_WORDS: [&str; 12] =
    ["page", "cursor", "token", "marker", "offset", "after", "continuation", "records", "link", "url", "uri", "href"];
/// What may follow `total` in the name of a list's length. `total_amount` is none.
const COUNTED: [&str; 9] = ["", "count", "size", "items", "results", "records", "entries", "elements", "rows"];
/// The names of a list that stands among other arrays.
const LIST_NAMES: [&str; 6] = ["data", "items", "results", "value", "values", "records"];

/// What a member of an answer, or a header, says of the pages.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    /// The next page's address, token or number.
    Next,
    /// Whether there is more.
    More,
    /// Whether this is the last page.
    Last,
    /// How many items all pages have.
    Total,
    /// How many items there are, on this page or on all.
    Count,
    /// How many pages there are.
    Pages,
    /// This page's number.
    Page,
    /// How many items a page may have.
    Size,
}

/// A name without its case and punctuation, so that `next_page`, `nextPage` and `next-page` are one.
pub fn bare(name: &str) -> String {
    let name = name.trim_start_matches('@');
    let name = name.strip_prefix("odata.").or(name.strip_prefix("x-")).unwrap_or(name);
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}

/// The sign that the scalar at a path of [`bare`] names is.
pub fn sign(path: &[String]) -> Option<Sign> {
    let name = path.last().filter(|_| path.len() <= DEEPEST_SIGN)?;
    // As in `links.next.href`, the names within may say the rest.
    let is_next = |at: usize| path[at].starts_with("next") && is_made_of_next_words(&path[at..].concat()[4..]);
    Some(match name.as_str() {
        _ if (0..path.len()).any(is_next) => Sign::Next,
        "endcursor" => Sign::Next,
        "more" | "hasmore" | "hasnext" | "hasnextpage" | "truncated" | "istruncated" => Sign::More,
        "last" | "islast" | "islastpage" => Sign::Last,
        "count" => Sign::Count,
        "pages" | "totalpages" | "pagecount" | "lastpage" => Sign::Pages,
        "page" | "pagenumber" | "currentpage" => Sign::Page,
        "limit" | "perpage" | "pagesize" => Sign::Size,
        name => name.strip_prefix("total").filter(|rest| COUNTED.contains(rest)).map(|_| Sign::Total)?,
    })
}

fn is_made_of_next_words(mut text: &str) -> bool {
    while let Some(rest) = NEXT_WORDS.iter().find_map(|word| text.strip_prefix(word)) {
        text = rest;
    }
    text.is_empty()
}

/// An array within an answer.
pub struct Array<'a> {
    /// The names that lead to it.
    pub path: &'a [String],
    /// Whether its items are objects.
    pub holds_objects: bool,
}

/// Which of an answer's arrays is the list of the operation at `route`, if one stands out.
pub fn list_among(arrays: &[Array], route: &str) -> Option<usize> {
    let name = |at: usize| arrays[at].path.last().map(|name| bare(name)).unwrap_or_default();
    let subject = bare(route.trim_end_matches('/').rsplit('/').next().unwrap_or_default());
    let rank = |&at: &usize| {
        let is_named = LIST_NAMES.contains(&&*name(at)) || name(at) == subject;
        (is_named, arrays[at].holds_objects, std::cmp::Reverse(arrays[at].path.len()))
    };
    let is_remark = |at: usize| matches!(&*name(at), "links" | "errors" | "warnings");
    let candidates = (0..arrays.len()).filter(|&at| arrays[at].path.len() <= DEEPEST_LIST);
    let candidates = Vec::from_iter(candidates.filter(|&at| !is_remark(at) || name(at) == subject));
    let best = candidates.iter().map(rank).max()?;
    let mut winners = candidates.into_iter().filter(|at| rank(at) == best);
    winners.next().filter(|_| winners.next().is_none())
}
