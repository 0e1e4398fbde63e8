//! The ways in: subcommands, MCP on standard input and output, and MCP over HTTP.

pub(crate) mod cli;
#[cfg(feature = "host")]
pub(crate) mod http;
pub(crate) mod mcp;
