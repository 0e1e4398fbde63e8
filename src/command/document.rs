//! The arguments that name a document, and the account of what it gives.

use std::path::PathBuf;

use wholeapi_codegen::ir::Api;
use wholeapi_codegen::{Builder, Lowered, Report, printable};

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

/// How many operations are served and left out, why each skipped one is, and the markers found.
pub fn summary(api: &Api) -> String {
    let (served, hidden, skipped) = (api.operations.len(), api.hidden.len(), api.skipped.len());
    let noun = if served == 1 { "operation" } else { "operations" };
    let counts = format!("{}: {served} {noun} served, {hidden} hidden, {skipped} skipped", api.name);
    let reasons = api.skipped.iter().map(|skipped| format!("  skipped {}: {}", skipped.route, skipped.reason));
    let markers = (api.markers.iter()).map(|(name, uses)| format!("{name} ({uses})"));
    let markers = markers.reduce(|list, marker| format!("{list}, {marker}"));
    let lines: Vec<String> = std::iter::once(counts)
        .chain(markers.map(|list| format!("  markers: {list}")))
        .chain(reasons)
        .map(|line| printable(&line))
        .collect();
    lines.join("\n")
}
