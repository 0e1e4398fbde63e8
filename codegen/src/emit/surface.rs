//! The rows of resources.

use proc_macro2::TokenStream;
use quote::quote;
use serde_json::Value;

use super::number;
use crate::ir::{Resource, Section};

pub fn resource(Resource { uri, name, description, sections }: &Resource) -> TokenStream {
    let sections = sections.iter().map(|section| match section {
        Section::Text(text) => quote!(Section::Text(#text)),
        Section::Read { heading, operation, params, fields } => {
            let (operation, params) = (number(*operation), Value::from(params.clone()).to_string());
            quote!(Section::Read { heading: #heading, operation: #operation, params: #params, fields: &[#(#fields),*] })
        }
    });
    quote!(Resource { uri: #uri, name: #name, description: #description, sections: &[#(#sections),*] })
}
