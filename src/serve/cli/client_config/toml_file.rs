//! Changes values in a TOML file, and keeps its comments and layout.

use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, Table, TableLike};

use super::Setting;
use crate::serve::settings::Cause;

pub(super) fn merged(text: &str, settings: &[Setting]) -> Result<String, Cause> {
    // The whole error would quote a line, which may hold a secret.
    let parsed = text.parse::<DocumentMut>();
    let mut document = parsed.map_err(|error| format!("it is not TOML: {}", error.message()))?;
    for setting in settings {
        let (key, parents) = setting.path.split_last().expect("a setting has a name");
        let mut table: &mut dyn TableLike = document.as_table_mut();
        for name in parents {
            let mut new = Table::new();
            new.set_implicit(true);
            if !table.contains_key(name) {
                table.insert(name, Item::Table(new));
            }
            let found = table.get_mut(name).and_then(Item::as_table_like_mut);
            table = found.ok_or_else(|| format!("`{name}` is not a table"))?;
        }
        let value = match setting.value {
            Value::Array(items) => toml_edit::value(Array::from_iter(items.iter().filter_map(Value::as_str))),
            Value::Number(number) => toml_edit::value(number.as_i64().unwrap_or_default()),
            text => toml_edit::value(text.as_str().unwrap_or_default()),
        };
        match table.get_mut(key) {
            Some(_) if setting.is_placeholder() => {}
            Some(old) => *old = value,
            None => drop(table.insert(key, value)),
        }
    }
    Ok(document.to_string())
}
