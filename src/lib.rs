pub mod activity;
pub mod approval;
#[cfg(feature = "command")]
pub mod command;
pub mod search;
pub mod store;
