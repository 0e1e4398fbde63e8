//! The config's named tools and action tools, and the tool of each outside endpoint.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Map, Value};

use super::arguments::{self, Binder, Layout, is_valid_name, misfit};
use super::{description, fields, find, title, tool_name};
use crate::config::{self, Builtin, Config, List, Located};
use crate::diagnostics::{Diagnostics, Place};
use crate::ir::{Action, Api, Argument, Effect, Target, Tool};
use crate::lower::nearest;

/// The tools that some value of `--tools` brings, whatever the API.
const GENERIC: [&str; 5] =
    ["search_operations", "describe_operation", "call_operation", "read_operation", "write_operation"];

pub fn all(api: &Api, config: &Config, diagnostics: &mut Diagnostics) -> Vec<Tool> {
    check_names(api, config, diagnostics);
    let mut maker = Maker { api, binder: Binder::new(&api.schemas), diagnostics };
    let mut tools: Vec<_> = config.tools.iter().filter_map(|tool| maker.tool(tool)).collect();
    for (position, operation) in api.operations.iter().enumerate().filter(|(_, operation)| operation.outside.is_some())
    {
        let actions = vec![maker.action(position, None, None, None)];
        let name = operation.id.clone();
        tools.push(Tool { title: title(&name), name, description: description(operation), actions });
    }
    tools
}

fn check_names(api: &Api, config: &Config, diagnostics: &mut Diagnostics) {
    let mut taken: HashMap<String, String> = GENERIC.map(|name| (name.into(), "a tool of every server".into())).into();
    let own = api.operations.iter().filter(|operation| operation.outside.is_none());
    let longest = super::room_for_name(api);
    taken.extend(own.map(|operation| {
        (tool_name(&operation.id, longest), format!("the tool of {} under `--tools each`", operation.route))
    }));

    let builtin = config.builtin_tools.iter().map(|tool| match **tool {
        Builtin::Whoami => ("whoami", tool.place()),
        Builtin::Now => ("now", tool.place()),
    });
    let named =
        config.tools.iter().map(|tool| &tool.name).chain(config.endpoints.iter().map(|endpoint| &endpoint.name));
    for (name, place) in builtin.chain(named.map(|name| (name.as_str(), name.place()))) {
        if !is_valid_name(name) || name.contains('.') {
            diagnostics.error(
                place,
                format!("`{name}` cannot be a tool's name"),
                "Use up to 64 ASCII letters, digits, `_` and `-`.",
            );
        } else if let Some(owner) = taken.insert(name.into(), "another tool of this config".into()) {
            diagnostics.error(
                place,
                format!("`{name}` is already the name of {owner}"),
                "Choose another name, or pin another id for the operation.",
            );
        }
    }
}

struct Maker<'a> {
    api: &'a Api,
    binder: Binder<'a>,
    diagnostics: &'a mut Diagnostics,
}

impl Maker<'_> {
    fn tool(&mut self, tool: &config::Tool) -> Option<Tool> {
        let config::Tool { name, fixed, rename, fields, .. } = tool;
        let (default_description, actions) = match (&tool.operation, &tool.actions[..]) {
            (Some(operation), []) => {
                let position = find(self.api, operation, self.diagnostics)?;
                let action = self.action(position, fixed.as_ref(), rename.as_ref(), fields.as_ref());
                (description(&self.api.operations[position]), vec![action])
            }
            (None, [_, ..]) if fixed.is_none() && rename.is_none() && fields.is_none() => {
                (String::new(), self.actions(&tool.actions))
            }
            _ => {
                let remedy =
                    "Give a tool one `operation`, or else `actions`, each with its own `fixed`, `rename` and `fields`.";
                self.diagnostics.error(
                    name.place(),
                    format!("`{}` is neither a named tool nor an action tool", **name),
                    remedy,
                );
                return None;
            }
        };
        Some(Tool {
            name: name.to_string(),
            title: tool.title.clone().unwrap_or_else(|| title(name)),
            description: tool.description.clone().unwrap_or(default_description),
            actions,
        })
    }

    fn actions(&mut self, given: &[config::Action]) -> Vec<Action> {
        let mut actions = Vec::new();
        for config::Action { name, description, operation, fixed, rename, fields } in given {
            let Some(position) = find(self.api, operation, self.diagnostics) else {
                continue;
            };
            let action = Action {
                name: name.to_string(),
                description: description.as_ref().unwrap_or(&self.api.operations[position].summary).clone(),
                ..self.action(position, fixed.as_ref(), rename.as_ref(), fields.as_ref())
            };
            if let Some((message, remedy)) = self.conflict(&action, &actions) {
                self.diagnostics.error(name.place(), message, remedy);
            }
            actions.push(action);
        }
        actions
    }

    /// Why an action cannot share a tool with the ones before it.
    fn conflict(&self, action: &Action, earlier: &[Action]) -> Option<(String, &'static str)> {
        const RENAME: &str = "Give that argument another name, with `rename`.";
        let name = &action.name;
        let reads = |action: &Action| self.api.operations[action.operation].effect == Effect::Read;
        if name.is_empty() || earlier.iter().any(|other| other.name == *name) {
            return Some((
                format!("`{name}` does not tell this action from the others"),
                "Give each action a name of its own.",
            ));
        } else if let Some(other) = earlier.iter().find(|other| reads(other) != reads(action)) {
            let (read, write) = if reads(action) { (name, &other.name) } else { (&other.name, name) };
            return Some((format!("`{read}` reads and `{write}` writes"), "Put reads and writes in separate tools."));
        } else if action.arguments.iter().any(|argument| argument.name == "action") {
            return Some((format!("`{name}` has an argument that is itself named `action`"), RENAME));
        }
        let differs = |ours: &Argument, theirs: &Argument| {
            ours.name == theirs.name && ours.schema["type"] != theirs.schema["type"]
        };
        earlier.iter().find_map(|other| {
            let ours =
                action.arguments.iter().find(|ours| other.arguments.iter().any(|theirs| differs(ours, theirs)))?;
            Some((format!("`{}` has one type in `{}` and another in `{name}`", ours.name, other.name), RENAME))
        })
    }

    fn action(
        &mut self,
        position: usize,
        fixed: Option<&Located<Map<String, Value>>>,
        rename: Option<&Located<BTreeMap<String, String>>>,
        fields: Option<&Located<List>>,
    ) -> Action {
        let operation = &self.api.operations[position];
        let mut arguments = self.binder.arguments(operation, Layout::Flat);
        let fixed = fixed.map_or(Vec::new(), |fixed| fix(&mut arguments, fixed, self.diagnostics));
        if let Some(rename) = rename {
            self.rename(&mut arguments, rename);
        }
        arguments::add_controls(&mut arguments, operation, fields.is_some());
        let fields = fields::checked(fields, operation, &self.api.schemas, self.diagnostics);
        Action { name: String::new(), description: String::new(), operation: position, arguments, fixed, fields }
    }

    fn rename(&mut self, arguments: &mut [Argument], names: &Located<BTreeMap<String, String>>) {
        let found = names
            .iter()
            .filter_map(|(old, new)| Some((position(arguments, old, names.place(), self.diagnostics)?, new)));
        for (at, new) in found.collect::<Vec<_>>() {
            arguments[at].name.clone_from(new);
        }
        for new in names.values() {
            if !is_valid_name(new) || arguments.iter().filter(|argument| argument.name == *new).count() > 1 {
                let remedy = "Use a name that no other argument has: up to 64 ASCII letters, digits, `_`, `.` and `-`.";
                self.diagnostics.error(names.place(), format!("an argument cannot be named `{new}`"), remedy);
            }
        }
    }
}

/// Takes the arguments that have values out of `arguments`.
pub fn fix(
    arguments: &mut Vec<Argument>,
    values: &Located<Map<String, Value>>,
    diagnostics: &mut Diagnostics,
) -> Vec<(Argument, Value)> {
    let take = |(name, value): (&String, &Value)| {
        let argument = arguments.remove(position(arguments, name, values.place(), diagnostics)?);
        if let Some(fault) = misfit(value, &argument) {
            diagnostics.error(values.place(), fault, "Give a value that the operation takes.");
        }
        Some((argument, value.clone()))
    };
    values.iter().filter_map(take).collect()
}

/// Finds an argument by its name in the tool, or else in the operation.
fn position(arguments: &[Argument], name: &str, place: Place, diagnostics: &mut Diagnostics) -> Option<usize> {
    let is_own_name =
        |argument: &Argument| matches!(&argument.target, Target::Parameter(own) | Target::Field(own) if own == name);
    let found =
        arguments.iter().position(|argument| argument.name == name).or_else(|| arguments.iter().position(is_own_name));
    if found.is_none() {
        let hint = nearest(name, arguments.iter().map(|argument| &argument.name));
        diagnostics.error(
            place,
            format!("the operation has no argument `{name}`{hint}"),
            "Correct the name, or remove it.",
        );
    }
    found
}
