//! Why a call ends without a reply from the API.

use std::fmt;

/// A call that has no reply to show. Its words are for the assistant, and say what to do next.
#[derive(Debug, Clone)]
pub(crate) enum Stop {
    /// The arguments given to `subject` have these faults. Nothing was sent.
    Invalid { subject: String, faults: Vec<String> },
    /// A guard said no. Nothing was sent.
    Refused(String),
    /// It waits for a person. Nothing was sent.
    Held { approval_id: String, message: String },
    /// The API could not be reached, or a read got no whole answer.
    Failed(String),
    /// A write may or may not have happened.
    Unknown(String),
}

impl Stop {
    pub fn key_taken() -> Self {
        let message = "This `idempotency_key` was already used for a different call. Give each write a key of its own.";
        Self::Refused(format!("Nothing was sent. {message}"))
    }

    /// The texts in it that may quote the call.
    pub fn quotes(&mut self) -> &mut [String] {
        match self {
            Self::Invalid { faults, .. } => faults,
            Self::Refused(message) | Self::Held { message, .. } | Self::Failed(message) | Self::Unknown(message) => {
                std::slice::from_mut(message)
            }
        }
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid { subject, faults } => {
                write!(f, "Nothing was sent. Fix these arguments of {subject}:\n- {}", faults.join("\n- "))
            }
            Self::Refused(message) | Self::Held { message, .. } | Self::Failed(message) | Self::Unknown(message) => {
                f.write_str(message)
            }
        }
    }
}
