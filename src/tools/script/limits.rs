//! What one script may use.

use std::time::Duration;

pub(super) const CODE_BYTES: usize = 1 << 20;
pub(super) const CPU_SECONDS: u64 = 5;
pub(super) const MEMORY: usize = 64 << 20;
pub(super) const CALLS: usize = 1_000;
pub(super) const SLEEPS: usize = 10_000;
pub(super) const AT_ONCE: usize = 8;
pub(super) const TIME: Duration = Duration::from_secs(120);
/// The arguments of all its calls, which wait in the server's memory.
pub(super) const ARGUMENT_BYTES: usize = 32 << 20;
pub(super) const LOG_BYTES: usize = 8_000;

/// A limit that stops a script.
#[derive(Debug, Clone, Copy, thiserror::Error)]
pub(super) enum Limit {
    #[error("The script reached its limit of {CPU_SECONDS} CPU seconds.")]
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix limits a process's CPU time"))]
    Cpu,
    #[error("The script reached its limit of {} MiB of memory. Keep less, or ask for less with `fields`.", MEMORY >> 20)]
    Memory,
    #[error("The script reached its limit of {CALLS} calls.")]
    Calls,
    #[error("The script reached its limit of {SLEEPS} sleeps.")]
    Sleeps,
    #[error("The script reached its limit of {} s.", TIME.as_secs())]
    Time,
    #[error("The script reached its limit of {} MiB of arguments.", ARGUMENT_BYTES >> 20)]
    Arguments,
}
