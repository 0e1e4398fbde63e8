//! Generated servers, run as real processes against a recording API.

mod cursors;
mod fields;
mod harness;
mod paging;
mod streams;
mod wire;
