//! `wholeapi build`: document in, static server out.

mod cache;
mod server;
pub mod toolchain;

use std::path::PathBuf;
use std::process::ExitCode;

use wholeapi_codegen::{emit, summary};

use super::destination::Destination;
use super::document::{self, Document, Input};
use super::{Error, output};
pub use cache::Cache;
pub use server::Kind;

const AFTER_HELP: &str = "\
Examples:
  wholeapi build openapi.yaml -o my-server
  wholeapi build https://git.example.com/swagger.v1.json -o gitea-mcp
  wholeapi build github.json --config github.toml --stdio-only -o github-mcp

This needs Rust and a C compiler. The first build compiles the dependencies, which takes minutes;
they are kept in your cache folder, or in $WHOLEAPI_CACHE_DIR, and later builds take seconds.";

/// Compiles a document into a server.
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    /// Where to put the server. A file that is there is replaced once the build has succeeded.
    /// A document from a URL is saved beside it, as OUT.openapi.json or OUT.openapi.yaml.
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Leaves out `--http`, for a smaller server and a quicker first build.
    #[arg(long)]
    stdio_only: bool,
    #[command(flatten)]
    document: Document,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode, Error> {
    let (input, lowered) = arguments.document.lower()?;
    output::report(&lowered.warnings);
    output::status("Checked", summary(&lowered.api));
    let destination = Destination::of_program(&arguments.output, &lowered.inputs)?;
    let mut copy = None;
    if let Input::Fetched(fetched) = input {
        let path = arguments.output.with_added_extension(document::file_name(&fetched.content));
        copy = Some((Destination::new(&path, &lowered.inputs)?, fetched.content));
        output::address(&lowered.api);
    }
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
    if let Some((copy, content)) = copy {
        copy.write(&content)?;
        output::status("Saved", format!("the document as {}", copy.path.display()));
    }
    Ok(ExitCode::SUCCESS)
}
