//! Reads what `describe_operation` answers, in place, from the pages that the build wrote.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::{Map, Value};
use wholeapi_model::contracts::{LIMIT, Pages};

use super::error::UnknownPart;
use crate::table::Api;
use crate::text::{excerpt, listed, nearest};

/// An operation's contract, with `url` and `ids_from` put in, or one of its parts.
///
/// Operations share parts, so a part opens only from an operation that leads to it. Otherwise its
/// name would be a way to read about operations that the credential lacks.
pub(crate) fn describe(
    api: &Api,
    offered: &[bool],
    operation: usize,
    url: &str,
    part: Option<&str>,
) -> Result<Cow<'static, str>, UnknownPart> {
    let pages = Pages(api.contracts);
    let Some(wanted) = part else {
        let mut contract = pages.text(operation).to_owned();
        insert(&mut contract, "url", url.into(), "summary");
        let ids = ids_from(api, offered, operation);
        if !ids.is_empty() {
            insert(&mut contract, "ids_from", ids.into(), "parameters");
        }
        return Ok(contract.into());
    };
    let mut reached = vec![operation];
    let mut seen = HashSet::from([operation]);
    let mut next = 0;
    while let Some(&page) = reached.get(next) {
        if pages.name(page) == wanted {
            return Ok(pages.text(page).into());
        }
        reached.extend(pages.parts(page).filter(|&part| seen.insert(part)));
        next += 1;
    }

    let name = excerpt(wanted).into();
    let near = nearest(wanted, reached[1..].iter().map(|&page| pages.name(page)));
    let shown = listed(pages.parts(operation).map(|part| pages.name(part)));
    Err(match near.first() {
        _ if shown.is_empty() => UnknownPart::NoParts,
        Some(near) => UnknownPart::Near { name, near },
        None => UnknownPart::Far { name, parts: shown },
    })
}

/// For each id that an operation takes, the best operation that yields it and that the caller has.
fn ids_from(api: &Api, offered: &[bool], operation: usize) -> Map<String, Value> {
    let sources = Pages(api.contracts).sources(operation).into_iter();
    let named = sources.filter_map(|(name, positions)| {
        let source = positions.into_iter().find(|&position| offered[position])?;
        Some((name, Value::from(api.operations[source].id)))
    });
    named.collect()
}

/// Puts in a member that is known only at run time, before the operation's own key `before`, if there is room.
fn insert(contract: &mut String, key: &str, value: Value, before: &str) {
    let member = format!(r#","{key}":{value}"#);
    // Quotes inside strings are escaped, so the first match is the operation's own key.
    let place = contract.find(&format!(r#","{before}":"#));
    if let Some(at) = place.filter(|_| contract.len() + member.len() <= LIMIT) {
        contract.insert_str(at, &member);
    }
}
