//! Typed tools, as data that a server reads only if it offers them, and the rows of resources.

use indexmap::IndexSet;
use proc_macro2::TokenStream;
use quote::quote;
use serde_json::{Value, json};

use super::number;
use crate::ir::{Resource, Section, Tool};

/// `{"tools": […], "schemas": […]}`. Arguments share most schemas, so each names its own by number.
pub fn tools(tools: impl Iterator<Item = Tool>) -> Vec<u8> {
    let mut schemas = IndexSet::new();
    let mut written = Vec::new();
    for tool in tools {
        let mut value = json!(tool);
        for (at, action) in tool.actions.iter().enumerate() {
            for (position, argument) in action.arguments.iter().enumerate() {
                let (number, _) = schemas.insert_full(argument.schema.to_string());
                value["actions"][at]["arguments"][position]["schema"] = number.into();
            }
        }
        written.push(value.to_string());
    }
    let schemas = Vec::from_iter(schemas);
    format!(r#"{{"tools":[{}],"schemas":[{}]}}"#, written.join(","), schemas.join(",")).into_bytes()
}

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
