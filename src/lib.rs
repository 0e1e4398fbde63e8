pub mod activity;
pub mod approval;
pub mod search;
pub mod store;
