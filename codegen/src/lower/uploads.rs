//! Which fields of a multipart body are files.

use std::collections::VecDeque;

use super::fields::{is_binary, is_free_form, with_items};
use super::schema::SchemaTable;
use crate::ir::{BodyField, Schema, SchemaId, Type};

/// How many values within one field are searched for files, since a schema may hold itself.
const MOST_NESTED: usize = 500;
/// How many objects deep a file may be.
const DEEPEST: usize = 3;

/// Whether a field's name says that it is an upload, and nothing says that it only refers to one.
pub fn is_called_a_file(name: &str, schema: &Schema) -> bool {
    let description = schema.description.to_lowercase();
    let mut words = description.split(|c: char| !c.is_alphanumeric());
    let refers =
        words.any(|word| matches!(word.trim_end_matches('s'), "url" | "uri" | "id" | "path" | "name" | "base64"));
    let is_named = matches!(name.to_lowercase().trim_end_matches("[]"), "file" | "files");
    is_named && !refers && schema.allowed.is_none() && schema.pattern.is_none()
}

/// Turns the schemas of a field that stand for a file, alone or in a list, into files.
pub fn mark(schemas: &mut SchemaTable, field: SchemaId, holds_bytes: bool) -> bool {
    let mut found = false;
    for id in with_items(schemas, field) {
        let schema = schemas.get(id);
        let is_plain_string = schema.types == [Type::String] && schema.format.is_none();
        if is_binary(schema) || (holds_bytes && is_plain_string && schema.name.is_none()) {
            schemas.make_file(id);
            found = true;
        }
    }
    // OpenAPI 3.1 writes a file as the empty schema.
    if !found && holds_bytes && is_free_form(schemas, field) && schemas.get(field).types.is_empty() {
        schemas.make_file(field);
        found = true;
    }
    found
}

/// Lets a field take a file too, if generators write one so: as the URL that answers give for it, or as its bytes.
pub fn admit(schemas: &mut SchemaTable, field: SchemaId) -> bool {
    let is_byte = |item: &Schema| {
        let is_unsigned = item.minimum.as_ref().is_some_and(|least| least.value.as_f64() == Some(0.0));
        item.types == [Type::Integer]
            && (is_unsigned || matches!(item.format.as_deref(), Some("uint8" | "int8" | "byte")))
    };
    let mut found = with_items(schemas, field);
    found.retain(|&id| {
        let schema = schemas.get(id);
        let is_address = matches!(schema.format.as_deref(), Some("uri" | "url" | "uri-reference"));
        let is_bytes = schema.items.is_some_and(|item| is_byte(schemas.get(item)));
        (is_address || is_bytes) && !schema.read_only && !schema.types.is_empty()
    });
    found.iter().for_each(|&id| schemas.admit_file(id));
    !found.is_empty()
}

/// The files within the objects of a field, named as Rails and PHP name their parts.
pub fn mark_nested(schemas: &mut SchemaTable, name: &str, field: SchemaId) -> Vec<BodyField> {
    let mut files = Vec::new();
    let mut pending = VecDeque::from([(name.to_owned(), field, 0)]);
    for _ in 0..MOST_NESTED {
        let Some((name, id, depth)) = pending.pop_front() else { break };
        let list = schemas.facets(id).iter().any(|facet| facet.types.contains(&Type::Array));
        if depth > 0 && mark(schemas, id, false) {
            files.push(BodyField { name, file: true, list, ..BodyField::default() });
        } else if depth < DEEPEST {
            let members = with_items(schemas, id).into_iter().flat_map(|id| &schemas.get(id).properties);
            let index = if list { "[]" } else { "" };
            pending.extend(members.map(|(key, &member)| (format!("{name}{index}[{key}]"), member, depth + 1)));
        }
    }
    files
}
