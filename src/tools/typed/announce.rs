//! A typed tool as `tools/list` shows it.

use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Map, Value, json};

use super::{ACTION, Action, Argument, Offered, Target};
use crate::table::{Effect, Operation};

impl Offered<'_> {
    pub fn announce(&self) -> Tool {
        let actions = || self.actions.iter().map(|(action, _)| *action);
        let (mut properties, mut required) = (Map::new(), Vec::new());
        let mut description = self.tool.description.clone();
        if self.has_action_argument() {
            let names: Vec<_> = actions().map(|action| &action.name).collect();
            properties.insert(ACTION.into(), json!({"type": "string", "enum": names}));
            required.push(ACTION);
            description += "\nEach action with its arguments (? is optional):";
            description.extend(actions().map(signature));
        }
        for argument in actions().flat_map(|action| &action.arguments) {
            let schema = self.schema(argument);
            match properties.get_mut(&argument.name) {
                Some(shared) => keep_common(shared, &schema),
                None => drop(properties.insert(argument.name.clone(), schema)),
            }
        }
        let needs = |action: &Action, name: &str| {
            action.arguments.iter().any(|argument| argument.required && argument.name == name)
        };
        let first = self.actions[0].0.arguments.iter().map(|argument| argument.name.as_str());
        required.extend(first.filter(|name| actions().all(|action| needs(action, name))));

        let operations = || self.actions.iter().map(|(_, operation)| *operation);
        let annotations = ToolAnnotations::new()
            .read_only(!operations().any(Operation::writes))
            .destructive(operations().any(overwrites));
        Tool::new(
            self.tool.name.clone(),
            description.trim_start().to_owned(),
            input_schema(properties.into(), &required),
        )
        .with_title(&self.tool.title)
        .with_annotations(annotations)
    }
}

/// In MCP, "destructive" covers every write that does more than add.
fn overwrites(operation: &Operation) -> bool {
    operation.effect == Effect::Destroy || operation.writes() && operation.method != "POST"
}

fn signature(action: &Action) -> String {
    let is_the_apis =
        |argument: &&Argument| matches!(argument.target, Target::Parameter(_) | Target::Field(_) | Target::Body);
    let shown = |argument: &Argument| format!("{}{}", argument.name, if argument.required { "" } else { "?" });
    let arguments: Vec<_> = action.arguments.iter().filter(is_the_apis).map(shown).collect();
    format!("\n- {}({}): {}", action.name, arguments.join(", "), action.description)
}

/// Leaves only what two actions both say of an argument, so that the schema refuses neither's values.
fn keep_common(shared: &mut Value, other: &Value) {
    let Some(keywords) = shared.as_object_mut() else {
        return;
    };
    if let Some(items) = keywords.get_mut("items") {
        keep_common(items, &other["items"]);
    }
    // Clients refuse a schema that lacks these two.
    keywords.retain(|keyword, value| ["type", "items"].contains(&keyword.as_str()) || other[keyword] == *value);
}

/// A plain object, which is the one shape that every client accepts.
fn input_schema(properties: Value, required: &[&str]) -> rmcp::model::JsonObject {
    let required = (!required.is_empty()).then(|| ("required".to_owned(), required.into()));
    let always = [("type".to_owned(), "object".into()), ("properties".to_owned(), properties)];
    always.into_iter().chain(required).collect()
}
