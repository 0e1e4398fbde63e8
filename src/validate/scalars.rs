//! The keywords for strings and numbers, and `enum`.

use std::cmp::Ordering;

use serde_json::Value;
use wholeapi_model::decimal::Limit;

use super::{Check, Decimal, Problem};
use crate::table::Pattern;

impl Check {
    /// `enum` and `const`: the allowed strings, and the other allowed values as JSON.
    pub fn allowed(&mut self, value: &Value, strings: &'static [&'static str], others: &'static [&'static str]) {
        let holds = match value {
            Value::String(string) => strings.contains(&string.as_str()),
            _ => {
                let given = canonical(value);
                let mut others = others.iter().flat_map(|other| serde_json::from_str(other));
                others.any(|other| canonical(&other) == given)
            }
        };
        if !holds {
            self.record(None, Problem::Allowed(vec![(strings, others)]));
        }
    }

    /// `minimum`.
    pub fn at_least(&mut self, value: &Value, limit: &Limit) {
        self.bound(value, limit, Ordering::is_ge, "at least");
    }

    /// `exclusiveMinimum`.
    pub fn greater_than(&mut self, value: &Value, limit: &Limit) {
        self.bound(value, limit, Ordering::is_gt, "greater than");
    }

    /// `maximum`.
    pub fn at_most(&mut self, value: &Value, limit: &Limit) {
        self.bound(value, limit, Ordering::is_le, "at most");
    }

    /// `exclusiveMaximum`.
    pub fn less_than(&mut self, value: &Value, limit: &Limit) {
        self.bound(value, limit, Ordering::is_lt, "less than");
    }

    fn bound(&mut self, value: &Value, limit: &Limit, holds: fn(Ordering) -> bool, relation: &str) {
        let Value::Number(number) = value else { return };
        let as_integers = number.as_i64().zip(limit.text.parse::<i64>().ok()).map(|(own, limit)| own.cmp(&limit));
        if !holds(as_integers.unwrap_or_else(|| Decimal::from(number).cmp(&limit.value))) {
            self.fail(format!("must be {relation} {}", limit.text));
        }
    }

    /// `multipleOf`.
    pub fn multiple_of(&mut self, value: &Value, step: &Limit) {
        if let Value::Number(number) = value
            && !Decimal::from(number).is_multiple_of(&step.value)
        {
            self.fail(format!("must be a multiple of {}", step.text));
        }
    }

    /// `minLength` and `maxLength`.
    pub fn length(&mut self, value: &Value, min: u64, max: Option<u64>) {
        if let Value::String(string) = value {
            self.count(string.chars().count(), min, max, "characters");
        }
    }

    /// `pattern`.
    pub fn pattern(&mut self, value: &Value, pattern: &Pattern) {
        if let Value::String(string) = value
            && !self.matches(string, pattern)
        {
            self.fail(format!("must match the pattern {}", pattern.source));
        }
    }

    pub(super) fn matches(&mut self, text: &str, pattern: &Pattern) -> bool {
        let verdict = pattern.is_match(text);
        if verdict.is_none() {
            let reason = format!("takes too long to check against the pattern {}", pattern.source);
            self.gave_up = Some(reason);
        }
        verdict == Some(true)
    }
}

/// Text that is the same for equal values, whatever their key order or way of writing numbers.
pub(crate) fn canonical(value: &Value) -> String {
    fn write(value: &Value, out: &mut String) {
        match value {
            Value::Number(number) => *out += &Decimal::from(number).to_string(),
            Value::Array(items) => {
                out.push('[');
                items.iter().for_each(|item| write(item, out));
                out.push(']');
            }
            Value::Object(members) => {
                let mut members: Vec<_> = members.iter().collect();
                members.sort_unstable_by_key(|(name, _)| *name);
                out.push('{');
                for (name, member) in members {
                    *out += &format!("{}:{name}", name.len());
                    write(member, out);
                }
                out.push('}');
            }
            _ => *out += &value.to_string(),
        }
        out.push(',');
    }
    let mut out = String::new();
    write(value, &mut out);
    out
}
