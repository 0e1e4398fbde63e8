//! Where the marked fields are: the part of the schema graph that leads to one.

use std::collections::{BTreeSet, HashMap};

use wholeapi_model::table::{IDENTITY, Marks, PASSWORD, SECRET, SENSITIVE, ShapeId};

use crate::ir::{Api, Operation, Pattern, Schema, SchemaId, Schemas};

/// This and the next two hold what the model's types of these names do.
pub struct Redaction<'a> {
    /// Without the first, which is plain.
    pub shapes: Vec<Shape<'a>>,
    pub operations: Vec<Marked<'a>>,
    pub cut_identity_in: &'a [String],
    pub secret_names: Vec<&'a str>,
}

pub struct Marked<'a> {
    pub position: usize,
    pub params: Vec<(&'a str, ShapeId)>,
    pub bodies: Vec<ShapeId>,
    pub responses: Vec<(&'a str, Vec<ShapeId>)>,
}

pub struct Shape<'a> {
    pub marks: Marks,
    pub reaches: Marks,
    pub alongside: Vec<ShapeId>,
    pub members: Vec<(&'a str, ShapeId)>,
    pub patterns: Vec<(&'a Pattern, ShapeId)>,
    pub others: Vec<ShapeId>,
    pub first_items: Vec<ShapeId>,
    pub items: Vec<ShapeId>,
}

pub fn plan<'a>(api: &'a Api) -> Redaction<'a> {
    let graph = Graph::of(&api.schemas);
    let withheld = withheld_answers(api);
    let marked = |(position, operation): (usize, &'a Operation)| {
        let beside = withheld.get(&*operation.route.path).filter(|_| operation.withheld_for().is_none());
        graph.marked(position, operation, beside.map_or(&[], Vec::as_slice))
    };
    let secret_names = BTreeSet::from_iter(api.secret_fields.iter().map(|(_, name)| name.as_str()));
    Redaction {
        shapes: graph.kept.iter().map(|&id| graph.shape(id)).collect(),
        operations: api.operations.iter().enumerate().filter_map(marked).collect(),
        cut_identity_in: &api.cut_identity_in,
        secret_names: secret_names.into_iter().collect(),
    }
}

/// What the withheld operations of each path answer. The path's other operations may answer the same,
/// whatever their document says: a DELETE of Kubernetes' secrets promises a status, and lists them.
fn withheld_answers(api: &Api) -> HashMap<&str, Vec<SchemaId>> {
    let mut answers = HashMap::<_, Vec<_>>::new();
    for operation in api.operations.iter().filter(|operation| operation.withheld_for().is_some()) {
        answers.entry(&*operation.route.path).or_default().extend(operation.success_schemas());
    }
    answers
}

struct Graph<'a> {
    schemas: &'a Schemas,
    /// For each schema, the marks on it or on anything within it.
    reaches: Vec<Marks>,
    /// The schemas that reach a mark, sorted. Each becomes a shape.
    kept: Vec<SchemaId>,
}

impl<'a> Graph<'a> {
    fn of(schemas: &'a Schemas) -> Self {
        let ids = || (0..schemas.0.len()).map(SchemaId);
        let mut holders = vec![Vec::new(); schemas.0.len()];
        for holder in ids() {
            within(&schemas[holder]).for_each(|id| holders[id.0].push(holder));
        }
        let mut reaches = vec![0; schemas.0.len()];
        let mut news: Vec<_> = ids().map(|id| (id, own_marks(&schemas[id]))).collect();
        while let Some((id, marks)) = news.pop() {
            if marks & !reaches[id.0] != 0 {
                reaches[id.0] |= marks;
                news.extend(holders[id.0].iter().map(|&holder| (holder, marks)));
            }
        }
        let kept = ids().filter(|id| reaches[id.0] != 0).collect();
        Graph { schemas, reaches, kept }
    }

    fn shape(&self, id: SchemaId) -> Shape<'a> {
        let schema = &self.schemas[id];
        let others = self.marked_among(other_members(schema));
        // A plain member is listed only so that it is not taken for one of the others.
        let matters = |id: SchemaId| self.reaches[id.0] != 0 || !others.is_empty();
        let mut members: Vec<_> = schema.properties.iter().filter(|(_, id)| matters(**id)).collect();
        members.sort();
        let patterns = schema.pattern_properties.iter().filter(|(_, id)| matters(*id));
        Shape {
            marks: own_marks(schema),
            reaches: self.reaches[id.0],
            alongside: self.marked_among(schema.alongside()),
            members: members.into_iter().map(|(name, &id)| (name.as_str(), self.number(id))).collect(),
            patterns: patterns.map(|(pattern, id)| (pattern, self.number(*id))).collect(),
            first_items: schema.prefix_items.iter().map(|&id| self.number(id)).collect(),
            items: self.marked_among(other_items(schema)),
            others,
        }
    }

    fn marked(&self, position: usize, operation: &'a Operation, withheld: &[SchemaId]) -> Option<Marked<'a>> {
        let params = operation.parameters.iter().filter(|parameter| self.reaches[parameter.schema.0] != 0);
        let params: Vec<_> = params.map(|parameter| (parameter.key.as_str(), self.number(parameter.schema))).collect();
        let bodies = self.marked_among(operation.bodies.iter().map(|body| body.schema));
        let undocumented = self.marked_among(withheld.iter().copied());
        let mut is_marked = !params.is_empty() || !bodies.is_empty() || !undocumented.is_empty();
        let mut responses = Vec::from_iter((!undocumented.is_empty()).then_some(("other", undocumented)));
        for response in &operation.responses {
            let schemas = || response.content.iter().filter_map(|(_, schema)| *schema);
            let withheld = withheld.iter().copied().filter(|_| response.status.starts_with('2'));
            let shapes = self.marked_among(schemas().chain(withheld));
            is_marked |= !shapes.is_empty();
            responses.extend(schemas().next().map(|_| (response.status.as_str(), shapes)));
        }
        is_marked.then_some(Marked { position, params, bodies, responses })
    }

    /// The shape of a schema. The first shape stands for all that reach no mark.
    fn number(&self, id: SchemaId) -> ShapeId {
        self.kept.binary_search(&id).map_or(0, |at| at as ShapeId + 1)
    }

    fn marked_among(&self, ids: impl Iterator<Item = SchemaId>) -> Vec<ShapeId> {
        ids.filter(|id| self.reaches[id.0] != 0).map(|id| self.number(id)).collect()
    }
}

fn own_marks(schema: &Schema) -> Marks {
    let is_password = schema.format.as_deref() == Some("password");
    let marks =
        [(schema.sensitive, SENSITIVE), (schema.identity, IDENTITY), (is_password, PASSWORD), (schema.secret, SECRET)];
    marks.into_iter().filter_map(|(is_set, mark)| is_set.then_some(mark)).sum()
}

/// Every schema that describes the same value as `schema`, or a part of it.
fn within(schema: &Schema) -> impl Iterator<Item = SchemaId> {
    (schema.alongside())
        .chain(schema.properties.values().copied())
        .chain(schema.pattern_properties.iter().map(|(_, id)| *id))
        .chain(other_members(schema))
        .chain(schema.prefix_items.iter().copied())
        .chain(other_items(schema))
}

fn other_members(schema: &Schema) -> impl Iterator<Item = SchemaId> {
    schema.additional.into_iter().chain(schema.unevaluated_properties)
}

fn other_items(schema: &Schema) -> impl Iterator<Item = SchemaId> {
    let contained = schema.contains.map(|(id, _)| id);
    [schema.items, schema.unevaluated_items, contained].into_iter().flatten()
}
