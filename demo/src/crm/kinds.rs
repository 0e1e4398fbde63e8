//! The kinds of record that the CRM keeps, and what a request may say about each.

use serde_json::{Map, Value};

use super::Refusal;

/// The fields of a record.
pub type Fields = Map<String, Value>;

/// A kind of record. Its lists hold field names, with spaces between them.
pub struct Kind {
    /// Singular. A field named `<name>_id` refers to a record of this kind.
    pub name: &'static str,
    /// What a new record must be given.
    required: &'static str,
    /// What it may be given besides.
    optional: &'static str,
    /// What a later change may set.
    changeable: &'static str,
    /// The query parameters that narrow a list.
    filters: &'static str,
}

const READ_ONLY: Kind = Kind { name: "", required: "", optional: "", changeable: "", filters: "" };

pub const PROFILE: Kind = Kind { name: "profile", required: "name about hours website", ..READ_ONLY };
pub const LOCATIONS: Kind = Kind { name: "location", ..READ_ONLY };
pub const PIPELINES: Kind = Kind { name: "pipeline", ..READ_ONLY };
pub const CONTACTS: Kind = Kind {
    name: "contact",
    required: "name",
    optional: "email phone city tax_id tags",
    changeable: "name email phone city tax_id tags",
    filters: "q city",
};
pub const NOTES: Kind = Kind { name: "note", required: "text", ..READ_ONLY };
pub const EVENTS: Kind = Kind { name: "event", ..READ_ONLY };
pub const ACTIVITIES: Kind = Kind {
    name: "activity",
    required: "contact_id kind title due_at",
    changeable: "title due_at done",
    filters: "contact_id done",
    ..READ_ONLY
};
pub const LEADS: Kind = Kind {
    name: "lead",
    required: "contact_id title",
    optional: "value pipeline_id location_id",
    changeable: "title value location_id",
    filters: "stage contact_id location_id",
};
pub const STAGE_CHANGE: Kind = Kind { name: "stage change", required: "stage", ..READ_ONLY };
pub const VEHICLES: Kind = Kind {
    name: "vehicle",
    required: "vin make model year price status location_id",
    filters: "make status max_price location_id",
    ..READ_ONLY
};
pub const MESSAGES: Kind =
    Kind { name: "message", required: "contact_id channel text", filters: "contact_id", ..READ_ONLY };
pub const ORDERS: Kind = Kind { name: "order", filters: "status contact_id", ..READ_ONLY };
pub const REFUND: Kind = Kind { name: "refund", required: "reason", ..READ_ONLY };
pub const FAQS: Kind =
    Kind { name: "FAQ", required: "question answer", changeable: "question answer", filters: "q", ..READ_ONLY };
pub const WEBHOOKS: Kind = Kind { name: "webhook", required: "url events", ..READ_ONLY };
pub const DELIVERIES: Kind = Kind { name: "delivery", ..READ_ONLY };

impl Kind {
    /// Reads the body of a new record. Optional fields that it leaves out are empty.
    pub fn whole(&self, body: Value) -> Result<Fields, Refusal> {
        let mut given = self.read(body, &format!("{} {}", self.required, self.optional))?;
        (self.required.split_whitespace())
            .chain(self.optional.split_whitespace())
            .map(|name| match given.remove(name) {
                Some(value) => Ok((name.into(), value)),
                None if name == "tags" => Ok((name.into(), Value::Array(Vec::new()))),
                None if has(self.optional, name) => Ok((name.into(), Value::Null)),
                None => Err(Refusal::invalid(format!("{name} is required"))),
            })
            .collect()
    }

    /// Reads the body of a change.
    pub fn changes(&self, body: Value) -> Result<Fields, Refusal> {
        self.read(body, self.changeable)
    }

    fn read(&self, body: Value, allowed: &str) -> Result<Fields, Refusal> {
        let Value::Object(fields) = body else {
            return Err(Refusal::invalid("the body must be a JSON object".into()));
        };
        for (name, value) in &fields {
            let fits = match name.as_str() {
                "tags" | "events" => value.is_array(),
                _ if value.is_null() => has(self.optional, name),
                "value" | "price" | "year" => value.is_u64(),
                "done" => value.is_boolean(),
                _ => value.is_string(),
            };
            if !(fits && has(allowed, name)) {
                return Err(Refusal::invalid(format!("{name} cannot be set to {value}")));
            }
        }
        Ok(fields)
    }

    /// Whether a record passes each of a query's filters. A repeated one needs any of its values.
    pub fn admits(&self, record: &Value, query: &[(String, String)]) -> bool {
        self.filters.split_whitespace().all(|filter| {
            let mut values = query.iter().filter(|(name, _)| name == filter).peekable();
            values.peek().is_none() || values.any(|(_, wanted)| passes(record, filter, wanted))
        })
    }
}

fn passes(record: &Value, filter: &str, wanted: &str) -> bool {
    let wanted = wanted.to_lowercase();
    match filter {
        "q" => (["name", "email", "phone", "question", "answer"].iter())
            .any(|field| text(&record[field]).to_lowercase().contains(&wanted)),
        "max_price" => record["price"].as_u64() <= wanted.parse().ok(),
        field => text(&record[field]).to_lowercase() == wanted,
    }
}

/// A value as a person would read it: a string without quotes, and nothing for null.
pub fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(string) => string.clone(),
        other => other.to_string(),
    }
}

fn has(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|listed| listed == name)
}
