//! What an operation's own words suggest that it does. These are guesses, which markers overrule.

use super::endpoint::Endpoint;
use super::source::Lenient;
use super::text::{self, words};
use super::verbs::{Deed, Verb, among, from_the_verb, mentions_writing, names_report, said_of_request};

/// The ends of a path that are a sign of reading. `read` and `view` are not: they mark a thing as seen.
const READING_ENDS: &str = "count filter find get list lookup paginate search";
/// Words for a request that may read or write, by what its body says.
const OPEN_ENDED: &str = "execute graphql query sql status";

/// An operation's own words, in lower case.
pub struct Wording {
    /// Of the document's `operationId`.
    id: Vec<String>,
    /// Of the path's last literal segment, after any `.` or `:`.
    action: Vec<String>,
    /// Whether `action` ends the path.
    action_is_last: bool,
    /// Of the procedure that the path key names, as in `/?Action=DeleteUser`.
    procedure: Vec<String>,
    /// The first sentence of the summary, else of the description, from the verb on.
    summary: Vec<String>,
    /// The first sentence of the description, from the verb on.
    opening: Vec<String>,
    /// The whole summary and description, as plain text.
    prose: String,
}

impl Wording {
    pub fn new(endpoint: &Endpoint) -> Self {
        let pieces = endpoint.template.segments().rev().flat_map(|segment| segment.rsplit(['.', ':']));
        let mut pieces = pieces.filter(|piece| !piece.is_empty() && !among("aspx do json php xml", piece)).peekable();
        let [summary, description] = ["summary", "description"].map(|key| {
            // A hyphen joins, so that "Add-ons" opens with no verb.
            text::plain(&endpoint.own(key).text().unwrap_or_default()).replace('-', "")
        });
        let first = |text| sentences(text).next().map(|sentence| from_the_verb(&sentence).to_vec());
        let opening = first(&description).unwrap_or_default();
        Wording {
            id: words(&endpoint.operation_id().unwrap_or_default()),
            action_is_last: pieces.peek().is_some_and(|last| !last.contains(['{', '}'])),
            action: pieces.find(|piece| !piece.contains(['{', '}'])).map(words).unwrap_or_default(),
            procedure: words(procedure(endpoint.key).unwrap_or_default()),
            summary: first(&summary).unwrap_or_else(|| opening.clone()),
            opening,
            prose: format!("{summary}\n\n{description}"),
        }
    }

    /// The word which says that a GET acts.
    pub fn acting_word(&self) -> Option<&str> {
        let says_it_reads = Verb::opening(&self.summary).is_some_and(|verb| !verb.writes());
        // Where a parameter picks the procedure, the method says nothing.
        if let Some(first) = self.procedure.first() {
            let writes = Verb::opening(&self.procedure).map_or(!says_it_reads, |verb| verb.writes());
            return writes.then_some(first);
        }
        let mut stated = sentences(&self.prose).filter_map(|sentence| Verb::of_sentence(said_of_request(&sentence)?));
        let leading = || {
            let verb = Verb::of_sentence(&self.summary).or_else(|| Verb::of_sentence(&self.opening));
            verb.filter(Verb::writes).or_else(|| self.acting_name()).filter(|_| !says_it_reads)
        };
        stated.find(Verb::writes).or_else(leading).map(|verb| verb.word)
    }

    /// A verb that writes and leads the path's end or the id. One that may be a noun yields to any sign of reading.
    fn acting_name(&self) -> Option<Verb> {
        let is_verb = |verb: &Verb| verb.writes() && !verb.is_inflected;
        let is_noun = |verb: &Verb, is_whole: bool| {
            let is_echoed = self.summary.first().is_none_or(|first| among(verb.word, first));
            let mut texts =
                [&self.summary, &self.id, &self.action, self.opening.get(..1).unwrap_or_default()].into_iter();
            verb.is_also_noun && (texts.any(names_report) || !is_whole && !is_echoed)
        };
        let by_path = Verb::opening(&self.action)
            .filter(|verb| (self.action_is_last || !verb.is_also_noun) && !is_noun(verb, self.action.len() == 1));
        let by_id = Verb::opening(&self.id).filter(|verb| !is_noun(verb, false));
        let closing = self.id.last().and_then(|last| Verb::of(last));
        let closing = closing.filter(|verb| !verb.is_also_noun && !names_report(&self.id));
        [by_path, by_id, closing].into_iter().flatten().find(is_verb)
    }

    /// Whether a write ends something for good: by its leading verb, or the word that ends its path.
    pub fn destroys(&self) -> bool {
        let last = self.action.last().filter(|_| self.action_is_last).and_then(|last| Verb::of(last));
        let leading = (Verb::of_sentence(&self.summary))
            .or_else(|| Verb::of_name(&self.id))
            .or_else(|| Verb::opening(&self.summary))
            .or_else(|| Verb::of_name(&self.action));
        let by_id = Verb::opening(&self.id).filter(|_| !self.creates());
        [Verb::opening(&self.procedure), by_id, leading, last].into_iter().flatten().any(|verb| verb.deed == Deed::Ends)
    }

    /// Whether its own verb makes a new thing. "Create or update" does not, nor does adding what the path names.
    pub fn creates(&self) -> bool {
        let adds = |verb: Verb| {
            among("create duplicate", verb.word) || self.action_is_last && among("add insert upload", verb.word)
        };
        let verb = Verb::opening(&self.summary).or_else(|| Verb::of_name(&self.id));
        let has_alternative = |words: &[String]| words.iter().any(|word| among("replace update upsert", word));
        verb.is_some_and(adds)
            && !has_alternative(&self.summary[..self.summary.len().min(3)])
            && !has_alternative(&self.id)
    }

    /// One sign that a POST reads: `/search`, `:batchGet`.
    pub fn path_reads(&self) -> bool {
        let word = match &self.action[..] {
            [word] => word,
            [batch, word] if among("batch bulk", batch) => word,
            _ => return false,
        };
        // A plural, such as `/lists`, is a collection to add to.
        self.action_is_last && READING_ENDS.split(' ').any(|end| end == word)
    }

    /// The other sign: its summary or its id opens with a reading verb.
    pub fn opens_reading(&self) -> bool {
        [&self.summary, &self.id].into_iter().any(|words| Verb::opening(words).is_some_and(|verb| !verb.writes()))
    }

    /// Whether it opens with a verb that writes, joins one on as in "Find or create", or describes a write.
    pub fn speaks_of_writing(&self) -> bool {
        let leads = [&self.summary, &self.id, &self.opening].into_iter().any(|words| {
            let joined = words.windows(2).filter(|pair| among("and or", &pair[0])).map(|pair| Verb::of(&pair[1]));
            joined.chain([Verb::opening(words)]).flatten().any(|verb| verb.writes())
        });
        leads || sentences(&self.prose).any(|sentence| mentions_writing(&sentence))
    }

    /// Whether its path ends in, or it opens with, a word such as `query`.
    pub fn is_open_ended(&self) -> bool {
        let words = [self.action.last(), self.summary.first(), self.id.first()];
        words.into_iter().flatten().any(|word| among(OPEN_ENDED, word))
    }
}

/// The words of each sentence of a text.
fn sentences(text: &str) -> impl Iterator<Item = Vec<String>> {
    let sentences = text.split("\n\n").flat_map(|paragraph| paragraph.split(". ")).flat_map(|line| line.split(".\n"));
    sentences.map(words).filter(|words| !words.is_empty())
}

/// The procedure that a path key's query or fragment names, without its namespace.
fn procedure(key: &str) -> Option<&str> {
    let mut pairs = key.split(['?', '#', '&']).skip(1).filter_map(|part| part.split_once('='));
    let (_, name) = pairs.find(|(key, _)| among("action cmd command method op", &key.to_lowercase()))?;
    name.rsplit('.').next().filter(|name| !name.contains('{'))
}
