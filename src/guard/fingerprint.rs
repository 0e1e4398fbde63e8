//! Hashes that are equal for equal arguments, whatever the order of their keys or the spelling of their numbers.

use std::cell::Cell;

use serde::{Serialize, Serializer};
use serde_json::{Map, Number, Value};

use crate::digest::sha256;
use crate::validate::Decimal;

/// The hash of a call.
pub(crate) fn of(operation_id: &str, params: &Map<String, Value>, body: Option<&Value>) -> Fingerprint {
    let hash = |respelt| {
        let arguments = (Canonical { value: params, respelt }, body.map(|value| Canonical { value, respelt }));
        sha256([operation_id.as_bytes(), &serde_json::to_vec(&arguments).expect("every key is a string")])
    };
    let respelt = Cell::new(false);
    Fingerprint { by_value: hash(Some(&respelt)), as_spelt: respelt.get().then(|| hash(None)) }
}

pub(crate) struct Fingerprint {
    pub by_value: String,
    /// What stores of formats 1 and 2 have for the same call, where that differs.
    pub as_spelt: Option<String>,
}

/// Writes JSON with the keys of each object in order, without the copy that sorting it would need.
struct Canonical<'a, T> {
    value: &'a T,
    /// With this, `5.0` is written as `5`, and this is set.
    respelt: Option<&'a Cell<bool>>,
}

impl Serialize for Canonical<'_, Value> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Canonical { value, respelt } = *self;
        match (value, respelt) {
            (Value::Object(value), _) => Canonical { value, respelt }.serialize(serializer),
            (Value::Array(items), _) => serializer.collect_seq(items.iter().map(|value| Canonical { value, respelt })),
            (Value::Number(number), Some(respelt)) if !number.is_u64() => {
                let plain = plain(number);
                respelt.set(respelt.get() || plain != *number);
                plain.serialize(serializer)
            }
            (scalar, _) => scalar.serialize(serializer),
        }
    }
}

impl Serialize for Canonical<'_, Map<String, Value>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let respelt = self.respelt;
        let mut members = Vec::from_iter(self.value.iter().map(|(key, value)| (key, Canonical { value, respelt })));
        members.sort_unstable_by_key(|(key, _)| *key);
        serializer.collect_map(members)
    }
}

fn plain(number: &Number) -> Number {
    let decimal = Decimal::from(number);
    decimal.plain().unwrap_or_else(|| decimal.to_string()).parse().unwrap_or_else(|_| number.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_body(json: &str) -> Fingerprint {
        of("create", &Map::new(), Some(&serde_json::from_str(json).unwrap()))
    }

    #[test]
    fn equal_values_are_one_call() {
        let first = of_body(r#"{"a":5,"b":[0.5,0,-20]}"#);
        let respelt = of_body(r#"{"b":[5e-1,-0.0,-2E1],"a":5.0}"#);
        assert_eq!(first.by_value, respelt.by_value);
        assert!(first.as_spelt.is_none() && respelt.as_spelt.is_some_and(|hash| hash != first.by_value));
    }

    #[test]
    fn any_other_difference_counts() {
        for other in [r#"{"a":"5"}"#, r#"{"a":5.01}"#, r#"{"a":[5]}"#, r#"{"a":5,"b":null}"#] {
            assert_ne!(of_body(r#"{"a":5}"#).by_value, of_body(other).by_value);
        }
    }
}
