//! Every rule, on the edits in `cases.txt`.
//!
//! A case opens with a rule, whether it fires or stays silent, and a title. Each `-` line is text
//! of the document or the config, and the `+` line after it, if any, replaces it.

use std::collections::BTreeSet;

use serde_json::json;
use wholeapi_codegen::diff::Rule;

use super::{catalogue, compare, versions};

struct Case {
    heading: &'static str,
    rule: &'static str,
    fires: bool,
    edits: Vec<(&'static str, String)>,
}

fn cases() -> impl Iterator<Item = Case> {
    include_str!("cases.txt").split("\n\n").map(|text| {
        let mut lines = text.lines().peekable();
        let heading = lines.next().unwrap();
        let (rule, rest) = heading.split_once(' ').unwrap();
        let mut edits = Vec::new();
        while let Some(old) = lines.next() {
            let new = lines.next_if(|line| line.starts_with('+')).unwrap_or("+");
            edits.push((&old[1..], new[1..].replace("\\n", "\n")));
        }
        Case { heading, rule, fires: rest.starts_with("fires"), edits }
    })
}

#[test]
fn each_rule_has_a_case_that_fires_and_one_that_stays_silent() {
    let covered = BTreeSet::from_iter(cases().map(|case| (case.rule, case.fires)));
    for rule in Rule::ALL {
        let name = json!(rule);
        for fires in [true, false] {
            assert!(covered.contains(&(name.as_str().unwrap(), fires)), "{rule:?}, fires: {fires}");
        }
    }
}

#[test]
fn edits_get_their_verdicts() {
    let mut transcript = String::new();
    for case in cases() {
        let folder = versions(&case.edits);
        transcript += &format!("\n{}\n", case.heading);
        for (arrow, old, new) in [("->", "old", "new"), ("<-", "new", "old")] {
            let diff = compare(&folder, old, new);
            let result = diff.json();
            let changes = result["changes"].as_array().unwrap();
            for change in changes {
                let words = ["rule", "operation", "place", "message"].map(|key| change[key].as_str().unwrap_or("API"));
                transcript += &format!("  {arrow} {}\n", words.join(" | "));
            }

            let fired = changes.iter().any(|change| change["rule"] == case.rule);
            assert!(arrow == "<-" || fired == case.fires, "{}: {result:#}", case.heading);
            let needs_review = changes.iter().any(|change| change["verdict"] != "compatible");
            assert_eq!(diff.is_compatible(), !needs_review, "{}", case.heading);
            let [old, new] = [old, new].map(|side| catalogue(&folder.path(side).join("openapi.yaml")));
            let is_same = old == new;
            assert!(!(needs_review && is_same), "the snapshot misses {}", case.heading);
        }
    }
    insta::assert_snapshot!(transcript);
}
