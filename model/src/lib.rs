//! What wholeapi's generator and its runtime both know, written once.
//!
//! It is not for use by hand: it changes with the two crates that share it.

#![deny(missing_docs)]

pub mod contracts;
pub mod decimal;
pub mod index;
pub mod paging;
pub mod table;
pub mod words;
