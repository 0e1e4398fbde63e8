//! Reads what `describe_operation` answers, in place, from the pages that the build wrote.

use std::borrow::Cow;
use std::collections::HashSet;

use wholeapi_model::contracts::{LIMIT, Pages};

use super::error::UnknownPart;
use crate::text::{excerpt, listed, nearest};

/// An operation's contract, with `url` put in, or one of its parts.
///
/// Operations share parts, so a part opens only from an operation that leads to it. Otherwise its
/// name would be a way to read about operations that the credential lacks.
pub(crate) fn describe(
    contracts: &'static [u8],
    operation: usize,
    url: &str,
    part: Option<&str>,
) -> Result<Cow<'static, str>, UnknownPart> {
    let pages = Pages(contracts);
    let Some(wanted) = part else {
        return Ok(with_url(pages.text(operation), url));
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

/// The base URL is known only at run time, so `url` is the one member that the build leaves out.
fn with_url(contract: &'static str, url: &str) -> Cow<'static, str> {
    let member = format!(r#","url":{}"#, serde_json::Value::from(url));
    // Quotes inside strings are escaped, so this can only be the operation's own key.
    match contract.find(r#","summary":"#) {
        Some(at) if contract.len() + member.len() <= LIMIT => {
            [&contract[..at], &member, &contract[at..]].concat().into()
        }
        _ => contract.into(),
    }
}
