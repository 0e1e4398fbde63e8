//! The one path that every call takes, whichever tool or command it comes from.

mod receipt;

mod answer;

pub(crate) mod present;

pub(crate) mod pages;

mod uploads;

mod service;

pub(crate) mod approved;

pub(crate) mod lookup;

#[cfg_attr(not(feature = "host"), allow(dead_code))] // `whoami` needs only a part
pub(crate) mod identity;

pub(crate) use answer::Answer;
pub(crate) use receipt::Receipt;
pub(crate) use service::Service;
