//! Tests of the `wholeapi` command, run as a real process.

mod diff;
mod folder;
mod guesses;
mod new;
mod usage;
