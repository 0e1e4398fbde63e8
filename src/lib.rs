pub mod activity;
pub mod approval;
#[cfg(feature = "command")]
pub mod command;
#[cfg(feature = "command")]
mod demo;
pub mod search;
pub mod store;
