//! The body of one validator: a call into the runtime for each keyword that the schema has.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::types::TypeSet;
use super::{Pool, number, option};
use crate::ir::{Bound, Count, Pattern, Schema, SchemaId};

/// The checks of `schema`, where `name` gives the validator of another.
///
/// Unless `tracked`, a keyword whose schema accepts everything is left out.
pub fn checks(schema: &Schema, tracked: bool, name: &mut dyn FnMut(SchemaId) -> Ident, pool: &mut Pool) -> TokenStream {
    let mut writer = Writer { schema, tracked, name, pool, calls: Vec::new() };
    writer.scalars();
    writer.arrays();
    writer.objects();
    writer.combinators();
    writer.finish()
}

struct Writer<'a> {
    schema: &'a Schema,
    tracked: bool,
    name: &'a mut dyn FnMut(SchemaId) -> Ident,
    pool: &'a mut Pool,
    calls: Vec<TokenStream>,
}

impl Writer<'_> {
    fn scalars(&mut self) {
        let schema = self.schema;
        if schema.never {
            self.call("all", quote!(never));
        }
        if let Some(values) = &schema.allowed {
            let strings = values.iter().filter_map(|value| value.as_str());
            let others = values.iter().filter(|value| !value.is_string()).map(ToString::to_string);
            self.call("allowed", quote!(&[#(#strings),*], &[#(#others),*]));
        }
        for (bound, methods) in
            [(&schema.minimum, ["at_least", "greater_than"]), (&schema.maximum, ["at_most", "less_than"])]
        {
            if let Some(Bound { value, exclusive }) = bound {
                let limit = value.to_string();
                self.call(methods[usize::from(*exclusive)], quote!(#limit));
            }
        }
        if let Some(step) = schema.multiple_of.as_ref().map(ToString::to_string) {
            self.call("multiple_of", quote!(#step));
        }
        self.count("length", schema.length);
        if let Some(pattern) = &schema.pattern {
            let pattern = self::pattern(pattern, self.pool);
            self.call("pattern", pattern);
        }
    }

    fn arrays(&mut self) {
        let schema = self.schema;
        if !schema.prefix_items.is_empty() {
            let validators = self.names(&schema.prefix_items);
            self.call("prefix_items", validators);
        }
        if let Some(validator) = schema.items.and_then(|id| self.needed(id)) {
            let skip = number(schema.prefix_items.len());
            self.call("items", quote!(#skip, #validator));
        }
        self.count("item_count", schema.item_count);
        if schema.unique_items {
            self.calls.push(quote!(check.unique_items(value);));
        }
        if let Some((id, count)) = schema.contains {
            let (validator, count) = ((self.name)(id), limits(count));
            self.call("contains", quote!(#validator, #count));
        }
    }

    fn objects(&mut self) {
        let schema = self.schema;
        if !schema.required.is_empty() {
            let names = &schema.required;
            self.call("required", quote!(&[#(#names),*]));
        }
        let mut sorted: Vec<_> = schema.properties.iter().collect();
        sorted.sort();
        let entry = |(name, id): &(&String, &SchemaId)| self.needed(**id).map(|validator| quote!((#name, #validator)));
        let entries: Vec<_> = sorted.iter().filter_map(entry).collect();
        if !entries.is_empty() {
            self.call("properties", quote!(&[#(#entries),*]));
        }
        let mut patterns = Vec::new();
        for (pattern, id) in &schema.pattern_properties {
            let (pattern, validator) = (self::pattern(pattern, self.pool), (self.name)(*id));
            self.call("pattern_properties", quote!(#pattern, #validator));
            patterns.push(pattern);
        }
        if let Some(validator) = schema.additional.and_then(|id| self.needed(id)) {
            let names = sorted.iter().map(|(name, _)| name);
            let validator = option(Some(validator).filter(|validator| validator != "never"));
            self.call("additional", quote!(&[#(#names),*], &[#(#patterns),*], #validator));
        }
        if let Some(validator) = schema.property_names.and_then(|id| self.needed(id)) {
            self.call("property_names", quote!(#validator));
        }
        self.count("property_count", schema.property_count);
        for (given, names) in &schema.dependent_required {
            self.call("required_with", quote!(#given, &[#(#names),*]));
        }
        for (given, id) in &schema.dependent_schemas {
            let validator = (self.name)(*id);
            self.call("schema_with", quote!(#given, #validator));
        }
    }

    fn combinators(&mut self) {
        let schema = self.schema;
        for id in &schema.all_of {
            if let Some(validator) = self.needed(*id) {
                self.call("all", quote!(#validator));
            }
        }
        for branches in &schema.unions {
            let validators = self.names(branches);
            self.call("union", validators);
        }
        if let Some(validator) = schema.not.map(&mut *self.name) {
            self.call("not", quote!(#validator));
        }
        if let Some(conditional) = schema.conditional {
            let ids = [Some(conditional.condition), conditional.then, conditional.otherwise];
            let validators = ids.map(|id| id.map_or_else(|| format_ident!("any"), &mut *self.name));
            self.call("conditional", quote!(#(#validators),*));
        }
    }

    fn finish(self) -> TokenStream {
        let Writer { schema, calls, name, .. } = self;
        let mut checks: TokenStream = calls.into_iter().collect();
        if schema.unevaluated_items.or(schema.unevaluated_properties).is_some() {
            let [item, member] =
                [schema.unevaluated_items, schema.unevaluated_properties].map(|id| option(id.map(&mut *name)));
            checks = quote!(let since = check.track(); #checks check.unevaluated(value, since, #item, #member););
        }
        if !schema.types.is_empty() {
            let types = TypeSet::of(&schema.types).tokens();
            checks = match checks.is_empty() {
                true => quote!(check.types(value, #types);),
                false => quote!(if check.types(value, #types) { #checks }),
            };
        }
        if schema.nullable && !checks.is_empty() {
            checks = quote!(if value.is_null() { return; } #checks);
        }
        checks
    }

    fn call(&mut self, method: &str, arguments: TokenStream) {
        let method = format_ident!("{method}");
        self.calls.push(quote!(check.#method(value, #arguments);));
    }

    fn count(&mut self, method: &str, count: Count) {
        if count != Count::default() {
            self.call(method, limits(count));
        }
    }

    /// The validator of `id`, unless running it could change nothing.
    fn needed(&mut self, id: SchemaId) -> Option<Ident> {
        Some((self.name)(id)).filter(|validator| self.tracked || validator != "any")
    }

    fn names(&mut self, ids: &[SchemaId]) -> TokenStream {
        let validators = ids.iter().map(|id| (self.name)(*id));
        quote!(&[#(#validators),*])
    }
}

pub fn pattern(Pattern { source, regex }: &Pattern, pool: &mut Pool) -> TokenStream {
    let name = pool.share("PATTERN", quote!(Pattern), quote!(Pattern::new(#source, #regex)));
    quote!(&#name)
}

fn limits(Count { min, max }: Count) -> TokenStream {
    let (min, max) = (number(min), option(max.map(number)));
    quote!(#min, #max)
}
