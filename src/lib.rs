//! The runtime of a wholeapi server: an OpenAPI document compiled into one static MCP server.
//!
//! `wholeapi-codegen` writes the API's tables from a build script, and this crate serves them:
//!
//! ```ignore
//! wholeapi::include_api!();
//!
//! fn main() -> std::process::ExitCode {
//!     wholeapi::run(&API)
//! }
//! ```
//!
//! A [`Server`] adds handwritten tools, and `hosted` mounts either in an axum application.

#![deny(missing_docs)]

// The layers, from the ground up. Each imports only those before it.
mod text;

mod json;

mod digest;

use wholeapi_model::table;

mod validate;

mod request;

mod catalogue;

mod upstream;

#[doc(hidden)]
pub mod store;

mod guard;

mod call;

mod tools;

mod serve;

pub use request::{Compiled as Api, TypedCall};
pub use serve::cli::{run, run_with};
#[cfg(feature = "host")]
pub use serve::{cli::HostError, cli::hosted, http::Hosted};
pub use tools::library::Server;
pub use tools::script::enter_script_engine;
pub use tools::session::{CallError, Reply, Session};

/// Defines `API`, the [`Api`] that the build script generated, and the module `api`, with a
/// [`TypedCall`] for each operation.
///
/// Where the build script named a folder, so that one crate holds several servers, name it here
/// too, each in a module of its own: `include_api!("billing")`.
#[macro_export]
macro_rules! include_api {
    ($($folder:literal)?) => {
        #[allow(clippy::all, reason = "nobody edits generated code")]
        mod wholeapi_generated {
            include!(concat!(env!("OUT_DIR"), $("/", $folder,)? "/api.rs"));
        }
        // As a glob, it gives way to an `api` of the program's own.
        pub use wholeapi_generated::*;
    };
}

/// The catalogue that the build script compiled, as text for a snapshot test: a short block for
/// each operation. It takes a folder as [`include_api!`] does.
#[macro_export]
macro_rules! catalogue {
    ($($folder:literal)?) => {
        include_str!(concat!(env!("OUT_DIR"), $("/", $folder,)? "/catalogue.txt"))
    };
}

/// All that generated code uses. It changes with the generator, and is not for use by hand.
#[doc(hidden)]
pub mod generated {
    pub use std::time::Duration;

    pub use serde_json::{Map, Value};
    pub use wholeapi_model::decimal::{Decimal, Limit};
    pub use wholeapi_model::table::*;

    pub use crate::request::{Arguments, Choice, Compiled, Draft, Fit, Sink, TypedCall};
    pub use crate::validate::{Check, any, never};
}
