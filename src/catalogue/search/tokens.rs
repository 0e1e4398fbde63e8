//! What each word of a query may stand for, alone and with its neighbours.

use wholeapi_model::index::{Intent, Key, Role, foreign_filler};
use wholeapi_model::words;

use super::sentence::Written;
use super::{View, cognates, spelling};

/// The most words in a phrase of the vocabulary.
const LONGEST_PHRASE: usize = 4;
/// What the meanings of a phrase are worth to each of its words.
const PHRASE: f32 = 0.9;
/// The least worth of a reading which shows that an unlisted word of a sentence is no typo and no name.
const SURE: f32 = 0.5;
/// What a word's own meanings keep within a listed phrase: `log` says little in "log in".
const APART: f32 = 0.6;
/// The fewest words that tell a query's language.
const TELLING: usize = 4;

/// A term that a word may stand for.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub term: Key,
    /// Up to 1, which is the word itself.
    pub worth: f32,
    /// How many words stand for the term together.
    pub span: usize,
}

/// A word of the query, filler or not.
#[derive(Default)]
pub(super) struct Token {
    text: String,
    pub role: Role,
    pub intent: Intent,
    pub readings: Vec<Reading>,
    pub clause: usize,
    pub is_plural: bool,
    /// Whether it ends in `ed` or `ing`, and so gives no order.
    pub is_participle: bool,
    pub is_name: bool,
    /// Whether it is the name of a thing that the document does not know, which must first be looked up.
    pub needs_lookup: bool,
}

impl Token {
    pub fn is_filler(&self) -> bool {
        self.role.is_filler()
    }
}

pub(super) fn read(written: &[Written], is_sentence: bool, view: &View) -> Vec<Token> {
    let folded = Vec::from_iter(written.iter().map(|word| words::fold(word.text)));
    let is_foreign = is_foreign(&folded, view);
    let tokens = written.iter().zip(folded).map(|(word, folded)| {
        let token = if is_foreign { foreign(folded, view) } else { english(word, folded, is_sentence, view) };
        // German gives every noun a capital.
        let is_name = word.is_name && !is_foreign;
        Token { clause: word.clause, is_plural: words::is_plural(word.text), is_name, ..token }
    });
    let mut tokens = Vec::from_iter(tokens);
    for clause in tokens.chunk_by_mut(|a, b| a.clause == b.clause) {
        join_particle(clause, view);
        read_phrases(clause, view);
    }
    if tokens.iter().all(Token::is_filler) {
        tokens.iter_mut().for_each(|token| token.role = Role::Word);
    }
    tokens
}

/// Whether a query is in another language than English: by its fillers, and by how many of its words are unknown.
fn is_foreign(folded: &[String], view: &View) -> bool {
    let votes = folded.iter().map(|word| match view.sections.find(word) {
        _ if view.sections.find(&foreign_filler(word)).is_some() => 2,
        _ if word.contains(char::is_numeric) => 0,
        Some(key) if view.sections.role(key).is_filler() => -2,
        Some(_) => -1,
        None => 1,
    });
    folded.len() >= TELLING && votes.sum::<i32>() > 0
}

fn english(written: &Written, folded: String, is_sentence: bool, view: &View) -> Token {
    let mut token = look_up(folded, 1.0, view);
    // A keyword that only shares a stem may well be a typo: `employes` is nearer to `employees` than to `employer`.
    if is_known(&token, if is_sentence || token.is_participle { SURE } else { 1.0 }, view) {
        return token;
    }
    if written.is_capitalised {
        token.needs_lookup = !is_known(&token, SURE, view);
    } else if let Some((word, worth)) = spelling::correct(written.text, &token.text, view) {
        let by_stem = std::mem::replace(&mut token, look_up(word, worth, view)).readings;
        token.readings.extend(by_stem);
    }
    token
}

fn foreign(folded: String, view: &View) -> Token {
    let token = look_up(folded, 1.0, view);
    match view.sections.find(&foreign_filler(&token.text)) {
        _ if token.is_filler() => token,
        Some(key) => Token { role: view.sections.role(key), text: token.text, ..Token::default() },
        None if is_known(&token, SURE, view) => token,
        None => {
            let cognates = cognates::nearest(&token.text, view).into_iter();
            let best = cognates.map(|(word, worth)| look_up(word, worth, view)).reduce(|mut best, other| {
                best.readings.extend(other.readings);
                best
            });
            best.unwrap_or(token)
        }
    }
}

/// Whether the vocabulary lists a word, or the caller has a reading of it that is worth this much.
fn is_known(token: &Token, least: f32, view: &View) -> bool {
    // A listed stem is no proof of a word: `continer` is not a form of `continent`.
    view.sections.find(&token.text).is_some_and(|key| view.sections.role(key) != Role::Foreign)
        || token.readings.iter().any(|it| it.worth >= least && view.has(it.term))
}

pub(super) fn look_up(text: String, worth: f32, view: &View) -> Token {
    let sections = &view.sections;
    let own = sections.find(&text);
    let is_listed = |key: &Key| sections.role(*key) != Role::Foreign;
    // The vocabulary's own words come with all of their forms, but `signed` may also mean what `sign` does.
    let (is_unlisted, has_ending) = (own.filter(is_listed).is_none(), text.ends_with("ed") || text.ends_with("ing"));
    let needs_stem = is_unlisted || has_ending;
    let stems = sections.languages().filter(|_| needs_stem);
    let stems = stems.filter_map(|language| sections.find(&words::stem(&text, language)));
    let keys: Vec<Key> = own.into_iter().chain(stems).collect();

    let listed = keys.iter().copied().find(is_listed);
    let role = match listed.map(|key| sections.role(key)) {
        Some(role) if role.is_filler() && listed != own => Role::Word,
        role => role.unwrap_or(Role::Foreign),
    };
    let intent = listed.map_or(Intent::Unknown, |key| sections.intent(key));
    let readings = keys.iter().flat_map(|&key| readings(key, worth, 1, view)).collect();
    Token { text, role, intent, readings, is_participle: is_unlisted && has_ending, ..Token::default() }
}

fn readings(key: Key, worth: f32, span: usize, view: &View) -> impl Iterator<Item = Reading> {
    let terms = [(key, 1.0)].into_iter().chain(view.sections.links(key));
    terms.map(move |(term, link)| Reading { term, worth: worth * link, span })
}

/// Moves a particle up to its verb: "turn the alerts off" is read as "turn off the alerts".
fn join_particle(tokens: &mut [Token], view: &View) {
    let Some(verb) = tokens.iter().position(|token| !token.is_filler()) else {
        return;
    };
    let completes_verb = |token: &Token| {
        let phrase = view.sections.find(&[tokens[verb].text.as_str(), &token.text].concat());
        token.role == Role::Particle && phrase.is_some_and(|key| view.sections.role(key) != Role::Foreign)
    };
    if let Some(distance) = tokens[verb + 1..].iter().position(completes_verb) {
        tokens[verb + 1..=verb + 1 + distance].rotate_right(1);
    }
}

/// Lets words that belong together (`sign in`, `web hook`) stand for what they mean together.
fn read_phrases(tokens: &mut [Token], view: &View) {
    for start in 0..tokens.len() {
        let mut text = tokens[start].text.clone();
        for end in start + 1..tokens.len().min(start + LONGEST_PHRASE) {
            text.push_str(&tokens[end].text);
            let Some(key) = view.sections.find(&text) else {
                continue;
            };
            let phrase = &mut tokens[start..=end];
            if view.sections.intent(key) != Intent::Unknown {
                phrase[0].intent = view.sections.intent(key);
            }
            let span = phrase.iter().filter(|token| !token.is_filler()).count();
            let is_listed = matches!(view.sections.role(key), Role::Word | Role::PlainVerb);
            if span == 0 && is_listed {
                (phrase[0].role, phrase[0].readings) = (Role::Word, Vec::new());
            }
            if !is_listed && span < phrase.len() {
                continue;
            }
            for token in phrase {
                for own in token.readings.iter_mut().filter(|it| is_listed && it.span == 1) {
                    own.worth *= APART;
                }
                token.readings.extend(readings(key, PHRASE, span.max(1), view));
            }
        }
    }
}
