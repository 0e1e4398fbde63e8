//! One thing wrong with a value, and how it reads.

use std::fmt::{Display, Formatter, Result};

use super::Types;
use crate::text::{excerpt, listed, undeclared};

pub(super) struct Fault {
    /// The way to the faulty value, innermost step first, since it is built on the way out.
    pub path: Vec<Step>,
    pub problem: Problem,
}

#[derive(PartialEq)]
pub(super) enum Step {
    Member(String),
    Item(usize),
}

/// A union compares and merges the first two kinds across its branches.
pub(super) enum Problem {
    Type {
        expected: Types,
        found: Types,
    },
    /// The allowed values of one `enum` or more: its strings, and its other values as JSON.
    Allowed(Vec<(&'static [&'static str], &'static [&'static str])>),
    /// A member that is not among these.
    Undeclared(&'static [&'static str]),
    Other(String),
}

impl Display for Fault {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        for step in self.path.iter().rev() {
            match step {
                Step::Member(name) => write!(f, ".{}", excerpt(name))?,
                Step::Item(index) => write!(f, "[{index}]")?,
            }
        }
        match &self.problem {
            Problem::Type { expected, found } => write!(f, ": must be {expected}, not {found}"),
            Problem::Allowed(enums) => {
                let values = enums.iter().flat_map(|(strings, others)| {
                    let quoted = strings.iter().map(|string| format!("{string:?}"));
                    quoted.chain(others.iter().map(|other| other.to_string()))
                });
                write!(f, ": must be one of {}", listed(values))
            }
            Problem::Undeclared(names) => match self.path.first() {
                Some(Step::Member(name)) => write!(f, ": {}", undeclared(name, names)),
                _ => write!(f, ": is not declared"),
            },
            Problem::Other(message) => write!(f, ": {message}"),
        }
    }
}
