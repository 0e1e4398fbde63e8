//! Where a document, its config and the files that they name go in a new project.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use wholeapi_codegen::Lowered;

use super::Files;

const CONFIG: &str = "wholeapi.toml";

/// The document's path in the project, and all the files.
///
/// A document that stands alone goes at the top. Otherwise the files go under `api/`, and keep
/// their names and their places relative to each other, by which they refer to each other.
pub fn copy(document: &Path, lowered: &Lowered) -> io::Result<(String, Files)> {
    let mut files = Files::new();
    for input in &lowered.inputs {
        files.insert(normal(&place_of(input, document, lowered))?, fs::read(input)?);
    }
    let document = normal(document)?;
    let config = document.with_file_name(CONFIG);
    files.entry(config.clone()).or_insert_with(|| first_config(&lowered.api.name));

    let own_name = format!("{}#", document.file_name().unwrap_or_default().display());
    if files.len() == 2 && !String::from_utf8_lossy(&files[&document]).contains(&own_name) {
        let is_json = files[&document].trim_ascii_start().starts_with(b"{");
        let name = match document.extension().unwrap_or_default().to_str() {
            Some("yaml" | "yml") => "openapi.yaml",
            Some("json") => "openapi.json",
            _ if is_json => "openapi.json",
            _ => "openapi.yaml",
        };
        let renamed = |(path, bytes)| (if path == config { CONFIG } else { name }.into(), bytes);
        return Ok((name.into(), files.into_iter().map(renamed).collect()));
    }

    let holds_all = |folder: &&Path| files.keys().all(|path| path.starts_with(folder));
    let root = document.ancestors().find(holds_all).unwrap_or(Path::new(""));
    let moved =
        |path: &Path| Path::new("api").join(path.components().skip(root.components().count()).collect::<PathBuf>());
    let files = files.into_iter().map(|(path, bytes)| (moved(&path), bytes));
    Ok((moved(&document).display().to_string(), files.collect()))
}

/// The config moves beside the document, and takes along the files that it names.
fn place_of(input: &Path, document: &Path, lowered: &Lowered) -> PathBuf {
    let Some(config) = &lowered.config else {
        return input.into();
    };
    match lowered.named_in_config.iter().find(|name| config.with_file_name(name) == input) {
        Some(name) => document.with_file_name(name),
        None if input == config => document.with_file_name(CONFIG),
        None => input.into(),
    }
}

fn first_config(name: &str) -> Vec<u8> {
    let comment = "# The server's variables carry this name, so it stays when the document's title changes.";
    format!("{comment}\nname = {}\n", serde_json::Value::from(name)).into()
}

/// An absolute path without `..`.
pub fn normal(path: &Path) -> io::Result<PathBuf> {
    let mut normal = PathBuf::new();
    for component in std::path::absolute(path)?.components() {
        match component {
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    Ok(normal)
}
