//! What stands between a valid request and the API, and between the API's reply and its caller.

pub(crate) mod activity;
pub(crate) mod approval;
pub(crate) mod rate_limit;
pub(crate) mod replay;
pub(crate) mod secrets;
