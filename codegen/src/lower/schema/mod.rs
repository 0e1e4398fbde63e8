//! Lowers the schemas that operations use into one graph.
//!
//! A schema gets its id when it is first met and is filled in from a queue, so neither a cycle nor
//! a long chain of references deepens the stack.

mod components;
mod dialect;
mod discriminator;
mod dynamic;
mod field_rules;
mod graph;
mod keywords;
mod leniency;
mod partial;
mod values;

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::endpoint::Endpoint;
use super::markers;
use super::reach;
use super::source::{Address, Lenient, Source};
use crate::config::Config;
use crate::diagnostics::Diagnostics;
use crate::ir::{Pattern, Schema, SchemaId, Schemas, Type};
use components::Components;
use dialect::Vocabulary;
use dynamic::{Scope, Scopes};
use field_rules::FieldRules;

/// The schema that accepts everything.
const ANY: SchemaId = SchemaId(0);

/// The keys beside a `$ref` that count in every dialect. OpenAPI 3.0 says to ignore them, but
/// authors mean them, and none makes a check stricter.
const ANNOTATIONS: [&str; 8] =
    ["description", "default", "deprecated", "readOnly", "writeOnly", "nullable", "x-nullable", "xml"];

/// The schemas lowered so far.
pub struct SchemaTable<'s, 'a> {
    source: &'s Source<'a>,
    components: Components<'a>,
    field_rules: FieldRules<'a>,
    /// Whether the keywords beside a `$ref` apply, as they do from OpenAPI 3.1 on.
    siblings_apply: bool,
    schemas: Schemas,
    /// The id that each node was first given.
    ids: HashMap<Address, SchemaId>,
    /// Its id within each scope. Outside any, which is the rule, it has only the one.
    scoped_ids: HashMap<(Address, Scope), SchemaId>,
    scopes: Scopes<'a>,
    /// The scope of the schema that is being read.
    scope: Scope,
    vocabularies: HashMap<Address, Vocabulary>,
    /// The nodes that were read, in that order.
    nodes: Vec<&'a Value>,
    queue: Vec<(SchemaId, &'a Value, Scope)>,
    patterns: HashMap<&'a str, Result<Pattern, String>>,
    /// The schemas with a check left out, which accept more than the document says.
    loosened: Vec<SchemaId>,
    /// For a schema that others extend, the copy without subtypes that they are built on.
    bases: HashMap<SchemaId, SchemaId>,
    /// The copies that a PATCH takes, by their original and whether it is a merge patch.
    partials: HashMap<(SchemaId, bool), SchemaId>,
}

impl<'s, 'a> SchemaTable<'s, 'a> {
    pub fn new(source: &'s Source<'a>, config: &'a Config, diagnostics: &mut Diagnostics) -> Self {
        let version = source.root["openapi"].text().unwrap_or_default();
        let components = Components::new(source);
        SchemaTable {
            source,
            field_rules: FieldRules::new(source, config, &components.named, diagnostics),
            scopes: Scopes::new(source, &components),
            components,
            siblings_apply: version.as_str() >= "3.1",
            schemas: Schemas(vec![Schema::default()]),
            ids: HashMap::new(),
            scoped_ids: HashMap::new(),
            scope: Scope::default(),
            vocabularies: HashMap::new(),
            nodes: Vec::new(),
            queue: Vec::new(),
            patterns: HashMap::new(),
            loosened: Vec::new(),
            bases: HashMap::new(),
            partials: HashMap::new(),
        }
    }

    /// Lowers a schema and all that it refers to.
    pub fn lower(&mut self, node: &'a Value) -> SchemaId {
        let first_new = self.schemas.0.len();
        let id = self.reserve(node);
        while let Some((id, node, scope)) = self.queue.pop() {
            self.scope = scope;
            self.enter_dialect(node);
            let schema = self.read(id, node);
            self.schemas.0[id.0] = self.in_dialect(id, node, schema);
            self.nodes.push(node);
        }
        self.scope = Scope::default();
        graph::separate_bases(&mut self.schemas, first_new, &mut self.bases);
        id
    }

    /// Adds a schema that the document does not spell out.
    pub fn add(&mut self, schema: Schema) -> SchemaId {
        self.schemas.0.push(schema);
        SchemaId(self.schemas.0.len() - 1)
    }

    pub fn get(&self, id: SchemaId) -> &Schema {
        &self.schemas[id]
    }

    /// A schema and those that it is made of with `allOf`, all of which a value must match.
    pub fn parts(&self, id: SchemaId) -> Vec<&Schema> {
        let parts = graph::reach(&self.schemas, id, |schema| schema.all_of.clone());
        parts.into_iter().map(|id| self.get(id)).collect()
    }

    /// See [`Schemas::facets`].
    pub fn facet_ids(&self, id: SchemaId) -> Vec<SchemaId> {
        self.schemas.facets(id)
    }

    pub fn facets(&self, id: SchemaId) -> Vec<&Schema> {
        let ids = self.facet_ids(id).into_iter();
        ids.map(|id| self.get(id)).collect()
    }

    /// The schema objects that were read. Subtypes are among them, to which no `$ref` leads.
    pub fn nodes(&self) -> impl Iterator<Item = &'a Value> {
        self.nodes.iter().copied()
    }

    pub fn has_read(&self, node: &Value) -> bool {
        self.ids.contains_key(&(node as Address))
    }

    /// Whether `node` was read as a schema that has a marked field, at any depth.
    pub fn holds_marks(&self, node: &Value) -> bool {
        self.ids.get(&(node as Address)).is_some_and(|&id| {
            let within = graph::reach(&self.schemas, id, |schema| schema.children().collect());
            within.into_iter().any(|id| self.get(id).sensitive || self.get(id).identity)
        })
    }

    /// A copy of a body's schema down to its fields' items, which can be changed for that body alone.
    pub fn unshare(&mut self, id: SchemaId) -> SchemaId {
        graph::copy_to_fields(&mut self.schemas, id)
    }

    /// Makes a schema that of an upload, which has no checks.
    pub fn make_file(&mut self, id: SchemaId) {
        let old = std::mem::take(&mut self.schemas.0[id.0]);
        self.schemas.0[id.0] = Schema {
            file: true,
            format: Some("binary".into()),
            name: old.name,
            description: old.description,
            deprecated: old.deprecated,
            read_only: old.read_only,
            sensitive: old.sensitive,
            identity: old.identity,
            ..Schema::default()
        };
    }

    /// Lets a schema take the object that stands for a file, beside its own values.
    pub fn admit_file(&mut self, id: SchemaId) {
        let schema = &mut self.schemas.0[id.0];
        schema.types.push(Type::Object);
        let hint = r#"To upload a file, give an object with "text" or "base64", and "filename"."#;
        schema.description = format!("{} {hint}", schema.description).trim_start().into();
    }

    pub fn has_field_rules(&self) -> bool {
        !self.field_rules.marked.is_empty()
    }

    /// The finished graph, in which a check never comes back to its own schema with the same value.
    pub fn finish(mut self, hidden: &[&Endpoint<'a>], diagnostics: &mut Diagnostics) -> Schemas {
        self.check_field_rules(hidden, diagnostics);
        graph::drop_inexact_negations(&mut self.schemas, self.loosened);
        graph::break_circles(&mut self.schemas);
        discriminator::drop_settled_values(&mut self.schemas);
        leniency::excuse_filled_in(&mut self.schemas);
        leniency::pool_closed_parts(&mut self.schemas);
        self.schemas
    }

    /// A rule about what only `hidden` operations use has missed nothing.
    fn check_field_rules(&self, hidden: &[&Endpoint<'a>], diagnostics: &mut Diagnostics) {
        let own = hidden.iter().flat_map(|endpoint| ["requestBody", "responses"].map(|key| (key, endpoint.own(key))));
        let of_hidden = LazyCell::new(|| {
            HashSet::<Address>::from_iter(reach::objects(self.source, own).into_iter().map(|node| node as Address))
        });
        let is_used = |field: &Value| self.has_read(field) || of_hidden.contains(&(field as Address));
        self.field_rules.check_use(is_used, &self.schemas, diagnostics);
    }

    /// The id of a schema, which is queued if it is new.
    fn reserve(&mut self, mut node: &'a Value) -> SchemaId {
        let (mut chain, mut scope) = (Vec::new(), self.scope);
        let id = loop {
            scope = self.scopes.enter(scope, node);
            if let Some(&id) = self.scoped_ids.get(&(node as Address, scope)) {
                break id;
            }
            if !node.is_object() && *node != false {
                break ANY;
            }
            chain.push((node as Address, scope));
            match self.target(node).filter(|_| self.is_bare_reference(node)) {
                Some(target) => node = target,
                None => {
                    let id = self.add(Schema::default());
                    self.queue.push((id, node, scope));
                    break id;
                }
            }
        };
        for (link, scope) in chain {
            self.ids.entry(link).or_insert(id);
            self.scoped_ids.insert((link, scope), id);
        }
        id
    }

    /// What a schema's `$ref` names, unless the chain from there is broken or circular.
    fn target(&self, node: &'a Value) -> Option<&'a Value> {
        self.source.resolve(node).and(self.source.target(node))
    }

    fn is_bare_reference(&self, node: &Value) -> bool {
        let is_idle = |key: &str| {
            key.starts_with(['$', 'x']) && !ANNOTATIONS.contains(&key)
                || key.starts_with("example")
                || !ANNOTATIONS.contains(&key) && !self.applies_keywords(node)
        };
        node.members().all(|(key, _)| is_idle(key))
            && !markers::marks_field(node)
            && !holds_schemas(node)
            && !self.field_rules.marked.contains_key(&(node as Address))
    }

    /// Fields beside a `$ref` count in any dialect: ignored, they would be refused as undeclared.
    fn applies_keywords(&self, node: &Value) -> bool {
        self.siblings_apply || !node["$ref"].is_string() || node.get("properties").is_some()
    }
}

/// Whether a schema has keywords that describe other values with schemas, its fields aside.
fn holds_schemas(node: &Value) -> bool {
    let keys = ["items", "prefixItems", "additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf"];
    node.members().any(|(key, value)| keys.contains(&key) && !value.is_blank() && !value.is_boolean())
}
