//! The runtime's modules import one way, in the order in which src/lib.rs declares them.

use std::fs;
use std::path::{Path, PathBuf};

const MOST_MODULES: usize = 14;

#[test]
fn each_layer_imports_only_those_before_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = fs::read_to_string(source.join("lib.rs")).unwrap();
    let declared = |line| str::strip_prefix(line, "mod ").or(line.strip_prefix("pub mod "))?.strip_suffix(';');
    let layers: Vec<_> = root.lines().filter_map(declared).collect();
    assert!((2..=MOST_MODULES).contains(&layers.len()), "{layers:?}");

    let mut faults = Vec::new();
    for (at, layer) in layers.iter().enumerate() {
        let files = [source.join(layer), source.join(format!("{layer}.rs"))].map(files_in).concat();
        assert!(!files.is_empty(), "{layer} has no source");
        for file in files {
            let depth = file.strip_prefix(&source).unwrap().iter().count() - usize::from(file.ends_with("mod.rs"));
            let names = names_from_the_root(&fs::read_to_string(&file).unwrap(), depth);
            // The table is the model crate's, which cannot import the runtime.
            let above = names.into_iter().filter(|name| name != "table" && !layers[..=at].contains(&name.as_str()));
            faults.extend(above.map(|name| format!("{} imports crate::{name}", file.display())));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// What follows each path to the crate's root, in a module that is `depth` below it. A group, as in
/// `crate::{a, b}`, gives an empty name, and so must be written out.
fn names_from_the_root(source: &str, depth: usize) -> Vec<String> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
    let product = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let product = product.replace(&"super::".repeat(depth), "crate::");
    let name = |rest: &str| rest.chars().take_while(|letter| letter.is_alphanumeric() || *letter == '_').collect();
    product.split("crate::").skip(1).map(name).collect()
}

fn files_in(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files_in(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter((path.exists() && path.extension().is_some_and(|it| it == "rs")).then_some(path)),
    }
}
