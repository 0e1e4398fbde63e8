//! Applies OpenAPI Overlay files (1.0 and 1.1) to the bundled document.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;
use serde_json_path::JsonPath;

use super::sources::{Moves, Origin};
use super::{Fault, FileId, Loader, pointer};
use crate::diagnostics::Place;

const MAX_DESCENTS: usize = 2;
const MAX_BRACKETS: i32 = 8;
const ACTION_SHAPE: &str = "An action has a JSONPath `target`, and one of `update`, `copy` and `remove: true`.";

/// Applies the overlay at `path` to `root`, one action after another.
pub fn apply(loader: &mut Loader, path: &Path, root: &mut Value) {
    let Some((file, overlay)) = loader.read(path, Place::Nowhere) else {
        return;
    };
    let Some(actions) = overlay["actions"].as_array() else {
        let fault = Fault::new("this is not an overlay: it has no list of `actions`", "Give an OpenAPI Overlay file.");
        return loader.refuse(Place::Value(file, String::new()), fault);
    };
    for (index, action) in actions.iter().enumerate() {
        let at = format!("/actions/{index}");
        if let Err(fault) = run(loader, (file, &at), action, root) {
            loader.refuse(Place::Value(file, format!("{at}/target")), fault);
        }
        if loader.budget.is_spent() {
            break;
        }
    }
}

fn run(loader: &mut Loader, (file, at): (FileId, &str), action: &Value, root: &mut Value) -> Result<(), Fault> {
    // A misspelt key would leave published what the action was meant to hide.
    let known =
        |key: &str| key.starts_with("x-") || ["target", "description", "update", "copy", "remove"].contains(&key);
    if let Some(key) = action.as_object().and_then(|action| action.keys().find(|key| !known(key))) {
        return Err(Fault::new(format!("an action has no field `{key}`"), ACTION_SHAPE));
    }
    let targets = select(&action["target"], root)?;
    let (update, origin) = match (&action["remove"], action.get("update"), action.get("copy")) {
        (Value::Bool(true), ..) => {
            loader.sources.record(remove(root, &targets)?);
            return Ok(());
        }
        (Value::Null | Value::Bool(false), Some(update), None) => {
            (update.clone(), Origin::File(file, format!("{at}/update")))
        }
        (Value::Null | Value::Bool(false), None, Some(path)) => match &select(path, root)?[..] {
            [source] => (root.pointer(source).cloned().unwrap_or_default(), Origin::Moved(source.clone())),
            _ => {
                return Err(Fault::new(
                    format!("{path} matches more than one value"),
                    "Make `copy` match exactly one.",
                ));
            }
        },
        _ => {
            return Err(Fault::new("it is not clear what this action does", ACTION_SHAPE));
        }
    };
    let mut moves = Moves::new();
    for target in &targets {
        let update = loader.budget.copy(&update, pointer::depth(target))?;
        if let Some(value) = root.pointer_mut(target) {
            merge(value, update, target, origin.clone(), &mut moves)?;
        }
    }
    loader.sources.record(moves);
    Ok(())
}

/// The pointers of what `path` matches, each once. Matching nothing is a fault.
fn select(path: &Value, root: &Value) -> Result<Vec<String>, Fault> {
    let path = path.as_str().ok_or_else(|| Fault::new("this action has no target", ACTION_SHAPE))?;
    check_cost(path)?;
    let query = JsonPath::parse(path).map_err(|error| {
        Fault::new(
            format!("`{path}` is not a JSONPath: {error}"),
            "Write it as RFC 9535 does, with unusual keys in brackets: $.paths['/pets'].get['x-tier']",
        )
    })?;
    let matches = query.query_located(root);
    let pointers: indexmap::IndexSet<String> = matches.locations().map(|path| path.to_json_pointer()).collect();
    if pointers.is_empty() {
        return Err(Fault::new(
            format!("`{path}` matches nothing"),
            "Correct the target or remove the action: a typo could publish what was meant to be hidden.",
        ));
    }
    Ok(pointers.into_iter().collect())
}

/// Each `..` multiplies the work of a query, and each level of brackets that of its parser.
fn check_cost(path: &str) -> Result<(), Fault> {
    let depths = path.chars().scan(0, |depth, character| {
        *depth += i32::from("[(".contains(character)) - i32::from("])".contains(character));
        Some(*depth)
    });
    if path.matches("..").count() > MAX_DESCENTS || depths.max() > Some(MAX_BRACKETS) {
        let message = format!("a JSONPath may use `..` {MAX_DESCENTS} times, and nest brackets {MAX_BRACKETS} deep");
        return Err(Fault::new(message, "Spell out more of the path."));
    }
    Ok(())
}

/// Objects merge key by key, lists grow, and other values are replaced.
fn merge(value: &mut Value, update: Value, at: &str, origin: Origin, moves: &mut Moves) -> Result<(), Fault> {
    match (value, update) {
        (Value::Object(map), Value::Object(update)) => {
            for (key, update) in update {
                let (at, origin) = (pointer::child(at, &key), origin.child(&key));
                merge(map.entry(key).or_insert(Value::Null), update, &at, origin, moves)?;
            }
        }
        (Value::Array(items), Value::Array(more)) => {
            for (index, item) in more.into_iter().enumerate() {
                moves.insert(pointer::child(at, items.len()), origin.child(index));
                items.push(item);
            }
        }
        (Value::Array(items), item) => {
            moves.insert(pointer::child(at, items.len()), origin);
            items.push(item);
        }
        (Value::Object(_), _) | (Value::Bool(_) | Value::Number(_) | Value::String(_), Value::Object(_)) => {
            let message = format!("the update for `{at}` is not the same kind of value as what is there");
            return Err(Fault::new(message, "Correct the target, or remove the old value in an earlier action."));
        }
        (value, update) => {
            moves.insert(at.to_owned(), origin);
            *value = update;
        }
    }
    Ok(())
}

fn remove(root: &mut Value, targets: &[String]) -> Result<Moves, Fault> {
    fn prune(value: &mut Value, (before, after): (&str, &str), doomed: &Doomed, moves: &mut Moves) {
        if !doomed.within.contains(before) {
            return;
        }
        let mut keep = |old_key: &str, new_key: &str, child: &mut Value| {
            let (before, after) = (pointer::child(before, old_key), pointer::child(after, new_key));
            if doomed.targets.contains(before.as_str()) {
                return false;
            }
            prune(child, (&before, &after), doomed, moves);
            if old_key != new_key {
                moves.insert(after, Origin::Moved(before));
            }
            true
        };
        match value {
            Value::Object(map) => map.retain(|key, child| keep(key, key, child)),
            Value::Array(items) => {
                for (index, mut item) in std::mem::take(items).into_iter().enumerate() {
                    if keep(&index.to_string(), &items.len().to_string(), &mut item) {
                        items.push(item);
                    }
                }
            }
            _ => {}
        }
    }

    let doomed = Doomed {
        targets: targets.iter().map(String::as_str).collect(),
        within: targets.iter().flat_map(|target| pointer::ancestors(target)).collect(),
    };
    if doomed.targets.contains("") {
        return Err(Fault::new("this would remove the whole document", "Narrow the target."));
    }
    let mut moves = Moves::new();
    prune(root, ("", ""), &doomed, &mut moves);
    Ok(moves)
}

/// What a removal takes, and the values that hold it.
struct Doomed<'a> {
    targets: HashSet<&'a str>,
    within: HashSet<&'a str>,
}

impl Origin {
    fn child(&self, key: impl ToString) -> Self {
        match self {
            Self::Moved(from) => Self::Moved(pointer::child(from, key)),
            Self::File(file, from) => Self::File(*file, pointer::child(from, key)),
        }
    }
}
