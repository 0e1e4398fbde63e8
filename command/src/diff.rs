//! `wholeapi diff`: what a new version of a document means for assistants.

use std::path::PathBuf;
use std::process::ExitCode;

use wholeapi_codegen::diff::{self, Diff};

use super::document::{Input, STANDARD_INPUT, url_in};
use super::{Error, fetch, output};

const AFTER_HELP: &str = "\
Examples:
  wholeapi diff released/openapi.json openapi.json
  wholeapi diff openapi.json https://api.example.com/openapi.json
  wholeapi diff v1.yaml v2.yaml --config wholeapi.toml --format markdown

Exit status: 0 if every change is compatible, 1 if one is breaking or newly exposes something,
2 if the two could not be compared.";

/// Lists what changes for assistants between two versions of a document.
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    /// The document that is served today: a file, a URL, or - for standard input.
    old: PathBuf,
    /// The document that would replace it.
    new: PathBuf,
    /// The config of both. Default: for each, a wholeapi.toml beside it, if there is one. What is not a
    /// file takes the other's.
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The config of OLD, where that has changed too.
    #[arg(long, value_name = "FILE")]
    old_config: Option<PathBuf>,
    /// How to print the changes.
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    fetch: fetch::Options,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// For a terminal
    Text,
    /// For a pull request or a job summary
    Markdown,
    /// For a program
    Json,
}

impl Format {
    pub fn render(self, diff: &Diff) -> String {
        match self {
            Format::Text => diff.text(),
            Format::Markdown => diff.markdown(),
            Format::Json => format!("{:#}", diff.json()),
        }
    }
}

/// A fault has a status of its own here, since 1 is a verdict.
pub fn run(arguments: &Arguments) -> ExitCode {
    compare(arguments).unwrap_or_else(|error| {
        output::error(&error);
        ExitCode::from(2)
    })
}

fn compare(arguments: &Arguments) -> Result<ExitCode, Error> {
    let [old, new] = inputs(arguments)?;
    // Neither is resolved against the URL that it came from, which is no change to the API.
    let lower = |own: &Input, other: &Input, config: Option<&PathBuf>| {
        let borrowed = other.config_beside().filter(|_| !matches!(own, Input::File(_)));
        own.builder(config.or(arguments.config.as_ref()).or(borrowed.as_ref()).map(PathBuf::as_path)).lower()
    };
    let (old, new) = std::thread::scope(|scope| {
        let lowering = scope.spawn(|| lower(&old, &new, arguments.old_config.as_ref()));
        let new = lower(&new, &old, None);
        (lowering.join().expect("lowering does not panic"), new)
    });
    if let (Err(faults), Err(_)) = (&old, &new) {
        output::report(faults);
    }
    let (new, old) = (new?, old?);

    let diff = diff::compare(&old.api, &new.api);
    output::print(arguments.format.render(&diff))?;
    Ok(ExitCode::from(u8::from(!diff.is_compatible())))
}

fn inputs(Arguments { old, new, fetch, .. }: &Arguments) -> Result<[Input; 2], Error> {
    if old == STANDARD_INPUT && new == STANDARD_INPUT {
        return Err("only one of the documents can come from standard input".into());
    }
    if fetch.has_credential() && url_in(old)?.zip(url_in(new)?).is_some_and(|(old, new)| old.origin() != new.origin()) {
        return Err(
            "the URLs have different origins, and a credential goes to only one; give the other as a file".into()
        );
    }
    Ok([Input::get(old, fetch)?, Input::get(new, fetch)?])
}
