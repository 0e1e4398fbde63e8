//! The ways in: subcommands, MCP on standard input and output, and MCP over HTTP.

// From the ground up. Each imports only those before it.
mod log;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod name_service;

mod open_files;

mod signals;

mod settings;

pub(crate) mod mcp;

#[cfg(feature = "host")]
pub(crate) mod http;

pub(crate) mod cli;
