//! The top-level fields of a body: which are allowed, and how a form writes each.

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::operation::Context;
use super::schema::SchemaTable;
use super::{media, parameters, uploads};
use crate::ir::{BodyField, BodyKind, Encoding, Location, Schema, SchemaId, Style, Type};

/// The only fields allowed, if the schema lists its fields and does not open itself to others.
pub fn closed(schemas: &SchemaTable, id: SchemaId) -> Option<Vec<String>> {
    let facets = schemas.facets(id);
    let mut branches = facets.iter().flat_map(|facet| facet.unions.iter().flatten());
    let opens = |facet: &&Schema| {
        let mut others = facet.additional.iter().chain(&facet.unevaluated_properties);
        !facet.pattern_properties.is_empty() || others.any(|&other| !schemas.get(other).never)
    };
    if facets.iter().all(|facet| facet.properties.is_empty())
        || facets.iter().any(opens)
        || branches.any(|&branch| is_free_form(schemas, branch))
    {
        return None;
    }
    let mut names = IndexSet::new();
    for facet in facets {
        names.extend(facet.properties.keys());
        names.extend(facet.required.iter().chain(&facet.discriminator));
        for (name, needed) in &facet.dependent_required {
            names.extend(needed.iter().chain([name]));
        }
    }
    Some(names.into_iter().cloned().collect())
}

/// Whether a branch takes objects without naming any field.
pub fn is_free_form(schemas: &SchemaTable, branch: SchemaId) -> bool {
    let takes_objects = |schema: &Schema| schema.types.is_empty() || schema.types.contains(&Type::Object);
    schemas.parts(branch).into_iter().all(|part| {
        takes_objects(part)
            && !part.never
            && part.allowed.is_none()
            && part.not.is_none()
            && part.unions.is_empty()
            && part.properties.is_empty()
            && part.required.is_empty()
    })
}

/// Whether only the empty object fits.
pub fn holds_nothing(schemas: &SchemaTable, id: SchemaId) -> bool {
    let schema = schemas.get(id);
    schema.properties.is_empty()
        && schema.pattern_properties.is_empty()
        && (schema.additional).is_some_and(|other| schemas.get(other).never)
}

/// Whether a schema stands for raw bytes.
pub fn is_binary(schema: &Schema) -> bool {
    matches!(schema.format.as_deref(), Some("binary" | "file"))
}

/// Whether some top-level field is raw bytes, or a list of them.
pub fn has_binary(schemas: &SchemaTable, id: SchemaId) -> bool {
    let fields = schemas.facets(id).into_iter().flat_map(|facet| facet.properties.values());
    let mut values = fields.flat_map(|&field| with_items(schemas, field));
    values.any(|id| is_binary(schemas.get(id)))
}

/// A field's facets, and those of its items.
pub fn with_items(schemas: &SchemaTable, field: SchemaId) -> Vec<SchemaId> {
    let facets = schemas.facet_ids(field);
    let items = facets.iter().filter_map(|&id| schemas.get(id).items);
    let items: Vec<_> = items.flat_map(|id| schemas.facet_ids(id)).collect();
    [facets, items].concat()
}

impl Context<'_, '_> {
    /// The fields of a form or multipart body that are files or objects, or have a notation of their own.
    pub fn form_fields(&mut self, kind: BodyKind, id: SchemaId, encodings: &Value) -> Vec<BodyField> {
        if !matches!(kind, BodyKind::Form | BodyKind::Multipart) {
            return Vec::new();
        }
        let mut schemas_by_name: IndexMap<String, Vec<SchemaId>> = IndexMap::new();
        for (name, &schema) in self.schemas.facets(id).iter().flat_map(|f| &f.properties) {
            schemas_by_name.entry(name.clone()).or_default().push(schema);
        }
        for name in encodings.as_object().into_iter().flat_map(|map| map.keys()) {
            schemas_by_name.entry(name.clone()).or_default();
        }

        // A file under a name of the caller's choice is told by its shape when it is sent.
        if let Some(others) = self.schemas.get(id).additional.filter(|_| kind == BodyKind::Multipart) {
            uploads::mark(&mut self.schemas, others, false);
        }

        let mut fields = Vec::new();
        for (name, schemas) in schemas_by_name {
            let node = &encodings[&name];
            let has_notation = ["style", "explode", "allowReserved"].map(|key| node.get(key).is_some());
            let types = node["contentType"].as_str().unwrap_or_default();
            let holds_bytes = match types {
                "" => schemas.iter().all(|&id| uploads::is_called_a_file(&name, self.schemas.get(id))),
                _ => !types.split(',').any(media::is_text),
            };
            let is_list = |&id: &SchemaId| self.schemas.get(id).types.contains(&Type::Array);
            let list = schemas.iter().any(is_list);
            let is_object = |schema: &Schema| schema.types.contains(&Type::Object) || !schema.properties.is_empty();
            let mut values = schemas.iter().flat_map(|&id| with_items(&self.schemas, id));
            let object = kind == BodyKind::Multipart && values.any(|id| is_object(self.schemas.get(id)));
            let (mut file, mut or_plain, mut nested) = (false, false, Vec::new());
            for &schema in schemas.iter().filter(|_| kind == BodyKind::Multipart) {
                if uploads::mark(&mut self.schemas, schema, holds_bytes) {
                    file = true;
                } else if object {
                    nested.extend(uploads::mark_nested(&mut self.schemas, &name, schema));
                } else {
                    or_plain |= uploads::admit(&mut self.schemas, schema);
                }
            }
            let encoding = match nested.is_empty() {
                true => has_notation.contains(&true).then(|| parameters::encoding(self.source, Location::Query, node)),
                // No other notation has a place for a file.
                false => Some(Encoding { style: Style::DeepObject, explode: true, allow_reserved: false }),
            };
            let field = BodyField {
                name,
                encoding,
                content_type: Some(types.trim()).filter(|types| media::is_concrete(types)).map(Into::into),
                file: file || or_plain,
                or_plain: or_plain && !file,
                list: file && list,
                object,
            };
            if field.file || field.object || field.encoding.is_some() || field.content_type.is_some() {
                fields.push(field);
            }
            fields.extend(nested);
        }
        fields
    }
}
