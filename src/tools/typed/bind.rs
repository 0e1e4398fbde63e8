//! A typed tool's arguments as a call.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::{ACTION, Action, Argument, Offered, Target};
use crate::call::Answer;
use crate::call::Service;
use crate::json;
use crate::request::is_in_query;
use crate::table::Operation;
use crate::text::{excerpt, listed, undeclared};
use crate::tools::{Input, call};
use crate::upstream::Caller;

impl<'a> Offered<'a> {
    pub async fn run(
        &self,
        service: &Arc<Service>,
        caller: &Arc<Caller>,
        mut given: Map<String, Value>,
    ) -> Result<Answer, Answer> {
        let refuse = |faults: Vec<String>| Answer::refusal(&self.tool.name, &faults);
        let (action, operation) = self.choose(&mut given)?;
        let parts = self.bind(action, operation, given).map_err(refuse)?;
        let outcome = service.call(caller, call::arguments(&self.tool.name, Input::new(parts))?).await;
        Ok(self.reword(action, outcome))
    }

    /// The arguments that `call_operation` would take for the same call.
    fn bind(
        &self,
        action: &Action,
        operation: &Operation,
        given: Map<String, Value>,
    ) -> Result<Map<String, Value>, Vec<String>> {
        let mut parts = Map::from_iter([("operation_id".to_owned(), operation.id.into())]);
        let mut faults = Vec::new();
        for (name, value) in given {
            match action.arguments.iter().find(|argument| argument.name == name) {
                // Passed on as null, since a write must not lose a filter in silence.
                Some(argument) if self.is_unset(argument, &value) && filters_write(argument, operation) => {
                    put(&mut parts, &argument.target, Value::Null)
                }
                Some(argument) if self.is_unset(argument, &value) => {}
                Some(argument) if shadows_fixed(argument, &value, action) => {
                    faults.push(format!("{name}: names a parameter that this tool fixes"))
                }
                Some(argument) => put(&mut parts, &argument.target, value),
                // Some clients fill in every argument, those of other actions too.
                None if value.is_null() || value == "" => {}
                None => faults.push(format!("{}: {}", excerpt(&name), self.stray(&name, action))),
            }
        }
        if !faults.is_empty() {
            faults.truncate(20);
            return Err(faults);
        }
        for (argument, value) in &action.fixed {
            put(&mut parts, &argument.target, value.clone());
        }
        if !action.fields.is_empty() {
            put(&mut parts, &Target::Fields, action.fields.clone().into());
        }
        if operation.body_required && !action.arguments.iter().any(|argument| argument.target == Target::Body) {
            parts.entry("body").or_insert(Map::new().into());
        }
        Ok(parts)
    }

    /// An action that the credential lacks reads like one that never was.
    fn choose(&self, given: &mut Map<String, Value>) -> Result<(&'a Action, &'static Operation), Answer> {
        if !self.has_action_argument() {
            return Ok(self.actions[0]);
        }
        let wanted = given.shift_remove(ACTION).unwrap_or_default();
        let chosen = self.actions.iter().find(|(action, _)| wanted == action.name);
        let names = self.actions.iter().map(|(action, _)| &action.name);
        chosen
            .copied()
            .ok_or_else(|| Answer::refusal(&self.tool.name, &[format!("{ACTION}: must be one of {}", listed(names))]))
    }

    /// Null and `""` stand for no value, except where a body can hold them.
    fn is_unset(&self, argument: &Argument, value: &Value) -> bool {
        match (&argument.target, value.as_str()) {
            (Target::Field(_), Some("")) => self.schema(argument)["type"] != "string",
            (Target::Body, _) => false,
            (_, Some(text)) => text.is_empty() && !argument.required,
            (_, None) => value.is_null() && !argument.nullable,
        }
    }

    /// What to say of an argument that the chosen action does not take.
    fn stray(&self, name: &str, action: &Action) -> String {
        let takes = |other: &&Action| other.arguments.iter().any(|argument| argument.name == name);
        let owners: Vec<_> =
            self.actions.iter().map(|(other, _)| *other).filter(takes).map(|other| &other.name).collect();
        let declared: Vec<_> = action.arguments.iter().map(|argument| argument.name.as_str()).collect();
        if action.fixed.iter().any(|(argument, _)| argument.name == name) {
            "is fixed in this tool. Leave it out".into()
        } else if !owners.is_empty() {
            format!("belongs to {}. `{}` takes: {}", listed(owners), action.name, listed(declared))
        } else {
            undeclared(name, &declared)
        }
    }
}

impl Target {
    /// The argument of `call_operation` that this is, unless it is the API's.
    pub(super) fn control(&self) -> Option<&'static str> {
        match self {
            Target::IdempotencyKey => Some("idempotency_key"),
            Target::Fields => Some("fields"),
            Target::Cursor => Some("cursor"),
            Target::Parameter(_) | Target::Field(_) | Target::Body => None,
        }
    }
}

/// Puts a value among the arguments of `call_operation`.
fn put(parts: &mut Map<String, Value>, target: &Target, value: Value) {
    match target {
        Target::Parameter(key) => parts.entry("params").or_insert(Value::Null)[key] = value,
        Target::Field(name) => parts.entry("body").or_insert(Value::Null)[name] = value,
        _ => drop(parts.insert(target.control().unwrap_or("body").into(), value)),
    }
}

fn filters_write(argument: &Argument, operation: &Operation) -> bool {
    let is_this = |key: &str| matches!(&argument.target, Target::Parameter(own) if own == key);
    operation.writes() && operation.parameters.iter().any(|parameter| is_this(parameter.key) && is_in_query(parameter))
}

/// The members of an object may go into the query under their own names, beside a fixed parameter.
fn shadows_fixed(argument: &Argument, value: &Value, action: &Action) -> bool {
    let is_fixed = |name: &String| {
        action
            .fixed
            .iter()
            .any(|(fixed, _)| matches!(&fixed.target, Target::Parameter(key) if key.eq_ignore_ascii_case(name)))
    };
    let members = || value.as_object().cloned().or_else(|| json::parse(value.as_str()?).ok()?.as_object().cloned());
    matches!(argument.target, Target::Parameter(_)) && members().is_some_and(|members| members.keys().any(is_fixed))
}
