//! The module `api`: a public struct for each operation, and the enums of their fields.

use proc_macro2::TokenStream;
use quote::quote;

use super::identifier;
use crate::plan::{Call, Choice, Kind, Plan};

pub fn module(plan: &Plan) -> TokenStream {
    let (structs, enums) = (plan.calls.iter().map(structure), plan.choices.iter().map(enumeration));
    quote! {
        /// The parameters of each operation, for `wholeapi::Session::send`.
        #[allow(dead_code, unused_imports, non_camel_case_types, rustdoc::all)]
        pub mod api {
            use ::wholeapi::generated::{Map, Value};
            #(#structs)*
            #(#enums)*
        }
    }
}

fn structure(call: &Call) -> TokenStream {
    let parameters = call.fields.iter().map(|it| (&*it.name, &*it.about, rust_type(&it.kind), it.parameter.required));
    let body = call.body.iter().map(|it| ("body", "The body, sent as it is given.", quote!(&'a Value), it.required));
    let (mut fields, mut required, mut values) = (Vec::new(), Vec::new(), Vec::new());
    for (name, about, rust_type, is_required) in parameters.chain(body) {
        let (name, about) = (identifier(name), doc(about));
        if is_required {
            fields.push(quote!(#about pub #name: #rust_type));
            required.push(quote!(#name: #rust_type));
            values.push(quote!(#name));
        } else {
            fields.push(quote!(#about pub #name: Option<#rust_type>));
            values.push(quote!(#name: None));
        }
    }
    let (name, about, lifetime) = (identifier(&call.name), doc(&call.about), call.borrows.then(|| quote!(<'a>)));
    // `Default` would let a program compile on when a parameter becomes required.
    let new = (required.len() < fields.len()).then(|| {
        quote! {
            impl #lifetime #name #lifetime {
                /// The call with only what it requires.
                #[inline]
                pub fn new(#(#required),*) -> Self { Self { #(#values),* } }
            }
        }
    });
    quote! {
        #about
        #[derive(Debug, Clone)]
        pub struct #name #lifetime { #(#fields),* }
        #new
    }
}

fn rust_type(kind: &Kind) -> TokenStream {
    match kind {
        Kind::Boolean => quote!(bool),
        Kind::Integer => quote!(i64),
        Kind::Number => quote!(f64),
        Kind::Text => quote!(&'a str),
        Kind::Choice(name) => {
            let name = identifier(name);
            quote!(#name)
        }
        Kind::List(item) => {
            let item = rust_type(item);
            quote!(Vec<#item>)
        }
        Kind::Object => quote!(&'a Map<String, Value>),
        Kind::Any => quote!(&'a Value),
    }
}

fn enumeration(choice: &Choice) -> TokenStream {
    let (name, aliases) = (identifier(&choice.name), choice.aliases.iter().map(|alias| identifier(alias)));
    let variants = choice.variants.iter().map(|(name, _, about)| {
        let (name, about) = (identifier(name), doc(about));
        quote!(#about #name)
    });
    let about = doc("The values that a parameter allows.");
    quote! {
        #about
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum #name { #(#variants),* }
        #(#about pub type #aliases = #name;)*
    }
}

fn doc(line: &str) -> TokenStream {
    let line = format!(" {line}");
    quote!(#[doc = #line])
}
