//! Where a document, its config and the files that they name go in a new project.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use wholeapi_codegen::Lowered;

use super::Files;
use crate::Error;
use crate::document::{CONFIG, Input, file_name};
use crate::fetch::Fetched;

/// The document's path in the project, and all the files.
///
/// A document that stands alone goes at the top. Otherwise the files go under `api/`, and keep
/// their names and their places relative to each other, by which they refer to each other.
pub fn copy(input: &Input, lowered: &Lowered) -> Result<(String, Files), Error> {
    let mut files = Files::new();
    let document = match input {
        Input::File(path) => path,
        Input::Piped(content) | Input::Fetched(Fetched { content, .. }) => {
            files.insert(normal(Path::new(file_name(content)))?, content.clone());
            Path::new(file_name(content))
        }
    };
    for input in &lowered.inputs {
        files.insert(normal(&place_of(input, document, lowered))?, fs::read(input)?);
    }
    let document = normal(document)?;
    let config = document.with_file_name(CONFIG);
    let settings = files.entry(config.clone()).or_insert_with(|| first_config(&lowered.api.name));
    if let Input::Fetched(Fetched { source, .. }) = input {
        match &lowered.source_in_config {
            None => *settings = with_source(str::from_utf8(settings)?, source.as_str()).into(),
            Some(stated) if stated == source => {}
            Some(_) => {
                return Err(format!("the config states another `source` than {source}; change or remove it").into());
            }
        }
    }

    let own_name = format!("{}#", document.file_name().unwrap_or_default().display());
    if files.len() == 2 && !String::from_utf8_lossy(&files[&document]).contains(&own_name) {
        let name = match document.extension().unwrap_or_default().to_str() {
            Some("yaml" | "yml") => "openapi.yaml",
            Some("json") => "openapi.json",
            _ => file_name(&files[&document]),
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

/// A top-level key has to come before any table, and an editor's `#:schema` line stays first.
fn with_source(config: &str, source: &str) -> String {
    let config = config.trim_start_matches('\u{feff}');
    let directive = config.split_inclusive('\n').next().filter(|line| line.starts_with("#:") && line.ends_with('\n'));
    let (directive, rest) = config.split_at(directive.map_or(0, str::len));
    format!("{directive}source = {}\n{rest}", serde_json::Value::from(source))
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
