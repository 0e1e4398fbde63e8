//! Tests of the `wholeapi` command, run as a real process.

mod diff;
mod fetch;
mod folder;
mod guesses;
mod new;
mod site;
mod usage;
