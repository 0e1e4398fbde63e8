//! The texts that say what an operation is for.

use crate::ir::{Guess, Location, Operation, SchemaId, Schemas};

/// The most fields, and the most values of one enum, that are read.
const MOST_FIELDS: usize = 60;
const MOST_VALUES: usize = 16;

/// Where in an operation a text stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Summary,
    Id,
    /// A fixed segment of the path.
    Segment,
    Keyword,
    Tag,
    Description,
    /// The name of a parameter or a body field.
    Input,
    /// A value that a parameter or a body field may take.
    Choice,
    /// The description of a parameter or a body field.
    InputDescription,
    /// The name of the response's schema, or its description.
    Output,
    /// The name of a field of the response.
    OutputMember,
}

pub type Passage<'a> = (Field, &'a str);

/// Everything searchable in `operation`.
pub fn of<'a>(operation: &'a Operation, schemas: &'a Schemas) -> Vec<Passage<'a>> {
    let description = &operation.description;
    let description = description.strip_prefix(&operation.summary).unwrap_or(description);
    let mut passages = vec![
        (Field::Summary, operation.summary.as_str()),
        (Field::Id, &operation.id),
        (Field::Description, description),
    ];
    let mut path = Vec::from_iter(segments(&operation.route.path));
    // `POST /flows/filter` is about flows, as `GET /flows` would be.
    let verb = (operation.guess == Some(Guess::Reads) && path.len() > 1).then(|| path.pop()).flatten();
    passages.extend(path.into_iter().map(|text| (Field::Segment, text)));
    passages.extend(verb.map(|text| (Field::Tag, text)));
    passages.extend(operation.keywords.iter().map(|text| (Field::Keyword, text.as_str())));
    passages.extend(operation.tags.iter().map(|text| (Field::Tag, text.as_str())));

    let parameters = operation.parameters.iter();
    let parameters = parameters.filter(|parameter| parameter.location != Location::Header);
    let body = operation.bodies.first().map(|body| body.schema);
    let inputs = (parameters.map(|it| (it.name.as_str(), &it.description, it.schema))).chain(
        (body.into_iter().flat_map(|body| members(body, schemas)))
            .filter(|(_, id)| !schemas[*id].read_only)
            .map(|(name, id)| (name, &schemas[id].description, id)),
    );
    for (name, description, schema) in inputs.take(MOST_FIELDS) {
        passages.extend([(Field::Input, name), (Field::InputDescription, description)]);
        passages.extend(choices(schema, schemas).map(|text| (Field::Choice, text)));
    }

    if let Some(answer) = operation.success_schemas().next() {
        let schema = schemas.listed(answer).unwrap_or(answer);
        let item = &schemas[schema];
        passages.extend(item.name.as_deref().map(|name| (Field::Output, name)));
        passages.push((Field::Output, &item.description));
        passages.extend(members(schema, schemas).map(|(name, _)| (Field::OutputMember, name)));
    }
    passages
}

/// The parts of a path that name something: no parameters, versions or formats.
pub fn segments(path: &str) -> impl Iterator<Item = &str> {
    let outside_braces = path.split('{').map(|part| part.rsplit('}').next().unwrap_or(part));
    (outside_braces.flat_map(|text| text.split(['/', '.', ':']))).filter(|text| !is_boilerplate(text))
}

fn is_boilerplate(segment: &str) -> bool {
    let unversioned = segment.strip_prefix(['v', 'V']).unwrap_or(segment);
    unversioned.starts_with(|c: char| c.is_ascii_digit()) && unversioned.len() < segment.len()
        || !segment.contains(char::is_alphabetic)
        || matches!(segment, "api" | "apis" | "rest" | "json" | "xml")
}

/// A schema's facets, and those of its items.
fn with_items(id: SchemaId, schemas: &Schemas) -> impl Iterator<Item = SchemaId> {
    let facets = schemas.facets(id);
    let items: Vec<_> = facets.iter().filter_map(|&facet| schemas[facet].items).collect();
    facets.into_iter().chain(items.into_iter().flat_map(|item| schemas.facets(item)))
}

fn members(id: SchemaId, schemas: &Schemas) -> impl Iterator<Item = (&str, SchemaId)> {
    (with_items(id, schemas).flat_map(|facet| &schemas[facet].properties))
        .filter(|(_, member)| !schemas[**member].sensitive)
        .map(|(name, member)| (name.as_str(), *member))
        .take(MOST_FIELDS)
}

fn choices(id: SchemaId, schemas: &Schemas) -> impl Iterator<Item = &str> {
    (with_items(id, schemas).flat_map(|facet| schemas[facet].allowed.iter().flatten()))
        .filter_map(|value| value.as_str())
        .take(MOST_VALUES)
}
