//! The headers that no call may set, and those that the config sets for every call.

use std::collections::BTreeMap;

use super::media;
use super::source::{Lenient, Source};
use crate::config::Rule;
use crate::diagnostics::Diagnostics;

/// Headers that frame a request, or could turn it into one for another method, path or host.
const RESERVED: &str = "accept-encoding connection content-length cookie expect forwarded \
    host keep-alive proxy-authorization proxy-connection te trailer transfer-encoding upgrade \
    x-forwarded-host x-http-method x-http-method-override x-method-override x-original-url \
    x-rewrite-url";

pub fn is_reserved(name: &str) -> bool {
    RESERVED.split(' ').any(|reserved| reserved.eq_ignore_ascii_case(name))
}

/// The headers of an operation's rules, of which the winning one comes first. Names are in lower case.
pub fn fixed(source: &Source, rules: &[&Rule]) -> Vec<(String, String)> {
    let version = source.root["info"]["version"].text().unwrap_or_default();
    let given = rules.iter().rev().filter_map(|rule| rule.headers.as_deref()).flatten();
    let filled = given.map(|(name, value)| (name.to_ascii_lowercase(), value.replace("{version}", version.trim())));
    BTreeMap::from_iter(filled).into_iter().collect()
}

/// Refuses the headers of a rule that cannot be sent, or are the server's own to set.
pub fn check(source: &Source, rule: &Rule, diagnostics: &mut Diagnostics) {
    let Some(headers) = &rule.headers else {
        return;
    };
    for (name, value) in fixed(source, &[rule]) {
        if is_reserved(&name) || matches!(name.as_str(), "authorization" | "content-type" | "idempotency-key") {
            diagnostics.error(headers.place(), format!("a rule cannot set the header `{name}`"), "Remove it.");
        } else if !media::is_token(&name) || !media::fits_header(&value) {
            let remedy = "Give a name of one word, and a value of printable ASCII.";
            diagnostics.error(headers.place(), format!("the header `{name}` is not valid"), remedy);
        }
    }
}
