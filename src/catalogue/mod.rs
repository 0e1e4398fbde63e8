//! The operations that one credential has. What it lacks does not exist for it.

pub(crate) mod contract;
mod detour;
mod error;
mod grant;
mod routes;
pub(crate) mod search;

use std::collections::HashMap;
use std::sync::OnceLock;

use error::UnknownOperation;
pub(crate) use grant::{Grant, Writes};

use crate::table::{Api, Operation};
use crate::text::{excerpt, nearest};

/// An API as one grant sees it.
pub(crate) struct Catalogue {
    pub api: &'static Api,
    pub grant: Grant,
    /// The routes that no other operation may lead to, by method.
    watched: OnceLock<HashMap<&'static str, Vec<detour::Watched>>>,
    offered: OnceLock<Vec<bool>>,
    tags: OnceLock<Vec<&'static str>>,
}

impl Catalogue {
    pub fn new(api: &'static Api, grant: Grant) -> Self {
        Catalogue { api, grant, watched: OnceLock::new(), offered: OnceLock::new(), tags: OnceLock::new() }
    }

    /// The one decision that every tool asks.
    pub fn offers(&self, operation: &Operation) -> bool {
        self.grant.allows(operation)
    }

    /// [`Catalogue::offers`] for each operation, by position.
    pub fn offered(&self) -> &[bool] {
        let decide = || self.api.operations.iter().map(|it| self.offers(it)).collect();
        self.offered.get_or_init(decide)
    }

    pub fn operations(&self) -> impl Iterator<Item = &'static Operation> + '_ {
        self.api.operations.iter().filter(|operation| self.offers(operation))
    }

    /// The operation with this id or alias.
    pub fn get(&self, name: &str) -> Option<&'static Operation> {
        self.offered_or_not(name).filter(|operation| self.offers(operation))
    }

    /// For the record of calls. The caller must never learn of the difference.
    pub fn offered_or_not(&self, name: &str) -> Option<&'static Operation> {
        let name = name.trim();
        let exact = |name: &str| {
            let at = self.api.names.binary_search_by_key(&name, |(known, _)| known).ok()?;
            Some(&self.api.operations[self.api.names[at].1])
        };
        let with_upper_case_method = || {
            let (method, path) = name.split_once(' ')?;
            exact(&format!("{} {}", method.to_ascii_uppercase(), path.trim_start()))
        };
        exact(name).or_else(with_upper_case_method)
    }

    /// [`Catalogue::get`], with the one answer for anything that is missing, for whatever reason.
    pub fn find(&self, name: &str) -> Result<&'static Operation, UnknownOperation> {
        self.get(name).ok_or_else(|| {
            let mut near = nearest(name, self.operations().map(|operation| operation.id));
            near.truncate(3);
            UnknownOperation { name: excerpt(name).into(), near }
        })
    }

    /// The tags of the operations on offer, those with the most operations first.
    pub fn tags(&self) -> &[&'static str] {
        self.tags.get_or_init(|| {
            let mut counts = HashMap::<_, usize>::new();
            for tag in self.operations().flat_map(|operation| operation.tags) {
                *counts.entry(*tag).or_default() += 1;
            }
            let mut tags: Vec<_> = counts.keys().copied().collect();
            tags.sort_by_key(|tag| (std::cmp::Reverse(counts[tag]), *tag));
            tags
        })
    }
}
