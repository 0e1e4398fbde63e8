//! A server process, an MCP client on its pipes, and an API for it to call.

mod api;
mod client;
mod http;
mod server;
mod store;

pub use api::{Api, Reply, Request};
pub use client::{Answer, Client};
pub use http::{Hosted, Response};
pub use server::Server;
pub use store::block_on;
