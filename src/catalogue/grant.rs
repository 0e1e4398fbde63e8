//! What a credential holds.

use std::collections::BTreeSet;

use super::error::UnknownArea;
use crate::table::{Api, Effect, Operation, Secrets};
use crate::text::nearest;

/// What a credential holds. The default reads, and nothing more.
#[derive(Debug, Clone, Default)]
pub(crate) struct Grant {
    pub writes: Writes,
    /// Withholds destructive operations, even where writes are granted.
    pub no_destructive: bool,
    /// Opens the operations and fields that are guessed to hand out secrets.
    pub secrets: bool,
    /// `None` where they are not known, so that they filter nothing.
    pub scopes: Option<BTreeSet<String>>,
    pub vertical: Option<String>,
    /// Opens the outside endpoints that are not active yet. Only the `test` command sets it.
    pub inactive: bool,
    /// The positions of the operations whose document is wrong, so that no schema of theirs is checked.
    pub unchecked: BTreeSet<usize>,
}

/// Where a credential may write.
#[derive(Debug, Clone, Default)]
pub(crate) struct Writes {
    everywhere: bool,
    /// Positions in the operation table.
    operations: BTreeSet<usize>,
}

impl Grant {
    pub fn allows(&self, operation: &Operation) -> bool {
        let may_act = match operation.effect {
            Effect::Read => true,
            Effect::Destroy if self.no_destructive => false,
            Effect::Write | Effect::Destroy => self.writes.include(operation),
        };
        let is_active = operation.outside.is_none_or(|outside| outside.active || self.inactive);
        let may_see = self.secrets || operation.secrets != Secrets::Withheld;
        may_act
            && may_see
            && is_active
            && self.is_in_vertical(operation.verticals)
            && self.holds_one_of(operation.scopes)
    }

    /// Whether the credential's vertical is among these. No entry means every vertical.
    pub fn is_in_vertical(&self, verticals: &[&str]) -> bool {
        let ours = |vertical: &&str| self.vertical.as_ref().is_some_and(|ours| ours.eq_ignore_ascii_case(vertical));
        verticals.is_empty() || verticals.iter().any(ours)
    }

    /// Whether the credential holds all scopes of any one entry. No entry needs none.
    pub fn holds_one_of(&self, requirements: &[&[&str]]) -> bool {
        let Some(held) = &self.scopes else {
            return true;
        };
        requirements.is_empty() || requirements.iter().any(|scopes| scopes.iter().all(|scope| held.contains(*scope)))
    }
}

impl Writes {
    /// From names of areas and ids of operations, in any letter case. `*` is everything.
    pub fn named(api: &Api, names: &[String]) -> Result<Writes, UnknownArea> {
        let mut writes = Writes::default();
        for name in names {
            // An installer's form can only fill in the state of a box, as `Issues=false`.
            let name = match name.rsplit_once('=') {
                Some((_, "false")) => continue,
                Some((area, "true")) => area,
                _ => name,
            };
            // An area's own name may hold a comma, so the whole is tried before its pieces.
            if !writes.add(api, name)
                && let Some(unknown) = name.split(',').find(|piece| !piece.is_empty() && !writes.add(api, piece))
            {
                return Err(unknown_area(api, unknown.trim()));
            }
        }
        Ok(writes)
    }

    pub fn include(&self, operation: &Operation) -> bool {
        self.everywhere || self.operations.contains(&operation.position)
    }

    /// Grants one name, if it is known.
    fn add(&mut self, api: &Api, name: &str) -> bool {
        let name = name.trim().to_lowercase();
        if name == "*" {
            self.everywhere = true;
            return true;
        }
        let named = |operation: &&Operation| operation.id == name || operation.area.to_lowercase() == name;
        let positions: Vec<_> = api.operations.iter().filter(named).map(|operation| operation.position).collect();
        self.operations.extend(&positions);
        !positions.is_empty()
    }
}

impl<'a> FromIterator<&'a Operation> for Writes {
    fn from_iter<I: IntoIterator<Item = &'a Operation>>(operations: I) -> Writes {
        let operations = operations.into_iter().map(|operation| operation.position).collect();
        Writes { everywhere: false, operations }
    }
}

fn unknown_area(api: &Api, name: &str) -> UnknownArea {
    let writes = || api.operations.iter().filter(|operation| operation.writes());
    let areas: BTreeSet<_> = writes().map(|operation| operation.area).collect();
    let near = nearest(name, areas.iter().copied().chain(writes().map(|operation| operation.id)));
    UnknownArea { name: name.into(), near: near.first().copied(), areas: Vec::from_iter(areas) }
}
