//! Writes that wait for a person: which ones are held, how they are decided, and who then sends them.

mod holds;

pub use holds::{Decision, Hold, Preview, State, decide, due, find, list};
