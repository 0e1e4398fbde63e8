//! Binds tools and resources to the lowered operations, and checks the config that asks for them.

mod arguments;
mod fields;
mod resources;
mod tools;

use std::collections::HashMap;

use heck::ToTitleCase;
use sha2::{Digest, Sha256};
use wholeapi_model::words::{LONGEST_SERVER_NAME, variable_key};

use crate::config::{Builtin, Config, Located};
use crate::contract::brief;
use crate::diagnostics::Diagnostics;
use crate::ir::{Action, Api, HiddenReason, Operation, Tool};
use crate::lower::nearest;
use arguments::{Binder, Layout};

/// The longest name of a tool or an argument that every client takes.
const LONGEST_NAME: usize = 64;
/// The most that a server's name and a tool's may have together. Claude's clients take 57, Gemini CLI 58
/// and Cursor 59.
const LONGEST_PAIR: usize = 57;
/// The most bytes of an operation's description that its tool repeats.
const LONGEST_DESCRIPTION: usize = 1_000;

/// Adds the config's tools and resources. `files` has the text of each resource's file, by name.
pub fn add(api: &mut Api, config: &Config, files: &HashMap<&str, String>, diagnostics: &mut Diagnostics) {
    api.tools = tools::all(api, config, diagnostics);
    api.resources = resources::all(api, config, files, diagnostics);
    let wanted = |builtin| config.builtin_tools.iter().find(|tool| ***tool == builtin);
    (api.whoami, api.now) = (wanted(Builtin::Whoami).is_some(), wanted(Builtin::Now).is_some());
    if let Some(whoami) = wanted(Builtin::Whoami).filter(|_| config.identity.is_none()) {
        diagnostics.error(
            whoami.place(),
            "`whoami` has no way to learn who is calling",
            "Name the operation that tells it, in an [identity] section.",
        );
    }
}

/// One tool for each of the API's own operations.
pub fn each(api: &Api) -> impl Iterator<Item = Tool> {
    let mut binder = Binder::new(&api.schemas);
    let own = api.operations.iter().enumerate().filter(|(_, operation)| operation.outside.is_none());
    let longest = room_for_name(api);
    own.map(move |(position, operation)| {
        let mut arguments = binder.arguments(operation, Layout::WithBody);
        arguments::add_controls(&mut arguments, operation, false);
        let action = Action {
            name: String::new(),
            description: String::new(),
            operation: position,
            arguments,
            fixed: Vec::new(),
            fields: Vec::new(),
        };
        Tool {
            name: tool_name(&operation.id, longest),
            title: operation.summary.clone(),
            description: description(operation),
            actions: vec![action],
        }
    })
}

/// How long the name of an operation's tool may be.
fn room_for_name(api: &Api) -> usize {
    LONGEST_PAIR - variable_key(&api.name).len().min(LONGEST_SERVER_NAME)
}

/// An id that is too long ends in its own hash, so that no other operation can change it.
fn tool_name(id: &str, longest: usize) -> String {
    if id.len() <= longest {
        return id.into();
    }
    let hash: String = Sha256::digest(id)[..4].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{}-{hash}", &id[..longest - 1 - hash.len()])
}

fn title(name: &str) -> String {
    name.to_title_case()
}

fn description(operation: &Operation) -> String {
    let Operation { summary, route, .. } = operation;
    let more = brief(&operation.description, LONGEST_DESCRIPTION);
    let summary = Some(summary.as_str()).filter(|summary| !more.starts_with(summary));
    let route = operation.outside.is_none().then(|| route.to_string());
    let deprecated = operation.deprecated.then_some("Deprecated.");
    let lines = [deprecated, summary, Some(&more), route.as_deref()].into_iter().flatten();
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// The position of the operation that the config names.
fn find(api: &Api, name: &Located<String>, diagnostics: &mut Diagnostics) -> Option<usize> {
    let wanted = name.as_str();
    let is_named =
        |operation: &Operation| operation.id == wanted || operation.aliases.iter().any(|alias| alias == wanted);
    let found = api.operations.iter().position(is_named);
    if found.is_none() {
        let hidden = api.hidden.iter().find(|hidden| hidden.id == wanted || hidden.route.to_string() == wanted);
        let message = match hidden.map(|hidden| hidden.reason) {
            Some(HiddenReason::Sensitive) => {
                format!("`{wanted}` is sensitive, so it is not compiled in")
            }
            Some(HiddenReason::Internal) => {
                format!("`{wanted}` is internal, so it is not compiled in")
            }
            Some(HiddenReason::Excluded) => {
                format!("`{wanted}` is excluded, so it is not compiled in")
            }
            None => {
                let hint = nearest(wanted, api.operations.iter().map(|operation| &operation.id));
                format!("no operation that is compiled in is named `{wanted}`{hint}")
            }
        };
        diagnostics.error(name.place(), message, "Name an operation that the server has.");
    }
    found
}
