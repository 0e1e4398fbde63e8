//! How much each word of an operation says about it.
//!
//! A term is a folded word, or neighbouring words written together. That one spelling serves
//! phrases (`pull request`) and compounds (`config map` beside `configmaps`) alike.

use std::collections::BTreeMap;

use wholeapi_model::index::Evidence;

use super::passages::{Field, Passage};
use super::vocabulary::Vocabulary;
use super::words;

const SUMMARY: f32 = 2.0;
const ID: f32 = 0.8;
const SEGMENT: f32 = 1.2;
const KEYWORD: f32 = 4.0;
const TAG: f32 = 0.6;
const DESCRIPTION: f32 = 0.8;
const INPUT: f32 = 0.35;
const CHOICE: f32 = 0.45;
const INPUT_DESCRIPTION: f32 = 0.12;
const OUTPUT: f32 = 0.3;
const OUTPUT_MEMBER: f32 = 0.15;
/// The evidence at which a term has half of its full strength, as BM25's `k1`.
const SATURATION: f32 = 1.2;
/// The word of a text that counts half as much as the first: texts open with their subject.
const HALF_WAY: f32 = 25.0;
/// What each repetition within a field adds.
const REPETITION: f32 = 0.2;
/// How much a path segment names the operation, beside the segment after it.
const PARENT: f32 = 0.6;
/// The most bytes of one text that are read, and of one word.
const LONGEST_TEXT: usize = 1500;
const LONGEST_WORD: usize = 40;

pub type Terms = BTreeMap<String, Evidence>;

/// The terms of one operation.
pub fn weigh(passages: &[Passage], vocabulary: &Vocabulary) -> Terms {
    let mut mentions: BTreeMap<(String, Field), f32> = BTreeMap::new();
    let mut terms = Terms::new();
    let segments = passages.iter().filter(|(field, _)| *field == Field::Segment).count();
    let whole_path: f32 = (0..segments).map(|up| PARENT.powi(up as i32)).sum();
    let mut segments_after = segments as i32;

    for &(field, text) in passages {
        segments_after -= i32::from(field == Field::Segment);
        for mention in read(field, text, vocabulary) {
            let evidence = terms.entry(mention.term.clone()).or_default();
            if matches!(field, Field::Summary | Field::Id) {
                evidence.title += mention.share / 2.0;
            } else if field == Field::Segment {
                evidence.path += mention.share * PARENT.powi(segments_after) / whole_path;
                evidence.resource += if segments_after == 0 { mention.share } else { 0.0 };
            }
            let weight = weight(field) / (1.0 + mention.position as f32 / HALF_WAY);
            let sum = mentions.entry((mention.term, field)).or_default();
            *sum = (sum.max(weight) + REPETITION * sum.min(weight)).min(2.0 * self::weight(field));
        }
    }
    for ((term, _), weight) in mentions {
        terms.entry(term).or_default().strength += weight;
    }
    for evidence in terms.values_mut() {
        evidence.strength /= evidence.strength + SATURATION;
    }
    terms
}

fn weight(field: Field) -> f32 {
    match field {
        Field::Summary => SUMMARY,
        Field::Id => ID,
        Field::Segment => SEGMENT,
        Field::Keyword => KEYWORD,
        Field::Tag => TAG,
        Field::Description => DESCRIPTION,
        Field::Input => INPUT,
        Field::Choice => CHOICE,
        Field::InputDescription => INPUT_DESCRIPTION,
        Field::Output => OUTPUT,
        Field::OutputMember => OUTPUT_MEMBER,
    }
}

struct Mention {
    term: String,
    /// How many words of the text come before it.
    position: usize,
    /// The part of the text that it makes up.
    share: f32,
}

fn read(field: Field, text: &str, vocabulary: &Vocabulary) -> Vec<Mention> {
    let text = &text[..text.floor_char_boundary(LONGEST_TEXT)];
    // The addresses of Markdown links say nothing about an operation.
    let prose = text.split([' ', '\n', '(']).filter(|part| !part.contains("://"));
    let all = prose.flat_map(words::split).filter(|word| word.len() <= LONGEST_WORD);
    let all: Vec<String> = all.map(words::fold).collect();
    // `/about` has nothing else to be found by.
    let is_name = all.len() == 1 && matches!(field, Field::Segment | Field::Keyword);
    let content: Vec<_> = (all.iter().enumerate()).filter(|(_, word)| is_name || !vocabulary.is_filler(word)).collect();

    let mut mentions = Vec::new();
    let mut mention = |term, position, length: usize| {
        let share = length as f32 / content.len() as f32;
        mentions.push(Mention { term, position, share });
    };
    for (nth, &(position, word)) in content.iter().enumerate() {
        mention(word.clone(), position, 1);
        let pair = content.get(nth + 1).map(|(_, next)| [word.as_str(), next].concat());
        let pair = pair.filter(|_| field <= Field::Tag || word.len() == 3 && !word.is_ascii());
        for end in position + 2..=all.len().min(position + 3) {
            let phrase = all[position..end].concat();
            if vocabulary.knows(&phrase) && pair.as_ref() != Some(&phrase) {
                let within = content[nth..].iter().take_while(|(at, _)| *at < end);
                mention(phrase, position, within.count());
            }
        }
        if let Some(pair) = pair {
            mention(pair, position, 2);
        }
    }
    mentions
}
