//! What a token says of itself, if it is a JWT. Only the API checks its signature.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde_json::Value;

/// The claims that name a person. The second is Simple JWT's.
const SUBJECTS: [&str; 2] = ["sub", "user_id"];
/// The registered claims that differ from one of an account's tokens to the next.
const PASSING: [&str; 8] = ["exp", "iat", "nbf", "jti", "sid", "nonce", "auth_time", "at_hash"];

pub(super) struct Claims(Value);

impl Claims {
    pub fn of(token: &str) -> Option<Claims> {
        let [_, payload, _] = Vec::from_iter(token.split('.'))[..] else { return None };
        let payload = BASE64_URL_SAFE_NO_PAD.decode(payload.trim_end_matches('=')).ok()?;
        crate::json::parse(str::from_utf8(&payload).ok()?).ok().map(Claims)
    }

    /// All that lasts, since any claim may name a tenant or a role.
    pub fn account(&self) -> Option<String> {
        let mut lasting = self.0.as_object()?.clone();
        lasting.retain(|name, _| !PASSING.contains(&name.as_str()));
        lasting.sort_keys();
        SUBJECTS.iter().any(|name| !self.0[*name].is_null()).then(|| Value::Object(lasting).to_string())
    }

    /// How long it has left.
    pub fn lifetime(&self) -> Option<Duration> {
        let end = UNIX_EPOCH.checked_add(Duration::try_from_secs_f64(self.0["exp"].as_f64()?).ok()?)?;
        Some(end.duration_since(SystemTime::now()).unwrap_or_default())
    }
}
