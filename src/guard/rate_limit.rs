//! Calls a second, per caller.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::Stop;

const SECOND: Duration = Duration::from_secs(1);

/// Lets each caller make a second's calls at once, and then keep to the rate.
pub(crate) struct RateLimit {
    pub per_second: NonZeroU32,
    /// When each caller's calls so far would have been over, at the steady rate.
    busy_until: Mutex<HashMap<String, Instant>>,
}

impl RateLimit {
    pub fn new(per_second: NonZeroU32) -> Self {
        RateLimit { per_second, busy_until: Mutex::default() }
    }

    /// Counts a call as soon as there is room for it.
    pub async fn wait(&self, caller: &str) {
        while self.admit(caller).is_err() {
            tokio::time::sleep(SECOND / self.per_second.get()).await;
        }
    }

    /// Counts a call, or says why it must wait.
    pub fn admit(&self, caller: &str) -> Result<(), Stop> {
        let now = Instant::now();
        let mut callers = self.busy_until.lock().expect("no holder panics");
        if callers.len() == callers.capacity() {
            callers.retain(|_, until| *until > now);
        }
        let until = callers.entry(caller.to_owned()).or_insert(now);
        let next = now.max(*until) + SECOND / self.per_second.get();
        if next > now + SECOND {
            let limit = self.per_second;
            let message = format!("Nothing was sent: the rate limit is {limit} calls a second. Try again in a second.");
            return Err(Stop::Refused(message));
        }
        *until = next;
        Ok(())
    }
}
