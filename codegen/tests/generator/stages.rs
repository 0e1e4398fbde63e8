//! The generator's imports run one way.

use std::fs;
use std::path::Path;

/// Each module may import only those before it.
const STAGES: &str = "diagnostics load report config ir flat lower contract index surface label plan emit review guesses summary \
    cargo builder";
const REVIEW: &str = "rule words shape settings snapshot diff";

#[test]
fn no_module_imports_a_later_one() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    check(&source, "crate::", STAGES);
    check(&source.join("review"), "crate::review::", REVIEW);
}

#[test]
fn only_the_emitter_knows_tokens() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap() {
        let path = entry.unwrap().path();
        let knows = ["quote::", "proc_macro2::", "syn::"].iter().any(|name| code(&path).contains(name));
        assert_eq!(knows, path.ends_with("emit"), "{}", path.display());
    }
}

fn check(folder: &Path, prefix: &str, order: &str) {
    let place = |name: &str| order.split(' ').position(|listed| listed == name);
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        if ["lib", "mod"].contains(&module) {
            continue;
        }
        let own = place(module).unwrap_or_else(|| panic!("give `{module}` a place in the order"));
        for rest in code(&path).split(prefix).skip(1) {
            let list = rest.strip_prefix('{').map(|list| list.split_once('}').unwrap().0.split(',').collect());
            for import in list.unwrap_or(vec![rest]) {
                let name = import.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
                // A name that the root passes on has no place, and could hide a circle.
                assert!(name.is_empty() || place(name).is_some_and(|other| other <= own), "{module} imports {name}");
            }
        }
    }
}

/// The Rust of a file or a folder, without its comments.
fn code(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| code(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap().lines().filter(|line| !line.trim().starts_with("//")).collect(),
    }
}
