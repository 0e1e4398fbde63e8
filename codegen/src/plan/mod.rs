//! Decides all that a server is made of, as plain data. The emitter only prints it.

mod calls;
mod checks;
mod names;
mod redaction;
mod tools;
mod types;
mod validators;

pub use calls::{Call, Choice, Field, Kind};
pub use checks::{Checks, Step, Validator};
pub use redaction::{Marked, Redaction, Shape};

use crate::ir::{Api, Approval, Route};
use crate::label::Label;
use crate::{contract, index, surface};
use types::TypeSets;
use validators::Validators;

/// A server, before it is Rust.
pub struct Plan<'a> {
    /// What is printed as it was lowered.
    pub api: &'a Api,
    /// Every id and alias, sorted, with its operation's position.
    pub names: Vec<(&'a str, usize)>,
    /// The operations that are left out or skipped.
    pub hidden: Vec<Hidden<'a>>,
    /// Each rule with the positions of its operations.
    pub approvals: Vec<(&'a Approval, Vec<usize>)>,
    pub redaction: Redaction<'a>,
    /// One for each operation.
    pub calls: Vec<Call<'a>>,
    pub choices: Vec<Choice<'a>>,
    /// The body of each [`Validator::Own`].
    pub validators: Vec<Checks<'a>>,
    /// The files that a server reads as data, by name.
    pub data: [(&'static str, Vec<u8>); 5],
}

/// The requests that would reach an operation which is not compiled in.
pub struct Hidden<'a> {
    pub route: &'a Route,
    pub selector: &'a str,
    pub spanning: &'a [String],
}

pub fn plan(api: &Api) -> Plan<'_> {
    let validators = Validators::of(api);
    let (calls, choices) = calls::plan(api, &TypeSets::of(&api.schemas), &validators);
    Plan {
        api,
        names: names(api),
        hidden: hidden(api),
        approvals: api.approvals.iter().map(|rule| (rule, positions(rule, api))).collect(),
        redaction: redaction::plan(api),
        calls,
        choices,
        validators: validators.bodies(),
        data: [
            ("label.bin", Label::of(api).to_bytes()),
            ("index.bin", index::build(api)),
            ("contracts.bin", contract::build(api)),
            ("config_tools.json", tools::data(api.tools.iter().cloned())),
            ("each_tools.json", tools::data(surface::each(api))),
        ],
    }
}

fn names(api: &Api) -> Vec<(&str, usize)> {
    let mut names = Vec::new();
    for (position, operation) in api.operations.iter().enumerate() {
        names.extend(operation.aliases.iter().chain([&operation.id]).map(|name| (name.as_str(), position)));
    }
    names.sort();
    names
}

fn hidden(api: &Api) -> Vec<Hidden<'_>> {
    let hidden =
        api.hidden.iter().map(|it| Hidden { route: &it.route, selector: &it.selector, spanning: &it.spanning });
    hidden.chain(api.skipped.iter().map(|it| Hidden { route: &it.route, selector: "", spanning: &[] })).collect()
}

fn positions(rule: &Approval, api: &Api) -> Vec<usize> {
    (0..api.operations.len()).filter(|&at| rule.operations.contains(&api.operations[at].id)).collect()
}
