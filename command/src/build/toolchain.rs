//! Runs the user's Cargo on a server's crate.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

use super::cache::Project;
use crate::{Error, output};

const RUST_VERSION: &str = env!("CARGO_PKG_RUST_VERSION");

/// A static executable runs anywhere, and one at a fixed address starts without relocating its
/// tables. Windows gets its C runtime linked in; macOS allows neither.
const RUSTFLAGS: &str = if cfg!(target_os = "linux") {
    "-Ctarget-feature=+crt-static\x1f-Crelocation-model=static"
} else if cfg!(windows) {
    "-Ctarget-feature=+crt-static"
} else {
    ""
};

/// Flags for the server's crate alone: the linker script that keeps its memory small.
const LAYOUT: &[&str] = if cfg!(target_os = "linux") { &["--", "-Clink-arg=-Tlayout.ld"] } else { &[] };

/// Leaves out the parts of SQLite that the store never uses, and its means to load a library.
const SQLITE_FLAGS: &str = "-USQLITE_ENABLE_FTS3 -USQLITE_ENABLE_FTS5 -USQLITE_ENABLE_RTREE \
    -USQLITE_ENABLE_DBSTAT_VTAB -USQLITE_ENABLE_STAT4 -DSQLITE_OMIT_LOAD_EXTENSION";

const C_TOOLS: &str = if cfg!(target_os = "macos") {
    "Xcode's command line tools (xcode-select --install)"
} else if cfg!(windows) {
    "the Visual Studio C++ Build Tools"
} else {
    "a C compiler and the static C library (Debian, Ubuntu: build-essential; Fedora: gcc glibc-static)"
};

/// Checks that a recent enough Rust is installed.
pub fn check() -> Result<(), Error> {
    let answer = Command::new("cargo").arg("--version").current_dir(std::env::temp_dir()).output();
    let answer = answer.map(|answer| String::from_utf8_lossy(&answer.stdout).into_owned()).unwrap_or_default();
    let numbers = |version: &str| -> Vec<u32> { version.split('.').map_while(|number| number.parse().ok()).collect() };
    let found = match answer.split(' ').nth(1) {
        Some(version) if numbers(version) >= numbers(RUST_VERSION) => return Ok(()),
        Some(version) => format!("this is Rust {version}; run `rustup update`"),
        None => format!("no working `cargo` is on the PATH; install Rust from https://rustup.rs, and {C_TOOLS}"),
    };
    Err(format!("building a server needs Rust {RUST_VERSION} or newer, and {found}").into())
}

/// Compiles the server, with Cargo's progress on standard error, and returns its path.
pub fn compile(project: &Project) -> Result<PathBuf, Error> {
    if !project.target.exists() {
        output::status("Preparing", "the dependencies, once: this takes minutes, and later builds seconds");
    }
    let built = Command::new("cargo")
        .args(["rustc", "--release", "--message-format=json-render-diagnostics"])
        // Naming the target keeps the flags from build scripts and macros, which cannot be static.
        .args(["--target", "host-tuple", "--target-dir"])
        .arg(&project.target)
        .args(LAYOUT)
        .current_dir(&project.folder)
        .env("CARGO_ENCODED_RUSTFLAGS", RUSTFLAGS)
        .env("LIBSQLITE3_FLAGS", SQLITE_FLAGS)
        .env("OUT_DIR", &project.folder)
        .env("WHOLEAPI_GENERATED", &project.digest)
        // Cargo reads no input. Given the lock, it holds the cache even if this process is killed.
        .stdin(project.lock.try_clone()?)
        .stderr(Stdio::inherit())
        .output()?;
    let executable = serde_json::Deserializer::from_slice(&built.stdout)
        .into_iter::<Value>()
        .map_while(Result::ok)
        .find_map(|message| message["executable"].as_str().map(PathBuf::from));
    executable.filter(|_| built.status.success()).ok_or_else(|| {
        format!("Cargo could not build the server; its reason is above. A first build needs the crate registry, and {C_TOOLS}").into()
    })
}
