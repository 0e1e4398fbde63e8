//! Scores operations: BM25 over each word's best reading, raised where the query accounts for the
//! operation's whole name, and lowered where its verb asks for something else.

use super::View;
use super::index::{Key, Posting};
use super::query::{Query, Reading, Word};

/// How much it adds when the query covers all of the summary, of the path, and when its object is
/// the path's last segment.
const SUMMARY: f32 = 0.5;
const PATH: f32 = 0.5;
const RESOURCE: f32 = 0.3;
/// What two words side by side add, beside one word.
const PAIR: f32 = 0.2;
/// How much a plain verb counts as a word, since it already counts as the intent.
const PLAIN_VERB: f32 = 0.5;
/// The least share of the best score that is still a match.
const CUT_OFF: f32 = 0.25;

#[derive(Default, Clone, Copy)]
struct Tally {
    text: f32,
    /// The parts of the summary, the path and its last segment that the query accounts for.
    covered: [f32; 3],
    has_subject: bool,
}

/// A word's best match in one operation.
#[derive(Clone, Copy)]
struct Match {
    value: f32,
    /// How much of the posting's shares the word accounts for.
    credit: f32,
    posting: Posting,
}

pub(super) fn rank(query: &Query, view: &View) -> Vec<usize> {
    let offered = view.offered.iter().filter(|&&offered| offered).count() as f32;
    let rarity = |uses: f32| (1.0 + offered / (uses + 0.5)).ln();
    let only_verbs = query.words.iter().all(|word| word.is_plain_verb);
    let mut tallies = vec![Tally::default(); view.offered.len()];
    let mut best = vec![None; view.offered.len()];

    for word in &query.words {
        let weight = if word.is_plain_verb { PLAIN_VERB } else { 1.0 };
        for operation in matches(word, view, rarity, &mut best) {
            let Some(Match {
                value,
                credit,
                posting,
            }) = best[operation].take()
            else {
                continue;
            };
            let tally = &mut tallies[operation];
            let [summary, path, resource] = posting.shares();
            tally.text += weight * value;
            tally.covered[0] += credit * summary;
            tally.covered[1] += credit * path;
            tally.covered[2] += if word.is_object {
                credit * resource
            } else {
                0.0
            };
            tally.has_subject |= only_verbs || !word.is_plain_verb;
        }
    }
    for &pair in &query.pairs {
        let rarity = rarity(uses(pair, view));
        for posting in view.postings(pair) {
            tallies[posting.operation()].text += PAIR * rarity * posting.strength();
        }
    }

    let matched = tallies
        .iter()
        .enumerate()
        .filter(|(_, tally)| tally.has_subject);
    let scores = matched.map(|(operation, tally)| {
        let [summary, path, resource] = tally.covered.map(|part| part.min(1.0));
        let naming = 1.0 + SUMMARY * summary + PATH * path + RESOURCE * resource;
        (
            operation,
            tally.text * naming * view.sections.fit(operation, query.intent),
        )
    });
    best_first(scores.collect())
}

/// Leaves the word's best match of each operation in `best`, and returns those operations.
fn matches(
    word: &Word,
    view: &View,
    rarity: impl Fn(f32) -> f32,
    best: &mut [Option<Match>],
) -> Vec<usize> {
    let mut operations = Vec::new();
    // A reading is as rare as it is to match this well or better, so that an obscure synonym
    // never outweighs the word itself.
    let mut uses_so_far = 0.0;
    for equals in word.readings.chunk_by(|a, b| a.worth == b.worth) {
        uses_so_far += equals
            .iter()
            .map(|reading| uses(reading.term, view))
            .sum::<f32>();
        let rarity = rarity(uses_so_far);
        for &Reading { term, worth, span } in equals {
            let credit = worth / span as f32;
            let weight = rarity * worth / (span as f32).sqrt();
            for posting in view.postings(term) {
                let value = weight * posting.strength();
                let best = &mut best[posting.operation()];
                if best.is_none() {
                    operations.push(posting.operation());
                }
                if best.is_none_or(|best| value > best.value) {
                    *best = Some(Match {
                        value,
                        credit,
                        posting,
                    });
                }
            }
        }
    }
    operations
}

/// How many operations are about a term. A passing mention counts as a fraction.
fn uses(term: Key, view: &View) -> f32 {
    view.postings(term).map(Posting::strength).sum()
}

fn best_first(mut scores: Vec<(usize, f32)>) -> Vec<usize> {
    let top = scores.iter().map(|(_, score)| *score).fold(0.0, f32::max);
    scores.retain(|(_, score)| *score >= CUT_OFF * top);
    // Positive floats sort as their bits do.
    scores.sort_unstable_by_key(|&(operation, score)| {
        u64::from(!score.to_bits()) << 32 | operation as u64
    });
    scores.into_iter().map(|(operation, _)| operation).collect()
}
