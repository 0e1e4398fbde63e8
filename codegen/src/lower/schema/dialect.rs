//! Schemas whose `$schema` names a meta-schema of the author's own, which may switch keywords off.

use serde_json::Value;

use super::SchemaTable;
use crate::ir::{Schema, SchemaId};
use crate::lower::source::{Address, Lenient};

/// What is left of the validation vocabulary.
#[derive(Clone, Copy)]
pub enum Vocabulary {
    /// The meta-schema leaves it out.
    Absent,
    /// The meta-schema is not at hand. Types and required fields stay, since they say how to write a call.
    Unknown,
}

impl<'a> SchemaTable<'_, 'a> {
    /// Notes the dialect that `node` names, for itself and all within it.
    pub(super) fn enter_dialect(&mut self, node: &'a Value) {
        let is_standard = |url: &&str| url.contains("//json-schema.org/") || url.contains("//spec.openapis.org/");
        // Vocabularies came with the dialect of OpenAPI 3.1.
        let Some(url) = node["$schema"].as_str().filter(|url| self.siblings_apply && !is_standard(url)) else {
            return;
        };
        let mut nearby =
            self.components.named.iter().map(|&(_, schema)| schema).chain(node["$defs"].members().map(|it| it.1));
        let vocabulary = match nearby.find(|schema| schema["$id"] == url).map(|meta| &meta["$vocabulary"]) {
            Some(listed) if listed.is_null() || listed.members().any(|(name, _)| name.ends_with("/validation")) => {
                return;
            }
            Some(_) => Vocabulary::Absent,
            None => {
                let message =
                    format!("the meta-schema `{url}` is not known, so limits and listed values are not checked");
                self.source.warn(&node["$schema"], message, "Add it to the named schemas, or remove `$schema`.");
                Vocabulary::Unknown
            }
        };
        self.vocabularies.extend(node.descendants().map(|inner| (inner as Address, vocabulary)));
    }

    /// `schema` without the keywords that its dialect may not have.
    pub(super) fn in_dialect(&mut self, id: SchemaId, node: &Value, mut schema: Schema) -> Schema {
        match self.vocabularies.get(&(node as Address)) {
            None => return schema,
            Some(Vocabulary::Unknown) => self.loosened.push(id),
            Some(Vocabulary::Absent) => (schema.types, schema.required, schema.dependent_required) = Default::default(),
        }
        (schema.allowed, schema.minimum, schema.maximum, schema.multiple_of, schema.pattern) = Default::default();
        (schema.length, schema.item_count, schema.property_count, schema.unique_items) = Default::default();
        schema
    }
}
