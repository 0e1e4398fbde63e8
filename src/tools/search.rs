//! `search_operations`

use rmcp::model::Tool;
use serde::Serialize;
use serde_json::json;

use super::{Input, read_only_tool};
use crate::answer::Answer;
use crate::catalogue::Catalogue;
use crate::table::{Effect, Operation};
use crate::text::excerpt;

pub(crate) const NAME: &str = "search_operations";

const DEFAULT_LIMIT: usize = 10;
const MOST_RESULTS: usize = 100;
const MOST_TAGS: usize = 50;

pub(super) fn tool(api_name: &str) -> Tool {
    let description =
        format!("Find operations of {api_name} by what they do. Start here. No query browses.");
    let properties = json!({
        "query": {"type": "string", "description": "A few words, such as \"list open invoices\""},
        "tag": {"type": "string"},
        "method": {"type": "string", "description": "GET, POST, …"},
        "limit": {"type": "integer", "description": "Default 10, at most 100"},
        "offset": {"type": "integer"},
    });
    read_only_tool(NAME, "Search operations", description, properties, &[])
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
    let (query, tag, method) = (
        input.string("query"),
        input.string("tag"),
        input.string("method"),
    );
    let limit = input
        .count("limit")
        .filter(|limit| *limit > 0)
        .unwrap_or(DEFAULT_LIMIT)
        .min(MOST_RESULTS);
    let offset = input.count("offset").unwrap_or(0);
    input.finish(NAME)?;

    let tag = tag.map(|tag| tag.trim().to_lowercase());
    let wanted = |operation: &&Operation| {
        method
            .as_ref()
            .is_none_or(|method| method.trim().eq_ignore_ascii_case(operation.method))
            && tag
                .as_ref()
                .is_none_or(|tag| operation.tags.iter().any(|own| own.to_lowercase() == *tag))
    };
    let found: Vec<_> = match query
        .as_deref()
        .map(str::trim)
        .filter(|query| !query.is_empty())
    {
        Some(query) => ranked(catalogue, query)
            .into_iter()
            .filter(wanted)
            .collect(),
        None => catalogue.operations().filter(wanted).collect(),
    };
    let operations: Vec<_> = found
        .iter()
        .skip(offset)
        .take(limit)
        .map(|operation| row(catalogue, operation))
        .collect();

    let (shown_tags, more_tags) = catalogue
        .tags()
        .split_at(catalogue.tags().len().min(MOST_TAGS));
    let mut tags = shown_tags.to_vec();
    tags.sort_unstable();
    let hint = operations
        .is_empty()
        .then(|| hint(catalogue, found.len(), tag.as_deref(), method.is_some()));
    let more_tags = Some(more_tags.len()).filter(|more| *more > 0);
    let page = Page {
        total: found.len(),
        returned: operations.len(),
        tags,
        more_tags,
        operations,
        hint,
    };
    Ok(Answer::success(
        serde_json::to_string(&page).expect("a page is plain data"),
    ))
}

/// The matches of a query, best first. An exact id or alias is the best of all.
fn ranked(catalogue: &Catalogue, query: &str) -> Vec<&'static Operation> {
    let operations = catalogue.api.operations;
    let exact = catalogue.get(query);
    let offered = |position: usize| catalogue.offers(&operations[position]);
    let matches = crate::search::rank(&catalogue.api.index, query, &offered).into_iter();
    let others = matches.filter(|position| exact.is_none_or(|exact| exact.position != *position));
    exact
        .into_iter()
        .chain(others.map(|position| &operations[position]))
        .collect()
}

fn row(catalogue: &Catalogue, operation: &Operation) -> Row {
    let held = operation
        .scopes
        .iter()
        .find(|scopes| catalogue.grant.holds_one_of(&[scopes]));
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
    let known = |tag: &&str| {
        catalogue
            .tags()
            .iter()
            .any(|known| known.to_lowercase() == *tag)
    };
    match tag.filter(|tag| !known(tag)) {
        Some(tag) => match crate::text::nearest(tag, catalogue.tags().iter().copied()).first() {
            Some(near) => format!("There is no tag `{}`. Did you mean `{near}`?", excerpt(tag)),
            None => format!("There is no tag `{}`. Use one of `tags`, or none.", excerpt(tag)),
        },
        None if total > 0 => format!("The offset is past the last of {total} matches."),
        None if tag.is_some() || by_method => "Nothing matches. Try without `tag` and `method`, or with other words.".into(),
        None => "Nothing matches. Try the name of the resource alone, another word for it, or browse one of `tags`.".into(),
    }
}
