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

/// The longest that any call waits for a person.
pub(crate) fn longest_hold(api: &crate::table::Api) -> std::time::Duration {
    api.approvals.iter().map(|rule| rule.expires).max().unwrap_or_default()
}
