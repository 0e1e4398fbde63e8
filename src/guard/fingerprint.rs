//! Hashes that are equal for equal arguments, whatever the order of their keys or the spelling of their numbers.

use std::ops::Range;

use serde::Serialize;
use serde_json::{Map, Number, Value};

use crate::digest::sha256;
use crate::validate::Decimal;

/// The hash of a call.
pub(crate) fn of(operation_id: &str, params: &Map<String, Value>, body: Option<&Value>) -> Fingerprint {
    let mut canonical = Canonical { json: b"[".into(), respelt: Vec::new() };
    canonical.object(params);
    canonical.json.push(b',');
    canonical.value(body.unwrap_or(&Value::Null));
    canonical.json.push(b']');
    let hash = |json: &[u8]| sha256([operation_id.as_bytes(), json]);
    Fingerprint { by_value: hash(&canonical.json), as_spelt: canonical.as_spelt().map(|json| hash(&json)) }
}

pub(crate) struct Fingerprint {
    pub by_value: String,
    /// What stores of formats 1 and 2 have for the same call, where that differs.
    pub as_spelt: Option<String>,
}

/// JSON with the keys of each object in order, and `5.0` written as `5`.
struct Canonical {
    json: Vec<u8>,
    /// Where a number was written in another way, and how it was given.
    respelt: Vec<(Range<usize>, Vec<u8>)>,
}

impl Canonical {
    fn value(&mut self, value: &Value) {
        match value {
            Value::Object(members) => self.object(members),
            Value::Array(items) => self.list(*b"[]", items, Self::value),
            Value::Number(number) => self.number(number),
            scalar => self.scalar(scalar),
        }
    }

    fn object(&mut self, members: &Map<String, Value>) {
        let mut members = Vec::from_iter(members);
        members.sort_unstable_by_key(|(name, _)| *name);
        self.list(*b"{}", &members, |this, (name, value)| {
            this.scalar(name);
            this.json.push(b':');
            this.value(value);
        });
    }

    fn list<T>(&mut self, [open, close]: [u8; 2], entries: &[T], write: impl Fn(&mut Self, &T)) {
        self.json.push(open);
        for (position, entry) in entries.iter().enumerate() {
            self.json.extend((position > 0).then_some(b','));
            write(self, entry);
        }
        self.json.push(close);
    }

    fn number(&mut self, number: &Number) {
        let start = self.json.len();
        self.scalar(number);
        if !is_surely_plain(&self.json[start..]) {
            let given = self.json.split_off(start);
            self.scalar(&plain(number));
            if self.json[start..] != given {
                self.respelt.push((start..self.json.len(), given));
            }
        }
    }

    fn scalar(&mut self, value: &impl Serialize) {
        serde_json::to_writer(&mut self.json, value).expect("a vector takes any bytes");
    }

    fn as_spelt(&self) -> Option<Vec<u8>> {
        let (mut pieces, mut copied) = (Vec::new(), 0);
        for (place, given) in &self.respelt {
            pieces.extend([&self.json[copied..place.start], &given[..]]);
            copied = place.end;
        }
        (copied > 0).then(|| [&pieces.concat()[..], &self.json[copied..]].concat())
    }
}

/// True of most numbers, which then need no arithmetic.
fn is_surely_plain(digits: &[u8]) -> bool {
    let has_exponent = digits.iter().any(|byte| matches!(byte, b'e' | b'E'));
    let has_spare_zero = digits == b"-0" || digits.ends_with(b"0") && digits.contains(&b'.');
    digits.len() < 40 && !has_exponent && !has_spare_zero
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
    fn the_hashes_are_those_that_stores_have() {
        let hash = |body: &str| sha256(["create", &format!("[{{}},{body}]")]);
        let call = of_body(r#"{"b":[10,2.50,"é\n",null],"a":{"c":-0}}"#);
        assert_eq!(call.by_value, hash(r#"{"a":{"c":0},"b":[10,2.5,"é\n",null]}"#));
        assert_eq!(call.as_spelt, Some(hash(r#"{"a":{"c":-0},"b":[10,2.50,"é\n",null]}"#)));
    }

    #[test]
    fn any_other_difference_counts() {
        for other in [r#"{"a":"5"}"#, r#"{"a":5.01}"#, r#"{"a":[5]}"#, r#"{"a":5,"b":null}"#] {
            assert_ne!(of_body(r#"{"a":5}"#).by_value, of_body(other).by_value);
        }
    }
}
