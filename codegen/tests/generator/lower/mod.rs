//! Lowering: what a document and its config come to, and how each of their faults is shown.

mod annotations;
mod config;
mod credentials;
mod effects;
mod faults;
mod fields;
mod habits;
mod ids;
mod markers;
mod requests;
mod secrets;

use serde_json::{Value, json};
use wholeapi_codegen::Builder;
use wholeapi_codegen::ir::{Api, Operation};

use crate::folder::Folder;

/// Lowers a document, which gets its `openapi` field here unless it has one.
fn lower(mut document: Value, config: &str) -> Api {
    if document.get("openapi").is_none() {
        document["openapi"] = "3.0.3".into();
    }
    let files = [("api.json", &*document.to_string()), ("wholeapi.toml", config)];
    let folder = Folder::with(&files);
    Builder::new(folder.path("api.json")).lower().unwrap().api
}

/// A document of operations, each given by its route, such as `GET /pets`.
fn document<'a>(operations: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let mut document = json!({});
    for (route, operation) in operations {
        let (method, path) = route.split_once(' ').unwrap();
        document["paths"][path][method.to_lowercase()] = operation;
    }
    document
}

/// What an operation comes to, alone in its document.
fn operation(route: &str, operation: Value) -> Operation {
    lower(document([(route, operation)]), "").operations.remove(0)
}

fn served(api: &Api) -> Vec<&str> {
    api.operations.iter().map(|operation| &*operation.id).collect()
}
