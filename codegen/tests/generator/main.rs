//! Tests of the generator, on documents in scratch folders.

mod diff;
mod folder;
mod hiding;
mod load;
mod lower;
mod stages;
mod surface;
