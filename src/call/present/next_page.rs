//! The `params` that ask for the page which a `Link` header (RFC 8288) calls `next`.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};
use url::form_urlencoded;

use crate::request::{self, Compiled};
use crate::table::{Location, Operation, Parameter, Placement, Style, Types};

type Params = Map<String, Value>;
type Pairs = Vec<(String, String)>;

const UNREACHABLE: &str = "There is a next page, but its link cannot be written as this operation's `params`.";
/// The most brackets that are read of a name such as `filter[a][b]`.
const DEEPEST: usize = 8;

/// What to say of the next page of a call that was `given` these params, if there is one.
pub(super) fn of(
    api: &Compiled,
    operation: &'static Operation,
    presets: &request::Presets,
    given: &Params,
    body: Option<&Value>,
    header: &str,
) -> Option<Value> {
    let target = next_target(header)?.split('#').next()?;
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let mut linked = pairs(query);
    linked.retain(|(name, _)| {
        let is_credential = |place: &_| matches!(place, Placement::Query(own) if own == name);
        !operation.credential.iter().any(is_credential)
    });

    // The link's own path may spell the resource otherwise, and then the given values stand.
    let mut params = given.clone();
    params.extend(path_values(operation, path).into_iter().flatten());
    // Members of objects are not coerced, so they are tried as numbers and then as text.
    let attempt = |member: fn(&str) -> Value| {
        let mut params = params.clone();
        for parameter in operation.parameters {
            set_query_value(&mut params, parameter, &linked, member);
        }
        let request = request::build(api, operation, presets, &mut params, &mut body.cloned()).ok()?;
        Some((params, pairs(&request.query)))
    };
    let built = attempt(scalar).or_else(|| attempt(|text| text.into()));
    let Some((params, sent)) = built.filter(|(params, _)| params != given) else {
        return Some(json!({"note": UNREACHABLE}));
    };

    let mut next_page = json!({"params": params});
    linked.retain(|pair| !sent.contains(pair));
    if !linked.is_empty() {
        let names = crate::text::listed(linked.iter().map(|(name, _)| name));
        next_page["note"] =
            format!("The link also has {names}, which this operation does not declare. Check that the page is new.")
                .into();
    }
    Some(next_page)
}

fn next_target(header: &str) -> Option<&str> {
    let mut links = header.split('<').filter_map(|link| link.split_once('>'));
    let is_next = |attribute: &str| {
        attribute.split_once('=').is_some_and(|(name, relations)| {
            let mut relations = relations.split(['"', ' ', ',']);
            name.trim().eq_ignore_ascii_case("rel") && relations.any(|relation| relation.eq_ignore_ascii_case("next"))
        })
    };
    links.find_map(|(target, attributes)| attributes.split(';').any(is_next).then_some(target))
}

fn pairs(query: &str) -> Pairs {
    form_urlencoded::parse(query.as_bytes()).into_owned().collect()
}

/// The path parameters of a link whose path ends in the operation's template.
fn path_values(operation: &Operation, path: &str) -> Option<Params> {
    let mut segments = path.trim_end_matches('/').rsplit('/');
    let mut values = Params::new();
    for pattern in operation.path.trim_matches('/').rsplit('/') {
        let segment = segments.next()?;
        let name = pattern.strip_prefix('{').and_then(|it| it.strip_suffix('}'));
        let is_here = |it: &&&Parameter| it.location == Location::Path && Some(it.name) == name;
        match operation.parameters.iter().find(is_here) {
            Some(parameter) => {
                let value = percent_decode_str(segment).decode_utf8_lossy();
                values.insert(parameter.key.into(), value.into());
            }
            None if pattern == segment => {}
            None => return None,
        }
    }
    Some(values)
}

/// The link is the whole query: some APIs refuse the first page's filters beside their page token.
fn set_query_value(params: &mut Params, parameter: &Parameter, linked: &Pairs, member: fn(&str) -> Value) {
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

fn scalar(text: &str) -> Value {
    match crate::json::parse(text) {
        Ok(value @ (Value::Number(_) | Value::Bool(_))) => value,
        _ => text.into(),
    }
}
