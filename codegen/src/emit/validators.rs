//! The validators: functions that call the runtime's `Check` once for each step.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use serde_json::Number;
use wholeapi_model::decimal::Decimal;

use super::{Pool, Variant, number, option};
use crate::ir::{Bound, Count, Pattern};
use crate::plan::{Checks, Step, Validator};

impl ToTokens for Validator {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Validator::Any => format_ident!("any"),
            Validator::Never => format_ident!("never"),
            Validator::Own(number) => format_ident!("check_{number}"),
        }
        .to_tokens(tokens);
    }
}

pub fn function(own: usize, checks: &Checks, pool: &mut Pool) -> TokenStream {
    let name = Validator::Own(own);
    if checks.is_empty() {
        return quote!(fn #name(_: &Value, _: &mut Check) {});
    }
    let mut body: TokenStream = checks.steps.iter().map(|it| step(it, pool)).collect();
    if checks.unevaluated != [None; 2] {
        let [item, member] = checks.unevaluated.map(option);
        body = quote!(let since = check.track(); #body check.unevaluated(value, since, #item, #member););
    }
    if let Some(types) = checks.types.map(Variant::path) {
        body = match body.is_empty() {
            true => quote!(check.types(value, #types);),
            false => quote!(if check.types(value, #types) { #body }),
        };
    }
    let null = checks.nullable.then(|| {
        quote!(if value.is_null() {
            return;
        })
    });
    quote!(fn #name(value: &Value, check: &mut Check) { #null #body })
}

fn step(step: &Step, pool: &mut Pool) -> TokenStream {
    let (method, arguments) = match step {
        Step::Allowed(values) => {
            let strings = values.iter().filter_map(|value| value.as_str());
            let others = values.iter().filter(|value| !value.is_string()).map(ToString::to_string);
            ("allowed", quote!(&[#(#strings),*], &[#(#others),*]))
        }
        Step::Minimum(Bound { value, exclusive: false }) => ("at_least", limit(value, pool)),
        Step::Minimum(Bound { value, exclusive: true }) => ("greater_than", limit(value, pool)),
        Step::Maximum(Bound { value, exclusive: false }) => ("at_most", limit(value, pool)),
        Step::Maximum(Bound { value, exclusive: true }) => ("less_than", limit(value, pool)),
        Step::MultipleOf(value) => ("multiple_of", limit(value, pool)),
        Step::Length(it) => ("length", count(it)),
        Step::Pattern(it) => ("pattern", pattern(it, pool)),
        Step::PrefixItems(each) => ("prefix_items", quote!(&[#(#each),*])),
        Step::Items { skip, each } => {
            let skip = number(*skip);
            ("items", quote!(#skip, #each))
        }
        Step::ItemCount(it) => ("item_count", count(it)),
        Step::UniqueItems => return quote!(check.unique_items(value);),
        Step::Contains(wanted, times) => {
            let times = count(times);
            ("contains", quote!(#wanted, #times))
        }
        Step::Required(names) => ("required", quote!(&[#(#names),*])),
        Step::Properties(members) => {
            let members = members.iter().map(|(name, validator)| quote!((#name, #validator)));
            ("properties", quote!(&[#(#members),*]))
        }
        Step::PatternProperties(names, each) => {
            let names = pattern(names, pool);
            ("pattern_properties", quote!(#names, #each))
        }
        Step::Additional { names, patterns, others } => {
            let (patterns, others) = (patterns.iter().map(|it| pattern(it, pool)), option(*others));
            ("additional", quote!(&[#(#names),*], &[#(#patterns),*], #others))
        }
        Step::PropertyNames(each) => ("property_names", quote!(#each)),
        Step::PropertyCount(it) => ("property_count", count(it)),
        Step::RequiredWith(given, names) => ("required_with", quote!(#given, &[#(#names),*])),
        Step::SchemaWith(given, whole) => ("schema_with", quote!(#given, #whole)),
        Step::All(part) => ("all", quote!(#part)),
        Step::Union(branches) => ("union", quote!(&[#(#branches),*])),
        Step::Not(unwanted) => ("not", quote!(#unwanted)),
        Step::Conditional(three) => ("conditional", quote!(#(#three),*)),
    };
    let method = format_ident!("{method}");
    quote!(check.#method(value, #arguments);)
}

pub fn pattern(Pattern { source, regex }: &Pattern, pool: &mut Pool) -> TokenStream {
    let name = pool.share("PATTERN", quote!(Pattern), quote!(Pattern::new(#source, #regex)));
    quote!(&#name)
}

fn limit(value: &Number, pool: &mut Pool) -> TokenStream {
    let (text, decimal) = (value.to_string(), Decimal::from(value));
    let (negative, digits, exponent) = decimal.parts();
    let exponent = Literal::i64_unsuffixed(exponent);
    let limit = quote!(Limit { text: #text, value: Decimal::from_parts(#negative, #digits, #exponent) });
    let name = pool.share("LIMIT", quote!(Limit), limit);
    quote!(&#name)
}

fn count(count: &Count) -> TokenStream {
    let (min, max) = (number(count.min), option(count.max.map(number)));
    quote!(#min, #max)
}
