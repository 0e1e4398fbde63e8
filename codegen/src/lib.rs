//! Turns an OpenAPI document into the static tables and code of a wholeapi server.
//!
//! The stages run one way: load, lower to the [`ir`], emit.

#![deny(missing_docs)]

pub mod config;
pub mod contract;
pub mod diagnostics;
mod flat;
pub mod index;
pub mod ir;
pub mod load;
