//! Follows two APIs' shapes side by side, and finds the changes under a parameter, body or response.
//!
//! Operations share shapes, so each pair of shapes is compared once and its notes are reused.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::values::{self, Comparison, Step};
use super::{Note, Notes, Rule, Verdict};
use crate::flat::{Direction, MAX_COMBINATIONS};
use crate::ir::{Api, SchemaId};
use crate::review::shape::{ShapeId, Shapes};

/// The most changes of one verdict that are listed under one parameter, body or response. In a
/// document whose schemas all lead to each other, every change is under every response.
const MAX_LISTED: usize = 100;

/// Compares the values of two APIs that travel one way.
pub struct Walker<'a> {
    pub old: Shapes<'a>,
    pub new: Shapes<'a>,
    pairs: IndexSet<[ShapeId; 2]>,
    /// One for each of `pairs`.
    compared: Vec<Pair>,
    /// The most pairs to compare. Cycles of unlike lengths pair every shape with every other.
    limit: usize,
    /// The notes under each pair that was asked about.
    listed: HashMap<usize, Vec<Note>>,
}

#[derive(Default)]
struct Pair {
    /// Each note, with the variant that it is about. Places are relative.
    notes: Vec<(Option<String>, Note)>,
    children: Vec<(Step, usize)>,
    parents: Vec<usize>,
    /// For each verdict, whether a change here or further in has it.
    reaches: [bool; 3],
}

impl<'a> Walker<'a> {
    pub fn new(old: &'a Api, new: &'a Api, direction: Direction) -> Self {
        Walker {
            old: Shapes::new(old, direction),
            new: Shapes::new(new, direction),
            pairs: IndexSet::new(),
            compared: Vec::new(),
            limit: 4 * (old.schemas.0.len() + new.schemas.0.len() + MAX_COMBINATIONS),
            listed: HashMap::new(),
        }
    }

    /// Notes the changes between the schemas that the two APIs have at `place`.
    pub fn compare(&mut self, place: &str, [old, new]: [Option<SchemaId>; 2], notes: &mut Notes) {
        let root = [self.old.root(old), self.new.root(new)];
        let root = self.pairs.insert_full(root).0;
        self.compare_new_pairs();
        let listed = self.listed.entry(root);
        for note in listed.or_insert_with(|| list(&self.compared, root)) {
            notes.add(format!("{place}{}", note.place), note.rule, &note.message);
        }
    }

    fn compare_new_pairs(&mut self) {
        let first = self.compared.len();
        while let Some(&pair) = self.pairs.get_index(self.compared.len()) {
            let Comparison { notes, children } = match self.pairs.len() < self.limit {
                true => values::compare(&self.old, &self.new, pair),
                false => Comparison::too_intricate(),
            };
            let children = children.into_iter();
            let children = children.map(|(step, pair)| (step, self.pairs.insert_full(pair).0));
            self.compared.push(Pair { notes, children: children.collect(), ..Pair::default() });
        }

        let mut found = Vec::new();
        for at in first..self.compared.len() {
            let notes = self.compared[at].notes.iter();
            found.extend(notes.map(|(_, note)| (at, note.rule.verdict() as usize)));
            for child in 0..self.compared[at].children.len() {
                let child = self.compared[at].children[child].1;
                let child = &mut self.compared[child];
                child.parents.push(at);
                found.extend((0..3).filter(|&v| child.reaches[v]).map(|v| (at, v)));
            }
        }
        while let Some((at, verdict)) = found.pop() {
            let pair = &mut self.compared[at];
            if !std::mem::replace(&mut pair.reaches[verdict], true) {
                found.extend(pair.parents.iter().map(|&parent| (parent, verdict)));
            }
        }
    }
}

/// The changes under `root`, each at the nearest place that has it.
fn list(pairs: &[Pair], root: usize) -> Vec<Note> {
    let mut listed = Vec::new();
    let mut seen = HashSet::new();
    let mut counts = [0; Verdict::ALL.len()];
    let mut reached: IndexMap<usize, Option<(usize, &Step)>> = IndexMap::from([(root, None)]);
    let mut next = 0;
    while let Some((&at, &way_in)) = reached.get_index(next) {
        for (variant, note) in &pairs[at].notes {
            let count = &mut counts[note.rule.verdict() as usize];
            if *count > MAX_LISTED {
                continue;
            }
            let way = std::iter::successors(way_in, |&(parent, _)| reached[parent]);
            let steps: Vec<_> = way.map(|(_, step)| step).collect();
            let places = steps.iter().rev().map(|step| step.place.as_str());
            let place: String = places.chain([note.place.as_str()]).collect();
            // What the variants of a value share would otherwise be said once for each.
            if !seen.insert((place.clone(), &note.message)) {
                continue;
            }
            *count += 1;
            let variant = variant.iter().chain(steps.iter().flat_map(|step| &step.variant));
            let (place, message) = match variant.into_iter().next() {
                _ if *count > MAX_LISTED => (String::new(), more(note.rule)),
                Some(variant) => (place, format!("{}, in the variant {variant}", note.message)),
                None => (place, note.message.clone()),
            };
            listed.push(Note { place, rule: note.rule, message });
        }
        for (step, child) in &pairs[at].children {
            let mut verdicts = pairs[*child].reaches.into_iter().zip(counts);
            if verdicts.any(|(is_reached, count)| is_reached && count <= MAX_LISTED) {
                reached.entry(*child).or_insert(Some((next, step)));
            }
        }
        next += 1;
    }
    listed
}

fn more(rule: Rule) -> String {
    let verdict = rule.verdict().name();
    format!("has more {verdict} changes than the {MAX_LISTED} that are listed")
}
