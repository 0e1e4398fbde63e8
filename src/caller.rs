//! Who is calling.

use crate::catalogue::Catalogue;
use crate::upstream::Credential;

/// Someone who calls the API, with a credential and a catalogue of their own.
pub(crate) struct Caller {
    /// A hash of the API's address and who is calling. Replays, cursors, approvals and rate limits
    /// belong to it.
    pub key: String,
    /// The credential's name in logs. Never a secret.
    pub name: String,
    pub credential: Credential,
    pub catalogue: Catalogue,
}
