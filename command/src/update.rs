//! `wholeapi update`: a pinned document follows its source.

use std::path::PathBuf;
use std::process::ExitCode;

use wholeapi_codegen::{Builder, diff};

use crate::destination::Destination;
use crate::diff::Format;
use crate::{Error, fetch, output};

/// Replaces a pinned document with the one at its config's `source`, and lists what changes.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wholeapi update openapi.json --token-env API_TOKEN")]
pub struct Arguments {
    /// The pinned document. It is replaced only by one that passes `check`.
    spec: PathBuf,
    /// The config. Default: a wholeapi.toml beside SPEC.
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// How to print the changes.
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    fetch: fetch::Options,
}

pub fn run(Arguments { spec, config, format, fetch }: &Arguments) -> Result<ExitCode, Error> {
    let old = config.iter().fold(Builder::new(spec), Builder::config).lower()?;
    let source = old.source_in_config.ok_or("the config has no `source`; set it to the document's URL")?;
    let fetched = fetch.get(&source)?;
    let new = Builder::from_bytes(fetched.source.as_str(), fetched.content.clone());
    let new = old.config.iter().fold(new, Builder::config).lower()?;
    output::report(&new.warnings);
    if std::fs::read(spec)? != fetched.content {
        Destination::new(&spec.canonicalize()?, &[])?.write(&fetched.content)?;
        output::status("Updated", format!("{} from {}", spec.display(), fetched.source));
    }
    output::print(format.render(&diff::compare(&old.api, &new.api)))?;
    Ok(ExitCode::SUCCESS)
}
