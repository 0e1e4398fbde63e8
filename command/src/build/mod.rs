//! `wholeapi build`: document in, static server out.

mod cache;
mod server;
pub mod toolchain;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use wholeapi_codegen::{emit, summary};

use super::document::Document;
use super::{Error, output};
pub use cache::Cache;
pub use server::Kind;

const AFTER_HELP: &str = "\
Examples:
  wholeapi build openapi.yaml -o my-server
  wholeapi build github.json --config github.toml --stdio-only -o github-mcp

This needs Rust and a C compiler. The first build compiles the dependencies, which takes minutes;
they are kept in your cache folder, or in $WHOLEAPI_CACHE_DIR, and later builds take seconds.";

/// Compiles a document into a server.
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    #[command(flatten)]
    document: Document,
    /// Where to put the server. A file that is there is replaced once the build has succeeded.
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Leaves out `--http`, for a smaller server and a quicker first build.
    #[arg(long)]
    stdio_only: bool,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode, Error> {
    let lowered = arguments.document.lower()?;
    output::report(&lowered.warnings);
    output::status("Checked", summary(&lowered.api));
    let destination = Destination::new(&arguments.output, &lowered.inputs)?;
    toolchain::check()?;
    let generated = emit::unformatted(&lowered.api);
    // The compiler needs the memory more.
    drop(lowered);

    let kind = if arguments.stdio_only { Kind::Stdio } else { Kind::Hosted };
    let cache = Cache::find()?;
    let workshop = cache.lock()?;
    let executable = toolchain::compile(&workshop.write_project(&generated, kind)?)?;
    let bytes = destination.replace_with(&executable)?;
    output::status("Built", format!("{} ({:.1} MB)", destination.path.display(), bytes as f64 / 1e6));
    Ok(ExitCode::SUCCESS)
}

/// Where the server goes. It is checked before compiling, so that a mistake costs no wait.
pub struct Destination {
    path: PathBuf,
    /// A name in the same folder, from which renaming is atomic.
    draft: PathBuf,
}

impl Destination {
    pub fn new(path: &Path, inputs: &[PathBuf]) -> Result<Self, Error> {
        let shown = path.display();
        if path.exists() && !path.is_file() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(format!("{shown} is not a file; give the server's own path, such as -o my-server").into());
        }
        let real = path.canonicalize().ok();
        if real.is_some() && inputs.iter().any(|input| input.canonicalize().ok() == real) {
            return Err(format!("{shown} is an input of this build; choose another name for the server").into());
        }
        let mut path = path.to_owned();
        if path.extension().is_none() {
            path.set_extension(std::env::consts::EXE_EXTENSION);
        }
        let draft = path.with_file_name(format!(".wholeapi-{}.tmp", std::process::id()));
        let destination = Self { path, draft };
        destination.try_writing(|draft| {
            fs::create_dir_all(draft.parent().unwrap_or(draft))?;
            fs::write(draft, "")
        })?;
        Ok(destination)
    }

    /// Puts `executable` in place, and returns its size. A running server keeps its old file.
    pub fn replace_with(&self, executable: &Path) -> Result<u64, Error> {
        self.try_writing(|draft| {
            let bytes = fs::copy(executable, draft)?;
            fs::rename(draft, &self.path)?;
            Ok(bytes)
        })
    }

    /// Runs `write` on the draft, and leaves no draft behind.
    fn try_writing<T>(&self, write: impl FnOnce(&Path) -> std::io::Result<T>) -> Result<T, Error> {
        let written = write(&self.draft);
        fs::remove_file(&self.draft).ok();
        Ok(written.map_err(|error| format!("cannot write {}: {error}", self.path.display()))?)
    }
}
