//! The sources of wholeapi, carried in the command so that it needs no checkout.

use std::path::Path;

/// A file's path in the workspace, and its content.
pub type Source = (&'static str, &'static [u8]);

pub static CARRIED: &[Source] = include!(concat!(env!("OUT_DIR"), "/carried.rs"));

const MANIFEST: &str = "Cargo.toml";
/// The versions that wholeapi was tested with.
pub const LOCK_FILE: &str = "Cargo.lock";
/// The demo's document and its config.
pub const PINNED: [&str; 2] = ["openapi.json", "wholeapi.toml"];

pub fn lock_file() -> &'static [u8] {
    CARRIED.iter().find(|(path, _)| *path == LOCK_FILE).expect("the lock file is carried").1
}

/// What a built server compiles, the demo included. Its code is already generated.
pub fn for_servers() -> Vec<Source> {
    let left_out = ["codegen", "command", LOCK_FILE];
    let is_kept = |(path, _): &Source| !left_out.iter().any(|start| Path::new(path).starts_with(start));
    CARRIED.iter().copied().filter(is_kept).collect()
}

/// What a project of the user's own compiles: its server, and this command for its workflows.
pub fn for_projects() -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    CARRIED.iter().map(|&(path, bytes)| (path, if path == MANIFEST { workspace(bytes).into() } else { bytes.into() }))
}

/// The workspace's manifest with only the members that are carried, since Cargo refuses one that is missing.
fn workspace(manifest: &[u8]) -> String {
    let members = CARRIED.iter().map(|(path, _)| Path::new(path)).filter(|path| path.ends_with(MANIFEST));
    let members = members.filter_map(|path| path.parent()?.to_str()).filter(|folder| !folder.is_empty());
    let members = format!("members = {:?}", Vec::from_iter(members));
    let manifest = String::from_utf8_lossy(manifest);
    manifest.lines().flat_map(|line| [if line.starts_with("members = ") { &members } else { line }, "\n"]).collect()
}
