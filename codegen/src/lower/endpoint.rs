//! Finds the document's operations, each with what it inherits from its path item and its tags.

use std::collections::HashMap;

use indexmap::IndexSet;
use serde_json::Value;

use super::markers::Markers;
use super::path::Template;
use super::source::{Lenient, Source};
use super::text;
use crate::ir::Route;

/// The methods that a path item has a key for.
pub const METHODS: [&str; 9] = [
    "get", "put", "post", "delete", "options", "head", "patch", "trace", "query",
];

/// One operation as the document gives it.
pub struct Endpoint<'a> {
    /// In upper case.
    pub method: String,
    /// The key in `paths`, with any query or fragment.
    pub key: &'a str,
    pub template: Template,
    /// The operation, then its path item. What either refers to follows it.
    pub levels: Vec<&'a Value>,
    /// The operation object, unless a broken reference stands in its place.
    pub node: Result<&'a Value, String>,
    /// Its tags and then their ancestors, nearest first. Without any, one made from the path.
    pub tags: Vec<String>,
    /// What the document marks it with, at any level.
    pub markers: Markers,
}

impl<'a> Endpoint<'a> {
    pub fn route(&self) -> Route {
        Route {
            method: self.method.clone(),
            path: self.template.path.clone(),
        }
    }

    /// The method and the path key, which no other endpoint shares.
    pub fn full_route(&self) -> String {
        format!("{} {}", self.method, self.key)
    }

    /// A member of the operation object.
    pub fn own(&self, key: &str) -> &'a Value {
        let node = self.node.as_ref().unwrap_or(&self.levels[0]);
        self.levels[0].get(key).unwrap_or(&node[key])
    }

    pub fn operation_id(&self) -> Option<String> {
        let id = text::one_line(&self.own("operationId").text()?);
        Some(id).filter(|id| !id.is_empty())
    }

    /// The parameter objects or references of every level, the path item's first.
    pub fn parameters(&self) -> impl Iterator<Item = &'a Value> {
        (self.levels.iter().rev()).flat_map(|level| level["parameters"].items())
    }
}

/// Every operation under `paths`, in the document's order.
pub fn all<'a>(source: &Source<'a>) -> Vec<Endpoint<'a>> {
    let tags = Tags::new(source);
    let mut endpoints = Vec::new();
    for (key, item) in (source.root["paths"].members()).filter(|(key, _)| !key.starts_with("x-")) {
        if let Err(reason) = source.require(item) {
            source.warn(item, reason, "Point the reference at a path item.");
        }
        let items = chain(source, item);
        let shared = Markers::nearest(items.iter().map(|item| Markers::read(source, item)));
        let mut methods = IndexSet::new();
        for (method, operation) in items.iter().flat_map(|item| operations(item)) {
            if !methods.insert(method.clone()) {
                continue;
            }
            let own = chain(source, operation);
            let mut endpoint = Endpoint {
                method,
                key,
                template: Template::default(),
                levels: [&own[..], &items].concat(),
                node: source.require(operation),
                tags: Vec::new(),
                markers: Markers::default(),
            };
            let declared = endpoint.parameters().filter_map(|p| source.resolve(p));
            let in_path = declared.filter(|parameter| parameter["in"] == "path");
            let in_path: Vec<_> = in_path.filter_map(|p| p["name"].as_str()).collect();
            endpoint.template = Template::parse(key, &in_path);
            endpoint.tags = tags.with_ancestors(endpoint.own("tags"));
            if endpoint.tags.is_empty() {
                endpoint.tags.push(endpoint.template.topic());
            }
            let own = own
                .iter()
                .map(|level| Markers::read(source, level).direct());
            let inherited = endpoint.tags.iter().flat_map(|tag| tags.markers(tag));
            endpoint.markers = Markers::nearest(own.chain([shared.clone()]).chain(inherited));
            endpoints.push(endpoint);
        }
    }
    endpoints
}

/// A node and each one that it refers to in turn, since any of them may carry a marker.
fn chain<'a>(source: &Source<'a>, node: &'a Value) -> Vec<&'a Value> {
    match source.resolve(node) {
        Some(_) => std::iter::successors(Some(node), |node| source.target(node)).collect(),
        None => vec![node],
    }
}

fn operations(item: &Value) -> impl Iterator<Item = (String, &Value)> {
    (item.members())
        .filter(|(key, _)| METHODS.iter().any(|m| m.eq_ignore_ascii_case(key)))
        .chain(item["additionalOperations"].members())
        .filter(|(_, operation)| operation.is_object())
        .map(|(method, operation)| (method.to_ascii_uppercase(), operation))
}

/// The document's tag objects by lower-case name, so that a slip of case loses no marker.
struct Tags(HashMap<String, Vec<Tag>>);

struct Tag {
    parent: Option<String>,
    markers: Markers,
}

impl Tags {
    fn new(source: &Source) -> Self {
        let mut tags: HashMap<_, Vec<_>> = HashMap::new();
        for tag in source.root["tags"].items() {
            let name = text::one_line(&tag["name"].text().unwrap_or_default());
            tags.entry(name.to_lowercase()).or_default().push(Tag {
                parent: tag["parent"].text().map(|parent| text::one_line(&parent)),
                markers: Markers::read(source, tag),
            });
        }
        Tags(tags)
    }

    fn named(&self, name: &str) -> &[Tag] {
        self.0.get(&name.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    fn markers(&self, name: &str) -> impl Iterator<Item = Markers> {
        self.named(name).iter().map(|tag| tag.markers.clone())
    }

    fn with_ancestors(&self, tags: &Value) -> Vec<String> {
        let mut names: IndexSet<_> = tags.texts().iter().map(|t| text::one_line(t)).collect();
        let mut next = 0;
        while let Some(name) = names.get_index(next) {
            let parents = self.named(name).iter().filter_map(|tag| tag.parent.clone());
            names.extend(parents);
            next += 1;
        }
        names.into_iter().filter(|name| !name.is_empty()).collect()
    }
}
