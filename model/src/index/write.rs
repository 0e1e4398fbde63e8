//! Writes an index.

use std::collections::BTreeMap;

use super::{Action, Entry, Intent};

/// The index of a lexicon. `profiles` has each operation's action and prior, and `fit` gives the
/// share of its score that an action keeps under an intent.
pub fn write(
    lexicon: &BTreeMap<String, Entry>,
    profiles: impl Iterator<Item = (Action, f32)>,
    fit: fn(Intent, Action) -> f32,
    languages: &[&str],
) -> Vec<u8> {
    let languages = languages.concat().into_bytes();
    let fits =
        Intent::ALL.iter().flat_map(|&intent| Action::ALL.iter().map(move |&action| fraction(fit(intent, action))));
    let profiles = profiles.flat_map(|(action, prior)| [action as u8, fraction(prior)]).collect();

    let sorted: Vec<&String> = lexicon.keys().collect();
    let [mut keys, mut text, mut links, mut postings] = [const { Vec::new() }; 4];
    for (key, entry) in lexicon.iter().chain([(&String::new(), &Entry::default())]) {
        keys.extend([&text, &links, &postings].map(|section| number(section.len())).as_flattened());
        keys.extend([entry.role as u8, entry.intent as u8]);
        text.extend(key.bytes());
        for (term, &worth) in &entry.links {
            let key = sorted.partition_point(|key| *key < term);
            links.extend(number(key << 8 | usize::from(fraction(worth))));
        }
        for &(operation, it) in &entry.postings {
            postings.extend(number(operation));
            postings.extend([it.strength, it.title, it.path, it.resource].map(fraction));
        }
    }

    let mut blob = Vec::new();
    for section in [languages, fits.collect(), profiles, keys, text, links, postings] {
        blob.extend(number(section.len()));
        blob.extend(section);
    }
    blob
}

fn number(value: usize) -> [u8; 4] {
    (value as u32).to_le_bytes()
}

/// The cast saturates, so a sum above 1 becomes 1.
fn fraction(value: f32) -> u8 {
    (value * 255.0).round() as u8
}
