//! Tests of the `wholeapi` command, run as a real process.

mod demo_api;
mod diff;
mod folder;
mod hiding;
mod library;
mod load;
mod lower;
mod new;
mod surface;
mod usage;
