//! Path values and redirects that would take one operation's request to another's route.

use std::collections::HashMap;

use super::Catalogue;
use super::routes::{self, Template};
use crate::table::{Hidden, Operation};

/// A route that is withheld, or whose operation has a guard that another could lack.
pub(super) struct Watched {
    template: Template,
    selector: &'static str,
    /// Its operation, if that is on offer.
    offered: Option<&'static Operation>,
}

impl Catalogue {
    /// Whether a request of `operation` to this encoded path and query, under the base URL, could reach an
    /// operation that is not on offer, or go round the guards of one that is.
    pub fn is_detour(&self, operation: &Operation, method: &str, path: &str, query: &str) -> bool {
        let method = routes::handler_method(method);
        let Some(watched) = self.watched().get(method).filter(|_| operation.outside.is_none()) else {
            return false;
        };
        let is_closed = |target: &Operation| self.is_guarded_from(target, operation);
        let [first, second] = routes::readings(path);
        std::iter::once(&first).chain((second != first).then_some(&second)).any(|segments| {
            // Few routes fit, and that costs less to find than whether one is closed.
            let fitting = watched.iter().filter(|route| route.template.fit(segments).is_some());
            let closed = Vec::from_iter(fitting.filter(|route| route.offered.is_none_or(is_closed))).into_iter();
            let open = self.operations().filter(|other| {
                other.outside.is_none() && routes::handler_method(other.method) == method && !is_closed(other)
            });
            let is_selected = |route: &&Watched| {
                routes::selects(query, route.selector) && !routes::selects(operation.selector, route.selector)
            };
            let selected = closed.clone().filter(is_selected).filter_map(|route| route.template.fit(segments)).max();
            let closed = closed.filter_map(|route| route.template.fit(segments)).max();
            closed.is_some() && {
                let open = open.filter_map(|other| Template::of(other).fit(segments)).max();
                // Among routes that fit the path alike, the query decides.
                closed > open || selected.is_some() && selected == open
            }
        })
    }

    /// Whether `target` has a guard that a call of `operation` does not pass through.
    fn is_guarded_from(&self, target: &Operation, operation: &Operation) -> bool {
        let cuts = |operation| self.api.redaction.of(operation).map(|marked| marked.response(200)).unwrap_or_default();
        let differs = || {
            target.writes() && !operation.writes()
                || self.api.approvals.iter().any(|rule| rule.covers(target))
                || !cuts(target).is_empty() && (cuts(target), target.secrets) != (cuts(operation), operation.secrets)
        };
        target.position != operation.position && differs()
    }

    fn watched(&self) -> &HashMap<&'static str, Vec<Watched>> {
        self.watched.get_or_init(|| {
            let mut watched = HashMap::<_, Vec<_>>::new();
            let mut watch = |method, template, selector, offered| {
                watched.entry(routes::handler_method(method)).or_default().push(Watched { template, selector, offered })
            };
            for Hidden { route, selector, spanning } in self.api.hidden {
                watch(route.0, Template::new(route.1, spanning), *selector, None);
            }
            for operation in self.api.operations.iter().filter(|operation| operation.outside.is_none()) {
                let offered = self.offers(operation).then_some(operation);
                if offered.is_none() || operation.writes() || self.api.redaction.covers(operation) {
                    watch(operation.method, Template::of(operation), operation.selector, offered);
                }
            }
            watched
        })
    }
}
