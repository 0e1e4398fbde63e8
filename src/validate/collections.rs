//! The keywords for arrays and objects.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{Check, Problem, Step, Validator, address, canonical};
use crate::table::Pattern;

impl Check {
    /// `prefixItems`.
    pub fn prefix_items(&mut self, value: &Value, validators: &[Validator]) {
        for ((index, item), validator) in items(value).zip(validators) {
            self.descend(item, *validator, || Step::Item(index));
        }
    }

    /// `items`, after the `skip` items of `prefixItems`.
    pub fn items(&mut self, value: &Value, skip: usize, validator: Validator) {
        for (index, item) in items(value).skip(skip) {
            self.descend(item, validator, || Step::Item(index));
        }
    }

    /// `minItems` and `maxItems`.
    pub fn item_count(&mut self, value: &Value, min: u64, max: Option<u64>) {
        if let Value::Array(items) = value {
            self.count(items.len(), min, max, "items");
        }
    }

    /// `uniqueItems`.
    pub fn unique_items(&mut self, value: &Value) {
        let mut seen = HashMap::new();
        for (index, item) in items(value) {
            if let Some(earlier) = seen.insert(canonical(item), index) {
                let problem = Problem::Other(format!("repeats item {earlier}, and items must differ"));
                self.record(Some(Step::Item(index)), problem);
            }
        }
    }

    /// `contains`, `minContains` and `maxContains`.
    pub fn contains(&mut self, value: &Value, validator: Validator, min: u64, max: Option<u64>) {
        let Value::Array(items) = value else { return };
        let mut matching = 0;
        for item in items {
            if self.passes(item, validator) {
                matching += 1;
                self.note_evaluated(item);
            }
        }
        self.count(matching, min, max, "items of the kind that it must contain");
    }

    /// `properties`, sorted by name.
    pub fn properties(&mut self, value: &Value, properties: &[(&str, Validator)]) {
        for (name, member) in members(value) {
            if let Ok(at) = properties.binary_search_by_key(&name, |(known, _)| known) {
                self.descend(member, properties[at].1, || Step::Member(name.into()));
            }
        }
    }

    /// `required`.
    pub fn required(&mut self, value: &Value, names: &[&str]) {
        self.present(value, names, "is required");
    }

    /// One entry of `dependentRequired`.
    pub fn required_with(&mut self, value: &Value, given: &str, names: &[&str]) {
        if value.get(given).is_some() {
            self.present(value, names, &format!("is required together with {given}"));
        }
    }

    fn present(&mut self, value: &Value, names: &[&str], message: &str) {
        let Value::Object(members) = value else {
            return;
        };
        for name in names.iter().filter(|name| !members.contains_key(**name)) {
            self.record(Some(Step::Member(name.to_string())), Problem::Other(message.into()));
        }
    }

    /// One entry of `patternProperties`.
    pub fn pattern_properties(&mut self, value: &Value, pattern: &Pattern, validator: Validator) {
        for (name, member) in members(value) {
            if self.matches(name, pattern) {
                self.descend(member, validator, || Step::Member(name.into()));
            }
        }
    }

    /// `additionalProperties`, beside the sorted `names` and the `patterns` that the schema
    /// declares. No validator means that there may be none.
    pub fn additional(
        &mut self,
        value: &Value,
        names: &'static [&'static str],
        patterns: &[&Pattern],
        validator: Option<Validator>,
    ) {
        for (name, member) in members(value) {
            if names.binary_search(&name).is_ok() || patterns.iter().any(|pattern| self.matches(name, pattern)) {
                continue;
            }
            match validator {
                Some(validator) => self.descend(member, validator, || Step::Member(name.into())),
                None => self.record(Some(Step::Member(name.into())), Problem::Undeclared(names)),
            }
        }
    }

    /// `propertyNames`.
    pub fn property_names(&mut self, value: &Value, validator: Validator) {
        for (name, _) in members(value) {
            self.descend(&name.into(), validator, || Step::Member(format!("{name} (the name)")));
        }
    }

    /// `minProperties` and `maxProperties`.
    pub fn property_count(&mut self, value: &Value, min: u64, max: Option<u64>) {
        if let Value::Object(members) = value {
            self.count(members.len(), min, max, "fields");
        }
    }

    /// Starts to note what is looked at, for the [`Check::unevaluated`] that ends the validator.
    pub fn track(&mut self) -> usize {
        self.tracking += 1;
        self.evaluated.len()
    }

    /// `unevaluatedItems` and `unevaluatedProperties`.
    pub fn unevaluated(&mut self, value: &Value, since: usize, item: Option<Validator>, member: Option<Validator>) {
        let evaluated: HashSet<_> = self.evaluated[since..].iter().copied().collect();
        let left = |child: &Value| !evaluated.contains(&address(child));
        if let Some(validator) = item {
            for (index, item) in items(value).filter(|(_, item)| left(item)) {
                self.descend(item, validator, || Step::Item(index));
            }
        }
        if let Some(validator) = member {
            for (name, member) in members(value).filter(|(_, member)| left(member)) {
                self.descend(member, validator, || Step::Member(name.into()));
            }
        }
        self.tracking -= 1;
    }
}

fn items(value: &Value) -> impl Iterator<Item = (usize, &Value)> {
    value.as_array().into_iter().flatten().enumerate()
}

fn members(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(name, member)| (name.as_str(), member))
}
