//! What stands between a valid request and the API, and between the API's reply and its caller.
//!
//! Each guard knows nothing of those after it. [`send_once`] takes a write through them in order.

mod stop;

pub(crate) mod fingerprint;

mod write;

pub(crate) mod rate_limit;

pub(crate) mod secrets;

pub(crate) mod activity;

pub(crate) mod approval;

pub(crate) mod replay;

mod send_once;

pub(crate) use send_once::{Guards, Written};
pub(crate) use stop::Stop;
pub(crate) use write::Write;
