//! How the values of options are written.

use std::fmt::{self, Display};
use std::num::NonZeroU32;
use std::str::FromStr;
use std::time::Duration;

use crate::guard::activity::Outcome;
use crate::tools::Surface;
use crate::upstream::ClientAuth;

/// Lets an option take the variants of a plain enum, by their names in lower case, with help for each.
macro_rules! choices {
    ($type:ty { $($variant:ident: $help:literal),* $(,)? }) => {
        impl clap::ValueEnum for $type {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant),*]
            }

            fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
                let (name, help) = match self {
                    $(Self::$variant => (stringify!($variant), $help),)*
                };
                Some(clap::builder::PossibleValue::new(name.to_ascii_lowercase()).help(help))
            }
        }
    };
}

choices!(Surface {
    Generic: "Three tools: search, describe and call",
    Split: "Calls go through read_operation and write_operation, so reads need no prompt",
    Each: "One typed tool for each operation",
});

choices!(ClientAuth { Basic: "In the Authorization header", Body: "In the form" });

choices!(Outcome {
    Ok: "The API did as it was asked",
    Error: "The API answered with an error, or could not be reached",
    Refused: "This server refused the call, and sent nothing",
    Replayed: "The call repeated a write, and got that one's response",
    Held: "The call waits for approval",
    Unknown: "A write that is on its way, or that never got an answer",
});

#[cfg(feature = "host")]
choices!(crate::serve::http::Mode {
    Token: "The secret in WHOLEAPI_ACCESS_TOKEN. The API gets the server's credential",
    Key: "Their own API key, which the API gets",
    Jwt: "A token from an outside issuer. The API gets the server's credential",
    Oauth: "A token from this server's OAuth endpoints. The API gets the person's credential",
});

pub(super) fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("it needs a name, then =, then a value")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

/// Calls a second, or `off`.
#[derive(Clone, Copy)]
pub(super) struct Rate(pub Option<NonZeroU32>);

impl FromStr for Rate {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Rate, Self::Err> {
        match text.eq_ignore_ascii_case("off") {
            true => Ok(Rate(None)),
            false => text.parse().map(|rate| Rate(Some(rate))).map_err(|_| "it must be a whole number above 0, or off"),
        }
    }
}

impl Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Some(rate) => rate.fmt(f),
            None => f.write_str("off"),
        }
    }
}

/// A time above zero, which may have a fraction.
#[derive(Clone, Copy)]
pub(super) struct Seconds(pub Duration);

impl FromStr for Seconds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Seconds, Self::Err> {
        let time = text.trim_end_matches('s').parse().ok().and_then(|time| Duration::try_from_secs_f64(time).ok());
        time.filter(|time| !time.is_zero()).map(Seconds).ok_or("it must be a number of seconds above 0")
    }
}

impl Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.as_secs_f64().fmt(f)
    }
}
