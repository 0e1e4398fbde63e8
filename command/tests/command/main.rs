//! Tests of the `wholeapi` command, run as a real process.

mod diff;
mod fetch;
mod folder;
mod guesses;
mod new;
mod package;
mod site;
mod usage;
