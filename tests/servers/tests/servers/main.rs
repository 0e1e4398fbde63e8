//! Generated servers, run as real processes against a recording API.

mod harness;
mod wire;
