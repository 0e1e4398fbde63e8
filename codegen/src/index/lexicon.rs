//! Every key that a query may look up, and the terms that it leads to.
//!
//! Synonyms, translations and word forms are all followed here, so that a server takes one step
//! from a word to the terms that the document really has.

use std::collections::{BTreeMap, BTreeSet};

use wholeapi_model::index::{Entry, Intent, foreign_filler};

use super::terms::Terms;
use super::vocabulary::{Links, Vocabulary, foreign_fillers};
use super::words;

/// How much a match of another form of a word (`deploy`, `deployment`) is worth.
const OTHER_FORM: f32 = 0.8;
/// Chains of links that are worth less than this are noise.
const FAINTEST: f32 = 0.48;

pub type Lexicon = BTreeMap<String, Entry>;
type Meanings = BTreeMap<String, f32>;

/// The lexicon of the operations that have these `terms`.
pub fn build(terms: impl Iterator<Item = Terms>, vocabulary: &Vocabulary) -> Lexicon {
    let mut lexicon = Lexicon::new();
    for (operation, terms) in terms.enumerate() {
        for (term, evidence) in terms {
            lexicon.entry(term).or_default().postings.push((operation, evidence));
        }
    }
    // Ids and field names are mostly English, whatever the language of the prose.
    let languages = BTreeSet::from([vocabulary.language, "en"]);
    let mut forms = Links::new();
    for term in lexicon.keys() {
        for language in &languages {
            forms.entry(words::stem(term, language)).or_default().insert(term.clone(), 1.0);
        }
    }

    let spanish = (vocabulary.language == "es").then(|| reverse(&vocabulary.translations));
    for (word, &(role, intent)) in &vocabulary.roles {
        let mut meanings = Meanings::from([(word.clone(), 1.0)]);
        let steps = [&vocabulary.translations, &vocabulary.everyday, &vocabulary.synonyms, &vocabulary.configured];
        for links in steps.into_iter().chain(&spanish) {
            follow(&mut meanings, links);
        }
        let mut links = Meanings::new();
        for (meaning, worth) in meanings {
            let stems = languages.iter().filter_map(|it| forms.get(&words::stem(&meaning, it)));
            for form in stems.flat_map(Meanings::keys) {
                keep(&mut links, form, worth * if *form == meaning { 1.0 } else { OTHER_FORM });
            }
        }

        // A query's phrases are looked up only as they are spelled.
        if !vocabulary.is_phrase(word) {
            let stem = lexicon.entry(words::stem(word, language_of(word, vocabulary))).or_default();
            links.iter().for_each(|(term, worth)| keep(&mut stem.links, term, worth * OTHER_FORM));
            if stem.intent == Intent::Unknown {
                (stem.role, stem.intent) = (role, intent);
            }
        }
        links.remove(word);
        let entry = lexicon.entry(word.clone()).or_default();
        (entry.role, entry.intent, entry.links) = (role, intent, links);
    }
    for (stem, forms) in forms {
        let links = &mut lexicon.entry(stem).or_default().links;
        forms.keys().for_each(|form| keep(links, form, OTHER_FORM));
    }
    for (word, role) in foreign_fillers() {
        lexicon.insert(foreign_filler(&word), Entry { role, ..Entry::default() });
    }
    lexicon
}

fn language_of(word: &str, vocabulary: &Vocabulary) -> &'static str {
    let is_english = vocabulary.synonyms.contains_key(word) || vocabulary.everyday.contains_key(word);
    if vocabulary.translations.contains_key(word) && !is_english { "es" } else { "en" }
}

/// Adds to `meanings` whatever is one of these `links` away.
fn follow(meanings: &mut Meanings, links: &Links) {
    for (word, worth) in meanings.clone() {
        for (next, step) in links.get(&word).into_iter().flatten() {
            keep(meanings, next, worth * step);
        }
    }
}

fn keep(meanings: &mut Meanings, term: &str, worth: f32) {
    if worth >= FAINTEST {
        let best = meanings.entry(term.to_owned()).or_default();
        *best = best.max(worth);
    }
}

fn reverse(links: &Links) -> Links {
    let mut reversed = Links::new();
    for (word, meanings) in links {
        for (meaning, worth) in meanings {
            reversed.entry(meaning.clone()).or_default().insert(word.clone(), *worth);
        }
    }
    reversed
}
