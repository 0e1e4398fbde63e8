//! The arguments that name a document: a file, a URL, or `-` for standard input.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use url::Url;
use wholeapi_codegen::load::MAX_BYTES;
use wholeapi_codegen::{Builder, Lowered};

use crate::{Error, fetch};

/// The config that is read from beside a document.
pub const CONFIG: &str = "wholeapi.toml";
pub const STANDARD_INPUT: &str = "-";

#[derive(clap::Args)]
pub struct Document {
    /// A Swagger 2.0 or OpenAPI 3 document, as JSON or YAML: a file, a URL, or - for standard input.
    spec: PathBuf,
    /// The config. Default: a wholeapi.toml beside the file SPEC, if there is one.
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    fetch: fetch::Options,
}

impl Document {
    pub fn lower(&self) -> Result<(Input, Lowered), Error> {
        let input = Input::get(&self.spec, &self.fetch)?;
        let lowered = input.published(self.config.as_deref()).lower()?;
        Ok((input, lowered))
    }
}

/// A document that is at hand.
pub enum Input {
    File(PathBuf),
    Piped(Vec<u8>),
    Fetched(fetch::Fetched),
}

impl Input {
    pub fn get(spec: &Path, options: &fetch::Options) -> Result<Self, Error> {
        if let Some(url) = url_in(spec)? {
            return Ok(Self::Fetched(options.get(&url)?));
        } else if spec != STANDARD_INPUT {
            return Ok(Self::File(spec.into()));
        }
        let mut content = Vec::new();
        // The generator refuses what is over its limit.
        let read = io::stdin().take(MAX_BYTES as u64 + 1).read_to_end(&mut content);
        read.map_err(|error| format!("cannot read standard input: {error}"))?;
        Ok(Self::Piped(content))
    }

    /// The document as it is written, wherever it came from.
    pub fn builder(&self, config: Option<&Path>) -> Builder {
        let builder = match self {
            Self::File(path) => Builder::new(path),
            Self::Piped(content) => Builder::from_bytes("<stdin>", content.clone()),
            Self::Fetched(fetched) => Builder::from_bytes(fetched.source.as_str(), fetched.content.clone()),
        };
        config.into_iter().fold(builder, Builder::config)
    }

    /// The document with its relative servers resolved against the URL that it came from.
    pub fn published(&self, config: Option<&Path>) -> Builder {
        match self {
            Self::Fetched(fetched) => self.builder(config).source(fetched.source.clone()),
            Self::File(_) | Self::Piped(_) => self.builder(config),
        }
    }

    pub fn config_beside(&self) -> Option<PathBuf> {
        let Self::File(path) = self else { return None };
        Some(path.with_file_name(CONFIG)).filter(|config| config.symlink_metadata().is_ok())
    }
}

/// The URL that an argument is. It is parsed only here, since clap repeats a faulty value, password and all.
pub fn url_in(spec: &Path) -> Result<Option<Url>, Error> {
    let text = spec.to_string_lossy();
    let is_url = text.split_once("://").is_some_and(|(scheme, _)| matches!(&*scheme.to_lowercase(), "http" | "https"));
    is_url.then(|| Url::parse(&text).map_err(|error| format!("the URL is not valid: {error}").into())).transpose()
}

/// The name for a document that had none.
pub fn file_name(content: &[u8]) -> &'static str {
    let text = content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(content);
    if text.trim_ascii_start().starts_with(b"{") { "openapi.json" } else { "openapi.yaml" }
}
