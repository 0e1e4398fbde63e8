//! A request body in one media type: its schema, and what helps where that says too little or too much.

use std::collections::HashSet;

use serde_json::Value;

use super::json::{Members, brief};
use super::operation::DETAIL_SIZE;
use super::outline::{self, shapes_of};
use super::schema::{FILE_HINT, Folder};
use crate::flat::{All, Direction, Flat};
use crate::ir::{Body, BodyKind, Operation, SchemaId, Schemas};

/// A body whose schemas take more bytes than this is outlined.
const LARGE: usize = 6_000;
/// About the bytes that a schema takes beside its words.
const KEYWORDS_SIZE: usize = 40;

pub fn show(operation: &Operation, body: &Body, folder: &mut Folder) -> Members {
    let (schemas, stem) = (folder.schemas, format!("{}.body", brief(&operation.id, 40)));
    let first = &operation.bodies[0];
    let is_first = std::ptr::eq(body, first);
    let mut shown = Members::default();
    shown.put("media_type", &body.media_type);
    if is_first {
        shown.put("required", operation.body_required);
    }
    if is_first || body.description != first.description {
        shown.put_text("description", &body.description);
    }
    let files = body.fields.iter().filter(|field| field.file);
    shown.put_list("files", files.map(|field| &field.name));
    let is_xml = body.media_type.split(';').next().is_some_and(|essence| essence.trim_end().ends_with("xml"));
    if is_first && body.kind == BodyKind::Json && !operation.base64_fields.is_empty() {
        let places = Vec::from_iter(operation.base64_fields.iter().map(|field| field.path.join(".")));
        let places = brief(&places.join(", "), 300);
        shown.put("base64", &format!("These also take an object with `text` or `path`, and encode it: {places}"));
    }
    if body.kind == BodyKind::Binary {
        shown.put("file", FILE_HINT);
    } else if !is_first && body.schema == first.schema && first.kind != BodyKind::Binary {
        shown.put("schema", "as in `body`");
    } else {
        shown.put_some("root_element", root_element(schemas, body).filter(|_| is_xml));
        shown.put("schema", folder.show_body(body.schema, is_xml, &stem));
    }
    if is_first || body.example != first.example {
        shown.put_some("example", example(schemas, body).as_ref());
    }

    let mut shown = folder.folds.fit(&stem, shown, DETAIL_SIZE);
    // An outline has no XML names.
    if is_first && !matches!(body.kind, BodyKind::Text | BodyKind::Binary) {
        let draw = || is_large(schemas, body.schema).then(|| outline::of_request(schemas, body.schema)).flatten();
        shown.put_some("outline", folder.outlines.entry(body.schema).or_insert_with(draw).as_ref());
    }
    shown
}

/// Without a name of its own, the outermost element has that of its schema.
fn root_element<'a>(schemas: &'a Schemas, body: &Body) -> Option<&'a str> {
    let meaning = Flat::of(schemas, schemas[body.schema].subtypes.get(..1)?);
    meaning.xml.and_then(|xml| xml["name"].as_str()).or(meaning.name)
}

/// The body's example, if it tells more than the schema does, and without the fields that a call may not give.
fn example(schemas: &Schemas, body: &Body) -> Option<Value> {
    let mut example = body.example.clone()?;
    if let (Value::Object(fields), Some(allowed)) = (&mut example, &body.closed_fields) {
        fields.retain(|name, _| allowed.contains(name));
    }
    let helps = match body.kind {
        BodyKind::Binary => false,
        BodyKind::Text => example.is_string(),
        _ => example.is_string() || tells_more(schemas, &[vec![body.schema]], &example),
    };
    helps.then_some(example)
}

/// Whether an example has a field that these schemas lack, or an object of whose fields they describe none.
fn tells_more(schemas: &Schemas, given: &[All], example: &Value) -> bool {
    let shapes = || shapes_of(schemas, given, Direction::Request);
    match example {
        Value::Array(items) => {
            let forms = Vec::from_iter(shapes().into_iter().map(|shape| shape.items));
            items.first().is_some_and(|item| tells_more(schemas, &forms, item))
        }
        Value::Object(fields) if !fields.is_empty() => {
            let (shapes, mut is_described) = (shapes(), false);
            let adds = fields.iter().any(|(name, value)| {
                let forms = Vec::from_iter(shapes.iter().filter_map(|it| it.properties.get(name.as_str())).cloned());
                is_described |= forms.iter().any(|all| !Flat::of(schemas, all).description.is_empty());
                forms.is_empty() || tells_more(schemas, &forms, value)
            });
            adds || !is_described
        }
        _ => false,
    }
}

fn is_large(schemas: &Schemas, root: SchemaId) -> bool {
    let (mut pending, mut seen, mut size) = (vec![root], HashSet::new(), 0);
    while let Some(id) = pending.pop().filter(|_| size <= LARGE) {
        if !schemas[id].read_only && seen.insert(id) {
            size += KEYWORDS_SIZE + schemas[id].description.len();
            pending.extend(schemas[id].children());
        }
    }
    size > LARGE
}
