//! Turns an OpenAPI document into the static tables and code of a wholeapi server.
//!
//! The stages run one way: load, lower to the [`ir`], plan, emit. A build script needs only [`build`]:
//!
//! ```no_run
//! fn main() -> Result<(), wholeapi_codegen::Report> {
//!     wholeapi_codegen::build("openapi.json")
//! }
//! ```

#![deny(missing_docs)]

mod builder;
mod cargo;
pub mod config;
pub mod contract;
pub mod diagnostics;
pub mod emit;
mod flat;
pub mod guesses;
pub mod index;
pub mod ir;
mod label;
pub mod load;
pub mod lower;
mod plan;
mod report;
mod review;
mod summary;
pub mod surface;

pub use builder::{Builder, Lowered, write_if_changed};
pub use label::Label;
pub use report::{Report, printable};
pub use review::diff;
pub use review::snapshot::snapshot;
pub use summary::summary;

/// Generates the server for the OpenAPI document at this path, from a build script.
///
/// A `wholeapi.toml` beside the document is its config. Every file that is read is declared to
/// Cargo, warnings become Cargo's warnings, and the output goes under `OUT_DIR`, where
/// `wholeapi::include_api!()` finds it.
pub fn build(document: impl Into<std::path::PathBuf>) -> Result<(), Report> {
    Builder::new(document).build()
}
