//! Each operation's parameter struct, and the match arm that fills it and drafts the request.

use std::collections::HashSet;

use heck::{ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::types::TypeSet;
use super::{TypeSets, Validators, number};
use crate::ir::{Api, BodyKind, Operation, Type};

/// `dispatch`, then a section for each operation that takes arguments.
pub fn all(api: &Api, types: &TypeSets, validators: &Validators) -> Vec<TokenStream> {
    let (mut functions, mut structs) = (Names::default(), Names::default());
    let (mut arms, mut sections) = (Vec::new(), Vec::new());
    for (position, operation) in api.operations.iter().enumerate() {
        if operation.parameters.is_empty() && operation.bodies.is_empty() {
            continue;
        }
        let words = ascii(&operation.id);
        let function = functions.claim(format!("draft_{}", words.to_snake_case()));
        let name = structs.claim(format!("Call{}", words.to_upper_camel_case()));
        let position = number(position);
        arms.push(quote!(#position => #function(arguments, draft),));
        sections.push(section(operation, &function, &name, types, validators));
    }
    let dispatch = match arms.is_empty() {
        true => quote!(
            fn dispatch(_: usize, _: &Arguments, _: &mut Draft) {}
        ),
        false => quote! {
            fn dispatch(operation: usize, arguments: &Arguments, draft: &mut Draft) {
                match operation { #(#arms)* _ => {} }
            }
        },
    };
    sections.insert(0, dispatch);
    sections
}

fn section(
    operation: &Operation,
    function: &Ident,
    name: &Ident,
    types: &TypeSets,
    validators: &Validators,
) -> TokenStream {
    let validator = |schema, checked: bool| match checked && operation.validated {
        true => validators.name(schema),
        false => format_ident!("any"),
    };
    let mut names = Names(HashSet::from(["body".into()]));
    let (mut fields, mut reads, mut writes) = (Vec::new(), Vec::new(), Vec::new());
    for (position, parameter) in operation.parameters.iter().enumerate() {
        let field = names.claim(ascii(&parameter.key).to_snake_case());
        let known = if operation.validated { types.values(parameter.schema) } else { TypeSet::ANY };
        let (rust_type, reader, wrap) = typed(known);
        let (position, validator) = (number(position), validator(parameter.schema, true));
        fields.push(quote!(#field: Option<#rust_type>));
        reads.push(quote!(#field: arguments.#reader(#position, #validator)));
        writes.push(quote!(draft.put(#position, call.#field.map(Field::#wrap));));
    }
    if !operation.bodies.is_empty() {
        let validators = operation.bodies.iter().map(|body| validator(body.schema, body.kind != BodyKind::Binary));
        fields.push(quote!(body: Option<&'a Value>));
        reads.push(quote!(body: arguments.body(&[#(#validators),*])));
        writes.push(quote!(draft.body(call.body);));
    }
    let lifetime = fields.iter().any(|field| field.to_string().contains('&')).then(|| quote!(<'a>));
    quote! {
        struct #name #lifetime { #(#fields),* }
        fn #function(arguments: &Arguments, draft: &mut Draft) {
            let call = #name { #(#reads),* };
            #(#writes)*
        }
    }
}

/// A field's Rust type, the method of `Arguments` that reads it, and its kind of `Field`.
fn typed(types: TypeSet) -> (TokenStream, TokenStream, TokenStream) {
    match [Type::String, Type::Number, Type::Boolean, Type::Array, Type::Object]
        .into_iter()
        .find(|kind| types.is_only(*kind))
    {
        Some(Type::String) => (quote!(&'a str), quote!(string), quote!(String)),
        Some(Type::Number) => (quote!(&'a Number), quote!(number), quote!(Number)),
        Some(Type::Boolean) => (quote!(bool), quote!(boolean), quote!(Boolean)),
        Some(Type::Array) => (quote!(&'a [Value]), quote!(array), quote!(Array)),
        Some(Type::Object) => (quote!(&'a Map<String, Value>), quote!(object), quote!(Object)),
        _ => (quote!(&'a Value), quote!(value), quote!(from)),
    }
}

fn ascii(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii_alphanumeric(), " ")
}

/// The identifiers of one namespace.
#[derive(Default)]
struct Names(HashSet<String>);

impl Names {
    /// `wanted`, or something like it where that is a keyword, taken or not an identifier.
    fn claim(&mut self, wanted: String) -> Ident {
        let is_usable = syn::parse_str::<Ident>(&wanted).is_ok() && wanted != "gen";
        let stem = if is_usable { wanted } else { format!("the_{wanted}") };
        let mut candidates = std::iter::once(stem.clone()).chain((2..).map(|n| format!("{stem}{n}")));
        let free = candidates.find(|name| !self.0.contains(name)).expect("the candidates never end");
        let name = format_ident!("{free}");
        self.0.insert(free);
        name
    }
}
