//! The sources of wholeapi, carried in the command so that it needs no checkout.

use std::path::Path;

/// A file's path in the workspace, and its content.
pub type Source = (&'static str, &'static [u8]);

pub static CARRIED: &[Source] = include!(concat!(env!("OUT_DIR"), "/carried.rs"));

/// The versions that wholeapi was tested with.
pub const LOCK_FILE: &str = "Cargo.lock";
/// The demo's document and its config.
pub const PINNED: [&str; 2] = ["openapi.json", "wholeapi.toml"];

pub fn lock_file() -> &'static [u8] {
    CARRIED.iter().find(|(path, _)| *path == LOCK_FILE).expect("the lock file is carried").1
}

/// What a built server compiles, the demo included. Its code is already generated.
pub fn for_servers() -> Vec<Source> {
    without(&["codegen", LOCK_FILE])
}

/// What a project of the user's own compiles.
pub fn for_projects() -> Vec<Source> {
    without(&["demo", LOCK_FILE, PINNED[0], PINNED[1]])
}

fn without(left_out: &[&str]) -> Vec<Source> {
    let is_kept = |(path, _): &Source| !left_out.iter().any(|start| Path::new(path).starts_with(start));
    CARRIED.iter().copied().filter(is_kept).collect()
}
