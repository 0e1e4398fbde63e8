//! The schema of a PATCH: that of the resource, with no field required.

use super::{SchemaTable, graph};
use crate::ir::{Schema, SchemaId};
use crate::lower::text;

impl SchemaTable<'_, '_> {
    /// A copy of `root` that requires no field, or `root` itself if it needs no change.
    ///
    /// A merge patch is partial at any depth outside lists. Another is so at its top, also within a wrapper
    /// such as `{"user": …}`, unless its schema is named as one that was written for updates.
    pub fn partial(&mut self, root: SchemaId, merges: bool) -> SchemaId {
        let is_meant = |schema: &Schema| {
            let words = text::words(schema.name.as_deref().unwrap_or_default());
            !merges && words.iter().any(|word| word == "patch" || word == "update")
        };
        let inner = |schema: &Schema| match is_meant(schema) {
            true => Vec::new(),
            false => links(&mut schema.clone(), merges).map(|link| *link).collect(),
        };
        let requires = |schema: &Schema| !is_meant(schema) && !schema.required.is_empty();
        if let Some(&known) = self.partials.get(&(root, merges)) {
            return known;
        }
        let mut within = graph::reach(&self.schemas, root, inner);
        if !within.iter().any(|&id| requires(&self.schemas[id])) {
            return root;
        }
        within.retain(|&id| {
            let schema = &self.schemas[id];
            !self.partials.contains_key(&(id, merges)) && (requires(schema) || !inner(schema).is_empty())
        });
        let first = self.schemas.0.len();
        self.partials.extend(within.iter().zip(first..).map(|(&id, copy)| ((id, merges), SchemaId(copy))));
        for id in within {
            let mut copy = Schema { required: Vec::new(), ..self.schemas[id].clone() };
            let redirect = |link: &mut SchemaId| *link = *self.partials.get(&(*link, merges)).unwrap_or(link);
            links(&mut copy, merges).for_each(redirect);
            copy.discriminator_values.iter_mut().for_each(|(_, link)| redirect(link));
            self.schemas.0.push(copy);
        }
        self.partials[&(root, merges)]
    }
}

/// The schemas that are partial where this one is.
fn links(schema: &mut Schema, merges: bool) -> impl Iterator<Item = &mut SchemaId> {
    let is_wrapper = schema.properties.len() == 1;
    let fields = schema.properties.values_mut().chain(&mut schema.additional).filter(move |_| merges || is_wrapper);
    schema.all_of.iter_mut().chain(schema.unions.iter_mut().flatten()).chain(fields)
}
