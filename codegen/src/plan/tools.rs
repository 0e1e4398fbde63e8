//! Typed tools, as data that a server reads only if it offers them.

use indexmap::IndexSet;
use serde_json::json;

use crate::ir::Tool;

/// `{"tools": […], "schemas": […]}`. Arguments share most schemas, so each names its own by number.
pub fn data(tools: impl Iterator<Item = Tool>) -> Vec<u8> {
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
