//! What a server and its script's process say to each other. `prelude.js` has the other side of each type.
//!
//! The server sends pairs of a JSON head and a body, each after its length in four bytes, so that an API's
//! answer is never escaped. The script sends lines of JSON.

use serde::{Deserialize, Serialize};

/// The argument that makes a server's program the engine.
pub(super) const FLAG: &str = "--script-engine";

/// The engine's exit status when it has no memory left even to say so.
pub(super) const OUT_OF_MEMORY: i32 = 3;

/// The first head. Its body is the code.
#[derive(Serialize)]
pub(super) struct Start<'a> {
    pub seed: &'a str,
    pub now: i64,
}

/// The head that answers a call or ends a sleep. Its body is the API's.
#[derive(Serialize)]
pub(super) struct Told<'a> {
    pub id: u32,
    pub now: i64,
    pub status: Option<u16>,
    pub error: Option<&'a str>,
    /// The way to the body's items.
    pub list: Option<&'a [String]>,
    /// The JSON text of the arguments that change for the next page.
    pub next: Option<&'a str>,
}

/// One line from the script.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Said {
    Call(Asked),
    Sleep {
        id: u32,
        ms: u64,
    },
    /// Asks whether an operation writes, and waits for `true` or `false` as a head.
    Writes(String),
    Log(String),
    /// The JSON text of the value.
    Returned(String),
    Threw {
        message: String,
        line: Option<u32>,
    },
    /// It can do no more until it is told something.
    Idle,
}

#[derive(Deserialize)]
pub(super) struct Asked {
    pub id: u32,
    pub operation_id: String,
    /// JSON text.
    pub arguments: String,
}
