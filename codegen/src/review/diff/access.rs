//! Compares who may call an operation.

use super::{Notes, Rule};
use crate::ir::{Api, Approval, Effect, Operation, Secrets};
use crate::review::words::{self, sorted};

pub fn compare(old: &Operation, new: &Operation, notes: &mut Notes) {
    let change = match (old.effect, new.effect) {
        (before, after) if before == after => None,
        (_, Effect::Read) => Some((Rule::NowARead, "now counts as a read, so it needs no grant")),
        (Effect::Read, _) => Some((Rule::AccessNarrowed, "now counts as a write, so it needs a grant")),
        (_, Effect::Destroy) => Some((Rule::AccessNarrowed, "is now destructive, so --no-destructive withholds it")),
        (_, Effect::Write) => Some((Rule::MarkerRemoved, "is no longer destructive")),
    };
    if let Some((rule, message)) = change {
        notes.add("operation", rule, message);
    }
    if old.effect != Effect::Read && new.effect != Effect::Read {
        let rule = match old.area.to_lowercase() == new.area.to_lowercase() {
            true => Rule::Reworded,
            false => Rule::AreaChanged,
        };
        notes.value("area", rule, &old.area, &new.area);
    }

    let change = match (&old.secrets, &new.secrets) {
        (Secrets::Withheld(_), Secrets::Withheld(_)) => None,
        (before, after) if before == after => None,
        (_, Secrets::Withheld(_)) => {
            Some((Rule::AccessNarrowed, "now hands out a secret, so it needs --allow-secrets"))
        }
        (Secrets::Withheld(_), _) => Some((Rule::MarkerRemoved, "no longer needs --allow-secrets")),
        (_, Secrets::Shown) => Some((Rule::MarkerRemoved, "now shows its secret")),
        (_, Secrets::Cut) => Some((Rule::SettingChanged, "is no longer exempt from the cutting of secrets")),
    };
    if let Some((rule, message)) = change {
        notes.add("operation", rule, message);
    }

    let outside = [old, new].map(|operation| operation.outside.is_some());
    let set = (Rule::Moved, "is now outside the API");
    notes.flag("operation", outside, set, (Rule::Moved, "is now part of the API"));
    let active = [old, new].map(|operation| operation.outside.is_none_or(|outside| outside.active));
    let cleared = (Rule::OperationGone, "is no longer active");
    notes.flag("operation", active, (Rule::AccessWidened, "is now active"), cleared);

    let scopes = [old, new].map(|operation| &operation.scopes[..]);
    both_ways("scopes", scopes, scopes_admit, words::scopes, notes);
    let verticals = [old, new].map(|operation| &operation.verticals[..]);
    both_ways("verticals", verticals, verticals_admit, |verticals| sorted(verticals), notes);
}

pub fn approvals(apis: [&Api; 2], operations: [&Operation; 2], notes: &mut Notes) {
    let [old, new] = [0, 1].map(|side| Vec::from_iter(apis[side].approvals_of(operations[side])));
    let describe = |rules: &[&Approval]| sorted(rules.iter().copied().map(words::approval));
    let rules = [&old[..], &new];
    if approvals_admit(&old, &new) && approvals_admit(&new, &old) {
        notes.value("approval", Rule::SettingChanged, describe(&old), describe(&new));
    }
    both_ways("approval", rules, approvals_admit, describe, notes);
}

/// A condition may let some callers in and shut others out at once. `admits(a, b)` is whether `a`
/// lets through all that `b` does.
fn both_ways<T>(
    place: &str,
    [old, new]: [&[T]; 2],
    admits: fn(&[T], &[T]) -> bool,
    describe: impl Fn(&[T]) -> String,
    notes: &mut Notes,
) {
    for (rule, is_kept) in [(Rule::AccessNarrowed, admits(new, old)), (Rule::AccessWidened, admits(old, new))] {
        if !is_kept {
            let [old, new] = [old, new].map(|side| words::quoted(&describe(side)));
            notes.add(place, rule, format!("changed from {old} to {new}"));
        }
    }
}

fn scopes_admit(needed: &[Vec<String>], others: &[Vec<String>]) -> bool {
    let opens = |held: &Vec<String>| needed.iter().any(|all| all.iter().all(|scope| held.contains(scope)));
    needed.is_empty() || (!others.is_empty() && others.iter().all(opens))
}

fn verticals_admit(offered: &[String], others: &[String]) -> bool {
    let is_offered = |other: &String| offered.iter().any(|vertical| vertical.eq_ignore_ascii_case(other));
    offered.is_empty() || (!others.is_empty() && others.iter().all(is_offered))
}

fn approvals_admit(rules: &[&Approval], others: &[&Approval]) -> bool {
    let holds_as_much = |other: &Approval, rule: &Approval| {
        let counts_alike = other.subject == rule.subject && other.distinct == rule.distinct;
        let holds = other.free == 0 || (counts_alike && other.free <= rule.free && other.window >= rule.window);
        holds && (rule.ask_client || !other.ask_client)
    };
    rules.iter().all(|rule| others.iter().any(|other| holds_as_much(other, rule)))
}
