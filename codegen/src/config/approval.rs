//! `[[approval]]`: the writes that wait for a person.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{List, Located, Wording};

/// Holds writes for approval, once a caller has used up the free ones.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Approval {
    /// The write area whose operations share one count, or `*` for every write.
    pub area: Option<Located<String>>,
    /// In place of an area, one operation: its id, its `operationId`, or `METHOD /path`.
    pub operation: Option<Located<String>>,
    /// Counts the different values at this path, such as `body.contact_id` or `params.id`, in place
    /// of calls. Each item of a list counts, and a call without the value is held.
    pub distinct: Option<Located<String>>,
    /// How many go straight out in a window. Default: 0, which holds every call.
    #[serde(default)]
    pub free: u32,
    /// How far back the count goes. Default: `10m`.
    pub window: Option<Span>,
    /// How long a held call waits to be approved and sent. Default: `24h`.
    pub expires: Option<Span>,
    /// Asks the person in their assistant's client, where that supports MCP elicitation.
    #[serde(default)]
    pub ask_client: bool,
    /// What the console says of why a call is held, in place of the rule's figures.
    pub reason: Option<Wording>,
    /// Reads that name the records behind the ids in a held call.
    #[serde(default, rename = "lookup")]
    pub lookups: Vec<Lookup>,
}

/// Shows whoever decides a held call which record an id stands for.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Lookup {
    /// Where the id is in the held call, such as `body.contact_id` or `params.id`.
    pub field: Located<String>,
    /// What to call that field, such as "To".
    pub label: Option<Wording>,
    /// The read that gives the record: its id, its `operationId`, or `METHOD /path`.
    pub operation: Located<String>,
    /// The read's parameter that takes the id. Default: the last in its path. Its other required
    /// parameters are the held call's of the same names.
    pub parameter: Option<String>,
    /// The fields of the answer that name the record, as dotted paths.
    pub show: List,
}

/// A whole number of seconds, minutes, hours or days, such as `90s`, `10m`, `2h` or `7d`.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Span {
    /// Its length.
    pub seconds: u32,
}

impl TryFrom<String> for Span {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let in_unit = |(unit, seconds): (char, u32)| {
            let count: u32 = text.strip_suffix(unit)?.trim().parse().ok()?;
            count.checked_mul(seconds).filter(|&seconds| seconds > 0)
        };
        let units = [('s', 1), ('m', 60), ('h', 3600), ('d', 86_400)];
        let seconds = units.into_iter().find_map(in_unit);
        let seconds = seconds.ok_or("expected a length of time, such as 90s, 10m, 2h or 7d")?;
        Ok(Span { seconds })
    }
}
