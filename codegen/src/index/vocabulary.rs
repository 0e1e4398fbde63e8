//! General knowledge of words: fillers, verbs, synonyms, everyday wording and Spanish.
//!
//! The data files beside this one say nothing about any one API, and each explains its own format.

use std::collections::{BTreeMap, BTreeSet};

use wholeapi_model::index::{Intent, Role};

use super::words;

const FILLERS: &str = include_str!("vocabulary/fillers.txt");
const VERBS: &str = include_str!("vocabulary/verbs.txt");
const SYNONYMS: &str = include_str!("vocabulary/synonyms.txt");
const EVERYDAY: &str = include_str!("vocabulary/everyday.txt");
const CUES: &str = include_str!("vocabulary/cues.txt");
const SPANISH: &str = include_str!("vocabulary/spanish.txt");

/// How much a match through each kind of link is worth, beside a match of the word itself.
const SYNONYM: f32 = 0.85;
const RELATED: f32 = 0.65;
const PARAPHRASE: f32 = 0.85;
const LATER_PARAPHRASE: f32 = 0.7;
const CUE: f32 = 0.62;
const TRANSLATION: f32 = 0.95;
const LATER_TRANSLATION: f32 = 0.8;
const CONFIGURED: f32 = 0.95;
/// How many words of the document decide its language.
const SAMPLE: usize = 5000;

/// For each word, the words that it may stand for, with what each is worth.
pub type Links = BTreeMap<String, BTreeMap<String, f32>>;

/// The vocabulary, as it applies to one document.
#[derive(Default)]
pub struct Vocabulary {
    /// The document's language.
    pub language: &'static str,
    /// Every word and phrase that is known, as a term.
    pub roles: BTreeMap<String, (Role, Intent)>,
    /// Between English words.
    pub synonyms: Links,
    /// From everyday English to the words of APIs.
    pub everyday: Links,
    /// From Spanish to English.
    pub translations: Links,
    /// Between the config's words, in any language.
    pub configured: Links,
    /// The words of the data files and the config, one by one.
    words: BTreeSet<String>,
    /// The fillers of the document's language.
    fillers: BTreeSet<String>,
}

impl Vocabulary {
    /// The vocabulary for a document with this `prose`, and the config's groups of synonyms.
    pub fn new<'a>(prose: impl Iterator<Item = &'a str>, configured: &[Vec<String>]) -> Self {
        let mut vocabulary = Self { language: language_of(prose), ..Self::default() };
        let files = [FILLERS, VERBS, SYNONYMS, EVERYDAY, CUES, SPANISH].into_iter().flat_map(lines);
        let texts = files.chain(configured.iter().flatten().map(String::as_str));
        vocabulary.words = texts.flat_map(words::split).map(words::fold).collect();
        vocabulary.read_links(configured);
        vocabulary.read_verbs();
        vocabulary.read_fillers();
        vocabulary
    }

    /// The languages that a query may be in.
    pub fn languages(&self) -> Vec<&'static str> {
        BTreeSet::from(["en", "es", self.language]).into_iter().collect()
    }

    pub fn knows(&self, term: &str) -> bool {
        self.roles.contains_key(term)
    }

    pub fn is_phrase(&self, term: &str) -> bool {
        !self.words.contains(term)
    }

    pub fn is_filler(&self, word: &str) -> bool {
        self.fillers.contains(word)
    }

    pub fn intent(&self, word: &str) -> Intent {
        self.roles.get(word).map(|(_, intent)| *intent).unwrap_or_default()
    }

    fn read_links(&mut self, configured: &[Vec<String>]) {
        for line in lines(SYNONYMS) {
            let (same, related) = line.split_once('>').unwrap_or((line, ""));
            let same = terms(same);
            link(&mut self.synonyms, &same, &same, SYNONYM);
            link(&mut self.synonyms, &same, &terms(related), RELATED);
        }
        self.translations = dictionary(SPANISH, TRANSLATION, LATER_TRANSLATION);
        self.everyday = dictionary(EVERYDAY, PARAPHRASE, LATER_PARAPHRASE);
        for (meanings, cues) in entries(CUES) {
            link(&mut self.everyday, &terms(cues), &terms(meanings), CUE);
        }
        for group in configured {
            let group: Vec<_> = group.iter().map(|phrase| term(phrase)).collect();
            link(&mut self.configured, &group, &group, CONFIGURED);
        }
        let links = [&self.synonyms, &self.everyday, &self.translations, &self.configured].into_iter().flatten();
        let linked = links.flat_map(|(word, meanings)| meanings.keys().chain([word]).cloned());
        // Each word of a phrase is known too, or the `rid` of "get rid of" would pass for a typo.
        let parts = [SYNONYMS, EVERYDAY, VERBS].into_iter().flat_map(lines).flat_map(words::split);
        for word in linked.chain(parts.map(words::fold)) {
            self.roles.insert(word, (Role::Word, Intent::Unknown));
        }
    }

    fn read_verbs(&mut self) {
        for (heading, verbs) in entries(VERBS) {
            let (role, name) = match heading.strip_prefix("plain ") {
                Some(name) => (Role::PlainVerb, name),
                None => (Role::Word, heading),
            };
            let intent = match name {
                "Write" => Intent::Write,
                "Read" => Intent::Read,
                "List" => Intent::List,
                "Create" => Intent::Create,
                "Update" => Intent::Update,
                "Delete" => Intent::Delete,
                _ => Intent::Unknown,
            };
            self.roles.extend(terms(verbs).into_iter().map(|verb| (verb, (role, intent))));
        }
        // A Spanish verb asks for what its first translation does.
        for (spanish, english) in entries(SPANISH) {
            let meaning = self.roles[&terms(english)[0]];
            for word in terms(spanish).into_iter().filter(|word| word.ends_with('r')) {
                let known = self.roles.entry(word).or_default();
                if known.1 == Intent::Unknown {
                    *known = meaning;
                }
            }
        }
    }

    fn read_fillers(&mut self) {
        let languages = self.languages();
        for (language, role, words) in fillers() {
            for word in words.filter(|_| languages.contains(&language)) {
                // `a` is an article in one language and a mere filler in another.
                let known = &mut self.roles.entry(word.clone()).or_default().0;
                *known = role.max(*known);
                if [self.language, "en"].contains(&language) {
                    self.fillers.insert(word);
                }
            }
        }
    }
}

/// The language whose fillers are the most frequent. English, where there are few of any.
fn language_of<'a>(prose: impl Iterator<Item = &'a str>) -> &'static str {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for word in prose.flat_map(words::split).take(SAMPLE) {
        *counts.entry(words::fold(word)).or_default() += 1;
    }
    let mut votes = BTreeMap::from([("en", 1)]);
    for (language, _, words) in fillers() {
        *votes.entry(language).or_default() += words.filter_map(|it| counts.get(&it)).sum::<usize>();
    }
    let best = votes.into_iter().max_by_key(|&(language, votes)| (votes, language == "en"));
    best.map_or("en", |(language, _)| language)
}

/// The fillers that English lacks, by which a query shows its language.
pub fn foreign_fillers() -> BTreeMap<String, Role> {
    let mut roles = BTreeMap::<String, BTreeMap<&str, Role>>::new();
    for (language, role, words) in fillers() {
        for word in words {
            roles.entry(word).or_default().entry(language).or_insert(role);
        }
    }
    let foreign = roles.into_iter().filter(|(_, roles)| !roles.contains_key("en"));
    foreign.filter_map(|(word, roles)| Some((word, roles.into_values().max()?))).collect()
}

fn fillers() -> impl Iterator<Item = (&'static str, Role, impl Iterator<Item = String>)> {
    entries(FILLERS).map(|(heading, words)| {
        let words = words.split_whitespace().map(words::fold);
        match heading.split_once(' ') {
            Some((language, "articles")) => (language, Role::Article, words),
            Some((language, _)) => (language, Role::Particle, words),
            None => (heading, Role::Filler, words),
        }
    })
}

/// The links of a file whose lines give words, and then their meanings with the likeliest first.
fn dictionary(file: &str, first: f32, later: f32) -> Links {
    let mut links = Links::new();
    for (words, meanings) in entries(file) {
        let (words, meanings) = (terms(words), terms(meanings));
        link(&mut links, &words, &meanings, later);
        link(&mut links, &words, &meanings[..1], first);
    }
    links
}

/// Links each of `words` to each of `meanings`, unless a better link is there.
fn link(links: &mut Links, words: &[String], meanings: &[String], worth: f32) {
    for word in words {
        for meaning in meanings.iter().filter(|meaning| *meaning != word) {
            let best = links.entry(word.clone()).or_default().entry(meaning.clone()).or_default();
            *best = best.max(worth);
        }
    }
}

fn lines(file: &str) -> impl Iterator<Item = &str> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn entries(file: &str) -> impl Iterator<Item = (&str, &str)> {
    lines(file).filter_map(|line| line.split_once(": "))
}

fn terms(list: &str) -> Vec<String> {
    list.split(',').map(term).filter(|term| !term.is_empty()).collect()
}

fn term(phrase: &str) -> String {
    words::split(phrase).into_iter().map(words::fold).collect()
}
