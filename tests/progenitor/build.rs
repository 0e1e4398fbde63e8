//! Generates progenitor's client, and a function that calls its typed methods by route.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use progenitor_impl::{GenerationSettings, Generator};
use quote::{ToTokens, quote};
use serde_json::Value;
use syn::{FnArg, ImplItem, Item, PatType, Signature};

const DOCUMENT: &str = "../../openapi.json";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={DOCUMENT}");
    let mut document: Value = serde_json::from_slice(&fs::read(DOCUMENT)?)?;
    let routes = name_operations(&mut document);
    let client = Generator::new(&GenerationSettings::default()).generate_tokens(&serde_json::from_value(document)?)?;

    let file: syn::File = syn::parse2(client.clone())?;
    let arms = signatures(&file).filter_map(|Signature { ident, inputs, .. }| {
        let (_, route) = routes.iter().find(|(name, _)| ident == name)?;
        let arguments = inputs.iter().filter_map(|input| match input {
            FnArg::Typed(typed) => Some(argument(typed)),
            FnArg::Receiver(_) => None,
        });
        Some(quote!(#route => crate::status(client.#ident(#(#arguments),*).await),))
    });
    let code = quote! {
        #client
        pub async fn send(client: &Client, call: &crate::Call) -> u16 {
            match call.operation.as_str() {
                #(#arms)*
                route => panic!("progenitor generated no method for {route}"),
            }
        }
    };
    let out = Path::new(&env::var("OUT_DIR")?).join("client.rs");
    Ok(fs::write(out, code.to_string())?)
}

/// progenitor needs an `operationId` everywhere. Returns each new one with its `METHOD /path`.
fn name_operations(document: &mut Value) -> Vec<(String, String)> {
    let mut routes = Vec::new();
    for (path, item) in document["paths"].as_object_mut().into_iter().flatten() {
        let members = item.as_object_mut().into_iter().flatten();
        for (method, operation) in members.filter(|(key, _)| *key != "parameters") {
            let words = path.replace(['/', '-'], "_").replace(['{', '}'], "");
            let name = format!("{method}{words}");
            operation["operationId"] = name.as_str().into();
            routes.push((name, format!("{} {path}", method.to_uppercase())));
        }
    }
    routes
}

fn signatures(file: &syn::File) -> impl Iterator<Item = &Signature> {
    let blocks = file.items.iter().filter_map(|item| match item {
        Item::Impl(block) => Some(&block.items),
        _ => None,
    });
    blocks.flatten().filter_map(|item| match item {
        ImplItem::Fn(function) => Some(&function.sig),
        _ => None,
    })
}

/// Reads an argument from the call into the owned form of its type, and lends it where needed.
fn argument(PatType { pat, ty, .. }: &PatType) -> impl ToTokens {
    let name = pat.to_token_stream().to_string();
    match ty.to_token_stream().to_string().replace(' ', "").as_str() {
        "&'astr" => quote!(&call.get::<String>(#name)),
        "Option<&'astr>" => quote!(call.get::<Option<String>>(#name).as_deref()),
        ty if ty.starts_with("Option<&") => quote!(call.get::<Option<_>>(#name).as_ref()),
        ty if ty.starts_with('&') => quote!(&call.get(#name)),
        _ => quote!(call.get(#name)),
    }
}
