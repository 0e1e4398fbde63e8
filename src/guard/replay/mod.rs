//! Remembers a caller's writes, and decides what a repeat of one gets.

mod changes;
mod claim;
mod earlier;
mod history;
mod leases;
mod messages;
mod reads;
mod record;
mod response;
mod settle;
pub(super) mod succession;
mod verdict;

use std::time::Duration;

pub(super) use claim::Claim;
pub(super) use history::{Duplicate, History, Repeat};
pub(crate) use leases::Leases;
pub(crate) use reads::Reads;
pub(crate) use record::{Past, Record, Unrecorded};
pub(super) use settle::Fate;
pub(crate) use settle::Recorded;

/// How long an identical write without a key is taken for a retry.
const WINDOW: Duration = Duration::from_secs(10 * 60);

/// How long a key, an unknown outcome, or an outcome that its caller has not seen is kept.
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// How long a claim outlives the last sign of its owner.
const LEASE: Duration = Duration::from_secs(5);
