//! The API's own address of the next page, as a call of the same operation. The address is never requested itself.

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use super::next::{DeadEnd, Next};
use super::query::{self, Params};
use super::{Page, undeclared};
use crate::request::{Call, add_value};
use crate::table::{Location, Operation, Parameter, Placement};
use crate::text::listed;
use crate::upstream::SCRUBBED;

/// The target that a `Link` header (RFC 8288) has for a relation.
pub(super) fn linked<'a>(header: &'a str, wanted: &str) -> Option<&'a str> {
    let mut links = header.split('<').filter_map(|link| link.split_once('>'));
    let is_wanted = |attribute: &str| {
        attribute.split_once('=').is_some_and(|(name, relations)| {
            let mut relations = relations.split(['"', ' ', ',']);
            name.trim().eq_ignore_ascii_case("rel") && relations.any(|relation| relation.eq_ignore_ascii_case(wanted))
        })
    };
    let found = links.find_map(|(target, attributes)| attributes.split(';').any(is_wanted).then_some(target));
    found.filter(|target| !target.is_empty())
}

impl Page<'_> {
    /// `is_link` says that the address is from a `Link` header.
    pub(super) fn at_address(&self, target: &str, is_link: bool) -> Result<Next, DeadEnd> {
        let (operation, elsewhere) = (self.operation, || DeadEnd::elsewhere(target));
        let here = self.service.upstream.url(self.caller, operation, self.request).map_err(|_| elsewhere())?;
        let there = here.join(target).map_err(|_| elsewhere())?;
        let (values, is_under_base) = self.route(&here, &there, is_link).ok_or_else(elsewhere)?;
        let is_home = is_under_base && self.is_same_origin(&here, &there);
        // An API behind a proxy names another host. Its `Link` still gives the declared parameters.
        if !is_home && !is_link {
            return Err(elsewhere());
        }

        let mut linked = query::pairs(there.query().unwrap_or_default());
        linked.retain(|(name, value)| {
            let is_secret = |place: &_| matches!(place, Placement::Query(own) if own == name);
            !operation.credential.iter().chain(operation.companions).any(is_secret) && value != SCRUBBED
        });
        let mut first = Call { follows_address: false, ..self.call.clone() };
        undeclared::take(operation, &mut first.params);
        first.params.extend(values);
        // Members of objects are not coerced, so they are tried as numbers and then as text.
        let attempt = |member: fn(&str) -> Value| {
            let mut call = first.clone();
            for parameter in operation.parameters {
                query::set_value(&mut call.params, parameter, &linked, member);
            }
            self.check(&mut call).map(|request| (call, query::pairs(&request.query)))
        };
        let (call, sent) = attempt(query::scalar).or_else(|_| attempt(|text| text.into()))?;

        let mut next = Next::certain(call);
        let is_declared = |name: &str| operation.parameters.iter().any(|it| it.key == name);
        linked.retain(|(name, _)| !is_declared(name) && sent.iter().all(|(own, _)| own != name));
        if is_home && !operation.writes() {
            next.call.follows_address = !linked.is_empty();
            for (name, value) in linked.drain(..) {
                add_value(next.call.params.entry(name).or_insert(Value::Null), value.into());
            }
        } else if !linked.is_empty() {
            let names = listed(linked.iter().map(|(name, _)| name));
            next.note = Some(format!("The link also has {names}, which is left out. Check that the page is new."));
        }
        match next.call.params == self.call.params {
            true if !is_home => Err(elsewhere()),
            true if linked.is_empty() => Err(DeadEnd::Loop),
            true => Err(DeadEnd::NoWay),
            false => Ok(next),
        }
    }

    /// The path values of an address on the operation's route, and whether it is under the API's base path.
    fn route(&self, here: &Url, there: &Url, is_link: bool) -> Option<(Params, bool)> {
        let (own, other) = (segments(here.path()), segments(there.path()));
        let base = &own[..own.len().saturating_sub(segments(&self.request.path).len())];
        if own == other {
            Some((Params::new(), true))
        } else if let Some(values) = path_values(self.operation, there.path()) {
            let prefix = &other[..other.len().saturating_sub(segments(self.operation.path).len())];
            let documented = self.documented_base().is_some_and(|url| segments(url.path()) == prefix);
            Some((values, base.ends_with(prefix) || documented))
        } else {
            // GitHub links `/repos/ana/app/issues` as `/repositories/7/issues`. The given values stand.
            let is_alias = |rest: &[String]| matches!(rest, [_, id, .., last] if id.parse::<u64>().is_ok() && Some(last) == own.last());
            (is_link && other.strip_prefix(base).is_some_and(is_alias)).then(|| (Params::new(), true))
        }
    }

    /// An API behind a proxy that ends TLS may write `http`, and one behind `--base-url` its documented host.
    fn is_same_origin(&self, here: &Url, there: &Url) -> bool {
        let is_at = |home: &Url| home.host() == there.host() && home.port() == there.port();
        is_at(here) || self.documented_base().is_some_and(|url| is_at(&url))
    }

    fn documented_base(&self) -> Option<Url> {
        Url::parse(self.operation.server.unwrap_or(&self.service.api.server).url).ok()
    }
}

fn segments(path: &str) -> Vec<String> {
    let segments = path.split('/').filter(|segment| !segment.is_empty());
    segments.map(|segment| percent_decode_str(segment).decode_utf8_lossy().to_lowercase()).collect()
}

/// The path parameters of a link whose path ends in the operation's template.
fn path_values(operation: &Operation, path: &str) -> Option<Params> {
    let mut segments = path.trim_end_matches('/').rsplit('/');
    let mut values = Params::new();
    for pattern in operation.path.trim_matches('/').rsplit('/') {
        let segment = segments.next()?;
        let name = pattern.strip_prefix('{').and_then(|it| it.strip_suffix('}'));
        let is_here = |it: &&&Parameter| it.location == Location::Path && Some(it.name) == name;
        match operation.parameters.iter().find(is_here) {
            Some(parameter) => {
                let value = percent_decode_str(segment).decode_utf8_lossy();
                values.insert(parameter.key.into(), value.into());
            }
            None if pattern == segment => {}
            None => return None,
        }
    }
    Some(values)
}
