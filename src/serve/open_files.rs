//! The process's limit on open files. The usual one of 1,024 is too low, as a call in flight takes two.

/// Enough for every connection that a hosted server accepts, and one to the API for each.
const WANTED: u64 = 16_384;

/// Raises the limit as far as the system allows, and returns it.
pub(super) fn raise_limit() -> u64 {
    cfg_select! {
        unix => rlimit::increase_nofile_limit(WANTED).unwrap_or(WANTED),
        _ => WANTED,
    }
}
