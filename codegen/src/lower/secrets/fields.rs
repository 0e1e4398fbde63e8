//! The fields that hold secrets: text that the document names or formats as one.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use indexmap::IndexSet;

use super::names::{Name, among};
use crate::ir::{Operation, Schema, SchemaId, Schemas, Type};

/// A description that opens with "the name of", or the like, is about a secret that is kept elsewhere.
const LABELS: &str = "name id identifier arn path reference uri url type";
const OPENING_WORDS: usize = 6;

/// A field, by its schema and its position there.
type Field = (SchemaId, usize);

/// Marks each field whose name, with its schema's if it says too little alone, is that of a secret.
pub fn mark_by_name(schemas: &mut Schemas) {
    // Names repeat a great deal, and few can be a secret's.
    let mut candidates = HashMap::new();
    let mut found = Vec::new();
    for (holder, title) in titles(schemas).into_iter().enumerate() {
        let holder = SchemaId(holder);
        for (position, (key, &id)) in schemas[holder].properties.iter().enumerate() {
            let name = candidates.entry(key).or_insert_with(|| {
                Some(Name::of(key)).filter(|name| name.is_secret() || name.is_carrier() || name.ends_in("key number"))
            });
            let is_named = name.as_ref().is_some_and(|name| is_named(schemas, &schemas[holder], title, name, id));
            if (is_named || is_formatted(schemas, id)) && !schemas[holder].not_secret && may_hold_one(schemas, id) {
                found.push((holder, position));
            }
        }
    }
    mark(schemas, found);
}

/// Marks the fields that `is_value` picks in the records that are mostly answered by operations
/// `about_secrets`. An envelope that the whole API shares is not among those.
pub fn mark_in_answers(
    schemas: &mut Schemas,
    operations: &[Operation],
    about_secrets: &[bool],
    is_value: fn(&Name) -> bool,
) {
    let mut leads = BTreeMap::<_, isize>::new();
    for (operation, &is_about_secrets) in operations.iter().zip(about_secrets) {
        for record in records(schemas, operation.success_schemas(), 0) {
            *leads.entry(record).or_default() += if is_about_secrets { 1 } else { -1 };
        }
    }
    let mut found = Vec::new();
    for (holder, _) in leads.into_iter().filter(|&(holder, lead)| lead >= 0 && !schemas[holder].not_secret) {
        let fields = schemas[holder].properties.iter().enumerate();
        let values = fields.filter(|(_, (key, id))| is_value(&Name::of(key)) && may_hold_one(schemas, **id));
        found.extend(values.map(|(position, _)| (holder, position)));
    }
    mark(schemas, found);
}

/// The secret fields that some response has, each after its schema's title.
pub fn in_answers(schemas: &Schemas, operations: &[Operation]) -> BTreeSet<(String, String)> {
    let responses = operations.iter().flat_map(|operation| &operation.responses);
    let mut pending = Vec::from_iter(responses.flat_map(|response| &response.content).filter_map(|(_, id)| *id));
    let (titles, mut seen, mut found) = (titles(schemas), HashSet::new(), BTreeSet::new());
    while let Some(id) = pending.pop() {
        if seen.insert(id) {
            let secrets = schemas[id].properties.iter().filter(|(_, field)| schemas[**field].secret);
            found.extend(secrets.map(|(key, _)| (titles[id.0].to_owned(), key.clone())));
            pending.extend(schemas[id].children());
        }
    }
    found
}

/// The schemas with fields that describe these values or their items, then those up to `depth` fields within.
pub fn records(schemas: &Schemas, roots: impl Iterator<Item = SchemaId>, depth: usize) -> Vec<SchemaId> {
    let mut found = Vec::from_iter(roots.flat_map(|root| with_items(schemas, root)));
    found.retain(|&id| !schemas[id].properties.is_empty());
    if depth > 0 {
        let fields = Vec::from_iter(found.iter().flat_map(|&id| schemas[id].properties.values().copied()));
        found.extend(records(schemas, fields.into_iter(), depth - 1));
    }
    IndexSet::<_>::from_iter(found).into_iter().collect()
}

/// Whether a value is free text, or a list or map of that, and nothing says that it is no secret.
pub fn may_hold_one(schemas: &Schemas, id: SchemaId) -> bool {
    let facets = Vec::from_iter(with_items(schemas, id).into_iter().map(|id| &schemas[id]));
    let is_settled = |schema: &&Schema| {
        let format = schema.format.as_deref().unwrap_or_default();
        schema.sensitive
            || schema.secret
            || schema.not_secret
            || schema.allowed.is_some()
            || schema.file
            || format.starts_with("date")
    };
    let values = facets.iter().filter_map(|schema| schema.additional).flat_map(|id| schemas.facets(id));
    let all = Vec::from_iter(facets.iter().copied().chain(values.map(|id| &schemas[id])));
    let mut types = all
        .iter()
        .flat_map(|schema| &schema.types)
        .filter(|kind| !matches!(kind, Type::Null | Type::Array | Type::Object));
    let is_text = types.clone().next().is_none() || types.any(|kind| *kind == Type::String);
    is_text
        && all.iter().all(|schema| schema.properties.is_empty())
        && !facets.iter().any(is_settled)
        && !is_label(&description(schemas, id))
}

fn is_named(schemas: &Schemas, holder: &Schema, title: &str, name: &Name, id: SchemaId) -> bool {
    if name.is("key") {
        // The key of a licence or an account is its id.
        return Name::default().within(title).is_secret();
    }
    if name.is("pem") {
        return !Name::of(title).has("cert certificate public");
    }
    if name.is_carrier() || name.is("number") {
        return name.within(title).is_secret();
    }
    if name.0 == ["primary", "key"] {
        return holder.properties.keys().any(|key| Name::of(key).0 == ["secondary", "key"]);
    }
    let is_token = name.ends_in("token") && !name.has("access refresh");
    name.is_secret()
        && !(is_token && description(schemas, id).has_plain_token())
        && !(is_token && name.0 == ["token"] && is_plain_token(schemas, holder, title))
}

/// A bare `token` beside a list of records leads to the next page. Beside a measure it is a word, or a coin.
fn is_plain_token(schemas: &Schemas, holder: &Schema, title: &str) -> bool {
    let fields = || holder.properties.values().map(|&id| &schemas[id]);
    let is_page =
        fields().len() <= 3 && fields().filter_map(|field| field.items).any(|id| !schemas[id].properties.is_empty());
    let is_measured = (holder.properties.iter()).any(|(key, &id)| {
        schemas[id].types.contains(&Type::Number) && Name::of(key).ends_in("prob score price amount")
    });
    is_page || is_measured || Name::of(title).has_plain_token()
}

/// Some documents give `format: password` to every shared type that is personal, such as a phone
/// number. On a shared type it counts only if that is named for a secret.
fn is_formatted(schemas: &Schemas, id: SchemaId) -> bool {
    let mut parts = [id].into_iter().chain(schemas[id].alongside()).chain(schemas[id].items).map(|id| &schemas[id]);
    parts.any(|part| {
        part.format.as_deref() == Some("password")
            && part.name.as_ref().is_none_or(|name| Name::of(name).without_last("type").is_secret())
    })
}

fn is_label(description: &Name) -> bool {
    let mut opening =
        description.0.windows(2).take(OPENING_WORDS).take_while(|pair| !Name(vec![pair[0].clone()]).is_secret());
    opening.any(|pair| among(LABELS, &pair[0]) && among("of to", &pair[1]))
}

fn description(schemas: &Schemas, id: SchemaId) -> Name {
    let texts = schemas.facets(id).into_iter().map(|id| schemas[id].description.as_str());
    Name::of(texts.filter_map(|text| text.split(". ").next()).find(|text| !text.is_empty()).unwrap_or_default())
}

fn with_items(schemas: &Schemas, id: SchemaId) -> Vec<SchemaId> {
    let mut facets = schemas.facets(id);
    let items = Vec::from_iter(facets.iter().filter_map(|&id| schemas[id].items));
    facets.extend(items.into_iter().flat_map(|id| schemas.facets(id)));
    facets
}

/// What each schema is called: its own name, else that of the field or schema that it is written in.
fn titles(schemas: &Schemas) -> Vec<&str> {
    let mut titles = Vec::from_iter(schemas.0.iter().map(|schema| schema.name.as_deref().unwrap_or_default()));
    // A schema comes before those that are written in it.
    for (position, schema) in schemas.0.iter().enumerate() {
        let own = titles[position];
        let parts = schema.alongside().chain(schema.items).map(|id| (own, id));
        for (title, id) in parts.chain(schema.properties.iter().map(|(key, &id)| (key.as_str(), id))) {
            if titles[id.0].is_empty() {
                titles[id.0] = title;
            }
        }
    }
    titles
}

/// Each field gets a copy of its schema, which other fields may share.
fn mark(schemas: &mut Schemas, fields: Vec<Field>) {
    for (holder, position) in fields {
        let copy = Schema { secret: true, ..schemas[schemas[holder].properties[position]].clone() };
        schemas.0[holder.0].properties[position] = SchemaId(schemas.0.len());
        schemas.0.push(copy);
    }
}
