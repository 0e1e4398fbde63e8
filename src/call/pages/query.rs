//! A query, read back into the parameters that would have written it.

use serde_json::{Map, Value, json};
use url::form_urlencoded;

use crate::request;
use crate::table::{Location, Parameter, Style, Types};

pub(super) type Params = Map<String, Value>;
pub(super) type Pairs = Vec<(String, String)>;

/// The most brackets that are read of a name such as `filter[a][b]`.
const DEEPEST: usize = 8;

pub(super) fn pairs(query: &str) -> Pairs {
    form_urlencoded::parse(query.as_bytes()).into_owned().collect()
}

/// The link is the whole query: some APIs refuse the first page's filters beside their page token.
pub(super) fn set_value(params: &mut Params, parameter: &Parameter, linked: &Pairs, member: fn(&str) -> Value) {
    if parameter.location != Location::Query {
        return;
    }
    let mut value = spread_members(params.get(parameter.key), parameter, linked, member);
    for (name, text) in linked {
        match name.strip_prefix(parameter.name) {
            Some("") => {
                for item in items(text, parameter) {
                    request::add_value(&mut value, item.into());
                }
            }
            Some(brackets) if parameter.encoding.style == Style::DeepObject => {
                if let Some(slot) = slot_at(&mut value, brackets) {
                    request::add_value(slot, member(text));
                }
            }
            _ => {}
        }
    }
    if !value.is_null() {
        params.insert(parameter.key.into(), value);
    } else if !parameter.required {
        params.shift_remove(parameter.key);
    }
}

/// The members of an exploded object, which stand in the query under their own names.
fn spread_members(given: Option<&Value>, parameter: &Parameter, linked: &Pairs, member: fn(&str) -> Value) -> Value {
    let given = given.unwrap_or(&Value::Null);
    let is_spread = parameter.encoding.style == Style::Form && parameter.encoding.explode;
    let is_member =
        |name: &str| given.get(name).is_some() || parameter.closed_fields.unwrap_or_default().contains(&name);
    let mut members = Map::new();
    for (name, text) in linked.iter().filter(|(name, _)| is_spread && *name != parameter.name && is_member(name)) {
        let start = if given[name].is_array() { json!([]) } else { Value::Null };
        request::add_value(members.entry(name).or_insert(start), member(text));
    }
    if members.is_empty() { Value::Null } else { members.into() }
}

/// The items that one value of the query stands for.
fn items<'a>(text: &'a str, parameter: &Parameter) -> Vec<&'a str> {
    let is_joined = parameter.types.includes(Types::ARRAY) && !parameter.encoding.explode;
    let separator = match parameter.encoding.style {
        Style::Form if is_joined => ',',
        Style::SpaceDelimited if is_joined => ' ',
        Style::PipeDelimited if is_joined => '|',
        Style::TabDelimited if is_joined => '\t',
        _ => return vec![text],
    };
    text.split(separator).collect()
}

/// The place within `value` that `[a][b]` or `[a][]` names.
fn slot_at<'a>(mut value: &'a mut Value, brackets: &str) -> Option<&'a mut Value> {
    let keys = brackets.strip_prefix('[')?.strip_suffix(']')?.split("][");
    for key in keys.take(DEEPEST) {
        if value.is_null() {
            *value = if key.is_empty() { json!([]) } else { json!({}) };
        }
        if !key.is_empty() {
            value = value.as_object_mut()?.entry(key).or_insert(Value::Null);
        }
    }
    Some(value)
}

pub(super) fn scalar(text: &str) -> Value {
    match crate::json::parse(text) {
        Ok(value @ (Value::Number(_) | Value::Bool(_))) => value,
        _ => text.into(),
    }
}
