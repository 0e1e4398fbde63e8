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

#[doc(hidden)]
pub mod activity;
mod answer;
#[doc(hidden)]
pub mod approval;
mod call;
mod caller;
mod catalogue;
mod cli;
#[cfg(feature = "command")]
#[doc(hidden)]
pub mod command;
mod contract;
#[cfg(feature = "command")]
mod demo;
mod digest;
#[cfg(feature = "host")]
mod host;
#[cfg_attr(not(feature = "host"), allow(dead_code))] // `whoami` needs only a part
mod identity;
mod library;
mod mcp;
mod present;
mod rate_limit;
mod raw_json;
mod redact;
mod replay;
mod request;
mod resources;
#[doc(hidden)]
pub mod search;
mod service;
#[doc(hidden)]
pub mod store;
mod table;
mod terminal;
mod text;
mod tools;
mod upstream;
mod validate;

pub use cli::{run, run_with};
pub use library::{Reply, Server, Session};
pub use table::Api;
#[cfg(feature = "host")]
pub use {cli::hosted, host::Hosted};

/// Defines `API`, the [`Api`] that the build script generated.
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
        pub use wholeapi_generated::API;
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

    pub use serde_json::{Map, Number, Value};
    pub use {rust_stemmers, unicode_normalization};

    pub use crate::approval::Rule as ApprovalRule;
    pub use crate::redact::{IDENTITY, Marked, PASSWORD, Redaction, SENSITIVE, Shape};
    pub use crate::request::{Arguments, Draft, Field};
    pub use crate::search::Index;
    pub use crate::table::*;
    pub use crate::validate::{Check, Pattern, Types, any, never};
}
