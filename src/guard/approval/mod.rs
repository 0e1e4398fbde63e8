//! Writes that wait for a person: which ones are held, and how they are decided.

mod arguments;
mod count;
mod gate;
mod holds;
mod settlement;

pub(crate) use arguments::Arguments;
pub(super) use gate::{Gate, Standing};
pub use holds::{Decision, Hold, Preview, State, decide, due, find, list};
pub(super) use settlement::Settlement;
