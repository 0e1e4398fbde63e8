//! Refuses query values that an API would take for no filter, and so for everything.

use serde_json::Value;

use crate::table::{Effect, Location, Operation, Parameter, Style};

/// The fault of a value that says less in a query than it does as JSON.
pub(super) fn fault(operation: &Operation, parameter: &Parameter, value: &Value) -> Option<String> {
    let Parameter { encoding, .. } = parameter;
    if !is_in_query(parameter) || encoding.style == Style::Json && !value.is_null() {
        return None;
    }
    // `labels=` is how some APIs are told to clear a list.
    let may_clear = operation.effect == Effect::Write && (encoding.style == Style::DeepObject || !encoding.explode);
    let is_empty_list = |value: &Value| value.as_array().is_some_and(Vec::is_empty);
    let what = match value {
        Value::Null if operation.writes() => "has no value",
        _ if operation.writes() && holds(value, &Value::is_null) => "holds a null",
        _ if may_clear => return None,
        _ if is_empty_list(value) => "is empty",
        _ if holds(value, &is_empty_list) => "holds an empty list",
        _ => return None,
    };
    let risk = if operation.writes() { "apply this write to everything" } else { "answer with everything" };
    Some(format!(
        "{what}, which the API would take for no filter, so it may {risk}. Give a value, or leave it out if that is meant"
    ))
}

pub(crate) fn is_in_query(parameter: &Parameter) -> bool {
    matches!(parameter.location, Location::Query | Location::QueryString)
}

fn holds(value: &Value, is_wanted: &dyn Fn(&Value) -> bool) -> bool {
    match value {
        _ if is_wanted(value) => true,
        Value::Array(items) => items.iter().any(|item| holds(item, is_wanted)),
        Value::Object(members) => members.values().any(|member| holds(member, is_wanted)),
        _ => false,
    }
}
