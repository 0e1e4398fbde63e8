//! The keywords that try a schema and go on by its verdict: unions, `not` and conditions.

use serde_json::Value;

use super::{Check, Fault, MOST_FAULTS, Problem, Validator};

/// Why one branch of a union did not match.
struct Miss {
    branch: Validator,
    faults: Vec<Fault>,
    found: usize,
}

impl Check {
    /// `anyOf` and `oneOf`. If no branch matches, the faults are those of the nearest.
    pub fn union(&mut self, value: &Value, branches: &[Validator]) {
        let (mut misses, mut matched) = (Vec::new(), false);
        for branch in branches {
            match self.attempt(value, *branch) {
                // Every branch that matches counts towards `unevaluated…`.
                None if self.tracking > 0 => matched = true,
                None => return,
                Some(miss) => misses.push(miss),
            }
        }
        if !matched && let Some(nearest) = self.nearest(value, misses) {
            self.found = self.found.saturating_add(nearest.found);
            self.faults.extend(nearest.faults);
            self.faults.truncate(MOST_FAULTS);
        }
    }

    /// `not`.
    pub fn not(&mut self, value: &Value, validator: Validator) {
        if self.passes(value, validator) {
            self.fail("has a form that the schema rules out".into());
        }
    }

    /// `if`, `then` and `else`.
    pub fn conditional(&mut self, value: &Value, condition: Validator, then: Validator, otherwise: Validator) {
        let outcome = if self.passes(value, condition) { then } else { otherwise };
        self.all(value, outcome);
    }

    /// One entry of `dependentSchemas`.
    pub fn schema_with(&mut self, value: &Value, given: &str, validator: Validator) {
        if value.get(given).is_some() {
            self.all(value, validator);
        }
    }

    pub(super) fn passes(&mut self, value: &Value, validator: Validator) -> bool {
        self.attempt(value, validator).is_none()
    }

    /// Runs a validator without letting its faults count. Those within objects and lists are only counted.
    fn attempt(&mut self, value: &Value, validator: Validator) -> Option<Miss> {
        self.attempts += 1;
        let miss = self.apart(value, validator);
        self.attempts -= 1;
        miss
    }

    fn apart(&mut self, value: &Value, validator: Validator) -> Option<Miss> {
        let outer = (std::mem::take(&mut self.faults), std::mem::take(&mut self.found));
        let evaluated = self.evaluated.len();
        self.all(value, validator);
        let faults = std::mem::replace(&mut self.faults, outer.0);
        let found = std::mem::replace(&mut self.found, outer.1);
        (found > 0).then(|| {
            self.evaluated.truncate(evaluated);
            Miss { branch: validator, faults, found }
        })
    }

    /// The branch that the caller most likely meant. Where the branches that tie with it fail on the
    /// same type or tag, its fault lists what they allow too.
    fn nearest(&mut self, value: &Value, mut misses: Vec<Miss>) -> Option<Miss> {
        misses.sort_by_key(|miss| (miss.kind_distance(), miss.found));
        let mut misses = misses.into_iter();
        let mut nearest = misses.next()?;
        let distance = nearest.kind_distance();
        if self.wants_faults() {
            nearest = self.apart(value, nearest.branch)?;
        }
        let rivals = misses.filter(|miss| distance > 0 && miss.kind_distance() == distance);
        for other in rivals.flat_map(|miss| miss.faults) {
            let same_place = nearest.faults.iter_mut().find(|fault| fault.path == other.path);
            match (same_place.map(|fault| &mut fault.problem), other.problem) {
                (Some(Problem::Type { expected, .. }), Problem::Type { expected: more, .. })
                    if other.path.is_empty() =>
                {
                    *expected = expected.or(more);
                }
                (Some(Problem::Allowed(enums)), Problem::Allowed(more)) => enums.extend(more),
                _ => {}
            }
        }
        Some(nearest)
    }
}

impl Miss {
    /// How plainly the value is of another kind than the branch: by type, by value, or by a tag.
    fn kind_distance(&self) -> u8 {
        let distance = |fault: &Fault| match (&fault.problem, fault.path.len()) {
            (Problem::Type { .. }, 0) => 3,
            (Problem::Allowed(_), 0) => 2,
            (Problem::Allowed(enums), 1) if enums.iter().all(|(a, b)| a.len() + b.len() == 1) => 1,
            _ => 0,
        };
        self.faults.iter().map(distance).max().unwrap_or(0)
    }
}
