//! Lists the workspace's files that the command carries, for `src/sources.rs`.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Each from outside this package has a link in `carried/`, by which `cargo package` copies it into this package.
const CARRIED: &[&str] = &[
    "Cargo.lock",
    "Cargo.toml",
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "build.rs",
    "codegen/Cargo.toml",
    "codegen/src",
    "command/Cargo.toml",
    "command/build.rs",
    "command/src",
    "demo/Cargo.toml",
    "demo/src",
    "model/Cargo.toml",
    "model/src",
    "openapi.json",
    "src",
    "wholeapi.toml",
];

fn main() -> Result<(), Box<dyn Error>> {
    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let mut rows = String::new();
    for carried in CARRIED {
        let place = place_of(carried, &package);
        println!("cargo::rerun-if-changed={}", place.display());
        for entry in walkdir::WalkDir::new(&place).sort_by_file_name() {
            let file = entry?.into_path();
            if file.is_file() {
                let name = PathBuf::from_iter(Path::new(carried).iter().chain(file.strip_prefix(&place)?));
                writeln!(rows, "({name:?}, include_bytes!({file:?})),")?;
            }
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("carried.rs"), format!("&[{rows}]"))?)
}

/// A checkout does without the links, which Git does not make on Windows. Their names are flat,
/// since `cargo package` leaves out any folder that holds a `Cargo.toml`.
fn place_of(carried: &str, package: &Path) -> PathBuf {
    let original = package.join("Cargo.toml.orig");
    match carried.strip_prefix("command/") {
        _ if !original.exists() => package.with_file_name(carried),
        Some("Cargo.toml") => original,
        Some(own) => package.join(own),
        None => package.join(format!("carried/wholeapi.{}", carried.replace('/', "."))),
    }
}
