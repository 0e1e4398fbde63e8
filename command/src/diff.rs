//! `wholeapi diff`: what a new version of a document means for assistants.

use std::path::PathBuf;
use std::process::ExitCode;

use wholeapi_codegen::{Builder, diff};

use super::{Error, output};

const AFTER_HELP: &str = "\
Examples:
  wholeapi diff released/openapi.json openapi.json
  wholeapi diff v1.yaml v2.yaml --config wholeapi.toml --format markdown

Exit status: 0 if every change is compatible, 1 if one is breaking or newly exposes something,
2 if the two could not be compared.";

/// Lists what changes for assistants between two versions of a document.
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    /// The document that is served today.
    old: PathBuf,
    /// The document that would replace it.
    new: PathBuf,
    /// The config of both. Default: for each, a wholeapi.toml beside it, if there is one.
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The config of OLD, where that has changed too.
    #[arg(long, value_name = "FILE")]
    old_config: Option<PathBuf>,
    /// How to print the changes.
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For a terminal
    Text,
    /// For a pull request or a job summary
    Markdown,
    /// For a program
    Json,
}

/// A fault has a status of its own here, since 1 is a verdict.
pub fn run(arguments: &Arguments) -> ExitCode {
    compare(arguments).unwrap_or_else(|error| {
        output::error(&error);
        ExitCode::from(2)
    })
}

fn compare(arguments: &Arguments) -> Result<ExitCode, Error> {
    let config = arguments.config.as_ref();
    let lower =
        |document, config: Option<&PathBuf>| config.into_iter().fold(Builder::new(document), Builder::config).lower();
    let (old, new) = std::thread::scope(|scope| {
        let old = scope.spawn(|| lower(&arguments.old, arguments.old_config.as_ref().or(config)));
        let new = lower(&arguments.new, config);
        (old.join().expect("lowering does not panic"), new)
    });
    if let (Err(faults), Err(_)) = (&old, &new) {
        output::report(faults);
    }
    let (new, old) = (new?, old?);

    let diff = diff::compare(&old.api, &new.api);
    output::print(match arguments.format {
        Format::Text => diff.text(),
        Format::Markdown => diff.markdown(),
        Format::Json => format!("{:#}", diff.json()),
    })?;
    Ok(ExitCode::from(u8::from(!diff.is_compatible())))
}
