//! The arguments that name a document.

use std::path::PathBuf;

use wholeapi_codegen::{Builder, Lowered, Report};

#[derive(clap::Args)]
pub struct Document {
    /// A Swagger 2.0 or OpenAPI 3 document, as JSON or YAML.
    pub spec: PathBuf,
    /// The config. Default: a wholeapi.toml beside SPEC, if there is one.
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Document {
    pub fn lower(&self) -> Result<Lowered, Report> {
        let builder = Builder::new(&self.spec);
        self.config.iter().fold(builder, Builder::config).lower()
    }
}
