//! `search_operations`

use std::borrow::Cow;

use rmcp::model::Tool;
use serde::Serialize;

use super::input::{arguments, schema};
use super::{Input, read_only_tool};
use crate::call::Answer;
use crate::catalogue::Catalogue;
use crate::table::{Effect, Operation};
use crate::text::excerpt;

pub(crate) const NAME: &str = "search_operations";

const DEFAULT_LIMIT: usize = 10;
const MOST_RESULTS: usize = 100;
const MOST_TAGS: usize = 50;

arguments! {
    struct Search {
        /// A few words, such as "list open invoices"
        query: Option<String>,
        tag: Option<String>,
        /// GET, POST, …
        method: Option<String>,
        /// Default 10, at most 100
        limit: Option<usize>,
        offset: Option<usize>,
    }
}

pub(super) fn tool(api_name: &str) -> Tool {
    let description = format!("Find operations of {api_name} by what they do. Start here. No query browses.");
    read_only_tool(NAME, "Search operations", description, schema::<Search>())
}

#[derive(Serialize)]
struct Page<'a> {
    total: usize,
    returned: usize,
    tags: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more_tags: Option<usize>,
    operations: Vec<Row>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
}

#[derive(Serialize)]
struct Row {
    operation_id: &'static str,
    method: &'static str,
    path: &'static str,
    tag: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    tier: Option<&'static str>,
    summary: &'static str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    scopes: &'static [&'static str],
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    writes: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    destructive: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    deprecated: bool,
}

pub(crate) fn run(catalogue: &Catalogue, mut input: Input) -> Result<Answer, Answer> {
    let Search { query, tag, method, limit, offset } = Search::read(&mut input);
    input.finish(NAME)?;

    let limit = limit.filter(|limit| *limit > 0).unwrap_or(DEFAULT_LIMIT).min(MOST_RESULTS);
    let tag = tag.map(|tag| tag.trim().to_lowercase());
    let method = method.map(|method| method.trim().to_uppercase());
    let wanted = wanted(catalogue, tag.as_deref(), method.as_deref());
    let found = match query.as_deref().map_or("", str::trim) {
        "" | "*" => (0..wanted.len()).filter(|at| wanted[*at]).collect(),
        query => ranked(catalogue, query, &wanted),
    };
    let operations: Vec<_> = found
        .iter()
        .skip(offset.unwrap_or(0))
        .take(limit)
        .map(|position| row(catalogue, &catalogue.api.operations[*position]))
        .collect();

    let (shown_tags, more_tags) = catalogue.tags().split_at(catalogue.tags().len().min(MOST_TAGS));
    let mut tags = shown_tags.to_vec();
    tags.sort_unstable();
    let hint = operations.is_empty().then(|| hint(catalogue, found.len(), tag.as_deref(), method.is_some()));
    let more_tags = Some(more_tags.len()).filter(|more| *more > 0);
    let page = Page { total: found.len(), returned: operations.len(), tags, more_tags, operations, hint };
    Ok(Answer::success(serde_json::to_string(&page).expect("a page is plain data")))
}

/// For each operation, whether it is offered and passes the filters.
fn wanted<'a>(catalogue: &'a Catalogue, tag: Option<&str>, method: Option<&str>) -> Cow<'a, [bool]> {
    if tag.is_none() && method.is_none() {
        return catalogue.offered().into();
    }
    let spellings = tag.map(|tag| spellings(catalogue, tag));
    let passes = |operation: &Operation| {
        let has_tag = |tags: &Vec<_>| operation.tags.iter().any(|own| tags.contains(own));
        method.is_none_or(|method| method == operation.method) && spellings.as_ref().is_none_or(has_tag)
    };
    let all = catalogue.api.operations.iter().zip(catalogue.offered());
    all.map(|(operation, offered)| *offered && passes(operation)).collect()
}

/// The tags that are this one in lower case.
fn spellings(catalogue: &Catalogue, tag: &str) -> Vec<&'static str> {
    let tags = catalogue.tags().iter().copied();
    tags.filter(|known| known.to_lowercase() == tag).collect()
}

/// The positions of a query's matches, best first. An exact id, alias or path is the best of all.
pub(crate) fn ranked(catalogue: &Catalogue, query: &str, wanted: &[bool]) -> Vec<usize> {
    let mut found = match catalogue.get(query) {
        Some(operation) => vec![operation.position],
        None => crate::catalogue::search::on_path(catalogue.api.operations, query, wanted),
    };
    found.retain(|position| wanted[*position]);
    let mut others = crate::catalogue::search::rank(catalogue.api.index, query, wanted);
    others.retain(|position| !found.contains(position));
    found.extend(others);
    found
}

fn row(catalogue: &Catalogue, operation: &Operation) -> Row {
    let held = operation.scopes.iter().find(|scopes| catalogue.grant.holds_one_of(&[scopes]));
    Row {
        operation_id: operation.id,
        method: operation.method,
        path: operation.path,
        tag: operation.tags.first().unwrap_or(&""),
        tier: operation.tier,
        summary: operation.summary,
        scopes: held.copied().unwrap_or_default(),
        writes: operation.writes(),
        destructive: operation.effect == Effect::Destroy,
        deprecated: operation.deprecated,
    }
}

fn hint(catalogue: &Catalogue, total: usize, tag: Option<&str>, by_method: bool) -> String {
    match tag.filter(|tag| spellings(catalogue, tag).is_empty()) {
        Some(tag) => match crate::text::nearest(tag, catalogue.tags().iter().copied()).first() {
            Some(near) => format!("There is no tag `{}`. Did you mean `{near}`?", excerpt(tag)),
            None => format!("There is no tag `{}`. Use one of `tags`, or none.", excerpt(tag)),
        },
        None if total > 0 => format!("The offset is past the last of {total} matches."),
        None if tag.is_some() || by_method => {
            "Nothing matches. Try without `tag` and `method`, or with other words.".into()
        }
        None => {
            "Nothing matches. Try the name of the resource alone, another word for it, or browse one of `tags`.".into()
        }
    }
}
