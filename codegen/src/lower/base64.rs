//! The fields of JSON bodies that hold base64, and so can be given as text or as a local file.

use std::collections::{HashMap, VecDeque};

use crate::ir::{Api, Base64Field, BodyKind, Schema, SchemaId, Schemas, Type};

/// How many names deep a field may be, and how many places are looked at in one body.
const DEEPEST: usize = 5;
const MOST_VISITS: usize = 200;

pub fn find(api: &mut Api) {
    let leads_there = leading_to_base64(&api.schemas);
    let mut known = HashMap::new();
    for operation in &mut api.operations {
        if let Some(body) = operation.bodies.iter().find(|body| body.kind == BodyKind::Json) {
            let fields = known.entry(body.schema).or_insert_with(|| fields(&api.schemas, &leads_there, body.schema));
            operation.base64_fields.clone_from(fields);
        }
    }
}

/// Only an object is ever encoded, which such a field would refuse, so a wrong guess changes no valid call.
fn says_base64(schema: &Schema) -> bool {
    let says = |text: &str| text.as_bytes().windows(6).any(|word| word.eq_ignore_ascii_case(b"base64"));
    let is_text = schema.types.iter().all(|kind| matches!(kind, Type::String | Type::Null));
    is_text && schema.format.as_deref().map_or_else(|| says(&schema.description), |it| it == "byte" || says(it))
}

/// For each schema, whether it or one within it says so.
fn leading_to_base64(schemas: &Schemas) -> Vec<bool> {
    let mut parents = vec![Vec::new(); schemas.0.len()];
    for (at, schema) in schemas.0.iter().enumerate() {
        schema.children().for_each(|child| parents[child.0].push(at));
    }
    let mut leads = vec![false; schemas.0.len()];
    let mut pending = Vec::from_iter((0..leads.len()).filter(|&at| says_base64(&schemas.0[at])));
    while let Some(at) = pending.pop() {
        if !std::mem::replace(&mut leads[at], true) {
            pending.extend(&parents[at]);
        }
    }
    leads
}

fn fields(schemas: &Schemas, leads_there: &[bool], root: SchemaId) -> Vec<Base64Field> {
    let (mut found, mut pending) = (Vec::new(), VecDeque::from([(Vec::<String>::new(), root)]));
    for _ in 0..MOST_VISITS {
        let Some((path, id)) = pending.pop_front() else { break };
        let facets = Vec::from_iter(schemas.facets(id).into_iter().map(|facet| &schemas[facet]));
        let may_be = |kind| facets.iter().any(|facet| facet.types.contains(&kind));
        if facets.iter().any(|facet| facet.read_only || facet.allowed.is_some()) {
            continue;
        } else if may_be(Type::String) && !may_be(Type::Object) && facets.iter().any(|facet| says_base64(facet)) {
            let texts = facets.iter().flat_map(|facet| facet.format.iter().chain([&facet.description]));
            let words = String::from_iter(texts.map(|text| wholeapi_model::paging::bare(text)));
            let field = Base64Field { path, url_safe: words.contains("base64url") || words.contains("urlsafe") };
            found.extend((!found.contains(&field)).then_some(field));
            continue;
        }
        for facet in facets.iter().filter(|_| path.len() < DEEPEST) {
            let named = facet.properties.iter().map(|(name, &id)| (name.as_str(), id));
            // Where some members are named, `*` would reach those too.
            let others = facet.items.into_iter().chain(facet.additional.filter(|_| facet.properties.is_empty()));
            let inner = named.chain(others.map(|id| ("*", id))).filter(|(_, id)| leads_there[id.0]);
            pending.extend(inner.take(MOST_VISITS).map(|(name, id)| ([&path[..], &[name.into()]].concat(), id)));
        }
    }
    found
}
