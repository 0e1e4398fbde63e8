//! Writes that wait for a person: which ones are held, how they are decided, and who then sends them.

mod count;
mod gate;
mod holds;

pub(crate) use count::refund;
pub(crate) use gate::{Standing, give_back, screen, standing, use_up};
pub use holds::{Decision, Hold, Preview, State, decide, due, find, list};
