//! The verb that leads an operation's sentence or name. Both are given as lower-case words.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

/// What a verb does to its object.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Deed {
    Reads,
    Changes,
    /// Ends it for good.
    Ends,
}

/// The verbs that are known. One with a `?` is as often a noun, as in "Transfer fees".
const VERBS: [(Deed, &str); 3] = [
    (
        Deed::Reads,
        "check count describe download fetch filter find get inspect list lookup paginate preview read retrieve \
         return search show view",
    ),
    (
        Deed::Changes,
        "abort accept? activate add? apply? approve archive? assign attach block? buy? change? charge? clear? close? \
         confirm connect create deactivate decline? deploy? deregister detach disable disconnect duplicate? edit? \
         enable exec flush import? insert install? invalidate invite? join? lock? logoff logout mark? merge? modify \
         move? pause pay? print? publish reboot regenerate register? reject rename renew replace resend reset restart \
         restore? resume? rotate run? save send? set? share? shutdown signout start? stop? submit subscribe suspend \
         sync? toggle transfer? trigger? unassign unblock unfollow unlink unlock unpublish unregister unsubscribe \
         update? upgrade? upload? withdraw write?",
    ),
    (
        Deed::Ends,
        "cancel? delete destroy drop? erase expunge kill obliterate prune purge refund? remove revoke shred terminate \
         truncate uninstall void? wipe anular borrar cancelar eliminar reembolsar revocar",
    ),
];
/// Nouns that make a phrase a thing to read: "Transfer details", "Send volume by day".
const REPORTS: &str = "day detail history info information log month query reason report result stat statistic \
    status summary";
const DETERMINERS: &str = "a an the all this that your";
/// The words by which a sentence speaks of its own request: "A GET here…", "Calling this endpoint will…".
const THE_REQUEST: &str = "a also api call calling each endpoint get here it link method on operation request \
    requesting the this to url visiting will";

/// A known verb, as it was found.
#[derive(Debug, Clone, Copy)]
pub struct Verb {
    pub word: &'static str,
    pub deed: Deed,
    pub is_also_noun: bool,
    /// Whether it was written with its `s`: "Runs".
    pub is_inflected: bool,
}

impl Verb {
    pub fn of(written: &str) -> Option<Verb> {
        static KNOWN: LazyLock<HashMap<&str, Verb>> = LazyLock::new(|| {
            let entries = VERBS.iter().flat_map(|&(deed, list)| list.split(' ').map(move |entry| (deed, entry)));
            let verbs = entries.map(|(deed, entry)| {
                let word = entry.trim_end_matches('?');
                (word, Verb { word, deed, is_also_noun: word != entry, is_inflected: false })
            });
            verbs.collect()
        });
        let verb = stems(written).find_map(|stem| KNOWN.get(&*stem))?;
        Some(Verb { is_inflected: verb.word != written, ..*verb })
    }

    /// The verb that a sentence or a name opens with, after any "batch" or "bulk".
    pub fn opening(words: &[String]) -> Option<Verb> {
        Verb::of(words.iter().find(|word| !among("batch bulk", word))?)
    }

    /// The verb of a name: first as in `sendMail`, else last as in `items_delete`, else between.
    pub fn of_name(name: &[String]) -> Option<Verb> {
        let words = name.first().into_iter().chain(name.last()).chain(name);
        words.filter_map(|word| Verb::of(word)).find(|verb| !verb.is_inflected)
    }

    /// The opening verb of a sentence whose grammar shows that it is no noun: "Print a label", "Prints labels".
    pub fn of_sentence(sentence: &[String]) -> Option<Verb> {
        let verb = Verb::opening(sentence)?;
        let next = sentence.get(1);
        let has_object = next.is_some_and(|next| among(DETERMINERS, next));
        let goes_on = verb.is_inflected && next.is_some_and(|next| !among("by for in of", next));
        // To run or print a report is to read it.
        let is_report = || names_report(sentence) && (!has_object || among("print run", verb.word));
        (!verb.is_also_noun || (has_object || goes_on) && !is_report()).then_some(verb)
    }

    pub fn writes(&self) -> bool {
        self.deed != Deed::Reads
    }
}

/// What a sentence says of the request itself: "runs the billing" of "A GET here runs the billing".
pub fn said_of_request(sentence: &[String]) -> Option<&[String]> {
    let (subject, rest) = sentence.split_at(sentence.iter().take_while(|word| among(THE_REQUEST, word)).count());
    let (first, more) = subject.split_first()?;
    // "Get this…" and "Request a…" open with a verb, and "A…" alone names something else.
    let is_named = first == "this" || !more.is_empty() && (first.ends_with("ing") || among("a each the", first));
    is_named.then_some(rest).filter(|rest| !is_preamble(rest))
}

/// A sentence from its verb on, without "This endpoint…" or "Use this method to…".
pub fn from_the_verb(sentence: &[String]) -> &[String] {
    let subject = sentence.iter().take_while(|word| among(THE_REQUEST, word)).count();
    let to = sentence.iter().take(subject + 6).position(|word| word == "to");
    match to.filter(|_| is_preamble(&sentence[subject..])) {
        Some(to) => &sentence[to + 1..],
        None => said_of_request(sentence).unwrap_or(sentence),
    }
}

/// Whether the words say what a caller may do or give, and not yet what is done.
fn is_preamble(words: &[String]) -> bool {
    words.first().is_some_and(|word| among("accepts allow enables is use used", word))
}

/// Whether a sentence says anywhere that something is created, updated or deleted.
pub fn mentions_writing(sentence: &[String]) -> bool {
    sentence.windows(2).any(|pair| among(DETERMINERS, &pair[1]) && among("create delete update", &pair[0]))
}

/// Whether a phrase speaks of reading, or of something that is made to be read.
pub fn names_report(words: &[String]) -> bool {
    words.iter().any(|word| among(REPORTS, word) || Verb::of(word).is_some_and(|verb| !verb.writes()))
}

/// Whether a word is in a list, with or without a final `s`.
pub fn among(list: &str, word: &str) -> bool {
    stems(word).any(|stem| list.split(' ').any(|listed| listed == stem))
}

/// The word, and what it may be without its `s`.
fn stems(word: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let cut = [Some(word), word.strip_suffix('s'), word.strip_suffix("es")].into_iter().flatten().map(Cow::from);
    cut.chain(word.strip_suffix("ies").map(|stem| format!("{stem}y").into()))
}
