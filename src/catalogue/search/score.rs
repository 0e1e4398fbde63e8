//! Scores operations: BM25 over each word's best reading, raised where the query accounts for the
//! operation's whole name, and lowered where its verb asks for something else.

use wholeapi_model::index::{Key, Posting};

use super::View;
use super::query::{Query, Word};
use super::tokens::Reading;

/// How much it adds when the query covers all of the title (the summary and the id), all of the
/// path, and when its object is the path's last segment.
const TITLE: f32 = 0.5;
const PATH: f32 = 0.8;
const RESOURCE: f32 = 0.4;
/// How much a plain verb counts as a word, since it already counts as the intent.
const PLAIN_VERB: f32 = 0.5;
/// What a word's further readings add to its best: together they make its meaning likelier.
const FURTHER_READING: f32 = 0.3;
/// The least share of the best score that is still a match.
const CUT_OFF: f32 = 0.2;

/// How well one word, or all of a query, matches one operation.
#[derive(Default, Clone, Copy)]
struct Match {
    text: f32,
    /// The parts of the title, the path and its last segment that are accounted for.
    covered: [f32; 3],
    /// Whether more matched than a plain verb.
    has_subject: bool,
}

pub(super) fn rank(query: &Query, view: &View) -> Vec<usize> {
    let offered = view.offered.iter().filter(|&&offered| offered).count() as f32;
    let rarity = |uses: f32| (1.0 + offered / (uses + 0.5)).ln();
    let only_verbs = query.words.iter().all(|word| word.is_plain_verb);
    let mut totals = vec![Match::default(); view.offered.len()];
    let mut best = totals.clone();

    for word in &query.words {
        let weight = word.weight * if word.is_plain_verb { PLAIN_VERB } else { 1.0 };
        for operation in matches(word, view, rarity, &mut best) {
            let (found, total) = (std::mem::take(&mut best[operation]), &mut totals[operation]);
            let [title, path, resource] = found.covered;
            total.text += weight * found.text;
            total.covered[0] += word.weight * title;
            total.covered[1] += word.weight * path;
            total.covered[2] += if word.is_object { word.weight * resource } else { 0.0 };
            total.has_subject |= only_verbs || !word.is_plain_verb;
        }
    }

    let matched = totals.iter().enumerate().filter(|(_, it)| it.has_subject);
    let scores = matched.map(|(operation, total)| {
        let [title, path, resource] = total.covered.map(|part| part.min(1.0));
        let naming = 1.0 + TITLE * title + PATH * path + RESOURCE * resource;
        let fit = view.sections.fit(operation, query.intent);
        (operation, total.text * naming * fit)
    });
    best_first(scores.collect())
}

/// Leaves the word's best match of each operation in `best`, and returns those operations.
fn matches(word: &Word, view: &View, rarity: impl Fn(f32) -> f32, best: &mut [Match]) -> Vec<usize> {
    let mut operations = Vec::new();
    // A reading is as rare as it is to match this well or better, so that an obscure synonym
    // never outweighs the word itself.
    let mut uses_so_far = 0.0;
    // The nearest that the document comes to a word counts in full. The word's weight may make up for that.
    let nearest = word.readings.first().map_or(1.0, |it| it.worth);
    for equals in word.readings.chunk_by(|a, b| a.worth == b.worth) {
        uses_so_far += equals.iter().map(|it| uses(it.term, view)).sum::<f32>();
        let rarity = rarity(uses_so_far);
        for &Reading { term, worth, span } in equals {
            let weight = rarity * worth / nearest / (span as f32).sqrt();
            let credit = worth.sqrt() / span as f32;
            for posting in view.postings(term) {
                let best = &mut best[posting.operation()];
                if best.text == 0.0 {
                    operations.push(posting.operation());
                }
                let text = weight * posting.strength();
                best.text = best.text.max(text) + FURTHER_READING * best.text.min(text);
                // Each name has its own best reading: `repository` here, and `repos` there.
                for (covered, share) in best.covered.iter_mut().zip(posting.shares()) {
                    *covered = covered.max(credit * share);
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
    scores.sort_unstable_by_key(|&(operation, score)| u64::from(!score.to_bits()) << 32 | operation as u64);
    scores.into_iter().map(|(operation, _)| operation).collect()
}
