//! Reads a query: what each word may stand for, and what its verb asks for.

use wholeapi_model::index::{Intent, Key, Role};
use wholeapi_model::words;

use super::{View, spelling};

/// The most bytes and words of a query that are read.
const LONGEST_QUERY: usize = 1000;
const MOST_WORDS: usize = 40;
/// The most words in a phrase of the vocabulary.
const LONGEST_PHRASE: usize = 4;
/// What the meanings of a phrase are worth to each of its words.
const PHRASE: f32 = 0.9;
/// What the lookup of a name is worth, beside a word that asks for a search.
const NAME: f32 = 0.85;
/// The least worth of a reading which shows that an unlisted word is no typo and no name.
const SURE: f32 = 0.5;
/// Readings that are worth less than this part of a word's best cost time and add only noise.
const FARTHEST: f32 = 0.55;
/// What a word's own meanings keep within a listed phrase: `log` says little in "log in".
const APART: f32 = 0.6;

pub(super) struct Query {
    pub words: Vec<Word>,
    pub intent: Intent,
}

/// A word that is searched for.
pub(super) struct Word {
    /// Those that an offered operation has: best first, and each term once.
    pub readings: Vec<Reading>,
    /// Whether it says what to act on, as `comments` does in "list the comments of an issue".
    pub is_object: bool,
    /// Whether it says only what to do, so that matching it alone is no match.
    pub is_plain_verb: bool,
}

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
struct Token {
    text: String,
    is_plural: bool,
    role: Role,
    intent: Intent,
    readings: Vec<Reading>,
}

impl Token {
    fn is_filler(&self) -> bool {
        matches!(self.role, Role::Filler | Role::Article | Role::Particle)
    }
}

pub(super) fn read(text: &str, view: &View) -> Query {
    let written = words::split(&text[..text.floor_char_boundary(LONGEST_QUERY)]);
    // Capitals mark no name in a query that has them on every word.
    let has_case = written.iter().any(|word| word.starts_with(char::is_lowercase));
    let written = written.into_iter().take(MOST_WORDS).enumerate();
    let mut tokens: Vec<_> = written.map(|(nth, word)| token(word, nth > 0 && has_case, view)).collect();
    join_particle(&mut tokens, view);
    read_phrases(&mut tokens, view);
    if tokens.iter().all(Token::is_filler) {
        tokens.iter_mut().for_each(|token| token.role = Role::Word);
    }

    let (verb, intent) = verb(&tokens).unzip();
    let is_noun = |&nth: &usize| !tokens[nth].is_filler() && Some(nth) != verb;
    let start = (0..tokens.len()).find(is_noun).unwrap_or_default();
    let object = start..start + (start..tokens.len()).take_while(is_noun).count();

    let intent = in_number(intent, &tokens[object.clone()], object.len() == tokens.len());

    let content = tokens.into_iter().enumerate().filter(|(_, token)| !token.is_filler());
    let words = content.map(|(nth, token)| Word {
        readings: best_first(token.readings, view),
        is_object: object.contains(&nth),
        is_plain_verb: token.role == Role::PlainVerb,
    });
    Query { words: words.collect(), intent }
}

fn token(written: &str, may_be_name: bool, view: &View) -> Token {
    let folded = words::fold(written);
    let is_plural = words::is_plural(written);
    let mut token = look_up(folded, 1.0, view);
    // A listed stem is no proof of a word: `continer` is not a form of `continent`.
    let is_listed = view.sections.find(&token.text).is_some_and(|key| view.sections.role(key) != Role::Foreign);
    if !is_listed && !token.readings.iter().any(|it| it.worth >= SURE && view.has(it.term)) {
        if may_be_name && written.starts_with(char::is_uppercase) {
            // An unknown word with a capital is the name of a thing, which must first be looked up.
            token.readings = look_up("search".into(), NAME, view).readings;
        } else if let Some((word, worth)) = spelling::correct(written, &token.text, view) {
            token = look_up(word, worth, view);
        }
    }
    Token { is_plural, ..token }
}

fn look_up(text: String, worth: f32, view: &View) -> Token {
    let sections = &view.sections;
    let own = sections.find(&text);
    let is_listed = |key: &Key| sections.role(*key) != Role::Foreign;
    // The vocabulary's own words come with all of their forms, but `signed` may also mean what `sign` does.
    let needs_stem = own.filter(is_listed).is_none() || text.ends_with("ed") || text.ends_with("ing");
    let stems = sections.languages().filter(|_| needs_stem);
    let stems = stems.filter_map(|language| sections.find(&words::stem(&text, language)));
    let keys: Vec<Key> = own.into_iter().chain(stems).collect();

    let listed = keys.iter().copied().find(is_listed);
    let role = match listed.map(|key| sections.role(key)) {
        Some(Role::Filler | Role::Article | Role::Particle) if listed != own => Role::Word,
        role => role.unwrap_or(Role::Foreign),
    };
    let intent = listed.map_or(Intent::Unknown, |key| sections.intent(key));
    let readings = keys.iter().flat_map(|&key| readings(key, worth, 1, view)).collect();
    Token { text, is_plural: false, role, intent, readings }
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

/// The position of the query's verb, and what it asks for.
fn verb(tokens: &[Token]) -> Option<(usize, Intent)> {
    let first = tokens.iter().position(|token| !token.is_filler())?;
    let takes_object = tokens.get(first + 1).is_some_and(|next| next.role == Role::Article);
    // `transfers` and `invites` are nouns, unless an object follows.
    let is_noun = |token: &Token| token.is_plural && token.role == Role::Word && !takes_object;
    let states = |token: &Token| token.intent != Intent::Unknown && !is_noun(token);
    let stated = |nth: usize| states(&tokens[nth]).then_some((nth, tokens[nth].intent));
    let plain = tokens.iter().position(|token| token.role == Role::PlainVerb);
    ((0..=first).find_map(stated)).or(takes_object.then_some((first, Intent::Write))).or(plain.and_then(stated))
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

fn best_first(mut readings: Vec<Reading>, view: &View) -> Vec<Reading> {
    readings.retain(|reading| view.has(reading.term));
    readings.sort_by(|a, b| a.term.cmp(&b.term).then(b.worth.total_cmp(&a.worth)));
    readings.dedup_by_key(|reading| reading.term);
    readings.sort_by(|a, b| b.worth.total_cmp(&a.worth));
    let least = readings.first().map_or(0.0, |best| FARTHEST * best.worth);
    readings.retain(|reading| reading.worth >= least);
    readings
}
