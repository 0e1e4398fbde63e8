//! What a reviewer reads: the snapshot of one lowered API, and the diff of two.

pub mod diff;
mod rule;
mod settings;
mod shape;
pub mod snapshot;
mod words;
