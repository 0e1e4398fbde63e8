//! Times, ids and text as the store's columns hold them.

use std::time::Duration;

use ring::rand::{SecureRandom, SystemRandom};

/// The present as the store writes it: milliseconds since 1970.
pub fn now() -> i64 {
    chrono::Utc::now().timestamp_millis()
}

/// The time at which something that starts now and lasts `lifetime` expires.
pub fn after(lifetime: Duration) -> i64 {
    now().saturating_add(lifetime.as_millis().try_into().unwrap_or(i64::MAX))
}

/// 128 random bits in hex: a row's id, which nobody can guess.
pub fn random_id() -> String {
    let mut bytes = [0; 16];
    let filled = SystemRandom::new().fill(&mut bytes);
    filled.expect("the operating system gives random bytes");
    format!("{:032x}", u128::from_be_bytes(bytes))
}

/// `text` as a `TEXT` column takes it.
pub fn plain(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

/// A time of the store's, as RFC 3339 writes it.
pub fn timestamp(time: i64) -> String {
    let time = chrono::DateTime::from_timestamp_millis(time).unwrap_or_default();
    time.to_rfc3339_opts(chrono::SecondsFormat::Millis, true)
}
