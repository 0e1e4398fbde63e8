//! Where the marked fields are: the part of the schema graph that leads to one.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::{Pool, keywords, number};
use crate::ir::{Api, Operation, Schema, SchemaId, Schemas};

/// The runtime's names for the marks, in the order of their bits.
const MARKS: [&str; 3] = ["SENSITIVE", "IDENTITY", "PASSWORD"];

pub fn table(api: &Api, pool: &mut Pool) -> TokenStream {
    let graph = Graph::of(&api.schemas);
    let shapes = graph.kept.iter().map(|&id| graph.shape(id, pool));
    let operations = api.operations.iter().enumerate();
    let operations = operations.filter_map(|(position, operation)| graph.marked(position, operation));
    let verticals = &api.cut_identity_in;
    quote! {
        Redaction {
            shapes: &[Shape::PLAIN, #(#shapes),*],
            operations: &[#(#operations),*],
            cut_identity_in: &[#(#verticals),*],
        }
    }
}

struct Graph<'a> {
    schemas: &'a Schemas,
    /// For each schema, the marks on it or on anything within it.
    reaches: Vec<u8>,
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

    /// A shape states only what differs from `Shape::PLAIN`.
    fn shape(&self, id: SchemaId, pool: &mut Pool) -> TokenStream {
        let schema = &self.schemas[id];
        let others = self.marked_among(other_members(schema));
        // A plain member is listed only so that it is not taken for one of the others.
        let matters = |id: SchemaId| self.reaches[id.0] != 0 || !others.is_empty();
        let mut members: Vec<_> = schema.properties.iter().filter(|(_, id)| matters(**id)).collect();
        members.sort();
        let members = members.into_iter().map(|(name, &id)| pair(name, self.number(id)));
        let patterns = schema.pattern_properties.iter().filter(|(_, id)| matters(*id));
        let patterns = patterns.map(|(pattern, id)| pair(keywords::pattern(pattern, pool), self.number(*id)));
        let first_items = schema.prefix_items.iter().map(|&id| self.number(id));
        let lists = [
            ("alongside", self.marked_among(schema.alongside())),
            ("members", members.collect()),
            ("patterns", patterns.collect()),
            ("first_items", first_items.map(|id| quote!(#id)).collect()),
            ("items", self.marked_among(other_items(schema))),
            ("others", others.clone()),
        ];
        let lists = lists.into_iter().filter(|(_, list)| !list.is_empty()).map(|(name, list)| {
            let name = format_ident!("{name}");
            quote!(#name: &[#(#list),*])
        });
        let (marks, reaches) = (names(own_marks(schema)), names(self.reaches[id.0]));
        quote!(Shape { marks: #marks, reaches: #reaches, #(#lists,)* ..Shape::PLAIN })
    }

    fn marked(&self, position: usize, operation: &Operation) -> Option<TokenStream> {
        let params = operation.parameters.iter().filter(|parameter| self.reaches[parameter.schema.0] != 0);
        let params: Vec<_> = params.map(|parameter| pair(&parameter.key, self.number(parameter.schema))).collect();
        let bodies = self.marked_among(operation.bodies.iter().map(|body| body.schema));
        let mut is_marked = !params.is_empty() || !bodies.is_empty();
        let mut responses = Vec::new();
        for response in &operation.responses {
            let schemas = || response.content.iter().filter_map(|(_, schema)| *schema);
            let shapes = self.marked_among(schemas());
            is_marked |= !shapes.is_empty();
            responses.extend(schemas().next().map(|_| pair(&response.status, quote!(&[#(#shapes),*]))));
        }
        let position = number(position);
        is_marked.then(|| quote! {
            Marked { position: #position, params: &[#(#params),*], bodies: &[#(#bodies),*], responses: &[#(#responses),*] }
        })
    }

    /// The shape of a schema. The first shape stands for all that reach no mark.
    fn number(&self, id: SchemaId) -> Literal {
        number(self.kept.binary_search(&id).map_or(0, |at| at + 1))
    }

    fn marked_among(&self, ids: impl Iterator<Item = SchemaId>) -> Vec<TokenStream> {
        let shapes = ids.filter(|id| self.reaches[id.0] != 0).map(|id| self.number(id));
        shapes.map(|shape| quote!(#shape)).collect()
    }
}

fn own_marks(schema: &Schema) -> u8 {
    let is_password = schema.format.as_deref() == Some("password");
    u8::from(schema.sensitive) | u8::from(schema.identity) << 1 | u8::from(is_password) << 2
}

fn names(marks: u8) -> TokenStream {
    let set = (0..).zip(MARKS).filter(|(bit, _)| marks >> bit & 1 != 0);
    let names = set.map(|(_, name)| format_ident!("{name}"));
    if marks == 0 { quote!(0) } else { quote!(#(#names)|*) }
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

fn pair(first: impl quote::ToTokens, second: impl quote::ToTokens) -> TokenStream {
    quote!((#first, #second))
}
