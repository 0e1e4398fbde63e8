//! Reads a query: what its verb asks for, and how much each word says of its subject.

use std::ops::Range;

use wholeapi_model::index::{Intent, Role};

use super::tokens::{self, Reading, Token};
use super::{View, sentence};

/// The fewest words of a sentence. A shorter query is keywords, each of which was chosen with care.
const SENTENCE: usize = 6;
/// What a word of a sentence counts if it is a name, and if it stands in another clause than the verb.
const NAME: f32 = 0.5;
const ASIDE: f32 = 0.8;
/// What a name that must be looked up is worth as the word "search", and what that counts in a sentence.
const LOOKUP: f32 = 0.85;
const LOOKUP_IN_SENTENCE: f32 = 0.7;
/// The least worth of a reading that means much the same as its word.
const CLOSE: f32 = 0.65;
/// Readings that are worth less than this part of a word's best cost time and add only noise.
const FARTHEST: f32 = 0.55;

pub(super) struct Query {
    pub words: Vec<Word>,
    pub intent: Intent,
}

/// A word that is searched for.
pub(super) struct Word {
    /// Those that an offered operation has: best first, and each term once.
    pub readings: Vec<Reading>,
    /// How much it counts, up to 1.
    pub weight: f32,
    /// Whether it says what to act on, as `comments` does in "list the comments of an issue".
    pub is_object: bool,
    /// Whether it says only what to do, so that matching it alone is no match.
    pub is_plain_verb: bool,
}

pub(super) fn read(text: &str, view: &View) -> Query {
    let written = sentence::split(text);
    let is_sentence = written.len() >= SENTENCE;
    let tokens = tokens::read(&written, is_sentence, view);

    let is_question = text.contains('?');
    let (verb, intent) = stated_verb(&tokens).or_else(|| implied_verb(&tokens, view).filter(|_| !is_question)).unzip();
    let object = object(&tokens, verb, is_sentence);
    let intent = intent.or(is_question.then_some(Intent::Read));
    let intent = in_number(intent, &tokens[object.clone()], object.len() == tokens.len());

    let main_clause = verb.map(|verb| tokens[verb].clause);
    let is_reading = matches!(intent, Intent::Unknown | Intent::Read | Intent::List);
    let needs_lookup = (is_reading || !is_sentence) && tokens.iter().any(|token| token.needs_lookup);
    let content = tokens.into_iter().enumerate().filter(|(_, token)| !token.is_filler());
    let words = content.map(|(nth, token)| {
        let is_aside = main_clause.is_some_and(|main| main != token.clause);
        let emphasis = if token.is_name { NAME } else { 1.0 } * if is_aside { ASIDE } else { 1.0 };
        let readings = best_first(token.readings, view);
        // A word of a sentence that the document comes nowhere near is most likely a detail.
        let nearness = readings.first().map_or(1.0, |best| best.worth);
        let weight = if is_sentence { emphasis * nearness } else { 1.0 };
        Word { readings, weight, is_object: object.contains(&nth), is_plain_verb: token.role == Role::PlainVerb }
    });
    let lookup = needs_lookup.then(|| Word {
        readings: best_first(close(tokens::look_up("search".into(), LOOKUP, view).readings).collect(), view),
        weight: if is_sentence { LOOKUP_IN_SENTENCE } else { 1.0 },
        is_object: false,
        is_plain_verb: false,
    });
    Query { words: words.chain(lookup).collect(), intent }
}

/// The position of the first verb that opens a clause, and what it asks for: "Ana has left, so remove her account".
fn stated_verb(tokens: &[Token]) -> Option<(usize, Intent)> {
    let mut end = 0;
    tokens.chunk_by(|a, b| a.clause == b.clause).find_map(|clause| {
        end += clause.len();
        let first = clause.iter().position(|token| !token.is_filler()).unwrap_or(clause.len() - 1);
        // `transfers` and `invites` are nouns, unless an object follows.
        let is_noun = |token: &Token| token.is_plural && token.role == Role::Word && !takes_object(clause, first);
        let is_verb = |it: &Token| it.intent != Intent::Unknown && !is_noun(it) && !it.is_participle && !it.is_name;
        let nth = clause[..=first].iter().take_while(|token| token.role != Role::Article).position(is_verb)?;
        Some((end - clause.len() + nth, clause[nth].intent))
    })
}

/// A first word that no list has is a verb if an object follows it. It asks for what its meaning does, or else for a
/// write. A plain verb is one wherever it stands.
fn implied_verb(tokens: &[Token], view: &View) -> Option<(usize, Intent)> {
    let first = tokens.iter().position(|token| !token.is_filler())?;
    let plain = || tokens.iter().position(|token| token.role == Role::PlainVerb).map(|nth| (nth, tokens[nth].intent));
    let meanings = close(tokens[first].readings.clone()).map(|it| (it.worth, view.sections.intent(it.term)));
    let meaning = meanings.filter(|(_, intent)| *intent != Intent::Unknown).max_by(|a, b| a.0.total_cmp(&b.0));
    takes_object(tokens, first).then_some((first, meaning.map_or(Intent::Write, |(_, intent)| intent))).or_else(plain)
}

fn takes_object(tokens: &[Token], nth: usize) -> bool {
    tokens.get(nth + 1).is_some_and(|next| next.role == Role::Article)
}

/// The first run of nouns in the verb's clause, or else in the query.
fn object(tokens: &[Token], verb: Option<usize>, is_sentence: bool) -> Range<usize> {
    let is_noun = |&nth: &usize| !tokens[nth].is_filler() && Some(nth) != verb;
    let clause = verb.map_or(0, |verb| tokens.partition_point(|token| token.clause < tokens[verb].clause));
    let mut nouns = (clause..tokens.len()).chain(0..clause).filter(is_noun);
    let start = nouns.find(|&nth| !(is_sentence && tokens[nth].is_name)).unwrap_or_default();
    let run = (start..tokens.len()).take_while(|nth| is_noun(nth) && tokens[*nth].clause == tokens[start].clause);
    start..start + run.count()
}

/// A plural object asks for a list, unless a verb asks for a write or the first word may be one.
fn in_number(intent: Option<Intent>, object: &[Token], is_alone: bool) -> Intent {
    let is_plural = |noun: Option<&Token>| noun.is_some_and(|noun| noun.is_plural);
    match intent {
        Some(Intent::Read) if is_plural(object.last()) => Intent::List,
        None if is_plural(object.first()) || is_alone && is_plural(object.last()) => Intent::List,
        intent => intent.unwrap_or(Intent::Unknown),
    }
}

fn close(readings: Vec<Reading>) -> impl Iterator<Item = Reading> {
    readings.into_iter().filter(|reading| reading.worth >= CLOSE)
}

fn best_first(mut readings: Vec<Reading>, view: &View) -> Vec<Reading> {
    readings.retain(|reading| view.has(reading.term));
    readings.sort_by(|a, b| a.term.cmp(&b.term).then(b.worth.total_cmp(&a.worth)));
    readings.dedup_by_key(|reading| reading.term);
    readings.sort_by(|a, b| b.worth.total_cmp(&a.worth));
    let least = readings.first().map_or(0.0, |best| FARTHEST * best.worth);
    readings.retain(|reading| reading.worth >= least);
    readings
}
