//! The ways in: subcommands, MCP on standard input and output, and MCP over HTTP.

pub(crate) mod cli;
#[cfg(feature = "host")]
pub(crate) mod http;
pub(crate) mod mcp;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod name_service;
