//! Keeps a large text from taking all the memory, or a thread that serves other calls.
//!
//! Its values are counted before they are built, since each takes far more memory than its text.

use tokio::runtime::{Handle, RuntimeFlavor};

/// Work on more bytes than this takes milliseconds.
const LONG: usize = 512 << 10;

/// The most values in one text. A member's name counts as one.
pub(crate) const MOST_VALUES: usize = 500_000;

#[derive(Debug, thiserror::Error)]
#[error("it has more than the limit of {MOST_VALUES} JSON values and names")]
pub(crate) struct TooManyValues;

/// Refuses a text that is past the limit.
pub(crate) fn check(json: &[u8]) -> Result<(), TooManyValues> {
    if json.len() < MOST_VALUES || at_most(json) < MOST_VALUES {
        return Ok(());
    }
    let (mut count, mut in_string, mut bytes) = (1, false, json.iter());
    let mut before = b' ';
    while let Some(&byte) = bytes.next().filter(|_| count <= MOST_VALUES + 1) {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            _ if in_string => {}
            b']' | b'}' if matches!(before, b'[' | b'{') => count -= 1,
            _ => count += usize::from(leads_to_a_value(byte)),
        }
        before = byte;
    }
    if count > MOST_VALUES { Err(TooManyValues) } else { Ok(()) }
}

/// A quick upper bound, which includes the values of any JSON text within its strings.
pub(crate) fn at_most(json: &[u8]) -> usize {
    // An escape may stand for a sign. Sums of one byte let the compiler use vectors.
    let signs = |run: &[u8]| run.iter().map(|&byte| u8::from(leads_to_a_value(byte) | (byte == b'\\'))).sum::<u8>();
    json.chunks(192).map(|run| usize::from(signs(run))).sum()
}

/// Does work on a text of this length. For a long one, the thread's other calls move to another thread first.
pub(crate) fn aside<T>(length: usize, work: impl FnOnce() -> T) -> T {
    let has_threads = |runtime: Handle| runtime.runtime_flavor() == RuntimeFlavor::MultiThread;
    match length > LONG && Handle::try_current().is_ok_and(has_threads) {
        #[cfg(feature = "host")]
        true => tokio::task::block_in_place(work),
        _ => work(),
    }
}

fn leads_to_a_value(byte: u8) -> bool {
    (byte == b',') | (byte == b':') | (byte == b'[') | (byte == b'{')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_values_and_names_count() {
        let list = |zeros: usize| format!(r#"[{{"a,\"[":[]}}{}]"#, ",0".repeat(zeros));
        assert!(check(list(MOST_VALUES - 4).as_bytes()).is_ok());
        assert!(check(list(MOST_VALUES - 3).as_bytes()).is_err());
    }
}
