//! What a `$dynamicRef` names: the anchor of the outermost schema on the way to it.
//!
//! Validators are static, so a schema is lowered once for each set of anchors that it is reached with.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::components::Components;
use crate::lower::source::{Address, Lenient, Source};

/// Bounds the copies of a schema.
const MOST_SCOPES: usize = 256;

/// A set of anchors, by its number. The default is the empty one.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scope(usize);

type Anchors<'a> = BTreeMap<&'a str, &'a Value>;

pub struct Scopes<'a> {
    /// The `$dynamicAnchor`s of each resource: a schema that has an `$id` or a name.
    resources: Vec<Anchors<'a>>,
    /// The resource of each schema, if that has anchors.
    homes: HashMap<Address, usize>,
    scopes: Vec<Anchors<'a>>,
}

impl<'a> Scopes<'a> {
    pub fn new(source: &Source<'a>, components: &Components) -> Self {
        let mut scopes =
            Scopes { resources: vec![Anchors::new()], homes: HashMap::new(), scopes: vec![Anchors::new()] };
        // Only a name that is defined twice depends on the way.
        let is_ambiguous = |name: &&str| source.dynamic_anchors().get(name).is_some_and(|nodes| nodes.len() > 1);
        if !source.dynamic_anchors().keys().any(is_ambiguous) {
            return scopes;
        }
        let mut pending = vec![(source.root, "", 0)];
        while let Some((node, key, mut home)) = pending.pop() {
            if node["$id"].is_string() || key == "schema" || components.names.contains_key(&(node as Address)) {
                home = scopes.resources.len();
                scopes.resources.push(Anchors::new());
            }
            scopes.resources[home]
                .extend(node["$dynamicAnchor"].as_str().filter(is_ambiguous).map(|name| (name, node)));
            scopes.homes.insert(node, home);
            let children = node.members().chain(node.items().iter().map(|item| ("", item)));
            pending.extend(children.map(|(key, child)| (child, key, home)));
        }
        scopes.homes.retain(|_, home| !scopes.resources[*home].is_empty());
        scopes
    }

    /// The scope within `node`. Past the limit, no anchor is in scope.
    pub fn enter(&mut self, outer: Scope, node: &Value) -> Scope {
        let Some(&home) = self.homes.get(&(node as Address)) else {
            return outer;
        };
        let mut anchors = self.resources[home].clone();
        anchors.extend(&self.scopes[outer.0]);
        let is_same = |known: &Anchors| {
            known.len() == anchors.len() && known.values().zip(anchors.values()).all(|(a, b)| std::ptr::eq(*a, *b))
        };
        Scope(match self.scopes.iter().position(is_same) {
            Some(known) => known,
            None if self.scopes.len() == MOST_SCOPES => 0,
            None => {
                self.scopes.push(anchors);
                self.scopes.len() - 1
            }
        })
    }

    /// What the `$dynamicRef` of `node` names in `scope`.
    pub fn target(&self, source: &Source<'a>, scope: Scope, node: &Value) -> Option<&'a Value> {
        let reference = node["$dynamicRef"].as_str()?;
        let (address, name) = reference.split_once('#')?;
        let home = self.homes.get(&(node as Address)).map(|&home| &self.resources[home]);
        match source.dynamic_anchors().get(name).map(Vec::as_slice) {
            Some(&[only]) => Some(only),
            // Without the anchor in its own resource, it is a plain reference.
            Some(_) if address.is_empty() && !home.is_some_and(|anchors| anchors.contains_key(name)) => None,
            Some(_) => self.scopes[scope.0].get(name).copied(),
            None => source.lookup(reference).filter(|_| reference != "#"),
        }
    }
}
