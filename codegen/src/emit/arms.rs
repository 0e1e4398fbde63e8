//! The match arms. Each checks a call's arguments, fills the operation's struct, and has it write the request.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Variant, identifier, number};
use crate::plan::{Call, Choice, Field, Plan};

/// `dispatch`, then a section for each operation and each enum.
pub fn all(plan: &Plan) -> Vec<TokenStream> {
    let calls = || plan.calls.iter().enumerate();
    let arms = calls().map(|(position, call)| {
        let (position, function) = (number(position), identifier(&call.function));
        takes_arguments(call).then(|| quote!(#position => #function(arguments),))
    });
    let dispatch = quote! {
        #[allow(unused_variables)]
        fn dispatch(operation: usize, arguments: &mut Arguments) -> Option<Draft> {
            match operation { #(#arms)* _ => None }
        }
    };
    let sections = calls().map(|(position, call)| {
        let (arm, writer) = (takes_arguments(call).then(|| arm(call)), writer(position, call));
        quote!(#arm #writer)
    });
    [dispatch].into_iter().chain(sections).chain(plan.choices.iter().map(values)).collect()
}

fn takes_arguments(call: &Call) -> bool {
    !call.fields.is_empty() || call.body.is_some()
}

fn arm(call: &Call) -> TokenStream {
    let (mut checks, mut fields) = (Vec::new(), Vec::new());
    for (position, field) in call.fields.iter().enumerate() {
        let (position, name, fit, validator) = (number(position), identifier(&field.name), fit(field), field.validator);
        let method = if field.parameter.required { quote!(require) } else { quote!(allow) };
        checks.push(quote!(arguments.#method(#position, #fit, #validator);));
        fields.push(quote!(#name: arguments.get(#position)?));
    }
    if let Some(body) = &call.body {
        let media = body.media.iter().map(|(types, validator)| {
            let types = types.path();
            quote!((#types, #validator))
        });
        let method = if body.required { quote!(require_body) } else { quote!(allow_body) };
        checks.push(quote!(arguments.#method(&[#(#media),*]);));
        let unwrap = body.required.then(|| quote!(?));
        fields.push(quote!(body: arguments.body() #unwrap));
    }
    let (function, name) = (identifier(&call.function), identifier(&call.name));
    quote! {
        fn #function(arguments: &mut Arguments) -> Option<Draft> {
            #(#checks)*
            arguments.draft(&api::#name { #(#fields),* })
        }
    }
}

fn fit(field: &Field) -> TokenStream {
    let types = field.types.path();
    match field.item_types.map(Variant::path) {
        Some(items) => quote!(Fit::List(#types, #items)),
        None => quote!(Fit::Single(#types)),
    }
}

fn writer(position: usize, call: &Call) -> TokenStream {
    let (position, name, lifetime) = (number(position), identifier(&call.name), call.borrows.then(|| quote!(<'_>)));
    let fields = call.fields.iter().enumerate().map(|(position, field)| {
        let (position, name) = (number(position), identifier(&field.name));
        quote!(sink.put(#position, &self.#name);)
    });
    let body = call.body.as_ref().map(|_| quote!(sink.put_body(&self.body);));
    let write = takes_arguments(call).then(|| quote!(fn write(&self, sink: &mut dyn Sink) { #(#fields)* #body }));
    quote! {
        impl TypedCall for api::#name #lifetime {
            fn operation() -> &'static Operation { &OPERATIONS[#position] }
            #write
        }
    }
}

fn values(choice: &Choice) -> TokenStream {
    let name = identifier(&choice.name);
    let variants = choice.variants.iter().map(|(name, ..)| identifier(name));
    let texts = choice.variants.iter().map(|(_, text, _)| text);
    quote! {
        impl Choice for api::#name {
            const ALL: &[Self] = &[#(Self::#variants),*];
            const TEXTS: &[&str] = &[#(#texts),*];
            fn position(self) -> usize { self as usize }
        }
    }
}
